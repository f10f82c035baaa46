package stats

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestAPanelsErrorHasTheLuckOfTimeAndOfSeeds(t *testing.T) {
	const blocks = 100
	random := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct {
		seeds         int
		history, luck float64
	}{{1, 1, 0}, {400, 1, 0}, {50, 0, 1}, {400, 1, 2}} {
		shared, panel := make([]float64, blocks), Panel{nil}
		for i := range shared {
			shared[i] = c.history * random.NormFloat64()
		}
		for range c.seeds {
			row, own := make([]float64, blocks), c.luck*random.NormFloat64()
			for i := range row {
				row[i] = shared[i] + own
			}
			panel = append(panel, row)
		}
		low, high := panel.Mean().Interval()
		if want := 2 * 1.98 * math.Hypot(c.history/10, c.luck/math.Sqrt(float64(c.seeds))); math.Abs((high-low)/want-1) > 0.25 {
			t.Errorf("%+v: the interval is %v wide; want about %v", c, high-low, want)
		}
	}
}

func TestEqualPanelsDoNotDiffer(t *testing.T) {
	panel := Panel{{1, 5, 2}, {1, 5, 2}, nil}
	if p := panel.Less(panel[:1]).Mean().P(); p != 1 {
		t.Errorf("p is %v", p)
	}
}
