package algos

import (
	"fmt"
	"math"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/models"
)

// measuredRows is the most transitions that metrics are computed from.
const measuredRows = 1024

// Deep holds the keys that every learner with a network has.
type Deep struct {
	Bands int `key:"bands" default:"0" range:"[0, 255]" help:"Number of ranges that the spread is cut into; with 0 the network sees the spread itself, scaled."`
	models.Architecture
	models.Optimiser
}

func (d *Deep) encoder(spec envs.Spec) Encoder { return Encoder{spec.Features, d.Bands} }

// greedy is the policy that takes the action with the network's largest output.
func (d *Deep) greedy(spec envs.Spec) Policy {
	encoder, architecture := d.encoder(spec), d.Architecture
	return greedy(encoder, func(m *graph.Module, name string) models.Network {
		return architecture.New(m, name, encoder.Width(), spec.Actions)
	})
}

func greedy(encoder Encoder, declare func(m *graph.Module, name string) models.Network) Policy {
	return func(m *graph.Module) Actor {
		network := declare(m, "policy")
		return Actor{Weights: network.Params(), Act: func(seen envs.Observation) graph.Expr {
			return network.Forward(encoder.Inputs(seen)).Argmax()
		}}
	}
}

// checkSize holds a run to the limits, given its most rows in one pass through
// the network and its number of updates.
func (d *Deep) checkSize(spec envs.Spec, rows, updates int) error {
	if updates > math.MaxInt32 {
		return fmt.Errorf("steps: the run takes %d updates; allowed: up to %d", updates, math.MaxInt32)
	}
	return d.CheckSize(d.encoder(spec).Width(), spec.Actions, rows)
}
