package making

import (
	"math"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/figure"
)

// drawnSteps is the most steps of an episode that a picture shows.
const drawnSteps = 2000

func (m *Market) pictures() []envs.Picture {
	steady := m.unclustered()
	pictures := []envs.Picture{{
		Title: "Quotes against inventory",
		Caption: "The depths from the mid, in price units, halfway through the episode. A dealer who is long bids further away " +
			"and asks nearer, so that the next fill is more likely a sale.",
		OfPolicy: func(query envs.Query) figure.Figure {
			quotes := m.drawQuotes(query)
			if steady.checkSolvable() == nil {
				m.addOptimalQuotes(quotes, steady.solved())
			}
			return quotes
		},
	}, {
		Title:   "Inventory paths",
		Caption: "The inventory through a few test episodes.",
		OfPaths: m.drawInventories, Paths: 3, Steps: min(m.Episode, drawnSteps),
	}, {
		Title: "Fills and P&L",
		Caption: "One test episode: the units bought and sold so far, the P&L with the inventory valued at the mid, " +
			"and the penalty, which the objective takes from it.",
		OfPaths: m.drawAccounts, Paths: 1, Steps: min(m.Episode, drawnSteps),
	}}
	if m.showsFlow() {
		pictures = append(pictures, envs.Picture{
			Title:    "Quotes against order flow",
			Caption:  "The depths with no inventory, halfway through the episode, as sell orders come to the bid more or less often than usual.",
			OfPolicy: m.drawFlow,
		})
	}
	return pictures
}

// depthPanes draws the answers to a query that has one observation for each x.
func depthPanes(x figure.Values, depths []float32) []figure.Pane {
	panes := []figure.Pane{bid: {Y: "bid depth"}, ask: {Y: "ask depth"}}
	for side := range panes {
		line := figure.Line{X: x}
		for i := range x {
			line.Y = append(line.Y, depths[2*i+side])
		}
		panes[side].Lines = []figure.Line{line}
	}
	return panes
}

// drawnInventory leaves out those that are seldom held, and the limit, where one quote is withdrawn.
func (m *Market) drawnInventory() int {
	return max(1, min(m.Limit-1, int(math.Ceil(3*m.typicalInventory()))))
}

func (m *Market) drawQuotes(query envs.Query) figure.Figure {
	var inventories figure.Values
	var observations []float32
	for q := -m.drawnInventory(); q <= m.drawnInventory(); q++ {
		inventories = append(inventories, float32(q))
		observations = m.appendObservation(observations, m.Episode/2, q)
	}
	return figure.Figure{X: "inventory (units)", Panes: depthPanes(inventories, query.Ask(observations))}
}

func (m *Market) addOptimalQuotes(quotes figure.Figure, best solution) {
	first := m.Episode/2*m.inventories() + m.Limit - m.drawnInventory()
	for side, pane := range depthPanes(quotes.Panes[bid].Lines[0].X, best.depths[2*first:]) {
		line := pane.Lines[0]
		line.Label, line.Style = "optimal", figure.Reference
		if m.Clustering > 0 {
			line.Label = "optimal if arrivals did not cluster"
		}
		quotes.Panes[side].Lines = append(quotes.Panes[side].Lines, line)
	}
}

func (m *Market) drawFlow(query envs.Query) figure.Figure {
	const points = 40
	lowest := max(m.Arrivals-2*m.flowDeviation(), (1-m.Clustering)*m.Arrivals)
	highest := min(m.Arrivals+2*m.flowDeviation(), float64(m.Episode))
	var flows figure.Values
	var observations []float32
	for i := range points + 1 {
		flow := float32(lowest + (highest-lowest)*float64(i)/points)
		obs := m.appendObservation(nil, m.Episode/2, 0)
		obs[bidFlow] = flow
		flows = append(flows, flow)
		observations = append(observations, obs...)
	}
	return figure.Figure{X: "rate of sell orders (for each episode)", Panes: depthPanes(flows, query.Ask(observations))}
}

// overTime puts each step's value at that step's end, after a 0 at the start.
func (m *Market) overTime(values []float32) figure.Line {
	line := figure.Line{X: figure.Values{0}, Y: append(figure.Values{0}, values...)}
	for step := range values {
		line.X = append(line.X, float32(step+1)/float32(m.Episode))
	}
	return line
}

const timeAxis = "time (share of the episode)"

func (m *Market) drawInventories(paths []envs.Path) figure.Figure {
	pane := figure.Pane{Y: "inventory (units)"}
	for _, path := range paths {
		line := m.overTime(path.Info["held"])
		line.Style = figure.Steps
		pane.Lines = append(pane.Lines, line)
	}
	return figure.Figure{X: timeAxis, Panes: []figure.Pane{pane}}
}

func (m *Market) drawAccounts(paths []envs.Path) figure.Figure {
	soFar := func(entry, label string) figure.Line {
		line := m.overTime(paths[0].Info[entry])
		line.Label = label
		for i := 1; i < len(line.Y); i++ {
			line.Y[i] += line.Y[i-1]
		}
		return line
	}
	return figure.Figure{X: timeAxis, Panes: []figure.Pane{
		{Y: "fills (units)", Lines: []figure.Line{soFar("bought", "bought"), soFar("sold", "sold")}},
		{Y: "price units", Lines: []figure.Line{soFar("pnl", "P&L"), soFar("penalty", "penalty")}},
	}}
}
