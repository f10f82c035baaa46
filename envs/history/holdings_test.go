package history

import (
	"slices"
	"testing"

	"github.com/shoal-rl/shoal/internal/prices"
)

func TestAReversalTradesTwiceEachLeg(t *testing.T) {
	m := Market{History: &History{}}
	if got := m.Holdings(-1); !slices.Equal(got, []float64{-1}) {
		t.Errorf("a short position in one price holds %v", got)
	}
	m.Hedge, m.Calibration.Ratio = &prices.Series{}, 1.5
	if got := m.Holdings(2); !slices.Equal(got, []float64{2, -3}) {
		t.Errorf("going from short to long in a pair trades %v", got)
	}
}
