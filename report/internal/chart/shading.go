package chart

import (
	"image/color"
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Shading colours a pane by the signs of values, each of which holds from one edge on the x axis to the next.
type Shading struct {
	Edges        []float64
	Values       []float64   // which tint the pane's whole height, the deeper the larger they are
	Columns      [][]float64 // which fill it from zero to their own height
	Above, Below color.NRGBA
}

func (s Shading) colorOf(value float64) color.NRGBA {
	if value < 0 {
		return s.Below
	}
	return s.Above
}

// runs calls visit for each stretch of equal values that are not zero.
func (s Shading) runs(values []float64, visit func(from, to, value float64)) {
	count := min(len(values), len(s.Edges)-1)
	for start, end := 0, 0; start < count; start = end {
		for end = start + 1; end < count && values[end] == values[start]; {
			end++
		}
		if values[start] != 0 && finite(values[start]) {
			visit(s.Edges[start], s.Edges[end], values[start])
		}
	}
}

// tint has one path for each of a few depths, which keeps the file small.
func (s Shading) tint(c draw.Canvas, at func(x, y float64) vg.Point) {
	const depths, deepest = 4, 0.3
	extent := Extent(s.Values, []float64{0})
	levels := make([]float64, len(s.Values))
	for i, value := range s.Values {
		levels[i] = math.Round(depths * value / max(-extent[0], extent[1]))
	}
	paths := map[float64]vg.Path{}
	s.runs(levels, func(from, to, level float64) {
		low, high := vg.Point{X: at(from, 0).X, Y: tenths(c.Min.Y)}, vg.Point{X: at(to, 0).X, Y: tenths(c.Max.Y)}
		paths[level] = append(paths[level], vg.Rectangle{Min: low, Max: high}.Path()...)
	})
	for level := -1.0 * depths; level <= depths; level++ {
		if paths[level] != nil {
			c.SetColor(Style{Color: s.colorOf(level)}.tint(deepest * math.Abs(level) / depths))
			c.Fill(paths[level])
		}
	}
}

// fill draws the columns, each list of which has one sign.
func (s Shading) fill(c draw.Canvas, at func(x, y float64) vg.Point) {
	for _, values := range s.Columns {
		var outline []vg.Point
		var fill color.NRGBA
		s.runs(values, func(from, to, value float64) {
			if n := len(outline); n > 0 && outline[n-1] == at(from, 0) {
				outline = outline[:n-1]
			} else {
				outline = append(outline, at(from, 0))
			}
			outline = append(outline, at(from, value), at(to, value), at(to, 0))
			fill = s.colorOf(value)
		})
		if outline != nil {
			c.FillPolygon(Style{Color: fill}.tint(0.75), outline)
		}
	}
}
