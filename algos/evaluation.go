package algos

import (
	"context"
	"errors"
	"math"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/models"
)

// An Evaluation is the module that follows a policy greedily along one path for
// each seed.
type Evaluation struct {
	Module *graph.Module

	steps            int
	weights          []*graph.Buffer
	start, step      *graph.Program
	rewards, squares compensated
}

// NewEvaluation builds a test of the given length. The path's random numbers
// depend on the seed and the name alone, so every policy meets the same ones,
// and no training does.
func NewEvaluation(policy Policy, env envs.Env, name string, steps int) *Evaluation {
	m := graph.NewModule()
	actor, path := policy(m), envs.NewVector(m, "test/"+name, env, 1, envs.Testing)
	e := &Evaluation{Module: m, steps: steps, weights: actor.Weights, rewards: newCompensated(m, "rewards"), squares: newCompensated(m, "squares")}
	e.start = m.Program("start", func(s *graph.Steps) { s.Block(path.Reset) })
	e.step = m.Program("step", func(s *graph.Steps) {
		s.Block(func(b *graph.Block) {
			reward := path.Step(b, actor.Act(path.Observe(b))).Reward
			e.rewards.add(reward)
			e.squares.add(reward.Square())
		})
	})
	return e
}

// Parameters is the number of values in one seed's policy.
func (e *Evaluation) Parameters() int { return models.Count(e.weights) }

// Rewards describes the rewards along one path.
type Rewards struct {
	Mean      float64
	Deviation float64 // of the population
}

// Run tests one wave of seeds on the machine that the module was loaded as.
// Report, unless nil, is told each further share of the work as it is done.
func (e *Evaluation) Run(ctx context.Context, machine graph.Machine, worker int, wave []Trained, report func(share float64)) (_ []Rewards, err error) {
	seeds := make([]int, len(wave))
	for i, t := range wave {
		seeds[i] = t.Seed
	}
	session, err := machine.Start(worker, seeds)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, session.Close()) }()

	for i, buffer := range e.weights {
		words := make([]uint32, 0, len(wave)*buffer.Size())
		for _, t := range wave {
			words = append(words, t.Weights[i]...)
		}
		if err := session.Write(buffer, words); err != nil {
			return nil, err
		}
	}
	if err := session.Run(e.start, 1); err != nil {
		return nil, err
	}
	if err := repeat(ctx, session, e.step, e.steps, report); err != nil {
		return nil, err
	}
	return e.collect(session)
}

func (e *Evaluation) collect(session graph.Session) ([]Rewards, error) {
	sums, err := e.rewards.read(session)
	if err != nil {
		return nil, err
	}
	squares, err := e.squares.read(session)
	if err != nil {
		return nil, err
	}
	rewards := make([]Rewards, len(sums))
	for i := range rewards {
		mean, square := sums[i]/float64(e.steps), squares[i]/float64(e.steps)
		variance := square - mean*mean
		// Constant rewards leave only the rounding of their squares.
		if variance < 1e-6*square {
			variance = 0
		}
		rewards[i] = Rewards{mean, math.Sqrt(variance)}
	}
	return rewards, nil
}

// compensated is Kahan's sum. A plain float32 sum would lose whole days of P&L
// on a long path.
type compensated struct{ sum, excess *graph.Buffer }

func newCompensated(m *graph.Module, name string) compensated {
	return compensated{m.Float(name+".sum", 1), m.Float(name+".excess", 1)}
}

func (c compensated) add(x graph.Expr) {
	b := x.Block()
	before, term := b.Get(c.sum), x.Sub(b.Get(c.excess))
	after := before.Add(term)
	b.Set(c.sum, after)
	b.Set(c.excess, after.Sub(before).Sub(term))
}

func (c compensated) read(session graph.Session) ([]float64, error) {
	sums, err := session.Read(c.sum)
	if err != nil {
		return nil, err
	}
	words, err := session.Read(c.excess)
	if err != nil {
		return nil, err
	}
	totals, excess := make([]float64, len(sums)), graph.Floats(words)
	for i, sum := range graph.Floats(sums) {
		totals[i] = float64(sum) - float64(excess[i])
	}
	return totals, nil
}
