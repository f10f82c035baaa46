package algos

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/graph/ir"
	"github.com/shoal-rl/shoal/internal/pacing"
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
	// Targets, unless nil, are those of a target network that starts as a copy of the weights. Any entry may be nil.
	Targets []*graph.Buffer
	// Critics, unless nil, are saved beside the policy, for a training that goes on from it. They are
	// for a learner whose actor follows its critics wherever they point, and so is undone by fresh ones.
	Critics []*graph.Buffer
	// Learnt is all that training changes for good, the weights included. A seed
	// has failed if any of it is not finite at the end.
	Learnt []*graph.Buffer
	// Measure, unless nil, computes metrics from the state after an iteration. It
	// writes no buffer, and runs only when someone looks.
	Measure func(b *graph.Block) []Metric

	// byRows has large buffers inspected a row at a time. No value is then as large as a table,
	// so that an executor can run the module's seeds side by side.
	byRows bool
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
	// Weights, Critics and Learnt are as in [Learner].
	Weights, Critics, Learnt []*graph.Buffer

	targets []*graph.Buffer
	measure func(b *graph.Block) []Metric
	metrics *graph.Buffer
	inspect *graph.Program
	broken  *graph.Buffer // how many learnt values are not finite
}

// NewTraining declares a learner's programs in the module that holds its buffers.
func NewTraining(m *graph.Module, l Learner) *Training {
	t := &Training{
		Module: m, Start: m.Program("start", l.Start), Iterate: m.Program("iterate", l.Iterate),
		Iterations: l.Iterations, Steps: l.Iterations * l.Stride, Learnt: l.Learnt,
		Weights: l.Weights, Critics: l.Critics, targets: l.Targets, broken: m.Float("broken"), measure: l.Measure,
	}
	t.inspect = m.Program("inspect", func(s *graph.Steps) {
		t.countBroken(s, l.byRows)
		if l.Measure != nil {
			s.Block(func(b *graph.Block) { t.store(b, l.Measure(b)) })
		}
	})
	return t
}

func (t *Training) countBroken(s *graph.Steps, byRows bool) {
	var large []*graph.Buffer
	s.Block(func(b *graph.Block) {
		count := b.Float(0)
		for _, buffer := range t.Learnt {
			if byRows && buffer.Size() > ir.OneRowValue {
				large = append(large, buffer)
			} else {
				count = count.Add(b.Get(buffer).Finite().Not().Sum())
			}
		}
		b.Set(t.broken, count)
	})
	for _, buffer := range large {
		s.Loop(buffer.Shape[0], func(row *graph.Buffer) {
			s.Block(func(b *graph.Block) {
				b.Set(t.broken, b.Get(t.broken).Add(b.Get(buffer).At(b.Get(row)).Finite().Not().Sum()))
			})
		})
	}
}

func (t *Training) store(b *graph.Block, metrics []Metric) {
	values := make([]graph.Expr, len(metrics))
	for i, metric := range metrics {
		t.Metrics = append(t.Metrics, metric.Name)
		values[i] = metric.Value.Reshape()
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
	Critics [][]uint32 // the contents of Training.Critics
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
	return t.Watch(ctx, machine, worker, seeds, Watcher{Report: report})
}

// Stops returns the environment steps after which [Training.Watch] pauses, when
// asked for that many points. They grow as squares, since most is learnt early,
// and the last is the end of training. There are fewer if the iterations are fewer.
func (t *Training) Stops(points int) []int {
	stops := make([]int, max(1, min(points, t.Iterations)))
	for i := range stops {
		iterations := max(i+1, (i+1)*(i+1)*t.Iterations/(len(stops)*len(stops)))
		stops[i] = iterations * (t.Steps / t.Iterations)
	}
	return stops
}

// A Watcher follows a wave's training, and changes no bit of it. Any field may be left out.
type Watcher struct {
	// Report is told each further share of the work as it is done.
	Report func(share float64)
	// See is handed the wave's policies and metrics at each of Stops(Points), the
	// last included. It may keep them, and may test them on another machine.
	Points int
	See    func(stop int, wave []Trained) error
	Keeper Keeper
}

// A Keeper saves and restores the buffers of a wave, which are all its state.
type Keeper interface {
	// Restore fills a new session as it was at some pause, and returns the
	// iterations that were done by then. With 0 it leaves the session alone.
	Restore(s graph.Session) (done int, err error)
	// Pause is called between iterations, several times a second, and once more if
	// the training is cancelled. See has been handed every stop so far.
	Pause(s graph.Session, done int, stopping bool) error
}

// Watch is [Training.Run] for a learning curve, or for a run that can be resumed.
func (t *Training) Watch(ctx context.Context, machine graph.Machine, worker int, seeds []int, w Watcher) ([]Trained, error) {
	return t.WatchFrom(ctx, machine, worker, seeds, nil, w)
}

// WatchFrom is [Training.Watch] for a training that goes on from earlier policies, unless those are nil.
func (t *Training) WatchFrom(
	ctx context.Context, machine graph.Machine, worker int, seeds []int, from *Earlier, w Watcher,
) (wave []Trained, err error) {
	session, err := machine.Start(worker, from.seeds(seeds))
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, session.Close()) }()

	pace := pacing.Loop{Total: t.Iterations, Report: w.Report}
	if w.Keeper != nil {
		pace.Pause = func(done int, stopping bool) error { return w.Keeper.Pause(session, done, stopping) }
		if pace.Done, err = w.Keeper.Restore(session); err != nil {
			return nil, err
		}
	}
	if pace.Done == 0 {
		if err := t.begin(session, from); err != nil {
			return nil, err
		}
	} else if w.Report != nil {
		w.Report(float64(pace.Done) / float64(t.Iterations))
	}
	for stop, steps := range t.Stops(w.Points) {
		left := steps/(t.Steps/t.Iterations) - pace.Done
		if left <= 0 {
			continue
		}
		if err := t.iterate(ctx, session, &pace, left, from); err != nil {
			return nil, err
		}
		if wave, err = t.collect(session, seeds); err != nil {
			return nil, err
		}
		if w.See == nil {
			continue
		}
		if err := w.See(stop, wave); err != nil {
			if ctx.Err() != nil && pace.Pause != nil {
				err = cmp.Or(pace.Pause(pace.Done, true), err)
			}
			return nil, err
		}
	}
	if wave == nil { // it was restored to its very end
		return t.collect(session, seeds)
	}
	return wave, nil
}

// Saved lists the buffers that outlast a training: the weights, and then any critics.
func (t *Training) Saved() []*graph.Buffer { return slices.Concat(t.Weights, t.Critics) }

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
	for _, buffer := range t.Saved() {
		words, err := session.Read(buffer)
		if err != nil {
			return nil, err
		}
		for i := range trained {
			trained[i].Weights = append(trained[i].Weights, words[i*buffer.Size():(i+1)*buffer.Size()])
		}
	}
	for i, seed := range trained {
		trained[i].Weights, trained[i].Critics = slices.Clip(seed.Weights[:len(t.Weights)]), seed.Weights[len(t.Weights):]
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
