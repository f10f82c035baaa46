package supervised

import (
	"fmt"
	"math"

	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/models"
)

// MLP is a network that minimises half the mean squared error of the target over
// its deviation, in minibatches that are shuffled afresh in every epoch.
type MLP struct {
	Epochs        int     `key:"epochs" default:"60" range:"[1, 1e6]" help:"Passes over the training examples."`
	Batch         int     `key:"batch" default:"256" range:"[1, 65536]" unit:"examples" help:"Size of a minibatch; the last of an epoch may be short."`
	Window        int     `key:"window" default:"0" range:"[0, 256]" unit:"steps" help:"For a sequence network: read the features as this many steps of equal size, the oldest first."`
	EarlyStopping bool    `key:"early_stopping" default:"false" help:"Hold out the last of the examples, and keep the weights from the epoch that predicts them best."`
	Holdout       float64 `key:"holdout" default:"0.2" range:"(0, 1)" help:"Share of the examples that early stopping holds out."`
	Patience      int     `key:"patience" default:"10" range:"[1, 1e6]" unit:"epochs" help:"Early stopping ends the search after this long without a gain."`
	Ensemble      int     `key:"ensemble" default:"1" range:"[1, 64]" unit:"networks" help:"How many are fitted, each from its own start and in its own order; their predictions are averaged."`

	models.Architecture `defaults:"hidden=[32,16] init=he"`
	models.Optimiser    `defaults:"optimiser=sgd rate=0.01 schedule=constant weight_decay=1e-4"`
}

// fitted is the number of examples that are not held out.
func (n *MLP) fitted(examples int) int {
	if !n.EarlyStopping {
		return examples
	}
	return examples - int(math.Round(n.Holdout*float64(examples)))
}

func (n *MLP) batches(examples int) int { return (n.fitted(examples)-1)/n.Batch + 1 }

// Check implements [Model].
func (n *MLP) Check(spec Spec) error {
	fitted := n.fitted(spec.Examples)
	if n.EarlyStopping && (fitted == 0 || fitted == spec.Examples) {
		return fmt.Errorf("holdout: %v of %d examples leaves %d to fit; allowed: a share that leaves some on each side",
			n.Holdout, spec.Examples, fitted)
	}
	if updates := n.Epochs * n.batches(spec.Examples); updates > math.MaxInt32 {
		return fmt.Errorf("epochs: the run takes %d updates; allowed: up to %d", updates, math.MaxInt32)
	}
	if n.Window > 0 && spec.Features%n.Window != 0 {
		return fmt.Errorf("window: %d does not split the features evenly; allowed: a divisor of %d", n.Window, spec.Features)
	}
	// Scoring passes all the examples at once.
	if err := n.Architecture.Check(n.inputs(spec.Features), 1, max(spec.Examples, spec.Tests)); err != nil {
		return err
	}
	if count := n.Parameters(spec); count > models.MaxParameters {
		return fmt.Errorf("ensemble: the networks have %d parameters; allowed: up to %d", count, models.MaxParameters)
	}
	return nil
}

func (n *MLP) inputs(features int) models.Inputs {
	inputs := models.Inputs{Width: features, Window: make([][]int, n.Window)}
	for step := range inputs.Window {
		for column := range features / n.Window {
			inputs.Window[step] = append(inputs.Window[step], step*features/n.Window+column)
		}
	}
	return inputs
}

// Parameters implements [Model].
func (n *MLP) Parameters(spec Spec) int { return n.Ensemble * n.Count(n.inputs(spec.Features), 1) }

// Learner implements [Model].
func (n *MLP) Learner(m *graph.Module, train Examples) Learner {
	scale := m.Float("scale")
	members := make([]*member, n.Ensemble)
	var learnt []*graph.Buffer
	for i := range members {
		members[i] = n.newMember(m, fmt.Sprint("member", i), train, scale)
		learnt = append(learnt, members[i].kept.Params()...)
	}
	start := func(s *graph.Steps) {
		s.Block(func(b *graph.Block) { b.Set(scale, deviation(b.Get(train.Y).Slice(0, 0, n.fitted(train.Y.Size())))) })
		for _, member := range members {
			// He's gain is for every layer, the last included.
			member.network.Initialise(s, math.Sqrt2)
		}
	}
	epoch := func(s *graph.Steps) {
		for _, member := range members {
			s.Loop(n.batches(train.Y.Size()), func(*graph.Buffer) { s.Block(member.update) })
			if n.EarlyStopping {
				s.Block(member.validate)
			}
		}
	}
	predict := func(x graph.Expr) graph.Expr {
		sum := x.Block().Float(0)
		for _, member := range members {
			sum = sum.Add(member.kept.Forward(x).Reshape(-1))
		}
		return sum.Mul(x.Block().Get(scale).Div(n.Ensemble))
	}
	return Learner{start, epoch, n.Epochs, predict, learnt}
}

// A member is one network of an ensemble.
type member struct {
	*MLP
	name    string
	train   Examples
	scale   *graph.Buffer
	network models.Network
	descent *models.Descent

	// Kept is the network that predicts: with early stopping, a copy from the best epoch.
	kept          models.Network
	lowest, stale *graph.Buffer // that epoch's error, and the epochs since
}

func (n *MLP) newMember(m *graph.Module, name string, train Examples, scale *graph.Buffer) *member {
	inputs := n.inputs(train.X.Shape[1])
	a := &member{MLP: n, name: name, train: train, scale: scale, network: n.Architecture.New(m, name, inputs, 1)}
	a.descent = n.Optimiser.New(m, name, a.network.Params(), n.Epochs*n.batches(train.Y.Size()))
	a.kept = a.network
	if n.EarlyStopping {
		a.kept = n.Architecture.New(m, name+"-best", inputs, 1)
		a.lowest = m.Float(name + ".lowest")
		a.stale = m.Int(name + ".stale")
	}
	return a
}

// update takes one step on the next minibatch. A short one is padded with rows that do not count.
func (a *member) update(b *graph.Block) {
	size := a.fitted(a.train.Y.Size())
	batches := a.batches(a.train.Y.Size())
	updates := a.descent.Updates(b)
	rows := min(a.Batch, size)
	first := updates.Mod(batches).Mul(a.Batch)
	places := b.Iota(rows).Add(first)
	examples := b.Random(a.name+"/shuffle", updates.Div(batches)).Permute(places.Min(size-1), size)

	outputs := a.network.Train(b.Get(a.train.X).At(examples), models.Dropout{Step: updates})
	squares := a.squaredErrors(outputs, b.Get(a.train.Y).At(examples))
	count := b.Int(size).Sub(first).Min(rows).Float()
	a.descent.Minimise(places.Lt(size).Select(squares, 0).Sum().Div(count.Mul(2)))
}

// squaredErrors compares a network's outputs with the scaled targets.
func (a *member) squaredErrors(outputs, y graph.Expr) graph.Expr {
	return outputs.Reshape(-1).Sub(y.Div(y.Block().Get(a.scale))).Square()
}

// validate keeps the weights if they are the best so far on the held-out examples.
// All seeds run every epoch, so one that has stopped only keeps no more.
func (a *member) validate(b *graph.Block) {
	size := a.train.Y.Size()
	held := func(examples *graph.Buffer) graph.Expr { return b.Get(examples).Slice(0, a.fitted(size), size) }
	loss := a.squaredErrors(a.network.Forward(held(a.train.X)), held(a.train.Y)).Mean()

	firstEpoch := a.descent.Updates(b).Eq(a.batches(size))
	searching := b.Get(a.stale).Lt(a.Patience)
	better := firstEpoch.Select(1, searching.Mul(loss.Lt(b.Get(a.lowest))))
	b.Set(a.lowest, better.Select(loss, b.Get(a.lowest)))
	b.Set(a.stale, better.Select(0, b.Get(a.stale).Add(1)))
	models.Copy(better, a.kept.Params(), models.Read(b, a.network.Params()))
}
