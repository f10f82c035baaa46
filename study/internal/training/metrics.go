package training

import (
	"slices"
	"strconv"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/study/results"
)

// The columns that other code goes by.
const (
	MeanPnL = "mean_pnl"
	Sharpe  = "sharpe"

	episodeReturn    = "episode_return"
	deviation        = "pnl_deviation"
	exactPnL         = "exact_pnl"
	exactSharpe      = "exact_sharpe"
	exactPnLShare    = "exact_pnl_share"
	exactSharpeShare = "exact_sharpe_share"
)

// A figure is a metric with the way to read it off a path, unless it is exact.
type figure struct {
	results.Metric
	of func(algos.Rewards) float64
}

var (
	marketScores = []figure{
		{results.Metric{Name: MeanPnL, Label: "daily P&L", Unit: "price units", Decimals: 4, Role: results.Score}, func(r algos.Rewards) float64 { return r.Mean }},
		{results.Metric{Name: Sharpe, Label: "Sharpe ratio", Unit: "annualised", Decimals: 3, Role: results.Score}, func(r algos.Rewards) float64 { return r.Sharpe }},
	}
	exacts = []results.Metric{
		{Name: exactPnL, Label: "exact daily P&L", Unit: "price units", Decimals: 5, Role: results.Exact, Of: MeanPnL},
		{Name: exactSharpe, Label: "exact Sharpe ratio", Unit: "annualised", Decimals: 4, Role: results.Exact, Of: Sharpe},
		{Name: exactPnLShare, Label: "share of the best P&L", Decimals: 3, Role: results.Share, Of: MeanPnL},
		{Name: exactSharpeShare, Label: "share of the best Sharpe ratio", Decimals: 3, Role: results.Share, Of: Sharpe},
	}
	marketConduct = []figure{
		{conductMetric("turnover", "turnover a day", 3), func(r algos.Rewards) float64 { return r.Turnover }},
		{conductMetric("costs", "costs a day", 4), func(r algos.Rewards) float64 { return r.Costs }},
		{conductMetric("time_in_market", "time in the market", 3), func(r algos.Rewards) float64 { return r.Exposure }},
		{conductMetric("max_drawdown", "largest drawdown", 1), func(r algos.Rewards) float64 { return r.Drawdown }},
		{conductMetric(deviation, "deviation of P&L", 3), func(r algos.Rewards) float64 { return r.Deviation }},
	}
	episodePnL = figure{results.Metric{Name: episodeReturn, Label: "P&L an episode", Decimals: 2, Role: results.Score}, returnOf}
	gameReturn = figure{results.Metric{Name: episodeReturn, Label: "mean return", Decimals: 2, Role: results.Score}, returnOf}
	gameLength = figure{conductMetric("episode_length", "steps an episode", 1), func(r algos.Rewards) float64 { return r.Length }}
	stepReward = figure{results.Metric{Name: "mean_reward", Label: "reward a step", Decimals: 4, Role: results.Score}, func(r algos.Rewards) float64 { return r.Mean }}

	contestScores = []figure{
		{results.Metric{Name: episodeReturn, Label: "mean return", Decimals: 3, Role: results.Score}, returnOf},
		{results.Metric{Name: "win_rate", Label: "win rate", Decimals: 3, Role: results.Score}, func(r algos.Rewards) float64 { return r.Wins }},
	}
	contestConduct = []figure{
		{conductMetric("draw_rate", "draw rate", 4), func(r algos.Rewards) float64 { return max(0, 1-(r.Wins+r.Losses)) }},
		{conductMetric("loss_rate", "loss rate", 4), func(r algos.Rewards) float64 { return r.Losses }},
	}

	// Every study has these columns in curves.csv, so that a seed's rows do not
	// depend on the other agents.
	diagnoses = []results.Metric{
		Diagnosis("loss", "loss"), Diagnosis("value_loss", "critic's loss"), Diagnosis("entropy", "entropy"), Diagnosis("kl", "KL of an update"),
		Diagnosis("value", "estimated value"), Diagnosis("epsilon", "exploration"), Diagnosis("risk_aversion", "risk aversion"),
	}
)

func returnOf(r algos.Rewards) float64 { return r.Return }

func conductMetric(name, label string, decimals int) results.Metric {
	return results.Metric{Name: name, Label: label, Decimals: decimals, Role: results.Conduct}
}

// Diagnosis describes a figure that a learner reports of its training.
func Diagnosis(name, label string) results.Metric {
	return results.Metric{Name: name, Label: label, Unit: map[string]string{"entropy": "nats", "kl": "nats"}[name], Decimals: 4, Role: results.Diagnosis}
}

// A Scoring is the figures that one study has.
type Scoring struct {
	scores []figure // on curves and in tests; the first is what agents train for by default
	extras []figure // in tests alone
	exacts []results.Metric
}

// NewScoring suits an environment. Episodic says that every path of the study is made of episodes.
func NewScoring(spec envs.Spec, episodic bool) Scoring {
	switch {
	case spec.Market && episodic:
		return Scoring{marketScores, append([]figure{episodePnL}, marketConduct...), exacts}
	case spec.Market:
		return Scoring{marketScores, marketConduct, exacts}
	case spec.Contest && episodic:
		return Scoring{scores: contestScores, extras: contestConduct}
	case episodic:
		return Scoring{scores: []figure{gameReturn}, extras: []figure{gameLength}}
	}
	return Scoring{scores: []figure{stepReward}}
}

// Metrics lists the figures of results.csv.
func (s Scoring) Metrics() []results.Metric {
	return slices.Concat(metricsOf(s.scores), s.exacts, metricsOf(s.extras))
}

// CurveMetrics lists the figures of curves.csv.
func (s Scoring) CurveMetrics() []results.Metric {
	return append(metricsOf(s.scores), slices.DeleteFunc(slices.Clone(diagnoses), func(m results.Metric) bool {
		return m.Name == "risk_aversion" && s.scores[0].Name != MeanPnL
	})...)
}

func metricsOf(figures []figure) []results.Metric {
	metrics := make([]results.Metric, len(figures))
	for i, f := range figures {
		metrics[i] = f.Metric
	}
	return metrics
}

// Objective is the score that an agent trains for, and is judged on.
func (s Scoring) Objective(a algos.Algorithm) results.Metric {
	switch o := algos.ObjectiveOf(a); o.Reward {
	case algos.Sharpe:
		return s.scores[1].Metric
	case algos.MeanVariance:
		aversion := strconv.FormatFloat(o.RiskAversion, 'g', -1, 64)
		return results.Metric{
			Name: "mean_variance_" + aversion, Label: "mean-variance utility at " + aversion, Decimals: 4, Role: results.Score,
			Utility: &results.Utility{Mean: MeanPnL, Deviation: deviation, RiskAversion: o.RiskAversion},
		}
	}
	return s.scores[0].Metric
}

func finite(r algos.Rewards) bool { return results.Number(r.Mean + r.Deviation).Known() }
