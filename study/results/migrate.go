package results

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/shoal-rl/shoal/figure"
)

// Formats 1 and 2 knew one market, a spread in which an agent is short, flat or long.
// This file turns what they saved of it into the declarations that format 3 saves.

var (
	oldPositions = []string{"short", "flat", "long"}
	oldUnits     = map[string]string{
		"mean_pnl": "price units", "exact_pnl": "price units",
		"sharpe": "annualised", "exact_sharpe": "annualised",
		"entropy": "nats", "kl": "nats",
	}
)

// migrate gives an old record's metrics their units, and its optima their words.
func (r *Record) migrate() {
	if r.Format >= 3 {
		return
	}
	for _, metrics := range [][]Metric{r.Metrics, r.CurveMetrics} {
		for i, m := range metrics {
			metrics[i].Unit = oldUnits[m.Name]
		}
	}
	for _, market := range r.Markets {
		for i, best := range market.Optima {
			enter, exit := best.Parameters["enter"], best.Parameters["exit"]
			if enter.Known() {
				market.Optima[i].Policy = fmt.Sprintf("enter beyond ±%.3g", enter)
			}
			if enter.Known() && exit > -enter {
				market.Optima[i].Policy += fmt.Sprintf(", go flat within ±%.3g", exit)
			}
		}
	}
}

// An oldMap is one seed's greedy policy, on an even grid of spreads.
type oldMap struct {
	Seed     int
	From, To float64
	Next     [3][]int // the position taken (−1, 0 or 1), by the position held and then by spread
}

// An oldEpisode is the start of one seed's path in the first test, day by day.
type oldEpisode struct {
	Seed                 int
	Test                 string
	Price, Position, PnL []float32
}

// readPictures reads policies.json of any format.
func (r *Run) readPictures(in io.Reader) error {
	var saved []struct {
		AgentPictures
		Maps    []oldMap
		Episode *oldEpisode
	}
	if err := json.NewDecoder(in).Decode(&saved); err != nil {
		return err
	}
	for _, agent := range saved {
		if len(agent.Maps) > 0 {
			agent.Pictures = append(agent.Pictures, policyPicture(agent.Maps, r.Record.thresholds(agent.Market)))
		}
		if agent.Episode != nil {
			agent.Pictures = append(agent.Pictures, agent.Episode.picture())
		}
		r.Pictures = append(r.Pictures, agent.AgentPictures)
	}
	return nil
}

// thresholds returns the spreads at which a market's optimal policies change their choice, by the position held.
func (r *Record) thresholds(market int) (marks [3][]figure.Mark) {
	if market < 0 || market >= len(r.Markets) {
		return marks
	}
	for _, best := range r.Markets[market].Optima {
		if best.Policy == "" {
			continue
		}
		label := "best " + r.Metric(best.Metric).Label + ": " + best.Policy
		enter, exit := float64(best.Parameters["enter"]), float64(best.Parameters["exit"])
		for held, spreads := range [][]float64{{-enter, exit}, {-enter, enter}, {enter, -exit}} {
			for _, at := range slices.Compact(spreads) {
				marks[held] = append(marks[held], figure.Mark{Label: label, At: at})
			}
		}
	}
	return marks
}

func policyPicture(maps []oldMap, marks [3][]figure.Mark) Picture {
	p := Picture{
		Title:   "Policies",
		Caption: "Find the position held on the left and the spread below: the colour is the position that the agent takes next.",
	}
	for _, old := range maps {
		m := &figure.Map{From: old.From, To: old.To, Y: "position held", Choices: []string{"next: short", "next: flat", "next: long"}}
		for held, next := range old.Next {
			for i := range next {
				next[i]++ // from a position to its place among the choices
			}
			m.Rows = append(m.Rows, figure.Row{Label: oldPositions[held], Choices: next, Marks: marks[held]})
		}
		p.Seeds = append(p.Seeds, old.Seed)
		p.Figures = append(p.Figures, figure.Figure{X: "spread (price units)", Map: m})
	}
	return p
}

func (e *oldEpisode) picture() Picture {
	days := make([]float32, len(e.Price))
	for i := range days {
		days[i] = float32(i)
	}
	panes := []figure.Pane{
		{Y: "price", Lines: []figure.Line{{X: days, Y: e.Price, Style: figure.Context}}},
		{Y: "position", Lines: []figure.Line{{X: days, Y: e.Position, Style: figure.Steps}}},
		{Y: "P&L (price units)", Lines: []figure.Line{{X: days, Y: e.PnL}}},
	}
	for i, name := range oldPositions {
		panes[1].Ticks = append(panes[1].Ticks, figure.Mark{Label: name, At: float64(i - 1)})
	}
	return Picture{
		Title: "A traded episode",
		Caption: "The start of one test path, day by day: the price that the agent saw, the position that it took, and its P&L so far, " +
			"after costs. One short path shows how an agent trades, and is no evidence of which is better.",
		Test: e.Test, Seeds: []int{e.Seed}, Figures: []figure.Figure{{X: "day", Panes: panes}},
	}
}
