package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shoal-rl/shoal/report/internal/chart"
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

// heatMaps draws sweeps on one scale. Of the first two sides that vary the longer makes
// the rows, and there is a panel for each combination of the rest.
func heatMaps(m results.Metric, sides []chart.Side, sweeps ...sweep) block {
	const maxPanels, maxCells = 24, 4096 // cells of one sweep
	if len(sides) == 1 {
		sides = append(sides, chart.Side{Values: []string{""}})
	}
	var varying, constant []int
	for i, side := range sides {
		if len(side.Values) > 1 {
			varying = append(varying, i)
		} else {
			constant = append(constant, i)
		}
	}
	order := slices.Concat(varying, constant)
	rows, columns := order[0], order[1]
	if len(sides[columns].Values) >= len(sides[rows].Values) {
		rows, columns = columns, rows
	}
	facets := 1
	for _, i := range order[2:] {
		facets *= len(sides[i].Values)
	}

	t := &table{Title: "Table of the cells", Folded: true, Names: 2, Head: []string{"panel", "cell", "mean " + withUnit(m)}}
	b := block{Tables: []*table{t}, InPairs: len(sweeps) == 2}
	width := len(sides[columns].Values)
	if most := max(maxCells/width, 1); len(sides[rows].Values) > most {
		sides[rows].Values = sides[rows].Values[:most]
		b.Notes = append(b.Notes, fmt.Sprintf("The first %s of %s are drawn.", plural(most, "value"), sides[rows].Label))
	}
	var grids [][][]chart.Cell
	var extent []float64
	for facet := range min(facets, maxPanels/len(sweeps), max(maxCells/width/len(sides[rows].Values), 1)) {
		at := make([]int, len(sides))
		value := func(side int) string {
			return strings.TrimSpace(sides[side].Label + " " + sides[side].Values[at[side]])
		}
		var fixed []string
		for _, i := range slices.Backward(order[2:]) {
			at[i], facet = facet%len(sides[i].Values), facet/len(sides[i].Values)
			fixed = slices.Insert(fixed, 0, value(i))
		}
		for _, s := range sweeps {
			title := joined(s.title, strings.Join(fixed, ", "))
			cells := make([][]chart.Cell, len(sides[rows].Values))
			for at[rows] = range cells {
				for at[columns] = range sides[columns].Values {
					cell := s.cell(at)
					t.add(title, joined(value(order[0]), value(order[1])), cell.Label)
					cells[at[rows]] = append(cells[at[rows]], cell)
					extent = chart.Extent(extent, []float64{cell.Value})
				}
			}
			grids = append(grids, cells)
			b.Panels = append(b.Panels, panel{Title: title})
		}
	}
	if len(grids) < facets*len(sweeps) {
		b.Notes = append(b.Notes, fmt.Sprintf("Panels drawn: %d of %s. summary.json has every point.", len(grids), count(facets*len(sweeps))))
	}

	if extent == nil {
		extent = []float64{0, 0}
	} else {
		if low := floor(m); extent[0] < low && low < extent[1] {
			extent[0] = low
			b.Notes = append(b.Notes, fmt.Sprintf("Cells below %s have its colour.", axisNumber(m, low)))
		}
		b.Scale = &scale{Label: "mean " + axisLabel(m), Low: axisNumber(m, extent[0]), High: axisNumber(m, extent[1])}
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
