package conformance

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/graph/ir"
	"github.com/shoal-rl/shoal/models"
)

// policyCases take every registered network through a training pass, and through
// the one-row pass of a test.
func policyCases() []Case {
	var cases []Case
	for _, kind := range models.Kinds() {
		a := models.Architecture{
			Network: kind.Name, Hidden: []int{6, 6}, Activation: "gelu",
			Residual: true, LayerNorm: true, Dropout: 0.25, Kernel: 2, Heads: 2,
		}
		cases = append(cases,
			summing(fmt.Sprint("network ", kind.Name, " in training"), func(k *Kit) { policyGradient(k, a, 19) }),
			summing(fmt.Sprint("network ", kind.Name, " on one row"), func(k *Kit) {
				net := policy(k, a)
				x := k.normal(1, 1, history.Width)
				k.block(func(b *graph.Block) { k.keep("logits", net.Actor.Forward(b.Get(x))) })
			}),
		)
	}
	return cases
}

// history has three steps of two channels, laid out as a market does, and a position.
var history = models.Inputs{Width: 7, Window: [][]int{{3, 6}, {2, 5}, {0, 4}}}

// policy is an actor and a critic on one trunk, with no parameter left at 0 or 1.
func policy(k *Kit, a models.Architecture) models.ActorCritic {
	net := models.NewActorCritic(k.Module, a, history, 3, true)
	for _, p := range net.Params() {
		deviation := 1 / math.Sqrt(float64(p.Shape[0]))
		k.inputs[p] = func(r *rand.Rand, _ int) uint32 { return ir.Word(deviation * r.NormFloat64()) }
	}
	return net
}

func policyGradient(k *Kit, a models.Architecture, rows int) {
	net := policy(k, a)
	inputs := k.normal(1, rows, history.Width)
	actions := k.ints(0, 2, rows)
	k.block(func(b *graph.Block) {
		x := b.Get(inputs)
		dropout := models.Dropout{Keys: models.DropoutKeys(b.Random("dropout", 0), rows)}
		logp := models.NewCategorical(net.Actor.Train(x, dropout)).LogProb(b.Get(actions))
		loss := net.Value(x, dropout).Square().Sub(logp).Mean()
		k.keepGradients(loss, net.Params())
	})
}
