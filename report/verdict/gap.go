package verdict

import (
	"fmt"
	"slices"

	"github.com/shoal-rl/shoal/internal/stats"
	"github.com/shoal-rl/shoal/study/results"
)

// A Gap is the distance from a classic baseline to the optimum, of which each verdict gives the share that was closed.
type Gap struct {
	Metric  string
	Classic string // an agent
	// Optimum says how the optimum of one test is known, at a point of the grid.
	Optimum func(point int, test string) Optimum
}

// An Optimum is known by its value, by an agent that reaches it, in both ways, or not at all.
type Optimum struct {
	Value results.Number // NaN if it is not known
	Bound bool           // whether Value is only an upper bound
	Agent string
}

func (o Optimum) name() string {
	if o.Bound {
		return "a bound on the optimum"
	}
	return "the optimum"
}

func (o Optimum) known() bool { return o.Value.Known() || o.Agent != "" }

// regrets is how far each seed of an agent lies below the optimum, with as little noise as can be had:
// on exact scores, or else beside the optimal agent on the same paths.
func (a *analysis) regrets(agent string, market int, test string, best Optimum) (regrets []float64, exact bool) {
	point := a.point(agent, market)
	scores := a.values(agent, point, test, a.Gap.Metric)
	for _, m := range a.record.MetricsIn(results.Exact) {
		values := a.values(agent, point, test, m.Name)
		complete := stats.NewSample(values).Len() == a.cell(agent, point, test).OK
		if m.Of == a.Gap.Metric && best.Value.Known() && complete {
			scores, exact = values, true
		}
	}
	optimal := slices.Repeat([]float64{float64(best.Value)}, len(scores))
	if best.Agent != "" && !exact {
		optimal = a.values(best.Agent, a.point(best.Agent, market), test, a.Gap.Metric)
	}
	for seed, score := range scores {
		regrets = append(regrets, optimal[seed]-score)
	}
	return regrets, exact
}

// closeGap fills in a verdict's share of the gap, and returns a sentence about it, which may be empty.
func (a *analysis) closeGap(v *results.Verdict) string {
	if a.Gap == nil || v.Objective != a.Gap.Metric || v.Agent == a.Gap.Classic {
		return ""
	}
	best := a.Gap.Optimum(v.Point, v.Test)
	if !best.known() || v.Agent == best.Agent {
		return ""
	}
	regrets, exact := a.regrets(a.Gap.Classic, v.Market, v.Test, best)
	classic := stats.NewSample(regrets)
	if classic.Len() == 0 || classic.Len() == 1 && !exact {
		return "" // one path cannot tell the gap from its noise
	}
	gap := classic.Mean()
	// A share of a gap that is lost in noise, or in the rounding of the scores, would mean nothing.
	size := a.cell(a.Gap.Classic, a.point(a.Gap.Classic, v.Market), v.Test).Spread(a.Gap.Metric).Mean
	if low, _ := gap.Interval(); !(gap.Value > 1e-3*float64(max(size, -size))) || low < gap.Value/2 {
		return fmt.Sprintf("The optimum is not clearly ahead of %s here, so there is no gap to close.", a.Gap.Classic)
	}

	shares, exact := a.regrets(v.Agent, v.Market, v.Test, best)
	for seed, regret := range shares {
		shares[seed] = 1 - regret/gap.Value
	}
	sample := stats.NewSample(shares)
	closed := &results.GapClosed{From: a.Gap.Classic, To: best.name(), Exact: exact, Statistics: statistics(sample)}
	if !closed.Median.Known() {
		return ""
	}
	v.GapClosed = closed
	return gapSentence(closed)
}

func gapSentence(closed *results.GapClosed) string {
	percent := func(share results.Number) string { return (100 * share).Fixed(1) + "%" }
	subject := "Its median seed closes"
	if closed.Exact {
		subject = "Scored exactly, its median seed closes"
	}
	if closed.Median < 0 {
		return fmt.Sprintf("%s none of the gap from %s to %s, and lies %s times as far from it.",
			subject, closed.From, closed.To, (1 - closed.Median).Fixed(2))
	}
	text := fmt.Sprintf("%s %s of the gap from %s to %s", subject, percent(closed.Median), closed.From, closed.To)
	if bounds := closed.MeanInterval; bounds.Low < bounds.High {
		text += fmt.Sprintf(" (95%% interval of the mean %s to %s)", percent(bounds.Low), percent(bounds.High))
	}
	return text + "."
}

// noteUnknownOptima says where the verdicts can give no share of the gap.
func (a *analysis) noteUnknownOptima() {
	if a.Gap == nil {
		return
	}
	var unknown []string
	for market, setting := range a.record.Markets {
		for _, test := range a.record.Tests {
			if a.Gap.Optimum(a.first[market], test).known() {
				continue
			}
			place := "the test " + test
			if setting.Label != "" {
				place += " with " + setting.Label
			}
			unknown = append(unknown, place)
		}
	}
	const most = 4
	switch {
	case len(unknown) == 0:
		return
	case len(unknown) == len(a.record.Markets)*len(a.record.Tests):
		unknown = []string{"these settings"}
	case len(unknown) > most:
		unknown = append(unknown[:most], fmt.Sprint(len(unknown)-most, " more"))
	}
	a.summary.Notes = append(a.summary.Notes,
		fmt.Sprintf("No optimum is known for %s, so there agents are judged against the baselines alone.", list(unknown)))
}
