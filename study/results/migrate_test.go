package results

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/shoal-rl/shoal/figure"
)

// The folder testdata/format-1-pictures has the final files of a release; format 2 saves pictures as it does. Never write it again.

func mustRead(t *testing.T, dir string) *Run {
	t.Helper()
	r, err := Read(dir)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestOldPoliciesBecomeFigures(t *testing.T) {
	p := mustRead(t, "testdata/format-1-pictures").Pictures[0].Pictures[0]
	if err := figure.Check(p.Figures...); err != nil || p.Title != "Policies" || !slices.Equal(p.Seeds, []int{0, 1}) {
		t.Fatal(err, p.Title, p.Seeds)
	}
	// From flat, the rule buys below one deviation, which is a third of the way along the map.
	m := p.Figures[1].Map
	for column, want := range map[int]string{79: "next: long", 80: "next: flat", 159: "next: flat", 160: "next: short"} {
		if got := m.Choices[m.Rows[1].Choices[column]]; got != want {
			t.Errorf("column %d has %s; want %s", column, got, want)
		}
	}
	const profit, sharpe = "best daily P&L: enter beyond ±0.802", "best Sharpe ratio: enter beyond ±3.2, go flat within ±1.59"
	for i, want := range []string{
		"short: -0.80 profit, -3.20 sharpe, 1.59 sharpe,",
		"flat: -0.80 profit, 0.80 profit, -3.20 sharpe, 3.20 sharpe,",
		"long: 0.80 profit, 3.20 sharpe, -1.59 sharpe,",
	} {
		got := m.Rows[i].Label + ":"
		for _, mark := range m.Rows[i].Marks {
			got += fmt.Sprintf(" %.2f %s,", mark.At, map[string]string{profit: "profit", sharpe: "sharpe"}[mark.Label])
		}
		if got != want {
			t.Errorf("the marks are %q; want %q", got, want)
		}
	}
}

func TestAnOldEpisodeBecomesAFigure(t *testing.T) {
	p := mustRead(t, "testdata/format-1-pictures").Pictures[0].Pictures[1]
	if err := figure.Check(p.Figures...); err != nil {
		t.Fatal(err)
	}
	panes := p.Figures[0].Panes
	pnl := panes[2].Lines[0]
	got := fmt.Sprintf("%s %v %s %v, %s %.2f on day %v", p.Test, p.Seeds, panes[0].Y, panes[1].Ticks, panes[2].Y, pnl.Y[19], pnl.X[19])
	if want := "same [0] price [{short -1} {flat 0} {long 1}], P&L (price units) 2.03 on day 19"; got != want {
		t.Errorf("got %q; want %q", got, want)
	}
}

func TestOldMetricsHaveTheirUnits(t *testing.T) {
	for _, name := range []string{"format-1", "format-1-episodes", "format-1-prices", "format-2-episodes", "format-2-prices"} {
		r := mustRead(t, filepath.Join("..", "testdata", name))
		if r.Record.Metric("mean_pnl").Unit != "price units" || r.Record.Metric("turnover").Unit != "" || r.Pictures != nil {
			t.Errorf("%s has the metrics %v and the pictures %v", name, r.Record.Metrics, r.Pictures)
		}
	}
}
