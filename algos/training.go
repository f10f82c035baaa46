package algos

import (
	"context"
	"errors"
	"math"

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
	// Measure, unless nil, computes metrics from the state after an iteration. It
	// writes no buffer, and runs only when someone looks.
	Measure func(b *graph.Block) []Metric
}

// A Metric is a named scalar that shows how training is going.
type Metric struct {
	Name  string
	Value graph.Expr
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
	// Metrics names the entries of [Trained.Metrics]. Learners use the same name
	// for the same thing: loss, value_loss, entropy, kl and so on.
	Metrics []string
	// Learnt is as in [Learner].
	Learnt []*graph.Buffer

	weights []*graph.Buffer
	metrics *graph.Buffer
	inspect *graph.Program
	broken  *graph.Buffer // how many learnt values are not finite
}

// NewTraining declares a learner's programs in the module that holds its buffers.
func NewTraining(m *graph.Module, l Learner) *Training {
	t := &Training{
		Module: m, Start: m.Program("start", l.Start), Iterate: m.Program("iterate", l.Iterate),
		Iterations: l.Iterations, Steps: l.Iterations * l.Stride, Learnt: l.Learnt,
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
		if l.Measure != nil {
			s.Block(func(b *graph.Block) { t.store(b, l.Measure(b)) })
		}
	})
	return t
}

func (t *Training) store(b *graph.Block, metrics []Metric) {
	values := make([]graph.Expr, len(metrics))
	for i, metric := range metrics {
		t.Metrics, values[i] = append(t.Metrics, metric.Name), metric.Value.Reshape()
	}
	t.metrics = t.Module.Float("metrics", len(metrics))
	b.Set(t.metrics, graph.Stack(values...))
}

// Trained is one seed's policy.
type Trained struct {
	Seed int
	// Finite is false for a seed that diverged. A greedy action is a valid one
	// even then, so test figures would not show it.
	Finite  bool
	Weights [][]uint32 // the contents of Actor.Weights
	Metrics []float32  // in the order of Training.Metrics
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
func (t *Training) Run(ctx context.Context, machine graph.Machine, worker int, seeds []int, report func(share float64)) ([]Trained, error) {
	return t.Watch(ctx, machine, worker, seeds, report, 1, nil)
}

// Stops returns the environment steps after which [Training.Watch] pauses, when
// asked for that many points. They are evenly spaced, and the last is the end of
// training. There are fewer if the iterations are fewer.
func (t *Training) Stops(points int) []int {
	stops := make([]int, max(1, min(points, t.Iterations)))
	for i := range stops {
		stops[i] = (i + 1) * t.Iterations / len(stops) * (t.Steps / t.Iterations)
	}
	return stops
}

// Watch is [Training.Run] for a learning curve. At each of Stops(points), the
// last included, it hands the wave's policies and metrics to see, which may keep
// them and may test them on another machine. Watching changes no bit of training.
func (t *Training) Watch(ctx context.Context, machine graph.Machine, worker int, seeds []int, report func(share float64),
	points int, see func(stop int, wave []Trained) error,
) (wave []Trained, err error) {
	session, err := machine.Start(worker, seeds)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, session.Close()) }()

	if err := session.Run(t.Start, 1); err != nil {
		return nil, err
	}
	done, pace := 0, pacer{total: t.Iterations, report: report}
	for stop, steps := range t.Stops(points) {
		until := steps / (t.Steps / t.Iterations)
		if err := pace.repeat(ctx, session, t.Iterate, until-done); err != nil {
			return nil, err
		}
		if wave, err = t.collect(session, seeds); err != nil {
			return nil, err
		}
		if done = until; see != nil {
			if err := see(stop, wave); err != nil {
				return nil, err
			}
		}
	}
	return wave, nil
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
	if t.metrics == nil {
		return trained, nil
	}
	words, err := session.Read(t.metrics)
	if err != nil {
		return nil, err
	}
	for i := range trained {
		trained[i].Metrics = graph.Floats(words[i*len(t.Metrics) : (i+1)*len(t.Metrics)])
	}
	return trained, nil
}
