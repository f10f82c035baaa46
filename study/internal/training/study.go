package training

import (
	"errors"
	"fmt"
	"slices"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/study/internal/protocol"
	"github.com/shoal-rl/shoal/study/results"
)

// Key returns the key of an agent's training at a point of the grid, under a label that may be empty.
func Key(s *protocol.Study, keys protocol.Keys, agent, point int, label string) string {
	p := s.Points[point]
	return keys.Job(p.Agents[agent].Name, label, p.Agents[agent].Algorithm, p.Env, &s.Curves)
}

// Validate checks a point's environment, and that each agent can train on it.
func Validate(s *protocol.Study, point int) error {
	p := s.Points[point]
	if err := envs.Validate("env", p.Env); err != nil {
		return err
	}
	for _, a := range p.Agents {
		err := a.Algorithm.Check(p.Env)
		if s.ReadOnly && errors.Is(err, algos.ErrLearnsNothing) {
			continue
		}
		if err != nil {
			return fmt.Errorf("agents.%s.%w", a.Name, err)
		}
	}
	return CheckUtilities(p.Agents, p.Env)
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
