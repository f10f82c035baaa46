package training

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/study/results"
)

// A Scoring is the metrics that one study has.
type Scoring []envs.Metric

// With adds the metrics that it takes to judge an agent on its utility, unless there are such metrics already.
func (s Scoring) With(a algos.Algorithm) Scoring {
	for _, m := range envs.RewardMetrics(algos.UtilityOf(a)) {
		if s.OfReward(m.Statistic) == "" {
			s = append(slices.Clip(s), m)
		}
	}
	return s
}

// definedBy returns the same metrics as an environment defines them. A test or
// a point of a grid may have keys of its own that they depend on, such as the length of a year.
func (s Scoring) definedBy(env envs.Env) Scoring {
	own, defined := Scoring(env.Spec().AllMetrics(true)), slices.Clone(s)
	for i, m := range s {
		if at := slices.Index(own.names(), m.Name); at >= 0 {
			defined[i] = own[at]
		}
	}
	return defined
}

// Definitions says, for a key, how the metrics are computed in an environment. It leaves out the
// standard ones, whose meaning is fixed, unless the environment declares one of the same name.
func (s Scoring) Definitions(env envs.Env, standard []string) (texts []any) {
	declared := Scoring(env.Spec().Metrics).names()
	for _, m := range s.definedBy(env) {
		if slices.Contains(declared, m.Name) || !slices.Contains(standard, m.Name) {
			texts = append(texts, fmt.Sprintln(m.Name, m.OnPaths(), m.Of, m.Over, m.Statistic, m.Scale))
		}
	}
	return texts
}

// onPaths lists the metrics that a test measures.
func (s Scoring) onPaths() Scoring { return s.filter(envs.Metric.OnPaths) }

// OnCurves lists the metrics that a learning curve has.
func (s Scoring) OnCurves() Scoring { return s.filter(envs.Metric.HasCurve) }

func (s Scoring) inRole(role envs.Role) Scoring {
	return s.filter(func(m envs.Metric) bool { return m.Role == role })
}

func (s Scoring) filter(keep func(envs.Metric) bool) Scoring {
	return slices.DeleteFunc(slices.Clone(s), func(m envs.Metric) bool { return !keep(m) })
}

func (s Scoring) names() (names []string) {
	for _, m := range s {
		names = append(names, m.Name)
	}
	return names
}

// first names the first of the metrics, or is empty if there is none.
func (s Scoring) first() string { return append(s.names(), "")[0] }

// Profit names the score that is 0 for doing nothing, if there is one.
func (s Scoring) Profit() string {
	return s.filter(func(m envs.Metric) bool { return m.Profit }).first()
}

// OfReward names the metric that is a statistic of each step's reward, if there is one.
// Only a ratio may be scaled, since a utility is worked out from the others.
func (s Scoring) OfReward(statistic envs.Statistic) string {
	return s.onPaths().filter(func(m envs.Metric) bool {
		unscaled := cmp.Or(m.Scale, 1) == 1
		return m.Of == "" && m.Over == envs.EachStep && m.Statistic == statistic && (unscaled || statistic == envs.Ratio)
	}).first()
}

// SharpeScale is what the Sharpe ratio of one step is multiplied by in an environment.
func (s Scoring) SharpeScale(env envs.Env) float64 {
	if at := slices.Index(s.names(), s.OfReward(envs.Ratio)); at >= 0 {
		return cmp.Or(s.definedBy(env)[at].Scale, 1)
	}
	return 1
}

// Metrics describes the columns of results.csv.
func (s Scoring) Metrics() []results.Metric {
	metrics := make([]results.Metric, len(s))
	for i, m := range s {
		metrics[i] = results.Metric{
			Name: m.Name, Label: cmp.Or(m.Label, m.Name), Unit: m.Unit, Decimals: m.Decimals,
			Role: cmp.Or(results.Role(m.Role), results.Conduct),
		}
		if !m.OnPaths() {
			metrics[i].Of = m.Of
		}
	}
	return metrics
}

// CurveMetrics describes the columns of curves.csv. It has those of all the built-in
// learners, so that a seed's rows do not depend on the other agents.
func (s Scoring) CurveMetrics() []results.Metric {
	metrics := s.OnCurves().Metrics()
	for _, m := range []struct{ name, label, unit string }{
		{"loss", "loss", ""}, {"value_loss", "critic's loss", ""}, {"entropy", "entropy", "nats"},
		{"kl", "KL of an update", "nats"}, {"value", "estimated value", ""}, {"epsilon", "exploration", ""},
	} {
		metrics = append(metrics, Diagnosis(m.name, m.label))
		metrics[len(metrics)-1].Unit = m.unit
	}
	if s.OfReward(envs.Ratio) != "" {
		metrics = append(metrics, Diagnosis("risk_aversion", "risk aversion"))
	}
	return metrics
}

// Diagnosis describes a figure that a learner reports of its training.
func Diagnosis(name, label string) results.Metric {
	return results.Metric{Name: name, Label: label, Decimals: 4, Role: results.Diagnosis}
}

// Objective is the score that an agent trains for, and is judged on.
func (s Scoring) Objective(a algos.Algorithm) results.Metric {
	name := s.inRole(envs.Score).first()
	if len(algos.RivalsOf(a)) > 0 { // and then it is judged on its own reward, if that is a score
		name = cmp.Or(s.inRole(envs.Score).OfReward(envs.Mean), name)
	}
	switch u := algos.UtilityOf(a); u.Reward {
	case envs.Sharpe:
		name = s.OfReward(envs.Ratio)
	case envs.MeanVariance:
		aversion := strconv.FormatFloat(u.RiskAversion, 'g', -1, 64)
		return results.Metric{
			Name: "mean_variance_" + aversion, Label: "mean-variance utility at " + aversion, Decimals: 4, Role: results.Score,
			Utility: &results.Utility{Mean: s.OfReward(envs.Mean), Deviation: s.OfReward(envs.Deviation), RiskAversion: u.RiskAversion},
		}
	}
	return s.Metrics()[slices.Index(s.names(), name)]
}
