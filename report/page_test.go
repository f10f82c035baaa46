package report

import (
	"fmt"
	"html"
	"io"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/figure"
	"github.com/shoal-rl/shoal/report/internal/chart"
	"github.com/shoal-rl/shoal/study/results"
)

func matches(pattern, page string) []string {
	var found []string
	for _, m := range regexp.MustCompile(pattern).FindAllStringSubmatch(page, -1) {
		found = append(found, html.UnescapeString(m[1]))
	}
	return found
}

func wantText(t *testing.T, page string, texts ...string) {
	t.Helper()
	page = html.UnescapeString(regexp.MustCompile(`<span class="number">(.*?)</span>`).ReplaceAllString(page, "$1"))
	for _, text := range texts {
		if !strings.Contains(page, text) {
			t.Errorf("the page lacks %q", text)
		}
	}
}

func TestARunIsDrawnWithWhatItHas(t *testing.T) {
	for name, want := range map[string]string{
		"three keys": "verdict scores curves picture1 picture2 tests grid config",
		"one seed":   "verdict scores curves picture1 picture2 tests config",
		"game":       "verdict scores curves config",
		"all failed": "verdict scores tests grid config",
	} {
		if got := strings.Join(matches(`<section id="(\w+)"`, render(t, awkward[name]()...)), " "); got != want {
			t.Errorf("%s has the sections %q; want %q", name, got, want)
		}
	}
}

func TestLeaksAndUnequalBudgetsHaveBadges(t *testing.T) {
	said := results.Verdict{Agent: "ppo", Test: "same", Edge: results.Better, Leaks: []string{"tip"}}
	won := results.Comparison{Agent: "ppo", Baseline: "tabular", Test: "same", Decisive: true, Outcome: results.Better, UnequalBudgets: true}
	r := &run{
		Run:   &results.Run{Summary: results.Summary{Comparisons: []results.Comparison{won}}},
		cells: map[cellKey]*results.Cell{{"ppo", 0, "same"}: {OK: 1}},
	}
	want := []badge{{"failed", "likely leak: tip"}, {"plain", "ahead of tabular"}, {"warning", "unequal budgets"}}
	if got := r.badges(said); !slices.Equal(got, want) {
		t.Errorf("the badges are %v; want %v", got, want)
	}
}

func TestALossOfAllTheCapitalHasABadge(t *testing.T) {
	ruined := &results.Cell{OK: 1, Metrics: map[string]results.Statistics{results.DrawdownMetric: {Max: 100}}}
	for inReturns, want := range map[bool][]badge{true: {{"failed", "loses all its capital"}}, false: nil} {
		summary := results.Summary{Walks: []results.Walk{{InReturns: inReturns}}}
		r := &run{Run: &results.Run{Summary: summary}, cells: map[cellKey]*results.Cell{{}: ruined}}
		if got := r.badges(results.Verdict{}); !slices.Equal(got, want) {
			t.Errorf("the badges are %v; want %v", got, want)
		}
	}
}

func TestVerdictsAndFailuresAreShown(t *testing.T) {
	r := awkward["failed seeds"]()[0]
	page := render(t, r)
	for _, v := range r.Summary.Verdicts {
		wantText(t, page, v.Sentence)
	}
	wantText(t, page, Mark, "3 of 8 seeds failed", "3 failed · ", "every seed failed")
}

func TestTheSameRunGivesTheSameBytes(t *testing.T) {
	first, second := awkward["markup"](), awkward["markup"]()
	second[0].Record.Agents[1].TrainSeconds, second[0].Record.Workers = 5, 7
	if render(t, first...) != render(t, second...) {
		t.Error("the pages differ")
	}
}

func TestNamesStayText(t *testing.T) {
	page := render(t, awkward["markup"]()...)
	wantText(t, page, markup...)
	for _, name := range markup {
		if strings.Contains(page, name) {
			t.Errorf("%s is in the page as it stands", name)
		}
	}
}

func TestNoCoordinateIsNotANumber(t *testing.T) {
	for _, name := range []string{"one seed", "failed seeds", "all failed", "equal scores", "huge scores"} {
		if bad := regexp.MustCompile(`.{0,40}(NaN|Inf|%!|ZgotmplZ).{0,20}`).FindString(render(t, awkward[name]()...)); bad != "" {
			t.Errorf("%s: the page has %q", name, bad)
		}
	}
}

func TestPagesStayUnder5MB(t *testing.T) {
	long := strings.Repeat("試", 96) + "%d"
	for name, s := range map[string]sketch{
		"10,000 seeds": usual().with(func(s *sketch) { s.seeds = 10_000 }),
		"256 agents":   usual().with(func(s *sketch) { s.seeds, s.agents = 2, numbered(long, 256) }),
		"64 tests":     usual().with(func(s *sketch) { s.seeds, s.tests = 2, numbered(long, 64) }),
		"400 markets": usual().with(func(s *sketch) {
			s.seeds, s.axes = 2, []results.Axis{{Key: "env.phi", Values: numbered("%d", 20)}, {Key: "env.cost", Values: numbered("%d", 20)}}
		}),
	} {
		page := render(t, s.run())
		if t.Logf("%s: %d bytes", name, len(page)); len(page) > 5e6 {
			t.Errorf("%s: the page is too large", name)
		}
		if cut := strings.Contains(page, "This section stops here"); cut != (s.seeds == 2) {
			t.Errorf("%s: a note of what is left out is there: %v", name, cut)
		}
	}
}

func TestEachAgentHasOneColourOfItsOwn(t *testing.T) {
	runs := sketches(usual().with(func(s *sketch) { s.agents = numbered("%d", 30) }), usual().with(func(s *sketch) { s.agents = []string{"0", "29", "new"} }))()
	v := newView(runs)
	owners := map[string]string{}
	for _, e := range v.markets[0].entries {
		color := chart.Hex(e.style().Color)
		if owner, taken := owners[color]; taken && owner != e.agent.Name {
			t.Errorf("%s and %s share %s", owner, e.agent.Name, color)
		}
		owners[color] = e.agent.Name
	}
	if len(owners) != 31 {
		t.Errorf("31 names have %d colours", len(owners))
	}
}

func TestBandsRankFailedSeedsWorst(t *testing.T) {
	nan := math.NaN()
	curve := &results.Curve{Steps: []int{7}, Values: map[string][][]float64{"m": {{nan, 4, 1, 3, nan, 2}}}}
	score, loss := band(curve, results.Metric{Name: "m", Role: results.Score}), band(curve, results.Metric{Name: "m", Role: results.Diagnosis})
	if got := fmt.Sprintf("%.2f", [][]float64{score.X, score.Low, score.Y, score.High, loss.Low, loss.Y}); got != "[[7.00] [-Inf] [1.50] [3.50] [1.30] [2.50]]" {
		t.Error(got)
	}
}

func TestCurvesTakeTheirLevelsFromTheTrainingMarket(t *testing.T) {
	r := &run{Run: usual().with(func(s *sketch) {
		s.tests, s.axes = []string{"weak", "same"}, []results.Axis{{Key: "env.cost", Values: []string{"0", "1"}}}
	}).run()}
	maps.Copy(r.Record.Settings, map[string]results.Values{"env.cost": {"0", "1"}, "tests.same.env.cost": {"0", "1"}, "tests.weak.env.cost": {"0", "1"}})
	if home, weak := r.trainingTest(), r.describeTest("weak"); home != "same" || weak != "Test “weak” (phi 0.995)" {
		t.Errorf("the test on the training market is %q, and the other is %q", home, weak)
	}
}

func TestHeatMapsShowEachPointInItsPlace(t *testing.T) {
	r := usual().with(func(s *sketch) {
		s.axes = []results.Axis{
			{Key: "agents.ppo.rate", Agent: "ppo", Values: []string{"a", "b", "c"}},
			{Key: "agents.dqn.rate", Agent: "dqn", Values: []string{"x", "y"}},
			{Key: "env.cost", Values: []string{"0", "1"}},
		}
	}).run()
	var want []string
	for _, point := range []int{0, 1, 4, 5, 8, 9} { // by ppo's rate, then cost
		want = append(want, number(r.Record.Metrics[0], r.Summary.CellOf("ppo", point, "same").Metrics["mean_pnl"].Mean))
	}
	labels := matches(`>([^<]+)</text>`, string(newView([]*results.Run{r}).runs[0].tuning("ppo", r.Record.Metrics[0]).Panels[1].Chart))
	if got := labels[len(labels)-len(want):]; !slices.Equal(got, want) {
		t.Errorf("the cells are %v; want %v", got, want)
	}
}

func TestAHeatMapOfR2SpendsItsAxesAndColoursOnWhatVaries(t *testing.T) {
	sides := []chart.Side{{Label: "rate", Values: []string{"a", "b"}}, {Label: "signal", Values: []string{"1"}}, {Label: "examples", Values: []string{"5", "50"}}}
	b := heatMaps(results.Metric{Name: "r2", Decimals: 4}, sides, sweep{"test", func(at []int) chart.Cell {
		return chart.Cell{Value: []float64{-1e30, 1, 2, 9}[2*at[0]+at[2]]}
	}})
	if len(b.Panels) != 1 || b.Scale.Low != "−100.00%" || b.Scale.High != "9.00%" {
		t.Errorf("%d panels, on a scale from %s to %s", len(b.Panels), b.Scale.Low, b.Scale.High)
	}
}

func TestRunsArePairedOnTheSeedsThatBothHave(t *testing.T) {
	runs := sketches(usual(), usual().with(func(s *sketch) { s.name, s.seeds, s.shift = "longer", 12, 1 }))()
	pairs := pairRuns(newView(runs).markets[0], "same")
	if len(pairs) != 4 { // two learners and two scores
		t.Fatalf("there are %d comparisons", len(pairs))
	}
	for _, p := range pairs {
		if p.Baseline != "study" || p.Pairs != 8 || math.Abs(float64(p.Difference)-1) > 0.01 {
			t.Errorf("%s: %+v", p.name(), *p.Comparison)
		}
	}
	if reasons := Incomparable(runs...); reasons != nil {
		t.Error(reasons)
	}
	wantText(t, render(t, runs...), "Daily P&L against study. dqn · longer: better")
}

func TestRunsThatAreNotComparableSaySo(t *testing.T) {
	for want, change := range map[string]func(*results.Run){
		"tests.same.env.phi is 0.97 in the one and 0.9 in the other": func(r *results.Run) { r.Record.Settings["tests.same.env.phi"] = results.Values{"0.9"} },
		"no setting in common":     func(r *results.Run) { r.Record.Markets[0].Label = "env.cost 1" },
		"different kinds of study": func(r *results.Run) { r.Record.Metrics = []results.Metric{{Name: "other", Role: results.Score}} },
		"no test of the same name": func(r *results.Run) { *r = *usual().with(func(s *sketch) { s.tests = []string{"other"} }).run() },
	} {
		one := usual().with(func(s *sketch) { s.tests = s.tests[:1] })
		first, second := one.run(), one.run()
		change(second)
		second.Dir = "second"
		wantText(t, render(t, first, second), "not comparable", want, "no paired differences")
	}
}

func TestAMalformedPictureIsRefusedByItsTitle(t *testing.T) {
	for picture, spoil := range []func([]figure.Figure){
		func(seeds []figure.Figure) { seeds[1].Map.Rows[2].Choices[0] = 3 },
		func(seeds []figure.Figure) { seeds[0].Panes[2].Lines[0].Y = nil },
	} {
		r := usual().run()
		p := r.Pictures[0].Pictures[picture]
		spoil(p.Figures)
		want := fmt.Sprintf("the picture %q of %s cannot be drawn", p.Title, r.Pictures[0].Agent)
		if err := Write(io.Discard, r); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %s", err, want)
		}
	}
}

func BenchmarkWrite(b *testing.B) {
	for _, seeds := range []int{20, 10_000} {
		r := usual().with(func(s *sketch) { s.seeds, s.agents = seeds, numbered("agent-%d", 5) }).run()
		b.Run(plural(seeds, "seed"), func(b *testing.B) {
			for b.Loop() {
				render(b, r)
			}
		})
	}
}

func TestMetricsAndOptimaAreShownAsDeclared(t *testing.T) {
	r := usual().run()
	r.Record.Metrics[0].Unit = "cents"
	page := render(t, r)
	wantText(t, page, "daily P&L (cents)</text>", "<td>daily P&L (cents)</td>", "The best possible daily P&L is 0.0900. Its policy: enter")
}

func TestBaselinesAreGreyWhateverTheirKind(t *testing.T) {
	agents := []results.Agent{{Name: "a", Kind: "rule", Steps: 1}, {Name: "b", Kind: "twap"}, {Name: "c", Parameters: 3}, {Name: "d"}}
	colors, names := agentColors([]*results.Run{{Record: results.Record{Agents: agents}}})
	for i, want := range []uint32{hues[0], greys[0], hues[1], greys[1]} {
		if got := colors[names[i]]; got != rgb(want) {
			t.Errorf("%s has the colour %v", names[i], got)
		}
	}
}
