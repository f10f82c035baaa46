package results

import (
	"slices"
	"strconv"
	"strings"
)

// A Series is numbers that summary.json holds in one string, with spaces between them, to keep it small.
type Series []float32

// MarshalText implements [encoding.TextMarshaler].
func (s Series) MarshalText() (text []byte, _ error) {
	for i, x := range s {
		if i > 0 {
			text = append(text, ' ')
		}
		text = strconv.AppendFloat(text, float64(x), 'g', -1, 32)
	}
	return text, nil
}

// UnmarshalText implements [encoding.TextUnmarshaler].
func (s *Series) UnmarshalText(text []byte) error {
	*s = nil
	for field := range strings.FieldsSeq(string(text)) {
		x, err := strconv.ParseFloat(field, 32)
		if err != nil {
			return err
		}
		*s = append(*s, float32(x))
	}
	return nil
}

// Prices are what the positions of a [Diary] are drawn on.
type Prices struct {
	// Whole has a value at each of the walk's Years: the price, a pair's spread at the fold's hedge
	// ratio, or for many assets the equity of equal long positions in all that are traded.
	Whole Series `json:"whole"`
	// Recent is the price or the spread at each of the last bars. Of many it is that of Asset.
	Recent Series `json:"recent"`
	Asset  string `json:"asset,omitempty"`
	Until  string `json:"until"` // the date of Recent's last bar
	Label  string `json:"label"` // says whether Recent is a price or a spread
}

// A Diary is what an agent did through a walk-forward record. That of a learner is what the vote of its seeds did.
type Diary struct {
	// These have a value for the bars that end at each of the walk's Years.
	Long     Series `json:"long"`     // the mean of the sum of the long weights
	Short    Series `json:"short"`    // and of the short ones, which is negative
	Drawdown Series `json:"drawdown"` // the deepest, in percent or in price units

	Recent Series        `json:"recent"` // the position that is held from each bar of [Prices.Recent] on
	ByYear []YearScore   `json:"by_year"`
	Assets *AssetSummary `json:"assets,omitempty"`
}

// Idle reports whether the agent never had a position.
func (d *Diary) Idle() bool {
	return !slices.ContainsFunc(slices.Concat(d.Long, d.Short), func(x float32) bool { return x != 0 })
}

// Diarist names the policy that the agent's diary is of.
func (a *WalkAgent) Diarist() string {
	if a.Vote != nil {
		return a.Agent + " (vote)"
	}
	return a.Agent
}

// A YearScore is one calendar year of a [Diary].
type YearScore struct {
	Year int `json:"year"`
	Figures
}

// Figures describe a part of a record.
type Figures struct {
	Bars int `json:"bars"`
	// Profit and Drawdown are in percent, or in price units. A return is that of all the bars, and is not annualised.
	Profit      Number `json:"profit"`
	Sharpe      Number `json:"sharpe"`
	Drawdown    Number `json:"max_drawdown"`
	Trades      int    `json:"trades"` // that closed
	HitRate     Number `json:"hit_rate"`
	HoldingBars Number `json:"holding_bars"`
}

// An AssetScore is what an agent made of one of many assets or pairs. Its figures are as if that had all the capital.
type AssetScore struct {
	Asset string `json:"asset"`
	// Contribution is its part of the agent's mean return in percent a year, or of the total P&L in price units.
	Contribution Number `json:"contribution"`
	Figures
}

// An AssetSummary describes all of an agent's [AssetScore] values, which assets.csv lists.
type AssetSummary struct {
	Count        int    `json:"count"`
	Profitable   int    `json:"profitable"`
	MeanSharpe   Number `json:"mean_sharpe"`
	MedianSharpe Number `json:"median_sharpe"`
	// Ends has the best and the worst few, by falling contribution.
	Ends []AssetScore `json:"ends"`
}
