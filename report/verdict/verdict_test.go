package verdict

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/study/results"
)

const seeds = 20

// around returns scores with the given mean, which alternate above and below it.
func around(mean, deviation float64) []float64 {
	values := make([]float64, seeds)
	for i := range values {
		values[i] = mean + deviation*float64(1-2*(i%2))
	}
	return values
}

func failing(values []float64, n int) []float64 { return append(results.Missing(n), values[n:]...) }

// A bench is a study made of given scores, on the one metric "gain".
type bench struct {
	run    results.Run
	design Design
}

func newBench(baselines ...string) *bench {
	return &bench{
		run: results.Run{Record: results.Record{
			Seeds: seeds, Tests: []string{"test"}, Points: []results.Point{{}}, Markets: []results.Market{{}},
			Metrics: []results.Metric{{Name: "gain", Label: "gain", Decimals: 2, Role: results.Score}},
		}},
		design: Design{Entries: map[string][]Entry{}, Baselines: baselines, Profit: "gain"},
	}
}

// add takes an agent's scores at each point.
func (b *bench) add(agent string, points ...[]float64) *bench {
	b.run.Record.Agents = append(b.run.Record.Agents, results.Agent{Name: agent})
	for point, values := range points {
		s := results.Scores{Agent: agent, Point: point, Test: "test", Status: make([]results.Status, seeds), Values: map[string][]float64{"gain": values}}
		for seed, x := range values {
			if math.IsNaN(x) {
				s.Status[seed] = results.Diverged
			}
		}
		b.run.Scores = append(b.run.Scores, s)
		b.design.Entries[agent] = append(b.design.Entries[agent], Entry{Objective: "gain", Parameters: 100})
	}
	return b
}

// says checks that each agent's sentence has a phrase.
func (b *bench) says(t *testing.T, phrases map[string]string) {
	t.Helper()
	Summarise(&b.run, b.design)
	for agent, phrase := range phrases {
		v := b.run.Summary.Verdicts[slices.IndexFunc(b.run.Summary.Verdicts, func(v results.Verdict) bool { return v.Agent == agent })]
		if !strings.Contains(v.Sentence, phrase) {
			t.Errorf("%q lacks %q", v.Sentence, phrase)
		}
	}
}

func TestSentences(t *testing.T) {
	b := newBench("rule").add("rule", around(1, 0)).add("good", around(2, 0.1)).add("bad", around(0.5, 0.1)).add("twin", around(1, 0)).
		add("unstable", failing(around(5, 0.1), 8)).add("broken", results.Missing(seeds)).add("shared", around(3, 0.1))
	b.design.Entries["shared"][0].Conditional = true
	b.design.Pairs = [][2]string{{"good", "shared"}}
	b.says(t, map[string]string{
		"rule":     "rule has an edge over never trading. It has a gain of 1.00.",
		"good":     "good beats rule on gain by 1.00 (95% interval 0.95 to 1.05; ahead in 20 of 20 seeds) and trails shared by 1.00",
		"bad":      "bad trails rule on gain by 0.50 (95% interval 0.45 to 0.55; ahead in 0 of 20 seeds).",
		"twin":     "twin shows no clear difference from rule",
		"unstable": "ahead in 12 of 20 seeds). It has a gain of 5.00. It failed in 8 of 20 seeds.",
		"broken":   "broken failed in every seed",
		"shared":   "conditional on one shared training path",
	})
	b.says(t, map[string]string{"unstable": "no clear difference from rule", "good": "conditional on one shared training path"})
}

func TestLosingLessIsNoEdge(t *testing.T) {
	newBench("rule").add("rule", around(-2, 0.1)).add("idle", around(0, 0)).
		says(t, map[string]string{"idle": "idle shows no edge over never trading and is ahead of rule"})
}

func TestExactScoresSettleWhatThePathsLeaveOpen(t *testing.T) {
	b := newBench("rule").add("rule", around(10, 0)).add("close", around(10.1, 1))
	b.run.Record.Metrics = append(b.run.Record.Metrics, results.Metric{Name: "exact", Decimals: 2, Role: results.Exact, Of: "gain"})
	b.run.Scores[0].Values["exact"], b.run.Scores[1].Values["exact"] = around(10, 0), around(10.2, 0.02)
	b.says(t, map[string]string{"close": "ahead in 10 of 20 seeds). With no path noise, it beats rule by 0.20 (95% interval 0.19 to 0.21;"})
}

func TestALuckyAgentAmongManyIsNoWinner(t *testing.T) {
	b := newBench("rule").add("rule", around(10, 0)).add("lucky", around(10.6, 1))
	b.says(t, map[string]string{"lucky": "beats rule"})
	for i := range 9 {
		b.add(strconv.Itoa(i), around(10, 1))
	}
	b.says(t, map[string]string{"lucky": "no clear difference from rule on gain after Holm's correction"})
}

func TestSelectionGoesByValidationAndRanksFailuresWorst(t *testing.T) {
	b := newBench().add("a", around(9, 1), around(2, 1), around(9, 1))
	b.run.Record.Axes = []results.Axis{{Key: "agents.a.rate", Agent: "a"}}
	b.run.Record.Points = []results.Point{{Values: []string{"1"}}, {Values: []string{"2"}}, {Values: []string{"3"}}}
	for point, validation := range [][]float64{around(1, 1), around(2, 1), failing(around(100, 1), 1)} {
		b.design.Entries["a"][point].Validation = validation
	}
	b.says(t, map[string]string{"a": "It has a gain of 2.00. Validation chose rate 2 (points tried: 3)."})
}

func TestDataCurves(t *testing.T) {
	b := newBench("linear").
		add("linear", around(0.2501, 0), around(0.2, 0), around(0.25, 0)).
		add("net", around(0.45, 0.01), around(0.1, 0.01), around(0.3, 0.02)).
		add("noisy", around(0.1, 0.2), around(0.1, 0.01), around(0.1, 0.01))
	record := &b.run.Record
	b.design.Protocol, record.Points, record.Markets = DataCurves, nil, nil
	record.Axes = []results.Axis{{Column: results.SignalColumn}, {Column: results.ExamplesColumn}}
	for market, examples := range []string{"4000", "50", "1000"} {
		record.Points = append(record.Points, results.Point{Values: []string{"1", examples}, Market: market})
		record.Markets = append(record.Markets, results.Market{Label: record.Label(market, "")})
	}
	b.says(t, map[string]string{
		"linear": "At signal 1, linear has levelled off",
		"net":    "still rises, so more data would help: its R² is 30.00% at 1,000 examples and 45.00% at 4,000 examples",
		"noisy":  "no clear difference between its last two sizes",
	})
	b.says(t, map[string]string{
		"net":   "It overtakes linear between 50 and 1,000 examples. It has 100 parameters, with 40 examples for each at 4,000 and 0.5 at 50.",
		"noisy": "It does not overtake linear",
	})
}

func TestSmallUnitsKeepTheirDigits(t *testing.T) {
	newBench("rule").add("rule", around(7.18e-5, 1e-6)).add("good", around(9.37e-5, 1e-6)).add("idle", around(-1e-12, 0)).
		says(t, map[string]string{"rule": "a gain of 0.0000718.", "good": "by 0.0000219 (", "idle": "a gain of 0.0000000."})
}

func TestUnequalBudgetsAreNamed(t *testing.T) {
	b := newBench("rule", "tabular").add("rule", around(1, 0)).add("tabular", around(2, 0.1)).add("ppo", around(3, 0.1)).add("dqn", around(3, 0.1))
	for agent, steps := range map[string]int{"tabular": 40_000, "ppo": 2_000_000, "dqn": 40_960} {
		b.design.Entries[agent][0].Steps = steps
	}
	b.says(t, map[string]string{"ppo": "The budgets are unequal: it trained for 2,000,000 steps, and tabular for 40,000 steps."})
	for _, v := range b.run.Summary.Verdicts {
		if v.Agent != "ppo" && strings.Contains(v.Sentence, "budgets") {
			t.Error(v.Sentence)
		}
	}
}

func TestOnlyTheValidationScoreIsDeflated(t *testing.T) {
	// deflated has one good point, and another whose Sharpe ratio is given.
	deflated := func(other, inTest float64) float64 {
		b := newBench().add("a", around(inTest, 0), around(other, 0))
		b.run.Record.Axes = []results.Axis{{Key: "agents.a.rate", Agent: "a"}}
		b.run.Record.Points = []results.Point{{Values: []string{"1"}}, {Values: []string{"2"}}}
		b.design.Sharpe, b.design.Validations = "gain", slices.Repeat([]Path{{Steps: 10_000, Annualiser: 10}}, 2)
		for point, sharpe := range []float64{0.2, other} {
			entry := &b.design.Entries["a"][point]
			entry.Validation, entry.ValidationSharpe = around(sharpe, 0), around(sharpe, 0)
		}
		Summarise(&b.run, b.design)
		return float64(b.run.Summary.Selections[0].DeflatedSharpe["test"])
	}
	// The choice is 2 standard errors up, and the better of two tries is expected 0.52 up: Φ(1.48).
	for _, got := range []float64{deflated(0.19, 0.2), deflated(-5, 0.2), deflated(0.19, -1)} {
		if math.Abs(got-0.9306) > 1e-3 {
			t.Errorf("it is %v; want 0.9306, whatever the other point's score and the test's", got)
		}
	}
}

func TestAnEdgeNeedsEveryCondition(t *testing.T) {
	clear, unclear := around(1, 0.5), around(0.1, 1)
	for unmet, spoil := range map[results.Condition]func(*Timing){
		"":                        func(*Timing) {},
		results.BeatsFlat:         func(t *Timing) { t.AllBars.OverFlat = around(-1, 0.5) },
		results.BeatsPassive:      func(t *Timing) { t.AllBars.OverPassive = unclear },
		results.HoldsWithoutJumps: func(t *Timing) { t.WithoutJumps.OverPassive = unclear },
		results.HoldsWithoutBest:  func(t *Timing) { t.WithoutBest = 0 },
		// Its p-value is 0.03, which is enough alone but not as one of two.
		results.SurvivesCorrection: func(t *Timing) { t.AllBars.OverFlat = around(0.55, 1) },
	} {
		gains := Gains{OverFlat: clear, OverPassive: clear}
		timing := &Timing{AllBars: gains, WithoutJumps: gains, WithoutBest: 1}
		spoil(timing)
		test := testEdge([]*Timing{timing, nil})
		correctEdges([]*results.EdgeTest{test, {P: 1}})
		if test.Unmet != unmet || (edgeOutcome(test) == results.Better) != (unmet == "") {
			t.Errorf("got %+v; want %q unmet", test, unmet)
		}
	}
}

func TestAnObjectiveMayBeLargeAndNegative(t *testing.T) {
	b := newBench("even").add("even", around(-1_578_752, 0)).add("good", around(-1_500_000, 1000)).add("bad", around(-15_787_520, 0))
	b.design.Profit = ""
	b.run.Record.Metrics[0].Label = "objective"
	b.says(t, map[string]string{
		"even": "even has an objective of -1,578,752.",
		"good": "good beats even on objective by 78,752.00 (95% interval 78,271.83 to 79,232.17; ahead in 20 of 20 seeds).",
		"bad":  "bad trails even on objective by 14,208,768 (",
	})
}

func TestLabelsTakeTheRightArticle(t *testing.T) {
	for _, want := range []string{
		"an objective", "an expected shortfall", "an upside", "an unrealised gain", "an hourly gain", "an R²", "an ES", "an 80% quantile",
		"a utility", "a unit cost", "a one-day gain", "a European price", "a Sharpe ratio", "a P&L", "a hedging error", "a 5% quantile",
	} {
		_, label, _ := strings.Cut(want, " ")
		if got := withArticle(label); got != want {
			t.Errorf("got %q; want %q", got, want)
		}
	}
}
