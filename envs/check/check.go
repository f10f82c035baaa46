package check

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

// A Report is what came of playing an environment in which no mistake was found.
type Report struct {
	Steps, Endings int // of the play whose values were looked at
	// Doubts are often mistakes, but may be meant.
	Doubts []string
}

const (
	// paths is an odd number of episodes side by side, which no table is likely to match by chance.
	paths = 11
	// Values are looked at over two time limits, within these bounds.
	fewestSteps, mostSteps = 1000, 12000
	// comparedSteps is the length of the games that should be alike.
	comparedSteps = 200
)

// Env plays an environment, in training and in a test, and returns the first mistake:
//
//   - a Spec that no agent could use, or shapes and types that do not match it;
//   - a value that is not finite, or outside a feature's levels, or a market that books no trades;
//   - randomness that ignores the seed, state that outlasts an episode, or episodes that affect each other;
//   - a final observation that is missing, stale or the next episode's first;
//   - a panic.
func Env(ctx context.Context, env envs.Env) (report Report, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("it panics at %s: %v", panicSite(), r)
		}
	}()
	if err := envs.Validate("env", env); err != nil {
		return report, err
	}
	spec := env.Spec()
	steps := min(max(2*spec.Limit, fewestSteps), mostSteps)
	// Random actions seldom push a state far, so two paths each keep to one action.
	training, err := play(ctx, env, paths, envs.Training, 0, game{steps, func(path, random int) int {
		return []int{0, spec.Actions - 1, random}[min(path, 2)]
	}})
	if err != nil {
		return report, err
	}
	testing, err := play(ctx, env, 1, envs.Testing, 0, game{steps: steps})
	if err != nil {
		return report, fmt.Errorf("in a test of one episode at a time: %w", err)
	}
	all, random := slices.Concat(training[0], testing[0]), training[0][2:]
	if err := checkValues(spec, all); err != nil {
		return report, err
	}
	if err := checkTrades(spec, random); err != nil {
		return report, err
	}
	for _, use := range []envs.Use{envs.Training, envs.Testing} {
		if err := checkRepeats(ctx, env, use); err != nil {
			return report, err
		}
	}
	if mixesEpisodes(env) {
		return report, errors.New("an episode depends on the others beside it, of which a test has fewer; take no sum, mean or slice over episodes")
	}
	deterministic, err := checkSeeds(ctx, env)
	if err != nil {
		return report, err
	}
	e := sortSteps(all)
	if err := e.check(spec); err != nil {
		return report, err
	}
	doubts := slices.Concat(e.doubts(spec), doubtScales(spec, random), doubtClosing(random))
	report = Report{Steps: len(all) * steps, Endings: len(e.last), Doubts: doubts}
	if deterministic {
		report.Doubts = append(report.Doubts, "two seeds trained on the same episodes; if the environment is meant to be random, "+drawRemedy)
	}
	return report, nil
}

const drawRemedy = "draw only from the Noise or the *rand.Rand that Reset and Step are handed (in Python, from np_random after super().reset(seed=seed))"

// checkRepeats plays one seed in ways that must not matter.
func checkRepeats(ctx context.Context, env envs.Env, use envs.Use) error {
	usual, actions := game{steps: comparedSteps}, env.Spec().Actions
	others := game{comparedSteps, func(path, random int) int { return (random + min(path, 1)) % actions }}
	first, err := play(ctx, env, paths, use, 0, usual, usual, others)
	if err != nil {
		return err
	}
	afresh, err := play(ctx, env, paths, use, 0, usual)
	switch {
	case err != nil:
		return err
	case !same(first[0], afresh[0]):
		return errors.New("one seed and the same actions gave different episodes; " + drawRemedy + ", and keep no state in the settings or the package")
	case !same(first[0], first[1]):
		return errors.New("an episode depends on those that its simulator played before; let Reset set all of the state, and " + drawRemedy)
	case !same(first[0][:1], first[2][:1]):
		return errors.New("an episode depends on the actions in the others beside it; give each simulator its own state, and in a graph take no sum or mean over episodes")
	}
	return nil
}

// mixesEpisodes finds what play cannot, where it is prices that are mixed: no action moves those.
func mixesEpisodes(env envs.Env) (mixes bool) {
	m := graph.NewModule()
	world := envs.NewVector(m, "check", env, graph.ProbeRows, envs.Training)
	m.Program("probe", func(s *graph.Steps) {
		for _, build := range []func(*graph.Block){world.Reset, func(b *graph.Block) { world.Step(b, b.Iota(graph.ProbeRows)) }} {
			s.Block(func(b *graph.Block) {
				build(b)
				mixes = mixes || b.MixesRows()
			})
		}
	})
	return mixes
}

// checkSeeds reports whether the seed makes no difference. It must make none when
// shoal hands every seed the same random numbers.
func checkSeeds(ctx context.Context, env envs.Env) (deterministic bool, err error) {
	alike := func(use envs.Use) bool {
		a, errA := play(ctx, env, paths, use, 0, game{steps: comparedSteps})
		b, errB := play(ctx, env, paths, use, 1, game{steps: comparedSteps})
		err = errors.Join(err, errA, errB)
		return err != nil || same(a[0], b[0])
	}
	if !alike(envs.SharedTraining) {
		return false, errors.New("it draws random numbers of its own, so tests would repeat those of training; " + drawRemedy)
	}
	deterministic = alike(envs.Training)
	return deterministic, err
}

// panicSite is the line outside Go's runtime that the panic being handled came from.
func panicSite() string {
	site, callers := "", make([]uintptr, 64)
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers)])
	// A panic may have been passed on, and the first one is the deepest.
	for panicking, more := false, true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if strings.HasPrefix(frame.Function, "runtime.") {
			panicking = panicking || frame.Function == "runtime.gopanic"
		} else if panicking {
			site, panicking = fmt.Sprintf("%s:%d", frame.File, frame.Line), false
		}
	}
	return site
}
