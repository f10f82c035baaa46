package history_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/internal/prices"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
)

func inMemory(values []float64) *prices.Series {
	return &prices.Series{Values: values, Times: make([]int64, len(values))}
}

func TestOnlyFeaturesMadeFromLaterPricesAreLeaks(t *testing.T) {
	const bars, margin = 2000, 100
	noise := testutil.Reverting(9, bars+2*margin, 0, 0)
	for _, phi := range []float64{1, 0.5} {
		p := testutil.Reverting(1, bars+2*margin, 500, phi)
		for name, c := range map[string]struct {
			value func(bar int) float64
			leak  bool
		}{
			"the next move":            {func(i int) float64 { return p[i+1] - p[i] }, true},
			"the next move, in noise":  {func(i int) float64 { return p[i] - p[i+1] + 3*noise[i] }, true},
			"the next quarter's move":  {func(i int) float64 { return p[i+63]/p[i] - 1 }, true},
			"whether the week is up":   {func(i int) float64 { return map[bool]float64{true: 1}[p[i+5] > p[i]] }, true},
			"the next close":           {func(i int) float64 { return p[i+1] }, true},
			"a centred moving average": {func(i int) float64 { return stat.Mean(p[i-10:i+11], nil) }, true},
			"a weak signal":            {func(i int) float64 { return p[i+2] - p[i+1] + 15*noise[i] }, false},
			"the close":                {func(i int) float64 { return p[i] }, false},
			"momentum":                 {func(i int) float64 { return p[i] - p[i-20] }, false},
			"a moving average":         {func(i int) float64 { return stat.Mean(p[i-50:i+1], nil) }, false},
			"noise":                    {func(i int) float64 { return noise[i] }, false},
			"a constant":               {func(int) float64 { return 0.1 }, false},
		} {
			values := make([]float64, bars)
			for bar := range values {
				values[bar] = c.value(margin + bar)
			}
			h := &history.History{Price: inMemory(p[margin : margin+bars]), Features: []history.Feature{{Name: name, Values: values}}}
			if leaks := h.Leaks(); (len(leaks) > 0) != c.leak {
				t.Errorf("with phi %v, %s gives the leaks %+v", phi, name, leaks)
			}
		}
	}
}

func TestALaterReturnIsALeakThoughThePriceGrowsManyfold(t *testing.T) {
	const bars = 700
	shocks, noise := testutil.Reverting(1, bars+2, 0, 0), testutil.Reverting(2, bars, 0, 0)
	price := []float64{1}
	for _, shock := range shocks[1:bars] {
		price = append(price, price[len(price)-1]*math.Exp(0.02+0.1*shock))
	}
	peek, trailing := make([]float64, bars), make([]float64, bars)
	for bar := range bars {
		peek[bar] = shocks[bar+2] + 3*noise[bar]
		trailing[bar] = math.Log(price[bar] / price[max(0, bar-20)])
	}
	h := &history.History{Price: inMemory(price), Features: []history.Feature{{Name: "peek", Values: peek}, {Name: "trailing", Values: trailing}}}
	if leaks := h.Leaks(); len(leaks) != 1 || leaks[0].Feature != "peek" || leaks[0].Lead != 2 {
		t.Errorf("the leaks are %+v", leaks)
	}
}
