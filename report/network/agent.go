package network

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/graph/ir"
	"github.com/shoal-rl/shoal/supervised"
)

// An Agent holds the figures of one seed. FLOPs are the multiplications and
// additions in matrix products.
type Agent struct {
	// Layers has all that is trained, a critic included.
	Layers []Layer
	// Parameters counts the values that a decision needs, and Trained all in Layers.
	Parameters, Trained int
	// Steps counts environment steps, or examples × epochs.
	Steps                        int
	DecisionFLOPs, TrainingFLOPs float64
	// StateBytes is the size of training's buffers. WorkBytes is the most that one
	// update passes between its stages, to which an executor adds its tiles.
	StateBytes, WorkBytes int

	decision []ir.Step // one greedy action, or one prediction
}

// A Layer is the parameters whose names agree up to the last dot.
type Layer struct {
	Name   string
	Params []*graph.Buffer
}

// Algorithm measures an algorithm in an environment that passed its Check.
func Algorithm(algorithm algos.Algorithm, env envs.Env) (*Agent, error) {
	plan := algorithm.Plan(env)
	m := graph.NewModule()
	actor := plan.Policy(m)
	features := actor.Filter.Wrap(env).Spec().Features
	columns := make([]graph.Expr, len(envs.Columns(features)))
	a := &Agent{Parameters: actor.Parameters()}
	err := a.decide(m, "observation", len(columns), "action", func(x graph.Expr) graph.Expr {
		for i := range columns {
			columns[i] = x.Column(i)
		}
		return actor.Act(envs.Unflatten(features, columns))
	})
	if err != nil || plan.Training == nil {
		return a, err
	}
	return a, a.train(plan.Training)
}

// Model measures a model on a task that passed its Check.
func Model(model supervised.Model, task supervised.Task) (*Agent, error) {
	m := graph.NewModule()
	spec := supervised.TaskFor(model, task).Spec()
	learner := model.Learner(m, supervised.NewExamples(m, spec))
	a := &Agent{Parameters: model.Parameters(spec)}
	return a, cmp.Or(a.decide(m, "features", spec.Features, "prediction", learner.Predict), a.train(supervised.NewFit(model, task).Training))
}

// decide builds one pass on one row.
func (a *Agent) decide(m *graph.Module, input string, width int, output string, pass func(x graph.Expr) graph.Expr) error {
	a.decision = m.Program("decide", func(s *graph.Steps) {
		s.Block(func(b *graph.Block) {
			y := pass(b.Get(m.Float(input, 1, width))).Float()
			b.Set(m.Float(output, y.Shape()...), y)
		})
	}).Steps
	a.DecisionFLOPs = ir.ProductFLOPs(a.decision)
	return m.Err()
}

const wordBytes = 4

func (a *Agent) train(t *algos.Training) error {
	lowered, err := t.Module.Lower()
	if err != nil {
		return err
	}
	a.Steps = t.Steps
	a.StateBytes = wordBytes * lowered.Words()
	a.TrainingFLOPs = ir.ProductFLOPs(t.Start.Steps) + float64(t.Iterations)*ir.ProductFLOPs(t.Iterate.Steps)
	for _, block := range ir.Blocks(t.Iterate.Steps) {
		a.WorkBytes = max(a.WorkBytes, wordBytes*block.KeptWords())
	}
	for _, p := range t.Learnt {
		// An optimiser names its state after the parameter, as in actor.0.bias.m.
		layer := p.Name
		if dot := strings.LastIndex(p.Name, "."); dot >= 0 {
			layer = p.Name[:dot]
		}
		if layer != p.Name && slices.Contains(t.Learnt, t.Module.Buffer(layer)) {
			continue
		}
		if len(a.Layers) == 0 || a.Layers[len(a.Layers)-1].Name != layer {
			a.Layers = append(a.Layers, Layer{Name: layer})
		}
		last := &a.Layers[len(a.Layers)-1]
		last.Params = append(last.Params, p)
		a.Trained += p.Size()
	}
	return nil
}

// Shape is a buffer's, as in 16×3.
func Shape(b *graph.Buffer) string {
	return cmp.Or(strings.ReplaceAll(strings.Trim(fmt.Sprint(b.Shape), "[]"), " ", "×"), "1")
}
