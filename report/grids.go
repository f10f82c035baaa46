package report

import (
	"math"
	"strings"

	"github.com/shoal-rl/shoal/report/internal/chart"
	"github.com/shoal-rl/shoal/study/results"
)

const cellsCaption = "Each cell is the mean over seeds; † marks one that leaves out failed seeds."

// grids shows the tuning of each agent, and then every agent's scores in every market.
func (v *view) grids(yield func(block) bool) {
	for _, r := range v.runs {
		done := map[[2]string]bool{}
		for _, s := range r.Summary.Selections {
			subject := [2]string{s.Agent, s.Objective}
			if !done[subject] && !yield(r.tuning(s.Agent, r.Record.Metric(s.Objective))) {
				return
			}
			done[subject] = true
		}
		if len(r.Record.Markets) > 1 && !r.hasDataCurves() {
			for _, m := range r.metricsIn(results.Score) {
				if !yield(r.byMarket(m)) {
					return
				}
			}
		}
	}
}

// sides returns an agent's axes, if one is named, and then the market's, with a
// function from indices into those to the point.
func (r *run) sides(agent string) ([]chart.Side, func(at []int) int) {
	var sides []chart.Side
	var strides []int
	for _, owner := range union([]string{agent}, "") {
		stride := len(r.Record.Points)
		for _, axis := range r.Record.Axes {
			stride /= len(axis.Values)
			if axis.Agent == owner {
				sides = append(sides, chart.Side{Label: strings.TrimPrefix(axis.Key, "agents."+agent+"."), Values: axis.Values})
				strides = append(strides, stride)
			}
		}
	}
	return sides, func(at []int) (point int) {
		for i, stride := range strides {
			point += at[i] * stride
		}
		return point
	}
}

func heatCell(m results.Metric, mean results.Number, failed int) chart.Cell {
	cell := chart.Cell{Value: toAxis(m, mean), Label: number(m, mean)}
	if failed > 0 && !mean.Known() {
		cell.Label = "failed"
	} else if failed > 0 {
		cell.Label += "†"
	}
	return cell
}

// testCell is an agent's mean at a point, in a test.
func (r *run) testCell(agent string, point int, test string, m results.Metric) chart.Cell {
	e := entry{run: r, agent: results.Agent{Name: agent}, point: point}
	s, _ := e.statistics(test, m)
	return heatCell(m, s.Mean, e.cell(test).Failed)
}

// tuning shows the points that an agent was chosen among, in the markets where m is its objective.
func (r *run) tuning(agent string, m results.Metric) block {
	sides, pointAt := r.sides(agent)
	test := r.Record.Tests[0]
	t := &table{Title: "What was chosen", Names: 2, Head: []string{"setting", "chosen", "points tried", "validation mean", "test mean"}}
	hasDeflated := r.Summary.Selections[0].DeflatedSharpe != nil
	if hasDeflated {
		t.Head = append(t.Head, "deflated Sharpe ratio")
	}
	tried, chosen := map[int]results.Candidate{}, map[int]bool{}
	for _, s := range r.Summary.Selections {
		if s.Agent != agent || s.Objective != m.Name {
			continue
		}
		for _, c := range s.Candidates {
			tried[c.Point] = c
		}
		chosen[s.Point] = true
		t.add(r.Record.Markets[s.Market].Label, s.Label, count(s.Tried), number(m, tried[s.Point].Validation),
			r.testCell(agent, s.Point, test, m).Label, number(results.Metric{Decimals: 3}, s.DeflatedSharpe[test]))
	}
	if len(r.Record.Markets) == 1 {
		t.Head, t.Rows[0], t.Names = t.Head[1:], t.Rows[0][1:], 1
	}
	outlined := func(cell func(point int) chart.Cell) func([]int) chart.Cell {
		return func(at []int) chart.Cell {
			if _, ok := tried[pointAt(at)]; !ok {
				return chart.Cell{Value: math.NaN()}
			}
			c := cell(pointAt(at))
			c.Outlined = chosen[pointAt(at)]
			return c
		}
	}
	if len(r.Summary.Walks) > 0 {
		test = results.FixedPoint
	}
	validation := func(point int) chart.Cell { return heatCell(m, tried[point].Validation, tried[point].Failed) }
	tested := func(point int) chart.Cell { return r.testCell(agent, point, test, m) }
	b := heatMaps(m, sides, sweep{"Validation paths", outlined(validation)}, sweep{testHeading(test), outlined(tested)})
	b.Heading = joined(r.label, "Settings of "+agent)
	if len(r.Summary.Walks) > 0 {
		b.Caption = walkTuningCaption
		return b
	}
	b.Tables = append([]*table{t}, b.Tables...)
	b.Caption = cellsCaption + " The outlined cell was chosen for its setting on the validation paths alone, " +
		"so its test score is a fair one, which the best of the test's cells is not."
	if hasDeflated {
		b.explain("The deflated Sharpe ratio is the probability that the choice, on the validation paths, " +
			"beats what the best of so many tries would show by luck.")
	}
	return b
}

// byMarket shows every agent in every market.
func (r *run) byMarket(m results.Metric) block {
	sides, pointAt := r.sides("")
	agents := chart.Side{Label: "agent"}
	for _, a := range r.Record.Agents[:min(len(r.Record.Agents), maxEntries)] {
		agents.Values = append(agents.Values, a.Name)
	}
	b := heatMaps(m, append(sides, agents), sweep{testHeading(r.Record.Tests[0]), func(at []int) chart.Cell {
		agent := agents.Values[at[len(sides)]]
		return r.testCell(agent, r.PointOf(agent, r.Record.Points[pointAt(at)].Market), r.Record.Tests[0], m)
	}})
	b.Heading = joined(r.label, capital(m.Label)+" in each setting")
	b.Caption = cellsCaption + " An agent's keys are as chosen for that setting."
	return b
}
