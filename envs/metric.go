package envs

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
)

// A Metric is one figure that a test gives for each seed. It becomes a column of
// results.csv, and appears in the terminal and in the report.
type Metric struct {
	Name  string // of the column, such as mean_pnl
	Label string // for people, such as "daily P&L"
	Unit  string
	Role  Role

	// Of names the entry of [Transition.Info] that is measured. Left empty, it is the reward.
	// For the roles Exact and Share it names a score.
	Of        string
	Over      Samples
	Statistic Statistic
	Scale     float64 // multiplies the statistic; 0 stands for 1

	Decimals  int  // the fewest that are shown
	Profit    bool // doing nothing scores 0, so a verdict says whether an agent has an edge
	TestsOnly bool // for a score that learning curves leave out
	OnCurves  bool // for a metric with no role that learning curves should have
}

// HasCurve reports whether learning curves have the metric.
func (m Metric) HasCurve() bool { return m.Role == Score && !m.TestsOnly || m.Role == "" && m.OnCurves }

// A Role says what a metric is for.
type Role string

// The roles of a metric. One with no role describes how an agent behaves, and is not ranked.
const (
	// Score is for a metric of which more is better. The first is the objective, on which agents are judged.
	Score Role = "score"
	// Exact is for a score's value with no path noise, which [Spec.Exact] computes.
	Exact Role = "exact"
	// Share is for an exact score divided by the best possible, which [Spec.Optima] gives.
	Share Role = "share"
)

// Samples says how the values of a test's steps become the samples of a [Statistic].
type Samples int

// The ways to take samples. Where no episode ends, the whole path counts as one.
const (
	EachStep      Samples = iota // the value at every step
	Drawdown                     // at every step, how far the value's running sum lies below its peak in the episode
	EpisodeSum                   // the sum over each episode
	EpisodeEnd                   // the value at each episode's last step
	EpisodeLength                // the number of steps in each episode
)

// ByEpisode reports whether there is one sample for each episode, and not for each step.
func (s Samples) ByEpisode() bool { return s >= EpisodeSum }

// OnPaths reports whether the metric is measured on a test's paths, and not solved for.
func (m Metric) OnPaths() bool { return m.Role != Exact && m.Role != Share }

// AllMetrics lists the declared metrics after those that Market and Contest stand for.
// Episodic says that every test is made of whole episodes. An environment that declares
// no score is scored on its return, or else on its mean reward.
func (s Spec) AllMetrics(episodic bool) []Metric {
	var standard []Metric
	switch {
	case s.Market:
		standard = marketMetrics(s, episodic)
	case s.Contest && episodic:
		standard = contestMetrics
	case slices.ContainsFunc(s.Metrics, func(m Metric) bool { return m.Role == Score }):
	case episodic:
		standard = episodeMetrics
	default:
		standard = []Metric{meanReward}
	}
	return slices.Concat(standard, s.Metrics)
}

var (
	meanReward = Metric{Name: "mean_reward", Label: "reward a step", Role: Score, Decimals: 4}

	episodeMetrics = []Metric{
		{Name: "episode_return", Label: "mean return", Role: Score, Over: EpisodeSum, Decimals: 2},
		{Name: "episode_length", Label: "steps an episode", Over: EpisodeLength, Decimals: 1},
	}

	contestMetrics = []Metric{
		{Name: "episode_return", Label: "mean return", Role: Score, Over: EpisodeSum, Decimals: 3},
		{Name: "win_rate", Label: "win rate", Role: Score, Of: "won", Over: EpisodeSum, Decimals: 3},
		{Name: "draw_rate", Label: "draw rate", Of: "drawn", Over: EpisodeSum, Decimals: 4},
		{Name: "loss_rate", Label: "loss rate", Of: "lost", Over: EpisodeSum, Decimals: 4},
	}
)

// RewardMetrics lists what it takes to judge an agent on a utility: statistics of each step's reward.
func RewardMetrics(u Utility) []Metric {
	switch u.Reward {
	case Sharpe:
		return []Metric{{Name: "reward_sharpe", Label: "Sharpe ratio of a step", Role: Score, Statistic: Ratio, Decimals: 3, TestsOnly: true}}
	case MeanVariance:
		return []Metric{
			{Name: meanReward.Name, Label: meanReward.Label, Decimals: 4},
			{Name: "reward_deviation", Label: "deviation of the reward", Statistic: Deviation, Decimals: 3},
		}
	}
	return nil
}

var (
	metricName = regexp.MustCompile(`^[a-z][a-z0-9_]{0,63}$`)
	// takenNames are the other columns that results.csv and curves.csv can have.
	takenNames = []string{
		"agent", "seed", "test", "status", "step", "point",
		"loss", "value_loss", "entropy", "kl", "value", "epsilon", "risk_aversion", "temperature",
		meanReward.Name, "reward_deviation", "reward_sharpe",
	}
)

func (s Spec) checkMetrics() error {
	all := s.AllMetrics(true)
	for i, m := range all {
		named := func(name string) int {
			return slices.IndexFunc(all, func(other Metric) bool { return other.Name == name })
		}
		var err error
		switch {
		case !metricName.MatchString(m.Name):
			err = errors.New("allowed: a Name of up to 64 small letters, digits and underscores, which starts with a letter")
		case named(m.Name) < i || slices.Contains(takenNames, m.Name):
			err = errors.New("the results have such a column already; give it another Name")
		case !m.OnPaths() && (named(m.Of) < 0 || all[named(m.Of)].Role != Score):
			err = fmt.Errorf("it is Of %q; allowed: the Name of a score", m.Of)
		case m.OnPaths() && m.Role != Score && m.Role != "":
			err = fmt.Errorf("its Role is %q; allowed: envs.Score, Exact, Share or none", m.Role)
		case m.Over < EachStep || m.Over > EpisodeLength:
			err = errors.New("its Over is none of the constants of envs.Samples")
		default:
			err = m.Statistic.check()
		}
		if err != nil {
			return fmt.Errorf("the metric %q: %w", m.Name, err)
		}
	}
	return nil
}
