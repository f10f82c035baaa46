package supervised

import (
	"fmt"
	"math"

	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/models"
)

// Passes holds the keys that say how a network goes through its examples: in minibatches that are shuffled afresh in every epoch.
type Passes struct {
	Epochs        int     `key:"epochs" default:"60" range:"[1, 1e6]" help:"Passes over the training examples."`
	Batch         int     `key:"batch" default:"256" range:"[1, 65536]" unit:"examples" help:"Size of a minibatch; the last of an epoch may be short."`
	Window        int     `key:"window" default:"0" range:"[0, 256]" unit:"steps" help:"For a sequence network: read the features as this many steps of equal size, the oldest first."`
	EarlyStopping bool    `key:"early_stopping" default:"false" help:"Hold out the last of the examples, or random rows of a panel, and keep the weights from the epoch that predicts them best."`
	Holdout       float64 `key:"holdout" default:"0.2" range:"(0, 1)" help:"Share of the examples that early stopping holds out."`
	Patience      int     `key:"patience" default:"10" range:"[1, 1e6]" unit:"epochs" help:"Early stopping ends the search after this long without a gain."`
}

// fitted is the number of examples that are not held out.
func (p *Passes) fitted(examples int) int {
	if !p.EarlyStopping {
		return examples
	}
	return examples - int(math.Round(p.Holdout*float64(examples)))
}

func (p *Passes) batches(examples int) int { return (p.fitted(examples)-1)/p.Batch + 1 }

func (p *Passes) check(spec Spec) error {
	fitted := p.fitted(spec.Examples)
	if p.EarlyStopping && (fitted == 0 || fitted+spec.Overlap >= spec.Examples) {
		return fmt.Errorf("holdout: %v of %d examples leaves %d to fit; allowed: a share that leaves some on each side",
			p.Holdout, spec.Examples, fitted)
	}
	if updates := p.Epochs * p.batches(spec.Examples); updates > math.MaxInt32 {
		return fmt.Errorf("epochs: the run takes %d updates; allowed: up to %d, so lower epochs, or raise batch", updates, math.MaxInt32)
	}
	if p.Window > 0 && spec.Features%p.Window != 0 {
		return fmt.Errorf("window: %d does not split the features evenly; allowed: a divisor of %d", p.Window, spec.Features)
	}
	return nil
}

func (p *Passes) inputs(features int) models.Inputs {
	inputs := models.Inputs{Width: features, Window: make([][]int, p.Window)}
	for step := range inputs.Window {
		for column := range features / p.Window {
			inputs.Window[step] = append(inputs.Window[step], step*features/p.Window+column)
		}
	}
	return inputs
}

// A recipe is what a model asks of each of its networks.
type recipe struct {
	*Passes
	optimiser  models.Optimiser
	train      Examples
	newNetwork func(name string) models.Network
	// squaredErrors compares a network's outputs with the targets, and has one number for each row.
	squaredErrors func(outputs, y graph.Expr) graph.Expr
}

// A member is one network at work, alone or in an ensemble.
type member struct {
	recipe
	name    string
	network models.Network
	descent *models.Descent

	// Kept is the network that predicts: with early stopping, a copy from the best epoch.
	kept          models.Network
	lowest, stale *graph.Buffer // that epoch's error, and the epochs since
}

func (r recipe) newMember(m *graph.Module, name string) *member {
	a := &member{recipe: r, name: name, network: r.newNetwork(name)}
	a.descent = r.optimiser.New(m, name, a.network.Params(), r.Epochs*r.batches(r.train.Examples))
	a.kept = a.network
	if r.EarlyStopping {
		a.kept = r.newNetwork(name + "-best")
		a.lowest = m.Float(name + ".lowest")
		a.stale = m.Int(name + ".stale")
	}
	return a
}

// epoch goes through the examples once.
func (a *member) epoch(s *graph.Steps) {
	s.Loop(a.batches(a.train.Examples), func(*graph.Buffer) { s.Block(a.update) })
	if a.EarlyStopping {
		s.Block(a.validate)
	}
}

// update takes one step on the next minibatch. A short one is padded with rows that do not count.
func (a *member) update(b *graph.Block) {
	size := a.fitted(a.train.Examples)
	batches := a.batches(a.train.Examples)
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

// validate keeps the weights if they are the best so far on the held-out examples, less those whose
// targets overlap a fitted one. All seeds run every epoch, so one that has stopped only keeps no more.
func (a *member) validate(b *graph.Block) {
	size := a.train.Examples
	held := func(examples *graph.Buffer) graph.Expr {
		return b.Get(examples).Slice(0, a.fitted(size)+a.train.Overlap, size)
	}
	loss := a.squaredErrors(a.network.Forward(held(a.train.X)), held(a.train.Y)).Mean()

	firstEpoch := a.descent.Updates(b).Eq(a.batches(size))
	searching := b.Get(a.stale).Lt(a.Patience)
	better := firstEpoch.Select(1, searching.Mul(loss.Lt(b.Get(a.lowest))))
	b.Set(a.lowest, better.Select(loss, b.Get(a.lowest)))
	b.Set(a.stale, better.Select(0, b.Get(a.stale).Add(1)))
	models.Copy(better, a.kept.Params(), models.Read(b, a.network.Params()))
}
