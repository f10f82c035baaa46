package algos

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

// An objective is the metric that a learner maximises directly, with no value function in between.
type objective struct {
	envs.Metric
	envs.Utility
}

// objectiveOf is the environment's first score, unless the agent has a utility of its own.
func objectiveOf(spec envs.Spec, u envs.Utility) objective {
	switch u.Reward {
	case envs.MeanVariance:
		return objective{envs.Metric{Name: u.Reward}, u}
	case envs.Sharpe:
		return objective{envs.Metric{Name: u.Reward, Statistic: envs.Ratio}, u}
	}
	metrics := spec.AllMetrics(spec.Ends())
	first := slices.IndexFunc(metrics, func(m envs.Metric) bool { return m.Role == envs.Score })
	return objective{metrics[first], u}
}

func (o objective) checkGradient() error {
	switch {
	case o.Over == envs.Drawdown || o.Over == envs.EpisodeLength:
		return fmt.Errorf("kind: pathwise cannot differentiate the objective %s, which is a drawdown or a length; "+
			"allowed here: a learner such as ppo, or a first score over EachStep, EpisodeSum or EpisodeEnd", o.Name)
	case !o.Statistic.Differentiable():
		return fmt.Errorf("kind: pathwise cannot differentiate the objective %s, which rests on a single sample; "+
			"allowed here: a learner such as ppo, or a first score such as a Shortfall", o.Name)
	}
	return nil
}

// needsWholeEpisodes is false for an objective that is a sum over steps, and so can be learnt from stretches of them.
func (o objective) needsWholeEpisodes() bool {
	return o.Over == envs.EpisodeEnd || o.Over == envs.EpisodeSum && o.Statistic != envs.Mean
}

// value is what a step gives to each episode's sample.
func (o objective) value(step envs.Step) graph.Expr {
	b := step.Reward.Block()
	if o.Reward == envs.MeanVariance {
		return step.Reward.Sub(step.Reward.Square().Mul(graph.Input("risk aversion", o.RiskAversion)))
	}
	if o.Of == "" {
		return step.Reward
	}
	x, ok := step.Info()[o.Of]
	if !ok || len(x.Shape()) > 1 {
		b.Failf("the metric %s is Of %q; allowed: an entry of Step's Info that has one number for each episode", o.Name, o.Of)
	}
	if o.Over == envs.EpisodeEnd {
		return step.Ended().Select(x, 0)
	}
	return x.Broadcast(step.Reward.Shape()...)
}

// estimate computes the objective from values of the shape [steps, episodes].
func (o objective) estimate(values graph.Expr) graph.Expr {
	samples := values.Reshape(-1)
	if o.Over.ByEpisode() {
		samples = values.Sum(0)
	}
	return o.Statistic.Estimate(samples).Mul(graph.Input("scale of the objective", cmp.Or(o.Scale, 1)))
}
