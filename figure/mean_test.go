package figure

import (
	"slices"
	"testing"
)

func TestAMeanIsAddedOnlyWhereTheSeedsShareTheirPoints(t *testing.T) {
	drawn := func(x, y float32) Figure {
		return Figure{Panes: []Pane{{Lines: []Line{{X: Values{0, 1}, Y: Values{y, 2}}}}, {Lines: []Line{{X: Values{x}, Y: Values{y}}}}}}
	}
	figures := []Figure{drawn(0, 1), drawn(5, 4)}
	AddMean(figures, "mean")
	shared, apart := figures[0].Panes[0].Lines, figures[0].Panes[1].Lines
	if len(shared) != 2 || !slices.Equal(shared[1].Y, Values{2.5, 2}) || len(apart) != 1 {
		t.Errorf("the panes have %v and %v", shared, apart)
	}
}
