package history_test

import (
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
