package supervised

import (
	"cmp"
	"fmt"
	"math"

	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/models"
)

// MLP is a network that minimises half the mean squared error of the target over its deviation.
type MLP struct {
	Passes
	Ensemble int `key:"ensemble" default:"1" range:"[1, 64]" unit:"networks" help:"How many are fitted, each from its own start and in its own order; their predictions are averaged."`

	models.Architecture `defaults:"hidden=[32,16] init=he"`
	models.Optimiser    `defaults:"optimiser=sgd rate=0.01 schedule=constant weight_decay=1e-4"`
}

// Check implements [Model].
func (n *MLP) Check(spec Spec) error {
	if err := cmp.Or(spec.needTarget(), n.check(spec)); err != nil {
		return err
	}
	// Scoring passes all the examples at once.
	if err := n.Architecture.Check(n.inputs(spec.Features), 1, max(spec.Examples, spec.Tests)); err != nil {
		return err
	}
	if count := n.Parameters(spec); count > models.MaxParameters {
		return fmt.Errorf("ensemble: the networks have %d parameters; allowed: up to %d, so lower ensemble or hidden", count, models.MaxParameters)
	}
	return nil
}

// Parameters implements [Model].
func (n *MLP) Parameters(spec Spec) int { return n.Ensemble * n.Count(n.inputs(spec.Features), 1) }

// Learner implements [Model].
func (n *MLP) Learner(m *graph.Module, train Examples) Learner {
	scale := m.Float("scale")
	each := recipe{
		Passes: &n.Passes, optimiser: n.Optimiser, train: train,
		newNetwork: func(name string) models.Network { return n.Architecture.New(m, name, n.inputs(train.Features), 1) },
		squaredErrors: func(outputs, y graph.Expr) graph.Expr {
			return outputs.Reshape(-1).Sub(y.Div(y.Block().Get(scale))).Square()
		},
	}
	members := make([]*member, n.Ensemble)
	var learnt []*graph.Buffer
	for i := range members {
		members[i] = each.newMember(m, fmt.Sprint("member", i))
		learnt = append(learnt, members[i].kept.Params()...)
	}
	start := func(s *graph.Steps) {
		s.Block(func(b *graph.Block) { b.Set(scale, deviation(b.Get(train.Y).Slice(0, 0, n.fitted(train.Examples)))) })
		for _, member := range members {
			// He's gain is for every layer, the last included.
			member.network.Initialise(s, math.Sqrt2)
		}
	}
	epoch := func(s *graph.Steps) {
		for _, member := range members {
			member.epoch(s)
		}
	}
	predict := func(x graph.Expr) graph.Expr {
		sum := x.Block().Float(0)
		for _, member := range members {
			sum = sum.Add(member.kept.Forward(x).Reshape(-1))
		}
		return sum.Mul(x.Block().Get(scale).Div(n.Ensemble))
	}
	return Learner{Start: start, Epoch: epoch, Epochs: n.Epochs, Predict: predict, Learnt: learnt}
}
