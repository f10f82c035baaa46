package verdict

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/shoal-rl/shoal/internal/stats"
	"github.com/shoal-rl/shoal/study/results"
)

// shown returns a metric as the verdicts in a market word it.
func shown(run *results.Run, market int, name string) results.Metric {
	m := run.Record.Metric(name)
	if market < len(run.Summary.Walks) {
		return run.Summary.Walks[market].Yearly(m)
	}
	return m
}

// yearly is what follows a difference in a metric that is shown in percent a year.
func yearly(m results.Metric) string {
	if m.Unit == results.PercentAYear {
		return m.Unit
	}
	return ""
}

// ruinSentence warns of a loss of all the capital, which a mean return and a Sharpe ratio pass over.
func ruinSentence(run *results.Run, cell *results.Cell) string {
	drawdown := cell.Spread(results.DrawdownMetric)
	switch {
	case !run.Summary.InReturns():
	case drawdown.Min >= 100:
		return "It loses all its capital, and its later returns are those of fresh capital."
	case drawdown.Max >= 100:
		return "Some of its seeds lose all their capital."
	}
	return ""
}

// featureSentence says whether an agent's own features help. It is empty unless the study has an agent that lacks them.
func featureSentence(run *results.Run, v results.Verdict) string {
	agent := run.Summary.WalkAgentOf(v.Agent, v.Market)
	if agent == nil || agent.Without == "" {
		return ""
	}
	at := slices.IndexFunc(run.Summary.Comparisons, func(c results.Comparison) bool {
		return c.Decisive && c.Agent == v.Agent && c.Market == v.Market && c.Baseline == agent.Without
	})
	if at < 0 || !run.Summary.Comparisons[at].Interval.Low.Known() {
		return ""
	}
	c, count := run.Summary.Comparisons[at], len(agent.Features)
	verb, object := "make", " no clear difference"
	switch {
	case c.Outcome == results.Better && len(v.Leaks) > 0:
		verb, object = "seem", " to help, as a leak would"
	case c.Outcome == results.Better:
		verb, object = "help", ""
	case c.Outcome == results.Worse:
		verb, object = "hurt", ""
	case c.P < stats.Alpha:
		object += " after Holm's correction"
	}
	m := shown(run, v.Market, c.Metric)
	decimals := decimalsFor(m.Shown(c.Difference), 2, m.Decimals)
	return fmt.Sprintf("Its %s %s %s%s: %s%s in %s against %s (%s).",
		english.PluralWord(count, "feature", ""), list(agent.Features), english.PluralWord(count, verb+"s", verb), object,
		signed(m.Shown(c.Difference), decimals), yearly(m), m.Label, agent.Without, intervalWords(m.ShownInterval(c.Interval), decimals))
}
