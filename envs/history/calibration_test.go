package history_test

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
)

func TestScalesResistOutliers(t *testing.T) {
	const bars = 300
	price, hedge, mood := testutil.Reverting(1, bars, 50, 0.9), testutil.Reverting(2, bars, 100, 0.99), testutil.Reverting(3, bars, 0, 0.5)
	for bar := range price {
		price[bar] += 2 * hedge[bar]
	}
	h := &history.History{Price: inMemory(price), Hedge: inMemory(hedge), Features: []history.Feature{{Name: "mood", Values: mood}}}
	robust, plain := history.Calibrator{}, history.Calibrator{Scaling: history.PlainScaling}
	clean := robust.Fit(h, 0)
	if want := plain.Fit(h, 0); !reflect.DeepEqual(clean, want) {
		t.Errorf("with no outliers the fit is %+v; want the plain %+v", clean, want)
	}

	price[60] *= 100
	clear(hedge[200:203])
	mood[7] = -9999
	figures := func(c history.Calibration) []float64 {
		return []float64{c.Ratio, c.Centre, c.Sizes.Spread, c.Sizes.Change, c.Features[0].Scale}
	}
	near := func(got, want float64) bool { return math.Abs(got/want-1) < 0.03 }
	if got := figures(robust.Fit(h, 0)); !slices.EqualFunc(got, figures(clean), near) {
		t.Errorf("the fit is %v; want about %v", got, figures(clean))
	}
	if got := plain.Fit(h, 0); got.Sizes.Spread < 100*clean.Sizes.Spread {
		t.Errorf("the plain fit %+v leaves out the outliers", got)
	}
}

func TestAFittedMarketResistsOutliers(t *testing.T) {
	p := open(t, testutil.Reverting(1, 300, 100, 0.9), nil, func(p *history.Prices) {
		frozen(p)
		p.TrainOn = history.Fitted
	})
	scale := func() float64 { return p.Training(p.Final()).Env.Spec().Features[envs.Spread].Scale }
	clean := scale()
	p.Panel().Assets[0].Price.Values[60] *= 100
	if math.Abs(scale()/clean-1) > 0.03 {
		t.Errorf("a bad tick takes the scale from %v to %v", clean, scale())
	}
}
