package algos

import (
	"fmt"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

// Tabular is Watkins's Q-learning, with a row of the table for each combination
// of bands and discrete features. Of equal values, the first action wins.
type Tabular struct {
	Steps   int     `key:"steps" default:"40000" range:"[1, 2e9]" unit:"steps" help:"Length of the training path."`
	Bands   int     `key:"bands" default:"7" range:"[1, 255]" help:"Number of ranges that the spread is cut into."`
	Epsilon float64 `key:"epsilon" default:"0.2" range:"[0, 1]" help:"Probability of a random action in training."`
	Alpha   float64 `key:"alpha" default:"0.1" range:"(0, 1]" help:"Share of its error by which a value moves."`
	Gamma   float64 `key:"gamma" default:"0.95" range:"[0, 1]" help:"Discount for each step."`
	Path    string  `key:"path" default:"fresh" oneof:"fresh shared" help:"Whether each seed trains on its own path, or all on one and differ only in exploration."`

	Objective
}

const maxStates = 1 << 20

// Check implements [Algorithm].
func (t *Tabular) Check(env envs.Env) error {
	if (Encoder{env.Spec().Features, t.Bands}).States() > maxStates {
		return fmt.Errorf("bands: %d bands make too large a table; allowed: up to %d rows", t.Bands, maxStates)
	}
	return t.Objective.check(env)
}

// Plan implements [Algorithm].
func (t *Tabular) Plan(env envs.Env) Plan {
	spec := env.Spec()
	encoder := Encoder{spec.Features, t.Bands}
	policy := func(m *graph.Module) Actor {
		table := m.Float("q", encoder.States(), spec.Actions)
		return Actor{Weights: []*graph.Buffer{table}, Act: func(seen envs.Observation) graph.Expr {
			return seen[0].Block().Get(table).At(encoder.State(seen)).Argmax()
		}}
	}

	m, use := graph.NewModule(), envs.Training
	if t.Path == "shared" {
		use = envs.SharedTraining
	}
	weights, path := policy(m).Weights, envs.NewVector(m, "train", env, 1, use)
	table := weights[0]
	payoff, loss := t.newPayoff(m, t.Steps), m.Float("loss", 1)

	learn := func(b *graph.Block) {
		q, state := b.Get(table), encoder.State(path.Observe(b))
		values := q.At(state)
		action := epsilonGreedy(values, b.Float(t.Epsilon), b.Random("explore", path.Clock(b)))
		step := path.Step(b, action)

		future := q.At(encoder.State(step.Next)).MaxLast()
		if spec.Terminates {
			future = step.Terminated.Select(0, future)
		}
		payoff.observe(step.Reward)
		miss := payoff.of(step.Reward).Add(future.Mul(t.Gamma)).Sub(values.Pick(action))
		moved := values.Add(miss.Unsqueeze().Mul(t.Alpha))
		b.Set(loss, b.Get(loss).Mul(0.999).Add(miss.Square()))
		b.SetAt(table, state, action.OneHot(spec.Actions).Select(moved, values))
	}
	return Plan{policy, NewTraining(m, Learner{
		Start:      func(s *graph.Steps) { s.Block(path.Reset) },
		Iterate:    func(s *graph.Steps) { s.Block(learn) },
		Iterations: t.Steps, Stride: 1,
		Weights: weights, Learnt: weights,
		Measure: func(b *graph.Block) []Metric { return payoff.measure(b, Metric{"loss", b.Get(loss).Mul(0.001 / 2)}) },
	})}
}
