package stats

import (
	"math"
	"testing"
)

func TestPoolingKeepsTheMeanAndAddsNoSpread(t *testing.T) {
	alike := Panel{{1, 3}, {1, 3}, nil, {1, 3}}.Pooled(2)
	if len(alike) != 2 || math.Abs(alike[0][0]-1)+math.Abs(alike[1][1]-3) > 1e-12 {
		t.Errorf("three equal seeds are pooled as %v", alike)
	}
	three, two, one := Panel{{1, 2}, {3, 4}, {8, 9}}, Panel{{0, 1}, {1, 0}}, Panel{{1, 1}}
	for want, gaps := range map[float64]Panel{4: three.LessOther(two), -4: two.LessOther(three), -3.5: one.LessOther(three)} {
		if got := gaps.Mean().Value; math.Abs(got-want) > 1e-12 {
			t.Errorf("the difference is %v; want %v", got, want)
		}
	}
}
