package history

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/shoal-rl/shoal/internal/stats"
)

// A Leak is a feature that foretells the price implausibly well, and so was likely made from later prices.
type Leak struct {
	Feature     string
	Lead        int // 1 for the move to the next bar
	Correlation float64
}

const (
	// plausibleCorrelation is the most that an honest feature is taken to have with one later
	// move. On daily bars it is worth a Sharpe ratio of over 2.
	plausibleCorrelation = 0.15
	// leakEvidence is in standard errors. It allows for the number of features and leads that are tried.
	leakEvidence = 5

	longestLead = 260
	leakBars    = 20_000 // the latest; more would only cost time
	recentMoves = 5
)

// Leaks finds the features whose values, or whose changes, correlate with a later move of the spread. Moves are taken both
// in price units and as returns, since of a price that grows manyfold only the last few bars count in the former.
func (h *History) Leaks() (leaks []Leak) {
	if len(h.Features) == 0 {
		return nil
	}
	h = h.Slice(max(0, h.Len()-leakBars), h.Len())
	traded := &Instrument{History: h}
	if h.Hedge != nil {
		traded.Ratio = Calibrator{}.hedgeRatio(h)
	}
	strongest := make([]Leak, len(h.Features))
	for _, returns := range []bool{false, true} {
		if returns && h.firstNearZero() < h.Len() {
			continue
		}
		moves := winsorised(traded.moves(h.Len(), returns))
		known := h.knownPrices(moves)
		floats.AddConst(-floats.Sum(moves)/float64(len(moves)), moves)
		for place, f := range h.Features {
			strongest[place].consider(f, moves, known)
		}
	}
	for _, leak := range strongest {
		if math.Abs(leak.Correlation) > plausibleCorrelation {
			leaks = append(leaks, leak)
		}
	}
	return leaks
}

// consider keeps the strongest clear correlation of a feature with later moves. What the known prices explain of the
// feature is taken out first. That clears a feature which only repeats them, and exposes one which is a later price.
func (l *Leak) consider(f Feature, moves []float64, known [][]float64) {
	for _, signal := range [][]float64{f.Values, changes(f.Values)} {
		news := residual(winsorised(signal), known)
		if news == nil {
			continue
		}
		for lead := 1; lead <= min(longestLead, len(moves)/2); lead++ {
			r, evidence := correlation(news[:len(news)-lead], moves[lead:])
			if evidence > leakEvidence && math.Abs(r) > math.Abs(l.Correlation) {
				*l = Leak{f.Name, lead, r}
			}
		}
	}
}

// Leaks finds the likely leaks among the features from one place on, in a few of the assets.
func (p *Panel) Leaks(first int) (leaks []Leak) {
	const assets = 5
	for group := range slices.Chunk(p.Assets, (len(p.Assets)-1)/assets+1) {
		h := *slices.MaxFunc(group, func(a, b *History) int { return a.Len() - b.Len() })
		features := h.Features[min(first, len(h.Features)):]
		for _, f := range features {
			known := slices.IndexFunc(f.Values, func(x float64) bool { return !math.IsNaN(x) })
			if known < 0 || slices.ContainsFunc(leaks, func(l Leak) bool { return l.Feature == f.Name }) {
				continue
			}
			h.Features = []Feature{f}
			leaks = append(leaks, h.Slice(known, h.Len()).Leaks()...)
		}
	}
	return leaks
}

// knownPrices is an orthonormal basis of what is known at each bar: a constant, the legs and the recent moves.
func (h *History) knownPrices(moves []float64) (basis [][]float64) {
	columns := [][]float64{slices.Repeat([]float64{1}, h.Len()), winsorised(h.Price.Values)}
	if h.Hedge != nil {
		columns = append(columns, winsorised(h.Hedge.Values))
	}
	for lag := range recentMoves {
		columns = append(columns, slices.Concat(make([]float64, lag), moves)[:h.Len()])
	}
	for _, column := range columns {
		if rest := residual(column, basis); rest != nil {
			floats.Scale(1/floats.Norm(rest, 2), rest)
			basis = append(basis, rest)
		}
	}
	return basis
}

// residual is what an orthonormal basis leaves unexplained of x, or nil if that is only rounding.
func residual(x []float64, basis [][]float64) []float64 {
	rest := slices.Clone(x)
	for _, column := range basis {
		floats.AddScaled(rest, -floats.Dot(rest, column), column)
	}
	if floats.Norm(rest, 2) <= 1e-11*floats.Norm(x, 2) {
		return nil
	}
	return rest
}

// correlation is that of two centred series. The evidence is its size in standard errors,
// which allow for clustered volatility and cannot be large on a few bars.
func correlation(x, y []float64) (r, evidence float64) {
	var xy, xx, yy, squares float64
	for i := range x {
		product := x[i] * y[i]
		xy += product
		squares += product * product
		xx += x[i] * x[i]
		yy += y[i] * y[i]
	}
	return xy / math.Sqrt(xx*yy), math.Abs(xy) / math.Sqrt(squares)
}

// winsorised moves each outlier to its fence.
func winsorised(values []float64) []float64 {
	low, high := stats.Fences(values)
	clipped := make([]float64, len(values))
	for i, x := range values {
		clipped[i] = min(max(x, low), high)
	}
	return clipped
}
