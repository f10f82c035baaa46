package evaluation

import (
	"context"
	"slices"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
)

// Episodes is the module that records the first of the episodes that a [Test] scores.
type Episodes struct {
	*Recording
	paths, wanted int
	// MostSteps bounds the steps that Run keeps in memory, and so those that it returns.
	MostSteps int
}

// NewEpisodes is for up to so many episodes of the test that has this name and these steps.
// If that test is one path of a fixed length, its last episode may have no ending.
func NewEpisodes(policy algos.Policy, env envs.Env, name string, steps, episodes int) *Episodes {
	l := layoutOf(env.Spec(), steps)
	if l.episodes > 0 {
		l.episodes = min(l.episodes, episodes)
		l.steps = l.samples(envs.EpisodeSum) * env.Spec().Limit
		episodes = l.episodes
	}
	// All of the test's paths are played, since a draw may depend on their number.
	kept := min(l.paths, episodes)
	return &Episodes{Recording: NewRecording(policy, env, name, l.paths, l.steps), paths: kept, wanted: episodes, MostSteps: kept * l.steps}
}

// Run returns the episodes of a wave of one seed, in the order in which a test counts
// them: the first of each path, then the second of each, and so on.
func (e *Episodes) Run(ctx context.Context, wave Wave) (episodes []envs.Path, err error) {
	paths, err := e.runFirst(ctx, wave, e.paths)
	if err != nil {
		return nil, err
	}
	for i := range e.wanted {
		rest := &paths[i%len(paths)]
		length := slices.Index(rest.Ended, 1) + 1
		if length == 0 {
			length = len(rest.Ended)
		}
		if length == 0 {
			break
		}
		episodes = append(episodes, rest.First(length))
		*rest = rest.Slice(length, len(rest.Ended))
	}
	return episodes, nil
}
