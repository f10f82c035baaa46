package verdict

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/study/results"
)

// gapBench has the classic baseline "rule", and an optimum that is the same in every test.
func gapBench(value float64, optimal string) *bench {
	b := newBench("rule")
	best := Optimum{Value: results.Number(value), Agent: optimal}
	b.design.Gap = &Gap{Metric: "gain", Classic: "rule", Optimum: func(int, string) Optimum { return best }}
	return b
}

// exactly gives each agent, in order, one exact score for all its seeds that did not fail.
func (b *bench) exactly(scores ...float64) *bench {
	b.run.Record.Metrics = append(b.run.Record.Metrics, results.Metric{Name: "exact", Role: results.Exact, Of: "gain"})
	for i, s := range b.run.Scores {
		s.Values["exact"] = failing(around(scores[i], 0), s.Failed())
	}
	return b
}

func (b *bench) oneSeed() *bench {
	b.run.Record.Seeds = 1
	for i, s := range b.run.Scores {
		b.run.Scores[i].Status = s.Status[:1]
		for name, values := range s.Values {
			s.Values[name] = values[:1]
		}
	}
	return b
}

func TestTheShareOfTheGap(t *testing.T) {
	unknown := math.NaN()
	// Each agent's noise is that of its paths, which all share.
	rule, optimal, agent := around(1, 0.4), around(5, 0.4), around(4, 0.4)
	both := func(b *bench) *bench { return b.add("rule", rule).add("agent", agent) }
	for name, c := range map[string]struct {
		bench  *bench
		of     string
		median float64 // NaN for no share
		says   string
	}{
		"by the optimum's value": {both(gapBench(5, "")), "agent", 0.75, "75.0% of the gap from rule to the optimum (95% interval"},
		"paired, which leaves no noise": {
			both(gapBench(unknown, "best")).add("best", optimal), "agent", 0.75, "closes 75.0% of the gap from rule to the optimum",
		},
		"paired before the value":      {both(gapBench(9, "best")).add("best", optimal), "agent", 0.75, "Its median seed closes"},
		"exact before paired":          {both(gapBench(5, "best")).add("best", optimal).exactly(1, 3, 5), "agent", 0.5, "Scored exactly"},
		"an agent with no exact score": {both(gapBench(5, "")).exactly(1, unknown), "agent", 0.75, "Its median seed closes"},
		"a changed market, for which the optimal agent was not solved": {
			both(gapBench(9, "")).add("best", optimal), "best", 0.5, "closes 50.0%",
		},
		"behind the baseline": {gapBench(5, "").add("rule", rule).add("agent", around(0, 0)), "agent", -0.25, "lies 1.25 times as far from it"},
		"a failed seed, beside exact scores": {
			gapBench(5, "").add("rule", rule).add("agent", failing(agent, 1)).exactly(1, 3), "agent", 0.5, "Scored exactly",
		},
		"most seeds failed":   {gapBench(5, "").add("rule", rule).add("agent", failing(agent, 12)), "agent", unknown, ""},
		"the baseline failed": {gapBench(5, "").add("rule", results.Missing(seeds)).add("agent", agent), "agent", unknown, ""},
		"one seed":            {both(gapBench(5, "")).oneSeed(), "agent", unknown, ""},
		"one seed, exactly":   {both(gapBench(5, "")).exactly(1, 3).oneSeed(), "agent", 0.5, "Scored exactly"},
		"an unknown optimum":  {both(gapBench(unknown, "")), "agent", unknown, ""},
		"a gap lost in noise": {both(gapBench(1.2, "")), "agent", unknown, "no gap to close"},
		"a gap of rounding":   {both(gapBench(1.0001, "")).exactly(1, 1), "agent", unknown, "no gap to close"},
		"the baseline itself": {both(gapBench(5, "")), "rule", unknown, ""},
		"the optimum itself":  {both(gapBench(5, "best")).add("best", optimal), "best", unknown, ""},
	} {
		run := &c.bench.run
		Summarise(run, c.bench.design)
		v := run.Summary.Verdicts[slices.IndexFunc(run.Summary.Verdicts, func(v results.Verdict) bool { return v.Agent == c.of })]
		if math.IsNaN(c.median) != (v.GapClosed == nil) || v.GapClosed != nil && math.Abs(float64(v.GapClosed.Median)-c.median) > 1e-6 {
			t.Errorf("%s: the share is %+v; want a median of %g", name, v.GapClosed, c.median)
		}
		if !strings.Contains(v.Sentence, c.says) || c.says == "" && strings.Contains(v.Sentence, "gap") {
			t.Errorf("%s: %q; want %q of the gap", name, v.Sentence, c.says)
		}
		noted := strings.Contains(strings.Join(run.Summary.Notes, " "), "No optimum is known for these settings")
		if noted != (name == "an unknown optimum") {
			t.Errorf("%s: the notes are %q", name, run.Summary.Notes)
		}
	}
}
