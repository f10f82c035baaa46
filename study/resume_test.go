package study_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/study"
	"github.com/shoal-rl/shoal/study/results"
)

const pair = `
seeds: 10
exact: false
drawn_seeds: 2
curves: {points: 3, steps: 50}
agents: [{kind: rule}, {kind: dqn, steps: 1600}, {kind: ppo, steps: 640, envs: 4, horizon: 16}]
tests: [{name: same, steps: 100}]
`

func files(t *testing.T, path ...string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return paths
}

func TestAStoppedRunGoesOnToTheSameBytesAndRepeatsNoIteration(t *testing.T) {
	const trading = "seeds: 3, exact: false, drawn_seeds: 1, curves: {points: 4, steps: 30}, tests: [{name: a, steps: 50}], "
	for _, text := range []string{
		"{seeds: 20, curves: {points: 4, steps: 30}, tests: [{name: a, steps: 50}], agents: [{kind: tabular, steps: 900, n_step: 3}]}",
		"{seeds: 2, env: {kind: pendulum}, tests: [{name: same, steps: 200}], agents: [{kind: pathwise, steps: 1600, envs: 4, horizon: 8, hidden: [8]}]}",
		"{" + trading + "agents: [{kind: dqn, steps: 3200, window: 2, reward: sharpe}]}",
		"{" + trading + "env: {kind: cartpole}, agents: [{kind: ppo, steps: 3200, envs: 4, horizon: 8}]}",
		"{" + trading + "env: {kind: execution, episode: 5}, agents: [{kind: sac, steps: 200, batch: 8, hidden: [8]}]}",
		"{" + trading + "env: {kind: hedging, episode: 5}, agents: [{kind: td3, steps: 400, batch: 8, hidden: [8]}]}",
		"{seeds: 3, data: {examples: 40, test_examples: 20}, agents: [{kind: mlp, epochs: 60}], grid: [{key: agents.mlp.rate, values: [0.01, 0.02]}]}",
	} {
		c, dir, random, whole := parse(t, text), t.TempDir(), rand.New(rand.NewPCG(1, 2)), meddle(2)
		want, left := finish(t, c, t.TempDir(), whole), whole.iterations.Load()
		begun := 0
		for range 3 {
			e := meddle(1 + random.IntN(2))
			e.wave = 1 + random.IntN(7)
			interrupt(t, c, dir, e, 1+random.Int64N(whole.iterations.Load()/20))
			left -= e.iterations.Load()
			begun += len(files(t, dir, "checkpoints", "*"))
		}
		last := meddle(2)
		finish(t, c, dir, last)
		same(t, dir, want)
		if last.iterations.Load() != left || begun == 0 {
			t.Errorf("%s: %d iterations were left, and %d were done, after %d checkpoints", text, left, last.iterations.Load(), begun)
		}
		if stale := slices.Concat(files(t, dir, "checkpoints", "*"), files(t, dir, "writers", "*", ".*")); stale != nil {
			t.Errorf("%v stay behind", stale)
		}
	}
}

func TestARunThatIsStoppedWhileScoringItsCurveKeepsItsTraining(t *testing.T) {
	for _, seeds := range []string{"seeds=3", "seeds=40"} { // scored at the last stop, and at each
		c, dir, first, last := parse(t, tiny, seeds), t.TempDir(), meddle(1), meddle(1)
		ctx, cancel := context.WithCancel(t.Context())
		first.onTest, last.wave = cancel, 2
		if _, _, err := attempt(ctx, c, dir, study.Shard{}, first); !errors.Is(err, context.Canceled) {
			t.Fatal(err)
		}
		if finish(t, c, dir, last); first.iterations.Load()+last.iterations.Load() != int64(90*c.Seeds) {
			t.Errorf("%s took %d and %d iterations", seeds, first.iterations.Load(), last.iterations.Load())
		}
		same(t, dir, run(t, c, 1))
	}
}

func TestAGrowingStudyComputesOnlyWhatIsNew(t *testing.T) {
	const dqn, ppo, curve = 100, 10, 3 * 50 // iterations, iterations and steps, for each seed
	dir, sets := t.TempDir(), []string{"drawn_seeds=0"}
	for _, step := range []struct {
		set                   string
		iterations, testSteps int64
	}{
		{"seeds=10", 10 * (dqn + ppo), 10 * (3*100 + 2*curve)},
		{"seeds=10", 0, 0},
		{"seeds=20", 10 * (dqn + ppo), 10 * (3*100 + 2*curve)},
		{"tests=[{name: weak, steps: 7, env: {phi: 0.99}}, {name: same, steps: 100}]", 0, 20 * 3 * 7},
		{"agents=[{kind: tabular, steps: 30}, {kind: rule}, {kind: dqn, steps: 1600}, {kind: ppo, steps: 640, envs: 4, horizon: 16}]", 20 * 30, 20 * (107 + curve)},
		// The point that was there is now validated as well.
		{"grid=[{key: agents.tabular.alpha, values: [0.5, 0.1]}]", 20 * 30, 20 * (107 + curve + 2*10000)},
	} {
		sets = append(sets, step.set)
		c, e := parse(t, pair, sets...), meddle(2)
		finish(t, c, dir, e)
		if e.iterations.Load() != step.iterations || e.testSteps.Load() != step.testSteps {
			t.Errorf("%s took %d iterations and %d steps of tests", step.set, e.iterations.Load(), e.testSteps.Load())
		}
		if step.set == "seeds=20" || strings.HasPrefix(step.set, "grid") {
			same(t, dir, run(t, c, 2))
		}
	}
	if pieces := files(t, dir, "policies", "dqn-*"); len(pieces) != 1 {
		t.Errorf("20 small policies are in %v", pieces)
	}
}

func TestAnUnfinishedStudyMayShrinkAndLosesNothing(t *testing.T) {
	c, dir, first := parse(t, pair), t.TempDir(), meddle(1)
	interrupt(t, c, dir, first, 750) // within the eighth seed of dqn
	small, second := parse(t, pair, "seeds=2", "agents=[{kind: dqn, steps: 1600}]"), meddle(1)
	finish(t, small, dir, second)
	same(t, dir, run(t, small, 1))
	last := meddle(1)
	finish(t, c, dir, last)
	if second.iterations.Load() != 0 || first.iterations.Load()+last.iterations.Load() != 1100 {
		t.Errorf("the runs took %d, %d and %d iterations", first.iterations.Load(), second.iterations.Load(), last.iterations.Load())
	}
}

func TestAChangedSettingIsRefusedBeforeTheStudyIsFinishedToo(t *testing.T) {
	const text = "{seeds: 2, agents: [{kind: tabular, steps: 900}], tests: [{name: a, steps: 5, env: {cost: 0.1}}], grid: [{key: env.cost, values: [0.1, 0.2]}]}"
	dir := t.TempDir()
	interrupt(t, parse(t, text), dir, meddle(1), 1)
	for set, want := range map[string]string{
		"agents.tabular.steps=901":            "(agents.tabular.steps is 900 there and 901 here)",
		"env.phi=0.5":                         "(env.phi is 0.97 there and 0.5 here)",
		"env.cost=0.3":                        "(env.cost is [0.1, 0.2] there and 0.3 here)",
		"tests=[{name: a, steps: 5}]":         "(tests.a.env.cost is 0.1 there and [0.1, 0.2] here)",
		"agents=[{name: tabular, kind: dqn}]": "(agents.tabular.kind is tabular there and dqn here)",
	} {
		if _, _, err := attempt(t.Context(), parse(t, text, set), dir, study.Shard{}, cpu.New(1)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v; want %s", set, err, want)
		}
	}
}

func TestShardsMergeToTheSameBytes(t *testing.T) {
	c, dir, whole := parse(t, pair, "exact=true"), t.TempDir(), meddle(2)
	want, shared := finish(t, c, t.TempDir(), whole), int64(0)
	shards := func(indices ...int) {
		var group errgroup.Group
		for _, i := range indices {
			e := meddle(1)
			defer func() { shared += e.iterations.Load() }()
			group.Go(func() error {
				_, _, err := attempt(t.Context(), c, dir, study.Shard{Index: i, Count: 3}, e)
				return err
			})
		}
		if err := group.Wait(); err != nil {
			t.Fatal(err)
		}
	}
	merger := meddle(1)
	merge := func() (bool, error) { return study.Merge(t.Context(), dir, merger, func(s string) { t.Error(s) }) }

	shards(1)
	if _, err := merge(); err == nil || !strings.Contains(err.Error(), "shards 0/3, 2/3 are missing") {
		t.Errorf("merging one shard gave %v", err)
	}
	shards(0, 2)
	t.Setenv("SHOAL_SEEDS", "4") // which is for studies that are being read from the user's files
	if merged, err := merge(); !merged || err != nil {
		t.Fatal(merged, err)
	}
	same(t, dir, want)
	if merged, err := merge(); merged || err != nil || shared != whole.iterations.Load() || merger.iterations.Load() != 0 {
		t.Errorf("merged again: %v, %v; the shards took %d iterations, and merging %d", merged, err, shared, merger.iterations.Load())
	}
}

func TestSeedsAreCreditedToWhatComputedThem(t *testing.T) {
	c, dir := parse(t, pair, "agents=[{kind: dqn, steps: 1600}]", "seeds=1"), t.TempDir()
	old, newer := meddle(1), meddle(1)
	old.name, newer.name = "old", "new"
	finish(t, c, dir, old)
	c.Seeds = 4
	interrupt(t, c, dir, old, 101)
	r := finish(t, c, dir, newer)
	want := fmt.Sprintf("[{new %s 1-3} {old %[1]s 0} {old, then new %[1]s 1}]", study.Version())
	if got := fmt.Sprint(r.Record.Agents[0].ComputedBy); got != want || r.Record.Device != "new and old" {
		t.Errorf("%s computed %s; want %s", r.Record.Device, got, want)
	}
}

func TestWavesShrinkUntilTheyFitTheDevice(t *testing.T) {
	c, dir, e := parse(t, pair, "agents=[{kind: rule}, {kind: tabular, steps: 500}]", "curves.points=1", "drawn_seeds=0"), t.TempDir(), meddle(1)
	e.memory = 3
	_, notices, err := attempt(t.Context(), c, dir, study.Shard{}, e)
	if err != nil || !strings.Contains(notices, "agent tabular: the GPU is out of memory; going on with 3 seeds at a time") {
		t.Fatal(err, notices)
	}
	same(t, dir, run(t, c, 1))
}

func TestADevicesErrorEndsTheRunReadyToResume(t *testing.T) {
	// One agent, since several would start in the order in which they happen to be compiled.
	c, dir, e := parse(t, pair, "agents=[{kind: dqn, steps: 1600}]"), t.TempDir(), meddle(1)
	lost := errors.New("the card fell off the bus")
	e.after, e.mishap = 301, func() error { return lost }
	if _, _, err := attempt(t.Context(), c, dir, study.Shard{}, e); !errors.Is(err, lost) {
		t.Fatal(err)
	}
	if got := fmt.Sprint(status(t, dir).Agents); got != "[{0 0 3 7}]" {
		t.Errorf("done, failed, begun and left are %s", got)
	}
	finish(t, c, dir, cpu.New(1))
	same(t, dir, run(t, c, 1))
}

func TestADivergedSeedIsNotTriedAgain(t *testing.T) {
	c, dir, e := parse(t, pair, "seeds=2", "agents=[{kind: dqn, steps: 2000, optimiser: sgd, rate: 1000, max_grad_norm: 0}]"), t.TempDir(), meddle(1)
	finish(t, c, dir, cpu.New(1))
	if r := finish(t, c, dir, e); r.Scores[0].Status[1] != results.Diverged || e.iterations.Load() != 0 {
		t.Errorf("the statuses are %v, after %d more iterations", r.Scores[0].Status, e.iterations.Load())
	}
}

// A stroll is plain Go, so its state is in no buffer.
type stroll struct{ envs.Plain }

type stroller struct{ at float32 }

func (s *stroll) Spec() envs.Spec {
	return s.Simulate(envs.Spec{Features: []envs.Feature{{Name: "at", Scale: 3}}, Actions: 2}, func() envs.Simulator { return &stroller{} })
}

func (s *stroller) Reset(*rand.Rand, envs.Use) ([]float32, error) { s.at = 0; return []float32{0}, nil }

func (s *stroller) Step(action int, random *rand.Rand) (envs.Outcome, error) {
	s.at += float32(action) - random.Float32()
	return envs.Outcome{Seen: []float32{s.at}, Reward: float64(-s.at * s.at)}, nil
}

func TestASeedWhoseEnvironmentCannotBeSavedStartsOver(t *testing.T) {
	c, dir, first, last := parse(t, pair, "seeds=2", "agents=[{kind: tabular, steps: 300}]"), t.TempDir(), meddle(1), meddle(1)
	c.Env, c.Tests[0].Env, first.wave = &stroll{}, &stroll{}, 1
	interrupt(t, c, dir, first, 301)
	if finish(t, c, dir, last); last.iterations.Load() != 300 {
		t.Errorf("one seed of 300 iterations was left, and %d were done", last.iterations.Load())
	}
	same(t, dir, run(t, c, 1))
}

func TestOfTwoStudiesThatOpenOneFolderTheSecondToBeginIsRefused(t *testing.T) {
	dir := t.TempDir()
	late, err := study.OpenFolder(placed(parse(t, tiny, "env.phi=0.5"), dir), study.Shard{Index: 1, Count: 2}, nil)
	if err != nil {
		t.Fatal(err)
	}
	if _, _, err := attempt(t.Context(), parse(t, tiny), dir, study.Shard{Count: 2}, cpu.New(1)); err != nil {
		t.Fatal(err)
	}
	if _, err := late.Run(t.Context(), cpu.New(1), nil); late.Close() != nil || err == nil || !strings.Contains(err.Error(), "env.phi is 0.97 there and 0.5 here") {
		t.Errorf("got %v", err)
	}
}
