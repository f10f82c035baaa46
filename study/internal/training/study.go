package training

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/internal/settings"
	"github.com/shoal-rl/shoal/models"
	"github.com/shoal-rl/shoal/study/internal/protocol"
	"github.com/shoal-rl/shoal/study/results"
)

// Key returns the key of an agent's training at a point of the grid, under a label that may be empty.
func Key(s *protocol.Study, keys protocol.Keys, agent, point int, label string) string {
	p := s.Points[point]
	a := p.Agents[agent].For(label)
	parts := []any{a.Algorithm, p.Env, &s.Curves}
	for _, rival := range algos.RivalsOf(a.Algorithm) {
		parts = append(parts, rival.Algorithm)
	}
	if a.Start != nil {
		parts = append(parts, a.Start.Origin.Final().Key, a.Start.Hold)
	}
	if a.Keys != nil && !maps.Equal(settings.Values(a.Keys), settings.Defaults(a.Keys)) {
		parts = append(parts, a.Keys)
	}
	return keys.Job(a.Name, label, parts...)
}

// Validate checks a point's environment, and that each agent can train on it.
func Validate(s *protocol.Study, point int) error {
	p := s.Points[point]
	if err := envs.Validate("env", p.Env); err != nil {
		return err
	}
	for _, a := range p.Agents {
		env, err := a.In(p.Env)
		if err == nil {
			err = a.Algorithm.Check(env)
		}
		if s.ReadOnly && errors.Is(err, algos.ErrLearnsNothing) {
			continue
		}
		if errors.Is(err, models.ErrTooManyValues) {
			err = fmt.Errorf("%w, so %s", err, fewerValues(a.Algorithm))
		}
		if err != nil {
			return fmt.Errorf("agents.%s.%w", a.Name, err)
		}
	}
	return CheckUtilities(p.Agents, p.Env)
}

// fewerValues names the keys by which an agent's network would compute fewer values at once.
func fewerValues(a algos.Algorithm) string {
	names, values := []string{"hidden"}, settings.Values(a)
	for _, name := range []string{"envs", "horizon", "batch", "window"} {
		if values[name] != "" && (name != "window" || values[name] != "0") {
			names = append(names, name)
		}
	}
	remedy := "make " + english.WordSeries(names, "or") + " smaller"
	if _, splits := a.(*algos.PPO); splits {
		remedy += ", or minibatches larger"
	}
	return remedy
}

// CheckUtilities checks that an environment pays the rewards on which the agents are trained or judged.
func CheckUtilities(agents []protocol.Agent, env envs.Env) error {
	spec := env.Spec()
	for _, a := range agents {
		if err := algos.UtilityOf(a.Algorithm).CheckStandIn(spec); err != nil {
			return fmt.Errorf("agents.%s.%w", a.Name, err)
		}
	}
	return nil
}

// WithMetric adds a metric to a list that lacks it.
func WithMetric(metrics []results.Metric, m results.Metric) []results.Metric {
	if slices.ContainsFunc(metrics, func(other results.Metric) bool { return other.Name == m.Name }) {
		return metrics
	}
	return append(metrics, m)
}
