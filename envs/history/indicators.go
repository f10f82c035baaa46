package history

import (
	"fmt"
	"math"
	"regexp"
	"strconv"

	"gonum.org/v1/gonum/floats"
)

// An Indicator is a built-in feature, such as return:20. It is computed from a window of the latest
// bars and no others, has no unit, and is typically within 1 of 0.
type Indicator struct {
	Kind string
	Bars int
}

// The kinds of indicator.
const (
	ZScore     = "zscore"     // how far the price, or a pair's spread, lies from its mean, in its deviations
	Return     = "return"     // the sum of the moves, over the size that chance would give it
	Trend      = "trend"      // the same for their exponential average, whose span is Bars
	Volatility = "volatility" // the size of the moves against that over four times as many bars
	RSI        = "rsi"        // the gains less the losses, over their sum
)

const (
	// Farthest is where indicators are cut off on either side.
	Farthest = 5
	// longestWindow is the most bars that an indicator may be given.
	longestWindow = 100_000
	// longestTrend keeps the cost of an exponential average, which is summed afresh at each bar, in bounds.
	longestTrend = 1000
)

var indicatorEntry = regexp.MustCompile(`^(zscore|return|trend|volatility|rsi):(\d+)$`)

// parseIndicator reports whether an entry of features names an indicator.
func parseIndicator(entry string) (Indicator, bool) {
	parts := indicatorEntry.FindStringSubmatch(entry)
	if parts == nil {
		return Indicator{}, false
	}
	bars, _ := strconv.Atoi(parts[2]) // too many digits give the largest number, which check refuses
	return Indicator{parts[1], bars}, true
}

func (n Indicator) String() string { return fmt.Sprint(n.Kind, ":", n.Bars) }

func (n Indicator) check() error {
	fewest, most := 2, longestWindow
	switch n.Kind {
	case Return:
		fewest = 1
	case Trend:
		most = longestTrend
	}
	if n.Bars < fewest || n.Bars > most {
		return fmt.Errorf("%s has too few bars or too many; allowed: from %d to %d", n, fewest, most)
	}
	return nil
}

// Windows returns how many of the latest moves the indicator sums, and how many set its scale.
// A z-score's first window is of prices, and it has no second.
func (m *Market) Windows(n Indicator) (own, scale int) {
	switch n.Kind {
	case ZScore:
		return m.shortened(n.Bars), 0
	case RSI:
		own, scale = n.Bars, n.Bars
	case Volatility:
		own, scale = n.Bars, 4*n.Bars
	case Trend:
		own, scale = 3*n.Bars, max(3*n.Bars, m.VolatilityBars)
	default:
		own, scale = n.Bars, max(n.Bars, m.VolatilityBars)
	}
	return m.shortened(own), m.shortened(scale)
}

// TrendWeights has the weight of each of so many moves in an exponential average, the oldest first. Their squares sum to 1.
func (n Indicator) TrendWeights(moves int) []float64 {
	weights := make([]float64, moves)
	for i := range weights {
		weights[i] = math.Pow(1-2/float64(n.Bars+1), float64(moves-1-i))
	}
	floats.Scale(1/floats.Norm(weights, 2), weights)
	return weights
}

// Gain is the factor that gives a volatility or an RSI over so many moves a deviation of about 1.
func (n Indicator) Gain(moves int) float64 {
	if n.Kind == Volatility {
		return 3
	}
	return math.Sqrt(2 * float64(moves) / math.Pi)
}

// SmallestPrice stands in for a price of zero under a logarithm.
const SmallestPrice = 1e-30

// indicator computes one at each of an instrument's first bars. Early windows hold just the bars that there are.
func (m *Market) indicator(n Indicator, i *Instrument, bars int) []float64 {
	own, scale := m.Windows(n)
	var values []float64
	if n.Kind == ZScore {
		values = m.zScores(i, bars, own)
	} else {
		values = n.ofMoves(i.moves(bars, m.Calibration.Returns), own, scale)
	}
	for bar, x := range values {
		values[bar] = min(max(x, -Farthest), Farthest)
	}
	return values
}

// zScores are of a pair's spread, and of a lone price's logarithm if its moves are returns.
func (m *Market) zScores(i *Instrument, bars, window int) []float64 {
	price := i.Price.Values[:bars]
	var hedge []float64
	if i.Hedge != nil {
		hedge = i.Hedge.Values[:bars]
	} else if m.Calibration.Returns {
		price = make([]float64, bars)
		for bar := range price {
			price[bar] = math.Log(max(math.Abs(i.Price.Values[bar]), SmallestPrice))
		}
	}
	latest := trailingMoments(price, hedge, window)
	scores := make([]float64, bars)
	for bar := range scores {
		scores[bar] = latest.zScore(bar, i.RatioAt(bar))
	}
	return scores
}

func (n Indicator) ofMoves(moves []float64, own, scale int) []float64 {
	values := trailingSums(len(moves), own, func(bar int) float64 { return moves[bar] })
	sizes := trailingSizes(moves, scale)
	switch n.Kind {
	case Return:
		for bar := range values {
			values[bar] = over(values[bar], sizes[bar]*math.Sqrt(float64(min(bar, own))))
		}
	case Trend:
		weights := n.TrendWeights(own)
		for bar := range values {
			count := min(bar+1, own)
			values[bar] = over(floats.Dot(weights[own-count:], moves[bar+1-count:bar+1]), sizes[bar])
		}
	case Volatility:
		for bar, recent := range trailingSizes(moves, own) {
			values[bar] = n.Gain(own) * over(recent-sizes[bar], sizes[bar])
		}
	case RSI:
		for bar, travelled := range trailingSums(len(moves), own, func(bar int) float64 { return math.Abs(moves[bar]) }) {
			values[bar] = n.Gain(min(bar, own)) * over(values[bar], travelled)
		}
	}
	return values
}
