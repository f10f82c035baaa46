package report

import (
	"fmt"
	"slices"
	"strconv"

	"gonum.org/v1/plot"

	"github.com/shoal-rl/shoal/report/internal/chart"
	"github.com/shoal-rl/shoal/report/verdict"
	"github.com/shoal-rl/shoal/study/results"
)

const (
	bestPoints = 10  // in the table that is open
	mostDots   = 400 // in the chart of one key
)

// searches shows each search's scores against each key, and its ranking. Those of a history's folds come last.
func (v *view) searches(yield func(block) bool) {
	for _, r := range v.runs {
		searches := slices.Clone(r.Record.Searches)
		slices.SortStableFunc(searches, func(a, b results.Search) int { return min(len(a.Fold), 1) - min(len(b.Fold), 1) })
		for _, s := range searches {
			if !yield(r.search(&s)) {
				return
			}
		}
	}
}

func (r *run) search(s *results.Search) block {
	m := r.Record.Metric(s.Objective)
	effort := fmt.Sprintf("The search tried %s. %s", verdict.SearchEffort(s), verdict.SearchCaveat(&r.Record))
	b := block{
		Heading: joined(r.label, "Settings of "+s.Agent, r.Record.SearchLabel(s)),
		Notes:   append([]string{effort}, verdict.SearchFindings(s)...),
		InPairs: len(s.Keys) == 2 || len(s.Keys) == 4,
		Caption: "Each dot is one point's score in the first round, which has the shortest training and the fewest seeds. " +
			"A point whose seeds all failed has no dot. Each round has seeds of its own, so compare scores only within one.",
		Tables: []*table{ranking(s, m, "The best points", 0, bestPoints), ranking(s, m, "The other points", bestPoints, len(s.Ranking))},
	}
	b.Tables[1].Folded = true
	groups := []struct {
		name   string
		style  chart.Style
		points []results.Drawn
	}{
		{"dropped after the first round", chart.Style{Color: rgb(0xb8c2cc)}, nil},
		{"went further", chart.Style{Color: rgb(0x2f7ed8)}, nil},
		{"winner", chart.Style{Color: rgb(0xd9480f)}, s.Ranking[:1]},
	}
	for _, point := range s.Ranking[1:] {
		group := min(len(point.Scores)-1, 1)
		if point.Number < mostDots { // which is a random sample
			groups[group].points = append(groups[group].points, point)
		}
	}
	for i, key := range s.Keys {
		pane := chart.Pane{Y: chart.Axis{Label: axisLabel(m)}, Height: paneHeight}
		for _, group := range groups {
			dots := chart.Series{Style: group.style, Scatter: true}
			for _, point := range group.points {
				dots.X = append(dots.X, point.Places[i])
				dots.Y = append(dots.Y, toAxis(m, point.Scores[0].Validation))
			}
			pane.Series = append(pane.Series, dots)
			if i == 0 && group.points != nil {
				b.Legend = append(b.Legend, *dotKey(group.name, group.style))
			}
		}
		title := fmt.Sprintf("%s explains %.0f%% of the ranking", key.Name, 100*key.Importance)
		b.Panels = append(b.Panels, linePanel(title, "The winner has "+s.Winner().Values[i], keyAxis(key), pane))
	}
	return b
}

// keyAxis runs over the places in a key's range, and is labelled with its values.
func keyAxis(key results.SearchedKey) chart.Axis {
	axis := chart.Axis{Label: key.Name}
	if key.Values != nil {
		const mostLabels = 6
		axis.Cover = []float64{-0.5, float64(len(key.Values)) - 0.5}
		for i := 0; i < len(key.Values); i += 1 + (len(key.Values)-1)/mostLabels {
			axis.Ticks = append(axis.Ticks, plot.Tick{Value: float64(i), Label: key.Values[i]})
		}
		return axis
	}
	axis.Cover = []float64{0, 1}
	axis.Label += map[string]string{results.LogScale: " (log scale)", results.LogComplementScale: " (log scale of 1 − value)"}[key.Scale]
	for _, place := range []float64{0, 0.25, 0.5, 0.75, 1} {
		value := key.Round(place, 0.05)
		axis.Ticks = append(axis.Ticks, plot.Tick{Value: key.PlaceOf(value), Label: strconv.FormatFloat(value, 'f', -1, 64)})
	}
	return axis
}

// ranking lists the points from one rank to another, each with its score in every round that it reached.
func ranking(s *results.Search, m results.Metric, title string, from, to int) *table {
	t := &table{Title: title, Names: 1, Head: []string{"rank"}}
	for _, key := range s.Keys {
		t.Head = append(t.Head, key.Name)
	}
	for i, round := range s.Rounds {
		t.Head = append(t.Head, fmt.Sprintf("round %d, %s", i+1, plural(round.Seeds, "seed")))
	}
	for rank := from; rank < min(to, len(s.Ranking)); rank++ {
		point := s.Ranking[rank]
		scores := make([]string, len(s.Rounds))
		for round, score := range point.Scores {
			scores[round] = number(m, score.Validation)
			if score.Failed > 0 {
				scores[round] += fmt.Sprintf(" (%d failed)", score.Failed)
			}
		}
		t.add(slices.Concat([]string{count(rank + 1)}, point.Values, scores)...)
	}
	return t
}
