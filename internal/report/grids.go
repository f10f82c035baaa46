package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/shoal-rl/shoal/internal/report/chart"
	"github.com/shoal-rl/shoal/study/results"
)

// A scale is the legend of heat maps.
type scale struct {
	Label, Low, High string
	Colors           []string
}

// A sweep is a figure at every combination of some sides' values.
type sweep struct {
	title string
	cell  func(at []int) chart.Cell // given an index into each side
}

func (v *view) grids(yield func(block) bool) {
	for _, r := range v.runs {
		for _, agent := range r.Record.Agents {
			if r.Summary.SelectionOf(agent.Name, 0) != nil && !yield(r.tuning(agent.Name)) {
				return
			}
		}
		if len(r.Record.Markets) > 1 && r.Record.Task != results.Supervised {
			for _, m := range r.Record.MetricsIn(results.Score) {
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
	for _, owner := range union([]string{agent}, []string{""}) {
		stride := len(r.Record.Points)
		for _, axis := range r.Record.Axes {
			if stride /= len(axis.Values); axis.Agent == owner {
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
	cell := chart.Cell{Value: shown(m, mean), Label: figure(m, mean)}
	if failed > 0 && !mean.Known() {
		cell.Label = "failed"
	} else if failed > 0 {
		cell.Label += "†"
	}
	return cell
}

// testCell is an agent's mean at a point, in the first test.
func (r *run) testCell(agent string, point int, m results.Metric) chart.Cell {
	e := entry{run: r, agent: results.Agent{Name: agent}, point: point}
	s, _ := e.spread(r.Record.Tests[0], m)
	return heatCell(m, s.Mean, e.cell(r.Record.Tests[0]).Failed)
}

// tuning shows the points that one agent was chosen among.
func (r *run) tuning(agent string) block {
	m := r.objective(agent)
	sides, pointAt := r.sides(agent)
	t := &table{Title: "What was chosen", Names: 2, Head: []string{"market", "chosen", "points tried", "validation mean", "test mean", "deflated Sharpe ratio"}}
	tried, chosen := map[int]results.Candidate{}, map[int]bool{}
	for _, s := range r.Summary.Selections {
		if s.Agent != agent {
			continue
		}
		for _, c := range s.Candidates {
			tried[c.Point] = c
		}
		chosen[s.Point] = true
		deflated, ok := s.DeflatedSharpe[r.Record.Tests[0]]
		if !ok {
			deflated = results.Number(math.NaN())
		}
		t.add(r.Record.Markets[s.Market].Label, s.Label, count(s.Tried), figure(m, tried[s.Point].Validation),
			r.testCell(agent, s.Point, m).Label, figure(results.Metric{Decimals: 3}, deflated))
	}
	if len(r.Record.Markets) == 1 {
		t.Head, t.Rows[0], t.Names = t.Head[1:], t.Rows[0][1:], 1
	}
	outlined := func(cell func(point int) chart.Cell) func([]int) chart.Cell {
		return func(at []int) chart.Cell {
			c := cell(pointAt(at))
			c.Outlined = chosen[pointAt(at)]
			return c
		}
	}
	b := heatMaps(m, sides,
		sweep{"Validation paths", outlined(func(point int) chart.Cell { return heatCell(m, tried[point].Validation, tried[point].Failed) })},
		sweep{testHeading(r.Record.Tests[0]), outlined(func(point int) chart.Cell { return r.testCell(agent, point, m) })},
	)
	b.Heading, b.Tables = joined(r.label, "Settings of "+agent), append([]*table{t}, b.Tables...)
	b.Caption = "Each cell is the mean over seeds; † marks one that leaves out failed seeds. The outlined cell was chosen for its market on the validation paths alone, " +
		"so its test score is a fair one, which the best of the test's cells is not. " +
		"The deflated Sharpe ratio is the probability that the choice beats what the best of so many tries would show by luck."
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
		return r.testCell(agent, r.PointOf(agent, r.Record.Points[pointAt(at)].Market), m)
	}})
	b.Heading = joined(r.label, capital(m.Label)+" in each market")
	b.Caption = "Each cell is the mean over seeds, with the settings chosen for that market; † marks one that leaves out failed seeds."
	return b
}

// heatMaps draws sweeps on one scale. Of the first two sides the longer makes the
// rows, and there is a panel for each combination of the rest.
func heatMaps(m results.Metric, sides []chart.Side, sweeps ...sweep) block {
	const maxPanels = 24
	if len(sides) == 1 {
		sides = append(sides, chart.Side{Values: []string{""}})
	}
	rows, columns := 0, 1
	if len(sides[columns].Values) >= len(sides[rows].Values) {
		rows, columns = columns, rows
	}
	facets := 1
	for _, side := range sides[2:] {
		facets *= len(side.Values)
	}

	t := &table{Title: "Table of the cells", Folded: true, Names: 2, Head: []string{"panel", "cell", "mean " + m.Label}}
	b := block{Tables: []*table{t}, InPairs: len(sweeps) == 2}
	var grids [][][]chart.Cell
	var extent []float64
	for facet := range min(facets, maxPanels/len(sweeps)) {
		at := make([]int, len(sides))
		value := func(side int) string {
			return strings.TrimSpace(sides[side].Label + " " + sides[side].Values[at[side]])
		}
		var fixed []string
		for i := len(sides) - 1; i >= 2; i-- {
			at[i], facet = facet%len(sides[i].Values), facet/len(sides[i].Values)
			fixed = slices.Insert(fixed, 0, value(i))
		}
		for _, s := range sweeps {
			title := joined(s.title, strings.Join(fixed, ", "))
			cells := make([][]chart.Cell, len(sides[rows].Values))
			for at[rows] = range cells {
				for at[columns] = range sides[columns].Values {
					cell := s.cell(at)
					t.add(title, joined(value(0), value(1)), cell.Label)
					cells[at[rows]], extent = append(cells[at[rows]], cell), chart.Extent(extent, []float64{cell.Value})
				}
			}
			grids, b.Panels = append(grids, cells), append(b.Panels, panel{Title: title})
		}
	}
	if len(grids) < facets*len(sweeps) {
		b.Notes = []string{fmt.Sprintf("The first %d of %s are drawn. summary.json has every point.", len(grids), plural(facets*len(sweeps), "panel"))}
	}

	if extent == nil {
		extent = []float64{0, 0}
	} else {
		b.Scale = &scale{Label: "mean " + axisLabel(m), Low: figure(m, extent[0]/shown(m, 1.0)), High: figure(m, extent[1]/shown(m, 1.0))}
		for _, c := range chart.HeatColors {
			b.Scale.Colors = append(b.Scale.Colors, chart.Hex(c))
		}
	}
	for i, cells := range grids {
		alt := fmt.Sprintf("%s. Heat map of mean %s by %s.", b.Panels[i].Title, m.Label, joined(sides[rows].Label, sides[columns].Label))
		b.Panels[i].Chart = chart.Heat(alt, sides[columns], sides[rows], cells, extent[0], extent[1])
	}
	return b
}
