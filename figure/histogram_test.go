package figure

import (
	"math"
	"slices"
	"testing"
)

func TestAHistogramSharesOutTheFiniteValues(t *testing.T) {
	bars := Histogram([]float64{5, math.NaN(), -1, 4.5, math.Inf(1), 0.5}, 2)
	if !slices.Equal(bars.X, Values{-1, 1, 3, 5}) || !slices.Equal(bars.Y, Values{25, 25, 0, 50}) {
		t.Errorf("the bars are %v at %v", bars.Y, bars.X)
	}
	if none := Histogram(nil, 1); len(none.X)+len(none.Y) > 0 {
		t.Errorf("no values give %+v", none)
	}
}
