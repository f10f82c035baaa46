package chart

import (
	"html/template"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Ribbons are rows of stacked shares, at evenly spaced places along X.
type Ribbons struct {
	X        Axis
	Y        string        // the label of the rows
	From, To float64       // the first place and the last
	Fills    []color.Color // by part
	Rows     []Ribbon      // from the top
}

// A Ribbon shows how a whole divides among some parts.
type Ribbon struct {
	Name   string
	Shares [][]float64 // by part, then by place
	Marks  []Level
}

// Draw returns the chart.
func (r Ribbons) Draw(alt string) template.HTML {
	p := newPlot()
	names := Side{Label: r.Y}
	for i, row := range r.Rows {
		names.Values = append(names.Values, row.Name)
		p.Add(r.layer(i))
	}
	height := min(38*vg.Length(len(r.Rows)), 340)
	r.X.Tight = true
	r.X.apply(&p.X, width-60, []float64{r.From, r.To})
	names.axis(height, 13, 60).apply(&p.Y, height+30)
	p.Y.Scale, p.Y.Width = inverted, 0
	return svgElement(alt, 42+height, p.Draw)
}

func (r Ribbons) layer(index int) layer {
	const height = 0.84 // of the room for a row
	row, bottom := r.Rows[index], float64(index)+height/2
	places := len(row.Shares[0])
	leftEdge := func(place int) float64 { return r.From + (r.To-r.From)*max(float64(place)-0.5, 0)/float64(places-1) }
	return func(c draw.Canvas, at func(x, y float64) vg.Point) {
		// Each part is drawn from its top to the floor, and the next covers what is not its own.
		top := slices.Repeat([]float64{1}, places)
		for part, shares := range row.Shares {
			if slices.Max(shares) == 0 {
				continue
			}
			outline := []vg.Point{at(r.To, bottom), at(r.From, bottom)}
			last := bottom
			for i := range places {
				if y := bottom - height*top[i]; math.Abs(y-last) > 1e-6 {
					outline = append(outline, at(leftEdge(i), last), at(leftEdge(i), y))
					last = y
				}
				top[i] -= shares[i]
			}
			c.FillPolygon(r.Fills[part], append(outline, at(r.To, last)))
		}
		for _, mark := range row.Marks {
			if mark.Value > r.From && mark.Value < r.To {
				c.StrokeLines(mark.line(1.5), []vg.Point{at(mark.Value, bottom+0.04), at(mark.Value, bottom-height-0.04)})
			}
		}
	}
}
