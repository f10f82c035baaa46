package results

import "math"

// A Summary is summary.json: every statistic that is printed or drawn.
type Summary struct {
	Name       string  `json:"name"`
	Seeds      int     `json:"seeds"`
	Confidence float64 `json:"confidence"` // of every interval
	// SharedHistory says that all seeds met one history, so that intervals are over time as well as seeds.
	SharedHistory bool `json:"shared_history,omitempty"`

	Verdicts    []Verdict    `json:"verdicts"`              // by market, then test, then agent
	Notes       []string     `json:"notes,omitempty"`       // sentences that qualify all verdicts
	Cells       []Cell       `json:"cells"`                 // in the order of Run.Scores
	Comparisons []Comparison `json:"comparisons"`           // by market, then test, then agent
	Selections  []Selection  `json:"selections,omitempty"`  // for each market and agent whose own keys are swept
	DataCurves  []DataCurve  `json:"data_curves,omitempty"` // of a supervised study
	Factors     []Factors    `json:"factors,omitempty"`     // of a supervised study of a panel
	Leaks       []Leak       `json:"leaks,omitempty"`       // among the features of a price history
	Walks       []Walk       `json:"walks,omitempty"`       // of a study on a price history, by market
}

// A Verdict is what the study says of one agent in one market and test. A
// supervised study has one for each of its DataCurves, in the market with most
// examples.
type Verdict struct {
	Agent     string `json:"agent"`
	Market    int    `json:"market"`
	Test      string `json:"test"`
	Point     int    `json:"point"`     // the point that stands for the agent in this market
	Objective string `json:"objective"` // the metric that it is judged on
	// Edge compares its profit with 0, if the environment declares one. On a price
	// history it is the outcome of EdgeTest. Only Better is an edge.
	Edge     Outcome   `json:"edge,omitempty"`
	EdgeTest *EdgeTest `json:"edge_test,omitempty"`
	// GapClosed is set where an optimum is known, and is clearly ahead of the classic baseline.
	GapClosed *GapClosed `json:"gap_closed,omitempty"`
	// Placing is set in a game with benchmarks.
	Placing *Placing `json:"placing,omitempty"`
	// Leaks names the agent's features that are likely leaks. With any, no score of it can be trusted.
	Leaks    []string `json:"leaks,omitempty"`
	Sentence string   `json:"sentence"` // the verdict in words; it names the agent, but not the market or the test
}

// GapClosed describes, over seeds, the share that an agent closed of the gap from a baseline to
// the optimum. It is 0 at the baseline's score, and 1 at the optimum.
type GapClosed struct {
	From  string `json:"from"`  // the baseline
	To    string `json:"to"`    // the optimum or a bound on it, in words
	Exact bool   `json:"exact"` // whether the agent was scored with no path noise
	Statistics
}

// A Cell describes one agent at one point in one test.
type Cell struct {
	Agent  string `json:"agent"`
	Point  int    `json:"point"`
	Test   string `json:"test"`
	OK     int    `json:"ok"`
	Failed int    `json:"failed"`
	// Conditional says that all seeds trained on one path, so that intervals hold
	// for that path alone.
	Conditional bool                  `json:"conditional,omitempty"`
	Metrics     map[string]Statistics `json:"metrics"` // only those that apply
}

// Statistics describe a metric over seeds. The mean and the deviation leave out
// failed seeds. In the rest they rank worst, and a value that falls on one is NaN.
type Statistics struct {
	Mean         Number   `json:"mean"`
	MeanInterval Interval `json:"mean_interval"`
	Deviation    Number   `json:"deviation"`
	IQM          Number   `json:"iqm"` // the mean of the middle half
	IQMInterval  Interval `json:"iqm_interval"`
	Min          Number   `json:"min"`
	Q05          Number   `json:"q05"`
	Q25          Number   `json:"q25"`
	Median       Number   `json:"median"`
	Q75          Number   `json:"q75"`
	Q95          Number   `json:"q95"`
	Max          Number   `json:"max"`
}

// An Interval is a confidence interval. Its ends are NaN with fewer than two seeds.
type Interval struct {
	Low  Number `json:"low"`
	High Number `json:"high"`
}

// A Comparison is one agent less another, paired by seed, on one score.
type Comparison struct {
	Agent    string `json:"agent"`
	Baseline string `json:"baseline"`
	Market   int    `json:"market"`
	Test     string `json:"test"`
	Metric   string `json:"metric"`
	// Decisive marks the comparison on the agent's objective, which its verdict rests on.
	Decisive bool `json:"decisive"`

	Pairs       int      `json:"pairs"`      // seeds in which neither failed
	Difference  Number   `json:"difference"` // the mean over those
	Interval    Interval `json:"interval"`
	WinShare    Number   `json:"win_share"` // of all seeds; a failed seed never wins, and nor does a tie
	P           Number   `json:"p"`
	HolmP       Number   `json:"p_holm"`
	Outcome     Outcome  `json:"outcome"`
	Conditional bool     `json:"conditional,omitempty"`
	// UnequalBudgets marks two learners that trained for different numbers of steps,
	// or were tuned over different numbers of points.
	UnequalBudgets bool `json:"unequal_budgets,omitempty"`
}

// An Outcome is what a comparison shows, after Holm's correction.
type Outcome string

// The outcomes of a comparison.
const (
	Better   Outcome = "better"
	Worse    Outcome = "worse"
	Unclear  Outcome = "no clear difference"
	Untested Outcome = "too few seeds"
	Leaked   Outcome = "likely leak"  // in place of Better, for an edge of an agent that sees a likely leak
	Level    Outcome = "levelled off" // for a DataCurve whose last gain is clearly small
)

// A Selection is the choice among the values of one agent's own keys, within
// one market. It is made on validation paths alone.
type Selection struct {
	Agent      string      `json:"agent"`
	Market     int         `json:"market"`
	Objective  string      `json:"objective"`
	Point      int         `json:"point"` // the one chosen
	Label      string      `json:"label"` // its values of the agent's keys, such as "alpha 0.1, bands 7"
	Tried      int         `json:"points_tried"`
	Candidates []Candidate `json:"candidates"`
	// DeflatedSharpe is the probability that the chosen point's true Sharpe ratio is above
	// what the best of so many tries would show by luck. It is listed by test, but comes
	// from the validation paths that the choice was made on, and so is the same in each.
	DeflatedSharpe map[string]Number `json:"deflated_sharpe,omitempty"`
}

// A Candidate is one point that was tried.
type Candidate struct {
	Point      int    `json:"point"`
	Validation Number `json:"validation"` // the seed mean of the objective
	Failed     int    `json:"failed"`
}

// A DataCurve is one supervised learner's R² against the number of examples, at
// one strength of signal.
type DataCurve struct {
	Agent  string     `json:"agent"`
	Label  string     `json:"label"` // what the curve holds fixed, such as "signal 0.07"
	Signal float64    `json:"signal"`
	Sizes  []DataSize `json:"sizes"` // rising

	// Rising is the outcome of the largest size against the one before it, and
	// Gain the difference.
	Rising       Outcome  `json:"rising"`
	Gain         Number   `json:"gain"`
	GainInterval Interval `json:"gain_interval"`
	// Overtakes is the fewest examples from which on it beats the first baseline, or 0.
	Overtakes int `json:"overtakes"`
}

// A DataSize is one point of a [DataCurve].
type DataSize struct {
	Examples   int        `json:"examples"`
	Parameters int        `json:"parameters"`
	Point      int        `json:"point"`
	R2         Statistics `json:"r2"`
}

// Spread returns how a metric is spread over the seeds. The statistics are NaN if it does not apply.
func (c *Cell) Spread(metric string) Statistics {
	if s, ok := c.Metrics[metric]; ok {
		return s
	}
	n := Number(math.NaN())
	return Statistics{n, Interval{n, n}, n, n, Interval{n, n}, n, n, n, n, n, n, n}
}

// CellOf returns the statistics of one agent, or nil if there are none.
func (s *Summary) CellOf(agent string, point int, test string) *Cell {
	return find(s.Cells, func(c Cell) bool { return c.Point == point && c.Agent == agent && c.Test == test })
}

// SelectionOf returns the choice among an agent's points, or nil if none of its
// keys is swept.
func (s *Summary) SelectionOf(agent string, market int) *Selection {
	return find(s.Selections, func(c Selection) bool { return c.Market == market && c.Agent == agent })
}

// PointOf returns the point that stands for an agent in a market: the one
// chosen, or else the market's first.
func (r *Run) PointOf(agent string, market int) int {
	if chosen := r.Summary.SelectionOf(agent, market); chosen != nil {
		return chosen.Point
	}
	point := 0
	for point < len(r.Record.Points)-1 && r.Record.Points[point].Market != market {
		point++
	}
	return point
}
