package envs

import (
	"slices"

	"github.com/shoal-rl/shoal/figure"
)

var positionNames = []string{Short: "short", Flat: "flat", Long: "long"}

func marketPictures(s Spec) []Picture {
	trading := Picture{
		Title: "A traded episode",
		Caption: "The start of one test path, day by day: the price that the agent saw, the position that it took, and its P&L so far, " +
			"after costs. One short path shows how an agent trades, and is no evidence of which is better.",
		OfPaths: drawTrading, Paths: 1, Steps: 500,
	}
	if len(s.Features) > 2 || s.Actions != len(positionNames) || s.Features[Position].Lowest != -1 {
		return []Picture{trading}
	}
	policy := Picture{
		Title:    "Policies",
		Caption:  "Find the position held on the left and the spread below: the colour is the position that the agent takes next.",
		OfPolicy: drawPolicy,
	}
	return []Picture{policy, trading}
}

// drawPolicy maps the next position, by the position held and the spread.
func drawPolicy(q Query) figure.Figure {
	const columns, reach = 240, 3 // on either side, in the spread's scales
	spread := q.Trained.Features[Spread]
	m := &figure.Map{From: spread.Centre - reach*spread.Scale, To: spread.Centre + reach*spread.Scale, Y: "position held"}
	for action, name := range positionNames {
		var observations []float32
		for i := range columns {
			observations = append(observations, float32(m.From+(m.To-m.From)*float64(i)/(columns-1)), float32(action-Flat))
		}
		row := figure.Row{Label: name, Marks: thresholdMarks(q.Optima, action)}
		for _, next := range q.Ask(observations) {
			row.Choices = append(row.Choices, int(next))
		}
		m.Choices = append(m.Choices, "next: "+name)
		m.Rows = append(m.Rows, row)
	}
	if spread.Name != "spread" {
		return figure.Figure{X: spread.Name, Map: m}
	}
	return figure.Figure{X: "spread (price units)", Map: m}
}

// thresholdMarks shows where the optimal policies change their choice, given the action that they took last.
func thresholdMarks(optima []Optimum, action int) (marks []figure.Mark) {
	for _, best := range optima {
		enter, exit := best.Parameters["enter"], best.Parameters["exit"]
		if best.Policy == "" {
			continue
		}
		label := "best " + scoreLabels[best.Metric] + ": " + best.Policy
		for _, at := range slices.Compact([][]float64{Short: {-enter, exit}, Flat: {-enter, enter}, Long: {enter, -exit}}[action]) {
			marks = append(marks, figure.Mark{Label: label, At: at})
		}
	}
	return marks
}

func drawTrading(paths []Path) figure.Figure {
	var profits []float32
	days := paths[0].Steps()
	total := 0.0
	for _, pnl := range paths[0].Reward {
		total += float64(pnl)
		profits = append(profits, float32(total))
	}
	var ticks []figure.Mark
	for action, name := range positionNames {
		ticks = append(ticks, figure.Mark{Label: name, At: float64(action - Flat)})
	}
	return figure.Figure{X: "day", Panes: []figure.Pane{
		{Y: "price", Lines: []figure.Line{{X: days, Y: paths[0].Info["price"], Style: figure.Context}}},
		{Y: "position", Lines: []figure.Line{{X: days, Y: paths[0].Info["position"], Style: figure.Steps}}, Ticks: ticks},
		{Y: "P&L (price units)", Lines: []figure.Line{{X: days, Y: profits}}},
	}}
}
