package hedging

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/figure"
)

func (m *Market) pictures() []envs.Picture {
	const paths = 256
	return []envs.Picture{
		{
			Title: "The no-trade band",
			Caption: "The hedge that the agent moves to, less the Black–Scholes delta, from well below the delta and from well above it. " +
				"A policy with a band buys up to the lower line, sells down to the upper one, and does not trade between them.",
			OfPolicy: m.drawBand,
		},
		{
			Title: "The final P&L",
			Caption: "The seller's P&L at the expiry, before the premium, over the first episodes of one test. " +
				"The end bars include all that lies beyond them. The line is at those episodes' expected shortfall.",
			OfPaths: m.drawHistogram, Paths: paths, Steps: m.Days * max(1, min(16, 1000/m.Days)),
		},
		{
			Title:   "A hedged option",
			Caption: "One test episode, day by day. It shows how an agent trades, and is no evidence of which is better.",
			OfPaths: drawEpisode, Paths: 1, Steps: m.Days,
		},
	}
}

// drawBand shows the middle of the option's life.
func (m *Market) drawBand(q envs.Query) figure.Figure {
	const shown = 2.5 // deviations on either side of the strike
	days := (m.Days + 1) / 2
	deviation := m.Volatility * math.Sqrt(float64(days)*day)
	edge := func(logPrices []float64, offsets []float32) (line figure.Line) {
		for i, x := range logPrices {
			if math.Abs(x) <= shown*deviation {
				line.X = append(line.X, float32(m.Strike*math.Exp(x)))
				line.Y = append(line.Y, offsets[i])
			}
		}
		return line
	}
	var lines []figure.Line
	logPrices := floats.Span(make([]float64, 61), -shown*deviation, shown*deviation)
	for _, from := range []float64{-2 * m.bandWidth(), 2 * m.bandWidth()} {
		var next []float32
		for _, x := range logPrices {
			delta := m.delta(m.Volatility, x, days)
			next = append(next, m.ask(q, days, []float64{x}, []float64{m.allowed(delta + from)})[0]-float32(delta))
		}
		lines = append(lines, edge(logPrices, next))
	}
	if m.checkSolved() == nil {
		s := m.solved()
		for _, offsets := range [][]float32{s.lower, s.upper} {
			line := edge(s.logPrices, offsets[(days-1)*len(s.logPrices):])
			line.Label = "optimal band"
			line.Style = figure.Reference
			lines = append(lines, line)
		}
	}
	return figure.Figure{
		X:     fmt.Sprintf("stock price, with %d of %d days left", days, m.Days),
		Panes: []figure.Pane{{Y: "hedge less delta (shares)", Lines: lines}},
	}
}

func (m *Market) drawHistogram(paths []envs.Path) figure.Figure {
	var totals []float64
	for _, path := range paths {
		total := 0.0
		for step, pnl := range path.Info["pnl"] {
			total += float64(pnl)
			if path.Ended[step] == 1 {
				totals = append(totals, total)
				total = 0
			}
		}
	}
	slices.Sort(totals)
	pane := figure.Pane{Y: "share of episodes (%)"}
	if len(totals) > 0 && !floats.HasNaN(totals) {
		bars := figure.Histogram(totals, m.dailyMove()/8)
		tail := float32(envs.Shortfall(m.Tail).Of(envs.Tally{Sorted: totals}))
		pane.Lines = []figure.Line{bars, {
			Label: fmt.Sprintf("mean of the worst %g%%", float32(100*m.Tail)), Style: figure.Reference,
			X: []float32{tail, tail}, Y: []float32{0, slices.Max(bars.Y)},
		}}
	}
	return figure.Figure{X: "final P&L (price units)", Panes: []figure.Pane{pane}}
}

func drawEpisode(paths []envs.Path) figure.Figure {
	path := paths[0]
	days := path.Steps()
	return figure.Figure{X: "day", Panes: []figure.Pane{
		{Y: "stock price", Lines: []figure.Line{{X: days, Y: path.Info["stock"], Style: figure.Context}}},
		{Y: "hedge (shares)", Lines: []figure.Line{
			{X: days, Y: path.Info["hedge"], Style: figure.Steps},
			{Label: "Black–Scholes delta", X: days, Y: path.Info["delta"], Style: figure.Reference},
		}},
	}}
}
