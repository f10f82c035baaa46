//go:build long

package study_test

import (
	"fmt"
	"sync"
	"testing"

	"github.com/shoal-rl/shoal/study"
	"github.com/shoal-rl/shoal/study/results"
)

func TestEdgesThatAreThereAreFound(t *testing.T) {
	t.Parallel()
	const files = 200
	for _, c := range []struct {
		name    string
		trial   trial
		percent int
	}{
		{"5 years", trial{draw: slowlyReverting(5, slowest), agents: "{kind: rule}"}, 40},
		{"10 years", trial{draw: slowlyReverting(10, slowest), agents: "{kind: rule}"}, 85},
		{"5 years at 1", trial{draw: slowlyReverting(5, slow), agents: "{kind: rule}"}, 50},
		{"10 years at 1", trial{draw: slowlyReverting(10, slow), agents: "{kind: rule}"}, 90},
		{"10 years and two tables", trial{draw: slowlyReverting(10, slowest), agents: table + ", {kind: tabular, name: coarse, bands: 3, steps: 5000}"}, 65},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			found := c.trial.count(t, files, ruleHasAnEdge)
			t.Logf("found in %d of %d files", found, files)
			if 100*found < c.percent*files {
				t.Errorf("want at least %d%%", c.percent)
			}
		})
	}
}

// With no costs a trader with no skill breaks even, which is the hardest case for the test.
func TestADriftIsSeldomTakenForAnEdge(t *testing.T) {
	waitsHighs := study.Agent{Name: "waits out highs", Algorithm: &mostlyLong{from: 2, to: 1e9}}
	t.Parallel()
	const files = 200
	drifts := []float64{0, 0.5, 1}
	var lock sync.Mutex
	alone := map[string]int{} // the claims that each agent would get as a study's only one
	tally := func(r *results.Run) bool {
		lock.Lock()
		defer lock.Unlock()
		for _, v := range r.Summary.Verdicts {
			if v.EdgeTest.P < 0.05 {
				alone[v.Agent]++
			}
		}
		return anyClaim(r)
	}
	t.Cleanup(func() { // which waits for the parallel subtests
		for agent, claims := range alone {
			wantFewClaims(t, agent+" alone", claims, files*len(drifts))
		}
	})
	for _, sharpe := range drifts {
		name := fmt.Sprint("a drift of ", sharpe)
		tr := trial{draw: drifting(sharpe), agents: table, extra: []study.Agent{sellsLows, waitsHighs}, sets: []string{"env.cost_bps=0"}}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			wantFewClaims(t, name, tr.count(t, files, tally), files)
		})
	}
}

func TestEdgesThatAreNotThereAreSeldomClaimed(t *testing.T) {
	t.Parallel()
	const files = 200
	for name, tr := range map[string]trial{
		"free":   {draw: unpredictable, agents: table, sets: []string{"env.cost_bps=0", "env.delay=0"}},
		"fitted": {draw: unpredictable, agents: table, sets: []string{"env.cost_bps=0", "env.train_on=fitted"}},
		"dirty":  {draw: dirty, agents: table, unchecked: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			wantFewClaims(t, name, tr.count(t, files, anyClaim), files)
		})
	}
}

func wantFewClaims(t *testing.T, what string, claims, files int) {
	t.Helper()
	t.Logf("%s: an edge is claimed in %d of %d files", what, claims, files)
	if 100*claims >= 5*files {
		t.Error("want under 5%")
	}
}
