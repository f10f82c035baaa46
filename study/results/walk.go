package results

import "strings"

// The tests of a study on a price history.
const (
	WalkForward = "walk-forward" // the folds' test parts, joined; with a grid, at the point that each fold chose
	InSample    = "in-sample"    // the same policies on their own training parts
	Unseen      = "unseen"       // in an eval, the bars outside the dates that were trained on
	// FixedPoint is the walk-forward record of one point of a grid, kept through all folds.
	// Only a study that tunes an agent has it.
	FixedPoint = "fixed-point"
)

// A Walk is what a study on a price history found in one market, fold by fold.
type Walk struct {
	Market      int         `json:"market"`
	BarsPerYear float64     `json:"bars_per_year"`
	Terms       []string    `json:"terms"` // sentences on the bars, the costs and the delay
	Pair        bool        `json:"pair"`
	InReturns   bool        `json:"in_returns,omitempty"` // and not in price units
	Trailing    bool        `json:"trailing,omitempty"`   // agents see a trailing z-score, and not the folds' centres and scales
	Folds       []Fold      `json:"folds"`
	Agents      []WalkAgent `json:"agents"`
	// Years says when the points of each [Equity] are, as in 2019.5.
	Years []float64 `json:"years"`

	// Folders of formats 1 and 2 have neither of these.
	Prices *Prices `json:"prices,omitempty"`
	Basis  *Basis  `json:"basis,omitempty"`
}

// A Fold is one test part, with the training part that ends where it starts.
type Fold struct {
	TrainBars int     `json:"train_bars"`
	Bars      int     `json:"bars"`
	From      string  `json:"from"`
	To        string  `json:"to"`
	Ratio     float64 `json:"hedge_ratio"`
	Centre    float64 `json:"centre"`
	Scale     float64 `json:"scale"`
	Pairs     []Pair  `json:"pairs,omitempty"` // that it picked among many assets
}

// Picks lists the fold's pairs, as in "KO/PEP, V/MA".
func (f Fold) Picks() string {
	var names []string
	for _, pair := range f.Pairs {
		names = append(names, pair.Price+"/"+pair.Hedge)
	}
	return strings.Join(names, ", ")
}

// A Pair is two tickers, with their hedge ratio.
type Pair struct {
	Price string  `json:"asset"`
	Hedge string  `json:"hedge"`
	Ratio float64 `json:"hedge_ratio"`
}

// A WalkAgent is one agent's part of a [Walk].
type WalkAgent struct {
	Agent  string      `json:"agent"`
	Folds  []FoldScore `json:"folds"`
	Equity Equity      `json:"equity"`
	Vote   *Vote       `json:"vote,omitempty"` // of a learner with several seeds
	Diary  *Diary      `json:"diary,omitempty"`
	// Features are those that it has and the agent Without lacks. The comparison of the two says whether they help.
	Features []string `json:"own_features,omitempty"`
	Without  string   `json:"without,omitempty"`
	// Blocks has each score by block of time, with the seeds pooled into a few rows. It serves comparisons between runs.
	Blocks map[string][]Series `json:"blocks,omitempty"`
}

// The metrics of a price history that its readers know by name.
const (
	FoldMetric     = "sharpe" // which a [FoldScore] holds
	ProfitMetric   = "mean_pnl"
	DrawdownMetric = "max_drawdown"
	TradesMetric   = "trades"
	HitRateMetric  = "hit_rate"
	HoldingMetric  = "holding_bars"

	// Only a study in returns has these.
	ReturnMetric     = "yearly_return"
	VolatilityMetric = "volatility"
	SortinoMetric    = "sortino"
)

// A FoldScore has means over seeds of the Sharpe ratio.
type FoldScore struct {
	InSample    Number `json:"in_sample_sharpe"`
	OutOfSample Number `json:"sharpe"`
	Chosen      string `json:"chosen,omitempty"` // the grid's values, if the agent is tuned
}

// Equity is the P&L so far, or in returns the capital that 1 has become: the median seed's, and the ends of the middle 80% of seeds.
type Equity struct {
	Low    []Number `json:"low"`
	Median []Number `json:"median"`
	High   []Number `json:"high"`
}

// A Vote is the walk-forward record of one policy: the majority of an agent's seeds.
type Vote struct {
	Values    map[string]Number   `json:"values"`    // by metric
	Intervals map[string]Interval `json:"intervals"` // of the scores
	Edge      Outcome             `json:"edge"`
	EdgeTest  *EdgeTest           `json:"edge_test,omitempty"`
	Equity    []Number            `json:"equity"`
}

// An EdgeTest is the evidence for an edge on a price history.
type EdgeTest struct {
	// MeanPosition is what the passive holding keeps. OverPassive is the agent's P&L a bar less that holding's.
	MeanPosition        Number   `json:"mean_position"`
	OverPassive         Number   `json:"over_passive"`
	OverPassiveInterval Interval `json:"over_passive_interval"`

	P     Number    `json:"p"` // the largest of its conditions' p-values
	HolmP Number    `json:"p_holm"`
	Unmet Condition `json:"unmet,omitempty"` // the first condition that fails
	// DetectableSharpe is the true Sharpe ratio at which a history of this length shows an edge four times in five.
	DetectableSharpe Number `json:"detectable_sharpe"`
}

// A Condition is one thing that an edge on a price history requires.
type Condition string

// The conditions of an edge, in the order in which they are tested.
const (
	BeatsFlat          Condition = "beats flat"
	BeatsPassive       Condition = "beats a passive holding"
	HoldsWithoutJumps  Condition = "holds without jumps"
	HoldsWithoutBest   Condition = "holds without its best bars"
	KeepsItsCapital    Condition = "keeps its capital"
	SurvivesCorrection Condition = "survives Holm's correction"
	SeesNoLeak         Condition = "sees no likely leak"
)

// A Leak is a feature that foretells the price implausibly well.
type Leak struct {
	Market      int     `json:"market"`
	Agent       string  `json:"agent,omitempty"` // if only that one sees it
	Feature     string  `json:"feature"`
	Lead        int     `json:"lead"`        // in bars, of the move that it foretells best
	Correlation float64 `json:"correlation"` // with that move
}

// WalkAgentOf returns an agent's part of the walk in a market, or nil if there is none.
func (s *Summary) WalkAgentOf(agent string, market int) *WalkAgent {
	if market >= len(s.Walks) {
		return nil
	}
	return find(s.Walks[market].Agents, func(w WalkAgent) bool { return w.Agent == agent })
}

// JudgedTests are those that have verdicts. On a price history the others are only for comparison.
func (r *Run) JudgedTests() []string {
	if len(r.Summary.Walks) > 0 {
		return r.Record.Tests[:1]
	}
	return r.Record.Tests
}

// The columns that early stopping gives curves.csv: each score on the bars that are trained on
// and on those held out, and a mark of 1 at the stop whose policy is kept.
const (
	TrainPrefix   = "train_"
	HeldOutPrefix = "held_out_"
	KeptMetric    = "kept"
)
