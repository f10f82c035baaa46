package algos

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/shoal-rl/shoal/graph"
)

// A Learner is what an algorithm hands to [NewTraining].
type Learner struct {
	// Start and Iterate add the steps that run once and in every iteration.
	Start, Iterate func(s *graph.Steps)
	// Iterations is how often Iterate runs, and Stride how many environment steps
	// it takes each time.
	Iterations, Stride int
	// Weights are the policy's buffers.
	Weights []*graph.Buffer
	// Learnt is all that training changes for good, the weights included. A seed
	// has failed if any of it is not finite at the end.
	Learnt []*graph.Buffer
}

// iterations rounds a budget of environment steps to whole iterations.
func iterations(steps, stride int) int {
	return max(1, int(math.RoundToEven(float64(steps)/float64(stride))))
}

// A Training is the module that trains one agent. All of a seed's state is in
// the module's buffers, so the iterations can be run in any number of calls.
type Training struct {
	Module         *graph.Module
	Start, Iterate *graph.Program
	Iterations     int
	Steps          int // environment steps for each seed

	weights []*graph.Buffer
	inspect *graph.Program
	broken  *graph.Buffer // how many learnt values are not finite
}

// NewTraining declares a learner's programs in the module that holds its buffers.
func NewTraining(m *graph.Module, l Learner) *Training {
	t := &Training{
		Module: m, Start: m.Program("start", l.Start), Iterate: m.Program("iterate", l.Iterate),
		Iterations: l.Iterations, Steps: l.Iterations * l.Stride,
		weights: l.Weights, broken: m.Float("broken"),
	}
	t.inspect = m.Program("inspect", func(s *graph.Steps) {
		s.Block(func(b *graph.Block) {
			count := b.Float(0)
			for _, buffer := range l.Learnt {
				count = count.Add(b.Get(buffer).Finite().Not().Sum())
			}
			b.Set(t.broken, count)
		})
	})
	return t
}

// Trained is one seed's policy.
type Trained struct {
	Seed int
	// Finite is false for a seed that diverged. A greedy action is a valid one
	// even then, so test figures would not show it.
	Finite  bool
	Weights [][]uint32 // the contents of Actor.Weights
}

// Untrained returns the seeds of a plan that has no training.
func Untrained(seeds []int) []Trained {
	trained := make([]Trained, len(seeds))
	for i, seed := range seeds {
		trained[i] = Trained{Seed: seed, Finite: true}
	}
	return trained
}

// Run trains one wave of seeds on the machine that the module was loaded as.
// Report, unless nil, is told each further share of the work as it is done.
func (t *Training) Run(ctx context.Context, machine graph.Machine, worker int, seeds []int, report func(share float64)) (_ []Trained, err error) {
	session, err := machine.Start(worker, seeds)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, session.Close()) }()

	if err := session.Run(t.Start, 1); err != nil {
		return nil, err
	}
	if err := repeat(ctx, session, t.Iterate, t.Iterations, report); err != nil {
		return nil, err
	}
	return t.collect(session, seeds)
}

func (t *Training) collect(session graph.Session, seeds []int) ([]Trained, error) {
	if err := session.Run(t.inspect, 1); err != nil {
		return nil, err
	}
	broken, err := session.Read(t.broken)
	if err != nil {
		return nil, err
	}
	trained := Untrained(seeds)
	for i, count := range graph.Floats(broken) {
		trained[i].Finite = count == 0
	}
	for _, buffer := range t.weights {
		words, err := session.Read(buffer)
		if err != nil {
			return nil, err
		}
		for i := range trained {
			trained[i].Weights = append(trained[i].Weights, words[i*buffer.Size():(i+1)*buffer.Size()])
		}
	}
	return trained, nil
}

// repeat runs a program in chunks that grow until one takes about a tenth of a
// second: long beside a kernel launch, and short for someone who pressed Ctrl-C.
// Results do not depend on where the chunks end.
func repeat(ctx context.Context, session graph.Session, p *graph.Program, times int, report func(share float64)) error {
	const target = 100 * time.Millisecond
	for left, chunk := times, 1; left > 0; {
		if err := ctx.Err(); err != nil {
			return err
		}
		chunk = min(chunk, left)
		began := time.Now()
		if err := session.Run(p, chunk); err != nil {
			return err
		}
		growth := min(8, float64(target)/float64(max(time.Since(began), 1)))
		if report != nil {
			report(float64(chunk) / float64(times))
		}
		left, chunk = left-chunk, max(1, int(growth*float64(chunk)))
	}
	return nil
}
