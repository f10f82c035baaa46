package study

import (
	"iter"

	"github.com/shoal-rl/shoal/envs"
)

// Environments yields each distinct environment of the training and the tests, at
// every point of the grid, with the first place in the config that gives it.
func (c *Config) Environments() iter.Seq2[string, envs.Env] {
	return func(yield func(string, envs.Env) bool) {
		seen := map[string]bool{}
		keys := jobKeys{byContent: replacer(nil)}
		for i, point := range c.points() {
			for _, s := range point.sections() {
				env, ok := s.settings.(envs.Env)
				if !ok || seen[keys.Of(env)] {
					continue
				}
				seen[keys.Of(env)] = true
				if len(c.Grid) > 0 {
					s.path += " at " + c.describePoint(i)
				}
				if !yield(s.path, env) {
					return
				}
			}
		}
	}
}
