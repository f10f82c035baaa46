//go:build long

package study_test

import (
	"math"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/internal/stats"
	"github.com/shoal-rl/shoal/study/results"
)

func TestAutoencodersMatchPCAOnLinesAndBeatItOnCurves(t *testing.T) {
	r := run(t, shipped(t, "autoencoder", "data.examples=4000"), 2)
	for _, c := range r.Summary.Comparisons {
		label := r.Record.Markets[c.Market].Label
		auc := r.Summary.CellOf(c.Agent, r.PointOf(c.Agent, c.Market), c.Test).Spread(results.AUCColumn).Min
		t.Logf("%s: %s less pca is %.4f (%s), and its lowest AUC %.4f", label, c.Agent, c.Difference, c.Outcome, auc)
		curved := !strings.Contains(label, "curvature 0,")
		switch {
		case c.Agent == "linear" && !(math.Abs(float64(c.Difference)) <= 0.005):
			t.Error("want it within 0.005")
		case c.Agent == "deep" && curved != (c.Outcome == results.Better):
			t.Error("want it clearly ahead on curves, and only there")
		case !(auc >= 0.95):
			t.Error("want an AUC of 0.95")
		}
	}
	if len(r.Summary.Comparisons) != 12 || r.Failed() > 0 {
		t.Errorf("there are %d comparisons, and %d failed rows", len(r.Summary.Comparisons), r.Failed())
	}
}

func TestTheBestForecastOfVolatilityNearsTheCeilingAndNoneExceedsIt(t *testing.T) {
	for _, setting := range []string{"data.horizon=5", "data.horizon=1", "data.horizon=22", "data.alpha=0.04"} {
		r := run(t, shipped(t, "volatility", "data.target=volatility", "data.examples=8000", setting), 2)
		best := 0.0
		for _, s := range r.Scores {
			share := float64(distribution(r, s.Agent, "r2").Mean / distribution(r, s.Agent, results.CeilingColumn).Mean)
			best = max(best, share)
			low, _ := stats.Paired(s.Values["r2"], s.Values[results.CeilingColumn]).Mean.Interval()
			t.Logf("%s: %s reaches %.3f of %.4f", setting, s.Agent, share, distribution(r, s.Agent, results.CeilingColumn).Mean)
			if !(low <= 0) {
				t.Error("it clearly exceeds the ceiling")
			}
		}
		if !(best >= 0.9) {
			t.Errorf("%s: want the best within a tenth", setting)
		}
	}
}
