package reversion

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/shoal-rl/shoal/internal/stats"
)

const (
	// MinBars is the shortest series that is tested.
	MinBars = 30
	// Level is the highest P that counts as reversion. It is half of the table's 5%, since
	// the bootstrap too rejects somewhat more than it should when volatility clusters.
	Level = 0.025

	maxLags     = 64
	fewestMoves = 20
)

// A Test weighs the hypothesis that a series is a random walk. The lower its
// statistic, the stronger the evidence of reversion.
type Test struct {
	Statistic float64
	Lags      int        // earlier changes in the regression, chosen by Akaike's criterion
	Critical  [3]float64 // at 1%, 5% and 10%
	P         float64    // from a bootstrap that keeps the series' own bursts of volatility

	Jumps        int     // how many changes are outliers
	LargestJump  int     // the bar that the largest of them leads to
	WithoutJumps float64 // the statistic of the other changes
}

// Reverts reports whether the table and the bootstrap reject a random walk, and not for the sake of a few jumps.
// The table assumes a steady variance and no drift, and prices have neither.
func (t Test) Reverts() bool { return t.Statistic < t.Critical[1] && t.P <= Level && !t.RestsOnJumps() }

// RestsOnJumps reports whether a statistic that passes the 5% value fails even the 10% value without the jumps.
// A bad tick and its return look like reversion, and so does a split after each rise.
func (t Test) RestsOnJumps() bool {
	return t.Statistic < t.Critical[1] && t.Jumps > 0 && !(t.WithoutJumps < t.Critical[2])
}

// weakest is the statistic with the jumps or without them, whichever shows less reversion.
func (t Test) weakest() float64 {
	if t.Jumps == 0 {
		return t.Statistic
	}
	return max(t.Statistic, t.WithoutJumps)
}

// surfaces give critical values as polynomials in 1/T, for one series and for a pair,
// with a constant and no trend. They are from table 2 of J. G. MacKinnon, "Critical
// Values for Cointegration Tests", Queen's Economics Department Working Paper 1227, 2010.
var surfaces = [2][3][4]float64{
	{{-3.43035, -6.5393, -16.786, -79.433}, {-2.86154, -2.8903, -4.234, -40.040}, {-2.56677, -1.5384, -2.809, 0}},
	{{-3.89644, -10.9519, -33.527, 0}, {-3.33613, -6.1101, -6.823, 0}, {-3.04445, -4.2412, -2.720, 0}},
}

func critical(series, rows int) (values [3]float64) {
	t := float64(rows)
	for i, b := range surfaces[series-1] {
		values[i] = b[0] + b[1]/t + b[2]/(t*t) + b[3]/(t*t*t)
	}
	return values
}

// UnitRoot is the augmented Dickey–Fuller test, with a constant. It takes at least
// MinBars values, which must not all be equal.
func UnitRoot(x []float64) Test {
	t := dickeyFuller(x, true)
	t.Critical = critical(1, len(x)-1-t.Lags)
	t.P = bootstrap(t.Statistic, x, nil)
	return t
}

// Cointegration is Engle and Granger's test of the spread that [Hedge] leaves. Since the
// hedge is chosen to make that spread small, its critical values are lower than UnitRoot's.
func Cointegration(y, x []float64) Test {
	t := dickeyFuller(Spread(y, x, Hedge(y, x)), false)
	t.Critical = critical(2, len(x)-1)
	t.P = bootstrap(t.Statistic, y, x)
	return t
}

func standardised(x []float64) []float64 {
	mean, deviation := stat.MeanStdDev(x, nil)
	z := make([]float64, len(x))
	for i, v := range x {
		z[i] = (v - mean) / deviation
	}
	return z
}

// dickeyFuller regresses each change on the level before it and on earlier changes.
func dickeyFuller(x []float64, constant bool) Test {
	x = standardised(x)
	most := min(int(math.Ceil(12*math.Pow(float64(len(x))/100, 0.25))), len(x)/4, maxLags) // Schwert's rule
	// All the candidates are fitted to the same rows, so that they can be compared.
	all := newRegression(x, most, constant, nil)
	lags := 0
	best := math.Inf(1)
	for k := range most + 1 {
		_, squares := all.fit(k)
		if criterion := all.rows*math.Log(squares) + 2*float64(k); criterion < best {
			lags, best = k, criterion
		}
	}
	jumps, largest := findJumps(stats.Moves(x))
	t := Test{Lags: lags, Jumps: len(jumps), LargestJump: largest + 1}
	t.Statistic, _ = newRegression(x, lags, constant, nil).fit(lags)
	// Jumps shift a spread's mean, so the rest need a constant of their own.
	t.WithoutJumps, _ = newRegression(x, lags, true, jumps).fit(lags)
	return t
}

// findJumps returns the changes that are far larger than those around them, and the largest of those.
// If a price hardly ever moves, every move is one.
func findJumps(changes []float64) (jumps []int, largest int) {
	moves := floats.Count(func(change float64) bool { return change != 0 }, changes)
	for i, isJump := range stats.Jumps(changes) {
		if isJump || moves < fewestMoves && changes[i] != 0 {
			jumps = append(jumps, i)
		}
	}
	if len(jumps) > 0 {
		largest = slices.MaxFunc(jumps, func(i, j int) int { return cmp.Compare(math.Abs(changes[i]), math.Abs(changes[j])) })
	}
	return jumps, largest
}

// A regression holds the sums of products of the change (0), the changes before it
// (1 to lags), and the level (last). With a constant they are about their means.
type regression struct {
	sums       *mat.SymDense
	rows, free float64
}

// newRegression has a row for each change but those that are left out.
func newRegression(x []float64, lags int, constant bool, leftOut []int) regression {
	d := stats.Moves(x)
	level := lags + 1
	column := func(i int) []float64 {
		if i == level {
			return x[lags:len(d)]
		}
		return d[lags-i : len(d)-i]
	}
	r := regression{mat.NewSymDense(lags+2, nil), float64(len(d) - lags), float64(len(d) - lags)}
	for i := range level + 1 {
		for j := i; j <= level; j++ {
			if i == 0 || j == level {
				r.sums.SetSym(i, j, floats.Dot(column(i), column(j)))
			} else { // the same sum a bar earlier, which keeps the work linear in the lags
				r.sums.SetSym(i, j, r.sums.At(i-1, j-1)+d[lags-i]*d[lags-j]-d[len(d)-i]*d[len(d)-j])
			}
		}
	}
	totals := mat.NewVecDense(level+1, nil)
	for i := range level + 1 {
		totals.SetVec(i, floats.Sum(column(i)))
	}
	// A series with no noise would leave the equations singular.
	for i := range level + 1 {
		r.sums.SetSym(i, i, r.sums.At(i, i)*(1+1e-10)+1e-30)
	}
	row := mat.NewVecDense(level+1, nil)
	for _, change := range leftOut {
		if change < lags {
			continue
		}
		for i := range level + 1 {
			row.SetVec(i, column(i)[change-lags])
		}
		r.sums.SymRankOne(r.sums, -1, row)
		totals.SubVec(totals, row)
		r.rows--
		r.free--
	}
	if constant {
		r.sums.SymRankOne(r.sums, -1/r.rows, totals)
		r.free--
	}
	return r
}

// fit returns the level's t-statistic and the residual sum of squares, with some of the lags.
func (r regression) fit(lags int) (statistic, squares float64) {
	var order []int
	for i := range lags {
		order = append(order, i+1)
	}
	var sums mat.SymDense
	sums.SubsetSym(r.sums, append(order, r.sums.SymmetricDim()-1, 0))
	var factor mat.Cholesky
	if !factor.Factorize(&sums) {
		return 0, math.Inf(1)
	}
	// In the factor's last column stand what the level explains of the change, and what nothing does.
	explained := factor.RawU().At(lags, lags+1)
	rest := factor.RawU().At(lags+1, lags+1)
	return explained / rest * math.Sqrt(r.free-float64(lags+1)), rest * rest
}
