package report

import (
	"fmt"
	"slices"

	"github.com/shoal-rl/shoal/report/internal/chart"
	"github.com/shoal-rl/shoal/study/results"
)

var longColor, shortColor = rgb(0x117733), rgb(0xaa4499)

// positions draws each agent's positions on the prices: through the whole record, and at its end bar by bar.
func (v *view) positions(yield func(block) bool) {
	for _, r := range v.runs {
		for _, w := range r.Summary.Walks {
			for _, agent := range r.traders(w) {
				if !yield(r.positionBlock(w, agent)) {
					return
				}
			}
		}
	}
}

func (r *run) positionBlock(w results.Walk, agent results.WalkAgent) block {
	b := block{
		Heading: joined(r.label, r.Record.Markets[w.Market].Label, agent.Diarist()), InPairs: true,
		Legend: []legendKey{
			{Name: "long", Color: chart.Hex(longColor), Shape: "box"},
			{Name: "short", Color: chart.Hex(shortColor), Shape: "box"},
		},
		Panels: []panel{wholePanel(w, agent.Diary), recentPanel(w.Prices, agent.Diary)},
		Caption: fmt.Sprintf("The deeper the shade, the larger the net position. Over the whole record each step is the mean of about %s. "+
			"%s has every bar, and %s every trade.", plural(max(1, w.Bars()/len(w.Years)), "bar"), results.BarsFile, results.TradesFile),
	}
	if w.Prices.Asset != "" {
		b.explain("The index holds equal long positions in all that is traded, at no cost. Under it are the sums of the agent's weights.")
	} else if w.Pair {
		b.explain("The spread is taken at each fold's hedge ratio, so it may jump where a fold starts, which earns nothing.")
	}
	return b
}

func wholePanel(w results.Walk, d *results.Diary) panel {
	x, times := timeAxis(w)
	y, held := chart.Axis{Label: w.Prices.Label}, "position"
	if w.Prices.Asset != "" {
		y.Label, held = "index", "weights"
	}
	prices, long, short := float64s(w.Prices.Whole), float64s(d.Long), float64s(d.Short)
	if slices.Min(prices) > 0 && !w.Pair && growsManyfold(prices) {
		y = chart.Axis{Label: y.Label + " (log scale)", Log: true}
	}
	var net []float64
	for i := 1; i < len(long); i++ {
		net = append(net, long[i]+short[i])
	}
	return positionPanel("The whole record", x, times, shadedPane(y, times, prices, net), held, long[1:], short[1:])
}

func recentPanel(p *results.Prices, d *results.Diary) panel {
	var bars, long, short []float64
	for i, position := range float64s(d.Recent) {
		bars = append(bars, float64(i+1-len(d.Recent)))
		long, short = append(long, max(position, 0)), append(short, min(position, 0))
	}
	pane := shadedPane(chart.Axis{Label: p.Label}, bars, float64s(p.Recent), float64s(d.Recent))
	x := chart.Axis{Label: "bars from " + p.Until, Tight: true}
	return positionPanel(joined("The last "+plural(len(bars), "bar"), p.Asset), x, bars, pane, "position", long, short)
}

func shadedPane(y chart.Axis, x, prices, positions []float64) chart.Pane {
	return chart.Pane{
		Y: y, Height: 140, Series: []chart.Series{{Style: chart.Style{Color: black}, X: x, Y: prices, Thin: true}},
		Shading: chart.Shading{Edges: x, Values: positions, Above: longColor, Below: shortColor},
	}
}

// positionPanel sets the long and the short positions, each of which holds from one edge to the next, under the prices.
func positionPanel(title string, x chart.Axis, edges []float64, prices chart.Pane, label string, long, short []float64) panel {
	held := chart.Pane{
		Y: chart.Axis{Label: label, Cover: []float64{0}, Few: true}, Height: 60,
		Shading: chart.Shading{Edges: edges, Columns: [][]float64{long, short}, Above: longColor, Below: shortColor},
	}
	return panel{Title: title, Chart: chart.Lines(title+". The prices, shaded by the position that is held.", x, prices, held)}
}
