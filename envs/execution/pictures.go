package execution

import (
	"math"
	"slices"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/figure"
)

func (m *Market) pictures() []envs.Picture {
	pictures := []envs.Picture{{
		Title: "Schedules",
		Caption: "The shares left and each step's sale, as parts of the order, in a few test episodes. Almgren and Chriss's schedule " +
			"is the best where there is no signal and all impact is linear, and either permanent or gone by the next step.",
		OfPaths: m.drawSchedules, Paths: 3, Steps: m.Episode,
	}, {
		Title: "Shortfall",
		Caption: "How much less than its value at the first price the order fetched, over the first test episodes. " +
			"Selling sooner costs more on average, and narrows the spread of outcomes.",
		OfPaths: m.drawShortfall, Paths: min(2000, 200_000/m.Episode), Steps: m.Episode,
	}}
	if m.shows(signal) && m.Episode > 1 {
		pictures = append(pictures, envs.Picture{
			Title: "Sales against the signal",
			Caption: "The sale a quarter of the way to the deadline, with half of the order left. " +
				"Where the price is expected to rise, waiting pays.",
			OfPolicy: m.drawResponse,
		})
	}
	return pictures
}

func (m *Market) drawSchedules(paths []envs.Path) figure.Figure {
	holdings, sales := figure.Pane{Y: "left (%)"}, figure.Pane{Y: "sold (%)"}
	add := func(kept []float32, line figure.Line) {
		held, sold := line, line
		held.X, held.Y = figure.Values{0}, figure.Values{100}
		for step, x := range kept {
			held.X = append(held.X, float32(float64(step+1)*m.tau()))
			held.Y = append(held.Y, 100*x)
			sold.X = append(sold.X, float32((float64(step)+0.5)*m.tau()))
			sold.Y = append(sold.Y, held.Y[step]-held.Y[step+1])
		}
		holdings.Lines = append(holdings.Lines, held)
		sales.Lines = append(sales.Lines, sold)
	}
	for _, path := range paths {
		add(path.Info["kept"], figure.Line{})
	}
	var classic []float32
	kept := 1.0
	for _, r := range m.almgrenChriss() {
		kept -= r.left * kept
		classic = append(classic, float32(kept))
	}
	add(classic, figure.Line{Label: "Almgren and Chriss", Style: figure.Reference})
	return figure.Figure{X: "day", Panes: []figure.Pane{holdings, sales}}
}

func (m *Market) drawShortfall(paths []envs.Path) figure.Figure {
	var shortfalls []float64
	for _, path := range paths {
		if !slices.Contains(path.Ended, 1) {
			continue // the test is shorter than an episode
		}
		total := 0.0
		for _, cost := range path.Info["shortfall"] {
			total += float64(cost)
		}
		shortfalls = append(shortfalls, total*m.basisPoints())
	}
	width := max(m.costs().shock*math.Sqrt(float64(m.Episode))*m.basisPoints()/10, 0.01)
	pane := figure.Pane{Y: "share of episodes (%)", Lines: []figure.Line{figure.Histogram(shortfalls, width)}}
	return figure.Figure{X: "shortfall (bp)", Panes: []figure.Pane{pane}}
}

func (m *Market) drawResponse(query envs.Query) figure.Figure {
	const kept = 0.5
	step, pressed := m.Episode/4, m.evenPressure()
	var signals figure.Values
	var observations []float32
	for i := -25; i <= 25; i++ {
		signals = append(signals, float32(i)/10)
		observations = m.appendObservation(observations, kept, step, float64(i)/10, pressed)
	}
	agent := figure.Line{X: signals}
	for _, urgency := range query.Ask(observations) {
		agent.Y = append(agent.Y, float32(100*kept*m.shareSold(float64(urgency), step)))
	}
	lines := []figure.Line{agent}
	if m.checkSolvable() == nil {
		r := m.solved().rules[step]
		best := figure.Line{Label: "optimal", Style: figure.Reference, X: signals}
		for _, z := range signals {
			sold := r.left*kept + r.signal*float64(z) + r.pressure*pressed
			best.Y = append(best.Y, float32(100*min(max(sold, 0), kept)))
		}
		lines = append(lines, best)
	}
	return figure.Figure{X: "signal (deviations)", Panes: []figure.Pane{{Y: "sale (% of order)", Lines: lines}}}
}
