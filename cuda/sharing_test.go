//go:build gpu

package cuda

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/cuda/internal/kernel"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/standin"
	"github.com/shoal-rl/shoal/study"
	"github.com/shoal-rl/shoal/study/results"
)

// gridOver is a study of one small network, at each of some values of a key.
func gridOver(width int, key string, values ...string) *study.Config {
	const text = `{seeds: 2, exact: false, drawn_seeds: 0, curves: {points: 0}, validation: {steps: 10}, tests: [{name: a, steps: 10}],
	  agents: [{kind: ppo, steps: 320, envs: 2, horizon: 8, epochs: 1, minibatches: 1, hidden: [%d, %[1]d]}], grid: [{key: %s, values: [%s]}]}`
	return must(study.Parse("grid.yaml", strings.NewReader(fmt.Sprintf(text, width, key, strings.Join(values, ", ")))))
}

func rates(n int) (values []string) {
	for i := range n {
		values = append(values, fmt.Sprint(float64(i+1)/1000))
	}
	return values
}

// policies trains a study in a folder, and returns the weights of each point.
func policies(t *testing.T, c *study.Config, e graph.Executor) (points []string) {
	t.Helper()
	c.Place.Out, c.Precision = t.TempDir(), string(graph.PrecisionOf(e))
	folder := must(study.OpenFolder(c, study.Shard{}, nil))
	check(t, folder.Save(must(folder.Run(t.Context(), e, nil)), nil))
	check(t, folder.Close())
	saved := must(study.Open(c.Place.Out))
	for point := range max(1, len(c.Points)) {
		_, trained, err := saved.Final("ppo", point, []int{0, 1})
		check(t, err)
		points = append(points, fmt.Sprint(trained[0].Weights, trained[1].Weights))
	}
	return points
}

func TestCardGivesAPointOfAGridTheBytesThatItHasAlone(t *testing.T) {
	atBothPrecisions(t, func(t *testing.T, precision graph.Precision) {
		e := open(t, precision, allShared)
		for key, values := range map[string][]string{"agents.ppo.rate": rates(4), "env.phi": {"0.5", "0.9", "1"}} {
			together := policies(t, gridOver(16, key, values...), e)
			for i, value := range values {
				if alone := policies(t, gridOver(16, key, value), e)[0]; alone != together[i] || i > 0 && alone == together[0] {
					t.Errorf("%s %s: the weights differ from those alone, or equal those of the first point", key, value)
				}
			}
		}
	})
}

// inStep is an executor whose sessions start together, one for each point of a grid. A test's trainings are so
// short that each could otherwise end before the host has prepared the next, and leave no launch to share.
type inStep struct {
	*Executor
	points int

	mu      sync.Mutex
	waiting []chan struct{}
}

type machineInStep struct {
	graph.Machine
	executor *inStep
}

func (e *inStep) Load(m *graph.Module) (graph.Machine, error) {
	machine, err := e.Executor.Load(m)
	if err != nil {
		return nil, err
	}
	return machineInStep{machine, e}, nil
}

// arrive returns a channel that is closed when every point has arrived.
func (e *inStep) arrive() <-chan struct{} {
	e.mu.Lock()
	defer e.mu.Unlock()
	ready := make(chan struct{})
	e.waiting = append(e.waiting, ready)
	if len(e.waiting) == e.points {
		for _, point := range e.waiting {
			close(point)
		}
		e.waiting = nil
	}
	return ready
}

func (m machineInStep) Start(worker int, seeds []int) (graph.Session, error) {
	select {
	case <-m.executor.arrive():
		return m.Machine.Start(worker, seeds)
	case <-time.After(2 * time.Minute):
		return nil, errors.New("the points of the grid were never all under way at once")
	}
}

func TestAGridOfRatesIsOneKernelAndSharesLaunches(t *testing.T) {
	e := open(t, graph.Float32, allShared)
	// A network of its own width has kernels that no other test has left in the cache.
	grid := func(width int, values ...string) (weights []string, events standin.Counts) {
		c := gridOver(width, "agents.ppo.rate", values...)
		events = during(t, func() { weights = policies(t, c, &inStep{Executor: e, points: len(values)}) })
		return weights, events
	}
	_, two := grid(10, rates(2)...)
	all, many := grid(11, rates(64)...)
	t.Logf("2 rates: %v; 64 rates: %v", two, many)
	if many["compile"] == 0 || many["compile"] > two["compile"] {
		t.Errorf("64 rates compiled %d kernels, and 2 rates %d", many["compile"], two["compile"])
	}
	// Alone, a point launches each of its seven programs at least once.
	if many["launch 0"] > 64*7/2 {
		t.Errorf("64 rates took %d launches", many["launch 0"])
	}
	if alone, _ := grid(11, "0.064"); all[63] != alone[0] {
		t.Error("a point has other weights among 64")
	}
}

func TestSessionsOfOneKernelShareALaunch(t *testing.T) {
	const sessions = 8
	e := open(t, graph.Float32, allShared)
	var runs []func()
	for i := range sessions {
		m := graph.NewModule()
		x := m.Float("x")
		add := m.Program("add", func(s *graph.Steps) {
			s.Block(func(b *graph.Block) { b.Set(x, b.Get(x).Add(b.Input("step", float64(i)))) })
		})
		s := must(must(e.Load(m)).Start(0, count(40)))
		// The next launch then waits long for all of them.
		s.(*session).card.programs[0].last.took = time.Hour
		runs = append(runs, func() {
			if err := s.Run(add, i+1); err != nil {
				t.Error(err)
			}
			if got, want := graph.Floats(must(s.Read(x))), float32(i*(i+1)); !slices.Equal(got, slices.Repeat([]float32{want}, 40)) {
				t.Errorf("session %d has %v, want %v", i, got, want)
			}
		})
	}
	events := during(t, func() {
		var all sync.WaitGroup
		for _, run := range runs {
			all.Go(run)
		}
		all.Wait()
	})
	if events["launch 0"] != 1 {
		t.Errorf("%d sessions took %d launches", sessions, events["launch 0"])
	}
}

func TestDifferentAgentsAreOnTheCardAtOnce(t *testing.T) {
	e := open(t, graph.Float32, allShared)
	scores(t, e) // which compiles them
	if events := during(t, func() { scores(t, e) }); events["overlap 0"] == 0 {
		t.Errorf("no launch began before another had ended: %v", events)
	}
}

// onADisplay gives the card a watchdog, and one multiprocessor.
func onADisplay(t *testing.T, precision graph.Precision, sliceWork time.Duration) *Executor {
	t.Helper()
	e := open(t, precision, allShared)
	e.cards[0].Watchdog, e.cards[0].Multiprocessors, e.cards[0].sliceWork = true, 1, int64(sliceWork)
	return e
}

func TestCardGivesTheSameBitsInSlices(t *testing.T) {
	atBothPrecisions(t, func(t *testing.T, precision graph.Precision) {
		// The short slices end within an iteration, and the long ones span several.
		c := gridOver(16, "agents.ppo.rate", rates(5)...)
		want := policies(t, c, open(t, precision, allShared))
		for _, work := range []time.Duration{100 * time.Microsecond, 3 * time.Millisecond} {
			if !slices.Equal(policies(t, c, onADisplay(t, precision, work)), want) {
				t.Errorf("slices of %v give other weights", work)
			}
		}
	})
}

func TestADisplayCardGetsShortLaunches(t *testing.T) {
	e := onADisplay(t, graph.Float32, time.Duration(kernel.SliceWork))
	m := graph.NewModule()
	x := m.Int("x")
	// A slow card could take over a second for one run, though it is one loop.
	const trips = 600_000
	long := m.Program("long", func(s *graph.Steps) {
		s.Loop(trips, func(*graph.Buffer) { s.Block(func(b *graph.Block) { b.Set(x, b.Get(x).Add(1)) }) })
	})
	session := must(must(e.Load(m)).Start(0, count(1)))
	events := during(t, func() { check(t, session.Run(long, 1)) })
	if got := must(session.Read(x)); got[0] != trips || events["launch 0"] < 6 {
		t.Errorf("%d trips in %v", got[0], events)
	}

	// One block cannot be cut.
	m = graph.NewModule()
	w := m.Float("w", 4096, 4096)
	m.Program("square", func(s *graph.Steps) { s.Block(func(b *graph.Block) { b.Set(w, b.Get(w).MatMul(b.Get(w))) }) })
	if _, err := e.Load(m); err == nil || !strings.Contains(err.Error(), "watchdog") {
		t.Errorf("a product of 4,096 cubed gave %v", err)
	}
}

func TestCardSearchesAsTheCPUDoes(t *testing.T) {
	const text = `{seeds: 2, exact: false, drawn_seeds: 0, curves: {points: 0}, validation: {steps: 50}, tests: [{name: a, steps: 10}],
	  agents: [{kind: ppo, steps: 320, envs: 2, horizon: 8, epochs: 1, minibatches: 1, hidden: [16, 16]}],
	  search: {points: 4, rounds: 2, seeds: 2, ranges: [{key: agents.ppo.rate, from: 0.0001, to: 0.01, scale: log}]}}`
	search := func(e graph.Executor) []results.Drawn {
		return run(t, must(study.Parse("search.yaml", strings.NewReader(text))), e).Record.Searches[0].Ranking
	}
	got, want := search(open(t, graph.Float32, allShared)), search(cpu.New(1))
	alike := func(a, b results.Drawn) bool {
		return a.Number == b.Number && math.Abs(float64(a.Last().Validation-b.Last().Validation)) < 1e-3
	}
	if !slices.EqualFunc(got, want, alike) || want[0].Scores[0] == want[3].Scores[0] {
		t.Errorf("the card ranks %+v, and the CPU %+v", got, want)
	}
}
