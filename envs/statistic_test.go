package envs_test

import (
	"math"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/envs"
)

func TestStatisticsOfSamplesByHand(t *testing.T) {
	tally := envs.Tally{Sorted: []float64{-4, -2, 0, 10}}
	for statistic, want := range map[envs.Statistic]float64{
		envs.Quantile(0): -4, envs.Quantile(0.5): -2, envs.Quantile(1): 10,
		envs.Shortfall(0.1): -4, envs.Shortfall(0.375): (-4 - 2*0.5) / 1.5, envs.Shortfall(1): 1,
		// Only the worst sample counts, and its exponential is beyond a float64.
		envs.CertaintyEquivalent(500): -4 + math.Log(4)/500,
	} {
		if got := statistic.Of(tally); !(math.Abs(got-want) < 1e-12) {
			t.Errorf("%+v is %v; want %v", statistic, got, want)
		}
	}
}

// declaring is a probe with a changed Spec.
type declaring struct {
	envs.CueProbe
	change func(*envs.Spec)
}

func (d *declaring) Spec() envs.Spec {
	spec := d.CueProbe.Spec()
	d.change(&spec)
	return spec
}

func TestDeclarationsThatCannotWorkAreNamed(t *testing.T) {
	metric := func(m envs.Metric) func(*envs.Spec) { return func(s *envs.Spec) { s.Metrics = []envs.Metric{m} } }
	for want, change := range map[string]func(*envs.Spec){
		"more than one of Actions":  func(s *envs.Spec) { s.Choices = []int{2} },
		"choice 1 is among 1":       func(s *envs.Spec) { s.Actions, s.Choices = 0, []int{2, 1} },
		"control 0 (a) runs from 1": func(s *envs.Spec) { s.Actions, s.Controls = 0, []envs.Control{{Name: "a", Low: 1, High: 1}} },
		"the Widths give y":         func(s *envs.Spec) { s.Widths = map[string]int{"y": 2} },
		"needs a Title":             func(s *envs.Spec) { s.Pictures = []envs.Picture{{Title: "empty"}} },
		"small letters":             metric(envs.Metric{Name: "=cmd"}),
		"such a column already":     metric(envs.Metric{Name: "seed"}),
		"the Name of a score":       metric(envs.Metric{Name: "exact", Role: envs.Exact, Of: "nothing"}),
		"its Quantile is 5":         metric(envs.Metric{Name: "tail", Statistic: envs.Quantile(5)}),
	} {
		if err := envs.Validate("env", &declaring{change: change}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %q", err, want)
		}
	}
}
