package check

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/panics"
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
//   - a metric, a baseline, a picture or an exact score that a study could not use;
//   - a panic.
func Env(ctx context.Context, env envs.Env) (report Report, err error) {
	err = panics.Catch(func() error {
		if report, err = checkPlay(ctx, env); err != nil {
			return err
		}
		return checkDeclarations(ctx, env)
	})
	return report, err
}

// extremePaths is the number of paths on which [actInExtremes] does not act at random.
const extremePaths = 4

// actInExtremes has some paths keep to one action, and one jump between the bounds, since random actions seldom push a state far.
func actInExtremes(path int, low, high, random float32) float32 {
	bound := low
	if random > middle(low, high) {
		bound = high
	}
	return [...]float32{low, high, middle(low, high), bound, extremePaths: random}[min(path, extremePaths)]
}

// middle is rounded towards 0 where it becomes a discrete action.
func middle(low, high float32) float32 { return low/2 + high/2 }

func checkPlay(ctx context.Context, env envs.Env) (report Report, err error) {
	if err := envs.Validate("env", env); err != nil {
		return report, err
	}
	spec := env.Spec()
	steps := min(max(2*spec.Limit, fewestSteps), mostSteps)
	features := envs.Columns(spec.Features)
	training, err := play(ctx, env, paths, envs.Training, 0, game{steps, actInExtremes})
	if err != nil {
		return report, err
	}
	testing, err := play(ctx, env, 1, envs.Testing, 0, game{steps: steps})
	if err != nil {
		return report, fmt.Errorf("in a test of one episode at a time: %w", err)
	}
	all, random := slices.Concat(training[0], testing[0]), training[0][extremePaths:]
	if err := checkValues(features, all); err != nil {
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
		return report, errors.New("an episode depends on the others beside it, of which a test has fewer; " +
			"take no sum, mean or slice over episodes")
	}
	deterministic, err := checkSeeds(ctx, env)
	if err != nil {
		return report, err
	}
	e := sortSteps(all)
	if err := e.check(spec); err != nil {
		return report, err
	}
	doubts := slices.Concat(e.doubts(spec), doubtScales(features, random), doubtClosing(env, random))
	report = Report{Steps: len(all) * steps, Endings: len(e.last), Doubts: doubts}
	if deterministic {
		report.Doubts = append(report.Doubts, "two seeds trained on the same episodes; "+
			"if the environment is meant to be random, "+drawRemedy)
	}
	return report, nil
}

const drawRemedy = "draw only from the Noise or the *rand.Rand that Reset and Step are handed " +
	"(in Python, from np_random after super().reset(seed=seed))"

// checkRepeats plays one seed in ways that must not matter.
func checkRepeats(ctx context.Context, env envs.Env, use envs.Use) error {
	usual := game{steps: comparedSteps}
	others := game{comparedSteps, func(path int, _, high, random float32) float32 {
		if path == 0 {
			return random
		}
		return high
	}}
	first, err := play(ctx, env, paths, use, 0, usual, usual, others)
	if err != nil {
		return err
	}
	afresh, err := play(ctx, env, paths, use, 0, usual)
	switch {
	case err != nil:
		return err
	case !same(first[0], afresh[0]):
		return errors.New("one seed and the same actions gave different episodes; " + drawRemedy +
			", and keep no state in the settings or the package")
	case !same(first[0], first[1]):
		return errors.New("an episode depends on those that its simulator played before; " +
			"let Reset set all of the state, and " + drawRemedy)
	case !same(first[0][:1], first[2][:1]):
		return errors.New("an episode depends on the actions in the others beside it; " +
			"give each simulator its own state, and in a graph take no sum or mean over episodes")
	}
	return nil
}

// mixesEpisodes finds what play cannot, where it is prices that are mixed: no action moves those.
func mixesEpisodes(env envs.Env) (mixes bool) {
	m := graph.NewModule()
	spec := env.Spec()
	vector := envs.NewVector(m, "check", env, graph.ProbeRows, envs.Training)
	actions := m.Float("actions", graph.ProbeRows, spec.ActionWidth())
	step := func(b *graph.Block) { vector.Step(b, spec.ActionOf(b.Get(actions))) }
	m.Program("probe", func(s *graph.Steps) {
		for _, build := range []func(*graph.Block){vector.Reset, step} {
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
