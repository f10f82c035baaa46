package models

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/shoal-rl/shoal/graph"
)

func init() {
	Register("mlp", "Fully connected layers.", perceptron)
	Register("conv", "Causal 1-D convolutions over the window.", convolutional)
	Register("gru", "Gated recurrent units that read the window from its oldest step.", recurrent(gru))
	Register("lstm", "Long short-term memory that reads the window from its oldest step.", recurrent(lstm))
	Register("transformer", "An encoder of self-attention blocks over the window.", transformer)
}

// A Body is the hidden layers of a kind of network. It maps x, of shape
// [rows, inputs], to features of shape [rows, any width], and each learner adds the
// linear outputs that it needs. It is called for every pass through the network,
// with any number of rows, and must ask n for the same parameters each time.
type Body func(n *Net, x graph.Expr) graph.Expr

// A Kind is a body by the name that a config gives as its network.
type Kind struct {
	Name, Summary string
	body          Body
}

var registry struct {
	sync.RWMutex
	kinds []Kind
}

// Register adds a kind of network. It panics if the name is taken.
func Register(name, summary string, body Body) {
	registry.Lock()
	defer registry.Unlock()
	if slices.ContainsFunc(registry.kinds, func(k Kind) bool { return k.Name == name }) {
		panic(fmt.Sprintf("models: network %s is registered twice", name))
	}
	registry.kinds = append(registry.kinds, Kind{name, summary, body})
}

// Kinds lists the networks in the order of registration.
func Kinds() []Kind {
	registry.RLock()
	defer registry.RUnlock()
	return slices.Clone(registry.kinds)
}

func findBody(name string) (Body, error) {
	var names []string
	for _, k := range Kinds() {
		if k.Name == name {
			return k.body, nil
		}
		names = append(names, k.Name)
	}
	return nil, fmt.Errorf("%q is unknown; allowed: one of %s", name, strings.Join(names, ", "))
}
