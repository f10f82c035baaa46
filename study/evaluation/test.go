package evaluation

import (
	"context"
	"fmt"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

// A Test is the module that measures a policy.
type Test struct {
	rollout
	tallies *tallies
	actions *actionCheck
}

// maxPaths is the most episodes that one seed's test runs side by side.
const maxPaths = 256

// maxSamples is the most samples that one seed's test keeps for a statistic that needs them all.
const maxSamples = 1 << 20

// A layout is how a test plays its steps.
type layout struct {
	paths, steps int
	episodes     int // over all paths; 0 for one path of a fixed length
	terminates   bool
}

func layoutOf(spec envs.Spec, steps int) layout {
	l := layout{paths: 1, steps: steps, episodes: spec.Episodes(steps), terminates: spec.Terminates}
	if l.episodes > 0 {
		l.paths = min(l.episodes, maxPaths)
		l.steps = l.samples(envs.EpisodeSum) * spec.Limit
	}
	return l
}

// samples is the most samples that one path can have.
func (l layout) samples(over envs.Samples) int {
	switch {
	case over.ByEpisode() && l.episodes > 0:
		return (l.episodes-1)/l.paths + 1
	case over.ByEpisode() && !l.terminates:
		return 1
	}
	return l.steps
}

// CheckSteps refuses a test that is too long for one of the environment's metrics.
func CheckSteps(spec envs.Spec, steps int) error {
	l := layoutOf(spec, steps)
	for _, m := range spec.Metrics {
		if samples := l.samples(m.Over) * l.paths; m.Statistic.NeedsSamples() && samples > maxSamples {
			return fmt.Errorf("the metric %s would keep %d samples of each seed; allowed: fewer steps, for up to %d samples",
				m.Name, samples, maxSamples)
		}
	}
	return nil
}

// NewTest builds a test of about so many steps; see [envs.Spec.Episodes]. Its name chooses its paths.
func NewTest(policy algos.Policy, env envs.Env, metrics []envs.Metric, name string, steps int) *Test {
	spec := env.Spec()
	l := layoutOf(spec, steps)
	t := &Test{rollout: newRollout(policy, env, name, l.paths, l.steps)}
	t.tallies = newTallies(t.Module, metrics, l)
	t.actions = newActionCheck(t.Module, spec, l.paths)
	t.onStep(func(_ envs.Observation, action graph.Expr, step envs.Step, last graph.Expr) {
		t.actions.note(action)
		t.tallies.add(step, last)
	})
	return t
}

// Run returns each seed's value of each metric, or nil for a seed whose rewards were not finite.
func (t *Test) Run(ctx context.Context, wave Wave) (values [][]float64, err error) {
	err = t.with(ctx, wave, func(s *session) {
		t.play(s)
		values = t.tallies.read(s)
		t.actions.verify(s, func(seed int) bool { return values[seed] != nil })
	})
	return values, err
}
