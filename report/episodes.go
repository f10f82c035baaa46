package report

import (
	"fmt"
	"image/color"
	"slices"

	"gonum.org/v1/plot"

	"github.com/shoal-rl/shoal/report/internal/chart"
)

func (v *view) episodes(yield func(block) bool) {
	for _, m := range v.markets {
		entries, notes := drawn(slices.DeleteFunc(slices.Clone(m.entries), func(e entry) bool { return e.portrait().Episode == nil }))
		var prices, profits []float64
		for _, e := range entries {
			episode := e.portrait().Episode
			prices, profits = chart.Extent(prices, widen(episode.Price)), chart.Extent(profits, widen(episode.PnL), []float64{0})
		}
		for group := range slices.Chunk(entries, 12) {
			b := block{
				Heading: m.label, Notes: notes,
				Caption: "The start of one test path, day by day: the price that the agent saw, the position that it took, and its P&L so far, after costs. " +
					"The scales are shared. One short path shows how an agent trades, and is no evidence of which is better.",
			}
			for _, e := range group {
				b.Panels = append(b.Panels, episodePanel(e, prices, profits))
			}
			if !yield(b) {
				return
			}
		}
	}
}

func episodePanel(e entry, prices, profits []float64) panel {
	episode := e.portrait().Episode
	days := make([]float64, len(episode.Price))
	for i := range days {
		days[i] = float64(i)
	}
	held := chart.Axis{Label: "position", Cover: []float64{-1.2, 1.2}}
	for i, name := range positions {
		held.Ticks = append(held.Ticks, plot.Tick{Value: float64(i - 1), Label: name})
	}
	ink := chart.Ink{Color: e.ink().Color}
	alt := fmt.Sprintf("Price, position and P&L of %s over %s. The P&L ends at %.3g.", e.name(), plural(len(days), "day"), episode.PnL[len(days)-1])
	return panel{
		Title: fmt.Sprintf("seed %d, test “%s”", episode.Seed, episode.Test), Key: e.key(),
		Chart: chart.Lines(alt, chart.Axis{Label: "day", Tight: true},
			chart.Pane{Y: chart.Axis{Label: "price", Cover: prices}, Height: 90, Series: []chart.Series{
				{Ink: chart.Ink{Color: color.NRGBA{0x52, 0x5e, 0x6b, 0xff}}, X: days, Y: widen(episode.Price), Thin: true},
			}},
			chart.Pane{Y: held, Height: 50, Series: []chart.Series{{Ink: ink, X: days, Y: widen(episode.Position), Thin: true, Stepped: true}}},
			chart.Pane{Y: chart.Axis{Label: "P&L (price units)", Cover: profits}, Height: 90, Series: []chart.Series{{Ink: ink, X: days, Y: widen(episode.PnL)}}},
		),
	}
}

func widen[N ~float32 | ~float64](values []N) []float64 {
	wide := make([]float64, len(values))
	for i, x := range values {
		wide[i] = float64(x)
	}
	return wide
}
