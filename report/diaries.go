package report

import (
	"slices"
	"strconv"

	"github.com/shoal-rl/shoal/report/internal/chart"
	"github.com/shoal-rl/shoal/study/results"
)

// diarists are the agents whose diaries have a position in them.
func diarists(agents []results.WalkAgent) []results.WalkAgent {
	return filter(agents, func(a results.WalkAgent) bool { return a.Diary != nil && !a.Diary.Idle() })
}

// amounts describes profits and drawdowns: percentages, or price units.
func (r *run) amounts() results.Metric { return r.Record.Metric(results.DrawdownMetric) }

// figureOf writes a value with its percent sign, if it has one.
func figureOf(m results.Metric, x results.Number) string {
	if x.Known() && m.Unit == "%" {
		return number(m, x) + m.Unit
	}
	return number(m, x)
}

func (r *run) drawdownPanel(w results.Walk, agents []results.WalkAgent) panel {
	x, times := timeAxis(w)
	pane := chart.Pane{Y: chart.Axis{Label: "below the peak (price units)", Cover: []float64{0}}, Height: paneHeight}
	if w.InReturns {
		pane.Y.Label = "below the peak (%)"
	}
	for _, agent := range agents {
		line := chart.Series{Style: r.style(agent.Agent), X: times, Thin: true}
		if agent.Vote != nil {
			line.Style = dashed(line.Style)
		}
		for _, fall := range agent.Diary.Drawdown {
			line.Y = append(line.Y, -float64(fall))
		}
		pane.Series = append(pane.Series, line)
	}
	return linePanel("Drawdown", "How far each agent lies below its earlier peak.", x, pane)
}

// yearTables have a short table with a column for each agent, and a long one with every figure.
func (r *run) yearTables(w results.Walk, agents []results.WalkAgent) []*table {
	if len(agents) == 0 {
		return nil
	}
	short := &table{Title: capital(profitWord(w)) + " in each year (Sharpe ratio)", Names: 1, Head: []string{"year", "bars"}}
	long := &table{Title: "Every figure by year", Folded: true, Names: 2, Head: slices.Concat([]string{"agent", "year"}, figureHeads(w))}
	for _, agent := range agents {
		short.Head = append(short.Head, agent.Diarist())
		for _, year := range agent.Diary.ByYear {
			long.add(slices.Concat([]string{agent.Diarist(), strconv.Itoa(year.Year)}, r.figureCells(year.Figures))...)
		}
	}
	for at, year := range agents[0].Diary.ByYear {
		row := []string{strconv.Itoa(year.Year), count(year.Bars)}
		for _, agent := range agents {
			own := agent.Diary.ByYear[at]
			row = append(row, figureOf(r.amounts(), own.Profit)+" ("+number(ratio, own.Sharpe)+")")
		}
		short.add(row...)
	}
	return []*table{short, long}
}

func profitWord(w results.Walk) string {
	if w.InReturns {
		return "return"
	}
	return "P&L"
}

func figureHeads(w results.Walk) []string {
	return []string{"Sharpe ratio", "total " + profitWord(w), "drawdown", "bars", "trades", "hit rate", "bars a trade"}
}

func (r *run) figureCells(f results.Figures) []string {
	return []string{
		number(ratio, f.Sharpe), figureOf(r.amounts(), f.Profit), figureOf(r.amounts(), f.Drawdown), count(f.Bars), count(f.Trades),
		figureOf(r.Record.Metric(results.HitRateMetric), f.HitRate), number(r.Record.Metric(results.HoldingMetric), f.HoldingBars),
	}
}

// traders are the agents of a walk whose doings are worth a picture: learners first, and no benchmark.
func (r *run) traders(w results.Walk) []results.WalkAgent {
	judged := filter(diarists(w.Agents), func(a results.WalkAgent) bool { return a.Blocks != nil })
	learns := func(a results.WalkAgent) bool {
		return slices.ContainsFunc(r.Record.Agents, func(b results.Agent) bool { return b.Name == a.Agent && b.Learns() })
	}
	return slices.Concat(filter(judged, learns), filter(judged, func(a results.WalkAgent) bool { return !learns(a) }))
}

// assets shows what each of many assets or pairs gave.
func (v *view) assets(yield func(block) bool) {
	for _, r := range v.runs {
		for _, w := range r.Summary.Walks {
			if !yield(r.assetBlock(w)) {
				return
			}
		}
	}
}

func (r *run) assetBlock(w results.Walk) block {
	all := &table{Title: "Each on its own", Names: 1, Head: []string{"agent", "traded", "profitable", "mean Sharpe ratio", "median"}}
	b := block{Heading: joined(r.label, r.Record.Markets[w.Market].Label), Tables: []*table{all}}
	for _, agent := range diarists(w.Agents) {
		if a := agent.Diary.Assets; a != nil {
			all.add(agent.Diarist(), count(a.Count), count(a.Profitable), number(ratio, a.MeanSharpe), number(ratio, a.MedianSharpe))
		}
	}
	if all.Rows == nil {
		return block{}
	}
	b.Notes = []string{"Contributions add up to the agent's total. The other figures are those of one asset or pair " +
		"with all the capital, so they can be set against a study of it alone. " + results.AssetsFile + " has them all."}
	contribution, heading := r.amounts(), "contribution"
	if w.InReturns {
		contribution, heading = ratio, "contribution ("+results.PercentAYear+")"
	}
	for i, agent := range r.traders(w) {
		t := &table{
			Title: "The best and the worst of " + agent.Diarist(), Folded: i > 0, Names: 1,
			Head: slices.Concat([]string{"asset", heading}, figureHeads(w)),
		}
		for _, a := range agent.Diary.Assets.Ends {
			t.add(slices.Concat([]string{a.Asset, signed(contribution, a.Contribution)}, r.figureCells(a.Figures))...)
		}
		b.Tables = append(b.Tables, t)
	}
	return b
}
