package verdict

import (
	"math"
	"slices"

	"github.com/shoal-rl/shoal/internal/stats"
	"github.com/shoal-rl/shoal/study/results"
)

// Handful is the number of its best bars that a trader with an edge can do without.
const Handful = 10

// A Timing is what the test of an edge needs to know of one trader on a price history.
type Timing struct {
	AllBars      Gains
	WithoutJumps Gains   // see [stats.Jumps]
	WithoutBest  float64 // the total P&L of all but its best [Handful] of bars
	Ruined       bool    // whether some bar took all its capital
}

// Gains are a trader's P&L a bar in each block of time, less that of two traders with no skill.
type Gains struct {
	Position    float64   // the trader's mean position, which the passive holding keeps at no cost
	OverFlat    []float64 // less never trading
	OverPassive []float64 // less the passive holding
}

// testEdge tests the seeds of one agent, of which those that failed are nil. It is an
// intersection-union test: every condition must hold, so its p-value is the largest of theirs,
// and needs no correction for their number.
func testEdge(seeds []*Timing) *results.EdgeTest {
	mean := func(value func(*Timing) []float64) stats.Estimate {
		var panel stats.Panel
		for _, seed := range seeds {
			if seed != nil {
				panel = append(panel, value(seed))
			}
		}
		return panel.Mean()
	}
	overFlat := mean(func(t *Timing) []float64 { return t.AllBars.OverFlat })
	overPassive := mean(func(t *Timing) []float64 { return t.AllBars.OverPassive })
	withoutBest := mean(func(t *Timing) []float64 { return []float64{t.WithoutBest} })
	position := mean(func(t *Timing) []float64 { return []float64{t.AllBars.Position} })

	test := &results.EdgeTest{
		MeanPosition:        results.Number(position.Value),
		OverPassive:         results.Number(overPassive.Value),
		OverPassiveInterval: interval(overPassive),
	}
	require(test, results.BeatsFlat, aboveZero(overFlat))
	require(test, results.BeatsPassive, aboveZero(overPassive))
	if test.P < 1 { // which no other condition could raise
		calmOverFlat := mean(func(t *Timing) []float64 { return t.WithoutJumps.OverFlat })
		calmOverPassive := mean(func(t *Timing) []float64 { return t.WithoutJumps.OverPassive })
		require(test, results.HoldsWithoutJumps, max(aboveZero(calmOverFlat), aboveZero(calmOverPassive)))
	}
	if withoutBest.Value <= 0 {
		require(test, results.HoldsWithoutBest, 1)
	}
	if mostlyRuined(seeds) {
		require(test, results.KeepsItsCapital, 1)
	}
	return test
}

// mostlyRuined reports whether at least half of the seeds that did not fail lost all their capital.
func mostlyRuined(seeds []*Timing) bool {
	sound := slices.DeleteFunc(slices.Clone(seeds), func(t *Timing) bool { return t == nil })
	ruined := slices.DeleteFunc(slices.Clone(sound), func(t *Timing) bool { return !t.Ruined })
	return len(ruined) > 0 && 2*len(ruined) >= len(sound)
}

// aboveZero is the two-sided p-value of a positive estimate, and 1 for any other.
func aboveZero(e stats.Estimate) float64 {
	if e.Value <= 0 {
		return 1
	}
	return e.P()
}

// require adds a condition to the test of an edge.
func require(test *results.EdgeTest, condition results.Condition, p float64) {
	test.P = max(test.P, results.Number(p))
	if p >= stats.Alpha && test.Unmet == "" {
		test.Unmet = condition
	}
}

// correctEdges applies Holm's correction to all of a study's tests of an edge.
func correctEdges(tests []*results.EdgeTest) {
	p := make([]float64, len(tests))
	for i, test := range tests {
		p[i] = float64(test.P)
	}
	for i, adjusted := range stats.Holm(p) {
		tests[i].HolmP = results.Number(adjusted)
		if adjusted >= stats.Alpha && tests[i].Unmet == "" {
			tests[i].Unmet = results.SurvivesCorrection
		}
	}
}

// requireNoLeaks adds the last condition to a corrected test.
func requireNoLeaks(test *results.EdgeTest, leaks []string) {
	if len(leaks) > 0 && test.HolmP < stats.Alpha {
		test.Unmet = results.SeesNoLeak
	}
}

// edgeOutcome is Better if a corrected test finds an edge.
func edgeOutcome(test *results.EdgeTest) results.Outcome {
	switch {
	case math.IsNaN(float64(test.HolmP)):
		return results.Untested
	case test.Unmet == results.SeesNoLeak:
		return results.Leaked
	case test.HolmP < stats.Alpha:
		return results.Better
	}
	return results.Unclear
}
