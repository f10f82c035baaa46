package history_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/internal/reversion"
	"github.com/shoal-rl/shoal/internal/stats"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
)

// hundredfold is a random walk of 2% a bar that ends a hundred times as high as it starts.
func hundredfold(seed uint64, bars int) []float64 {
	walk := testutil.Reverting(seed, bars, 0, 1)
	price := make([]float64, bars)
	for bar := range price {
		share := float64(bar) / float64(bars-1)
		price[bar] = math.Exp(0.02*(walk[bar]-walk[0]-share*(walk[bars-1]-walk[0]))) * math.Pow(100, share)
	}
	return price
}

func TestInputsStayInRangeAsPricesGrowAHundredfold(t *testing.T) {
	for name, hedge := range map[string][]float64{"one price": nil, "a pair": hundredfold(2, 3000)} {
		p := open(t, hundredfold(1, 3000), hedge, func(p *history.Prices) {
			p.TrainBars, p.Window, p.Features = 125, 1, []string{"trend:30", "volatility:20", "rsi:14"}
		})
		beyond, all := 0, 0
		for _, fold := range p.Walk() {
			m := p.Fitted(p.TrainingPart(fold.Start)).Over(fold, 1)
			for _, input := range m.Shown() {
				values := m.Values(input)[0][fold.Start:]
				all += len(values)
				// Inputs are cut off at five scales, so those that reach it count.
				beyond += len(slices.DeleteFunc(slices.Clone(values), func(x float64) bool { return math.Abs(x/input.Scale) < 5 }))
				if size := stat.StdDev(values, nil); fold.Len() >= 1000 && (size < 0.25 || size > 1.6) {
					t.Errorf("%s: %s has a deviation of %v", name, input.Name, size)
				}
			}
		}
		t.Logf("%s: %d of %d inputs reach five scales", name, beyond, all)
		if 100*beyond >= all {
			t.Error("want under 1%")
		}
	}
}

func TestTrailingInputsByHand(t *testing.T) {
	price, hedge := hundredfold(1, 200), hundredfold(2, 200)
	const bar = 157
	zScore := func(values []float64) float64 {
		mean, deviation := stat.PopMeanStdDev(values, nil)
		return (values[len(values)-1] - mean) / deviation
	}
	latest := func(values []float64, bars int) []float64 { return values[bar+1-bars : bar+1] }
	var logs, returns []float64
	for _, x := range price {
		logs = append(logs, math.Log(x))
	}
	for i, move := range stats.Moves(latest(price, 61)) {
		returns = append(returns, move/latest(price, 61)[i])
	}
	size := math.Sqrt(stat.MomentAbout(2, returns, 0, nil))

	m := open(t, price, nil, func(p *history.Prices) { p.Lookback, p.Horizons = 50, []int{4} }).Final()
	ratio := reversion.Hedge(latest(price, 30), latest(hedge, 30))
	pair := open(t, price, hedge, func(p *history.Prices) { p.Lookback, p.HedgeLookback = 50, 30 }).Final()
	for name, c := range map[string][2]float64{
		"the z-score":        {m.Values(m.Inputs()[0])[0][bar], zScore(latest(logs, 50))},
		"the return":         {m.Values(m.Inputs()[1])[0][bar], 4 * stat.Mean(returns[56:], nil) / (2 * size)},
		"the rolling ratio":  {pair.Instruments[0].RatioAt(bar), ratio},
		"the pair's z-score": {pair.Values(pair.Inputs()[0])[0][bar], zScore(latest(reversion.Spread(price, hedge, ratio), 50))},
	} {
		if math.Abs(c[0]-c[1]) > 1e-9 {
			t.Errorf("%s is %v; want %v", name, c[0], c[1])
		}
	}
}

func TestOnlyASpreadStaysInPriceUnits(t *testing.T) {
	crash := slices.Concat(testutil.Reverting(1, 100, 100, 0.9), testutil.Scaled(testutil.Reverting(2, 100, 100, 0.9), 0, 100, 0.02))
	oneBadDay := testutil.Scaled(testutil.Reverting(1, 200, 50, 0.9), 150, 151, -1)
	low := testutil.Reverting(3, 200, 0, 0.8)
	floor := slices.Min(low)
	for bar := range low {
		low[bar] += 0.05 - floor
	}
	for name, c := range map[string]struct {
		price, hedge []float64
		returns      bool
	}{
		"a growing price":     {hundredfold(1, 200), nil, true},
		"a crash":             {crash, nil, true},
		"a spread":            {testutil.Reverting(1, 200, 0, 0.9), nil, false},
		"a spread above zero": {low, nil, false},
		"a negative day":      {oneBadDay, nil, false},
		"that day in a hedge": {hundredfold(1, 200), oneBadDay, false},
	} {
		p := open(t, c.price, c.hedge, func(p *history.Prices) { p.BadPrices, p.Splits = "keep", "keep" })
		if p.InReturns() != c.returns || (p.NearZero() == "") != c.returns {
			t.Errorf("%s is in returns: %v, and near zero on %q", name, p.InReturns(), p.NearZero())
		}
	}
}
