package chart

import (
	"html/template"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/palette/moreland"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Cell is one box of a heat map.
type Cell struct {
	Value    float64
	Label    string // shown if it fits
	Outlined bool
}

// HeatColors run from the lowest value to the highest, evenly in lightness, so
// that they keep their order in grey and for any eye.
var HeatColors = func() []color.Color {
	scale, err := moreland.NewLuminance([]color.Color{
		color.NRGBA{0x1c, 0x2f, 0x70, 0xff}, color.NRGBA{0x2a, 0x8c, 0xb4, 0xff},
		color.NRGBA{0x96, 0xd2, 0xb9, 0xff}, color.NRGBA{0xfb, 0xfa, 0xd2, 0xff},
	})
	if err != nil {
		panic(err)
	}
	scale.SetMax(1)
	colors := scale.Palette(33).Colors()
	slices.Reverse(colors)
	return colors
}()

// A Side is the columns or the rows of a heat map.
type Side struct {
	Label  string
	Values []string
}

// axis labels as many of the values as have that much room each.
func (s Side) axis(length, needed, labelRoom vg.Length) Axis {
	a := Categories(s.Label, s.Values, labelRoom)
	every := int(math.Ceil(float64(needed/length) * float64(len(s.Values))))
	ticks := a.Ticks[:0]
	for i := 0; i < len(a.Ticks); i += max(every, 1) {
		ticks = append(ticks, a.Ticks[i])
	}
	a.Ticks = ticks
	return a
}

// Heat draws cells, by row from the top and then by column, on a scale from low to high.
func Heat(alt string, columns, rows Side, cells [][]Cell, low, high float64) template.HTML {
	const rowLabels, across = 100, width - 130
	count := vg.Length(len(rows.Values))
	height := min(max(min(34*count, 340), 15*count, 90), 760)
	var widest vg.Length
	for _, value := range columns.Values {
		widest = max(widest, textStyle(dark, 0, 0).Width(value)+6)
	}
	columnLabels := max(across/vg.Length(len(columns.Values)), min(widest, 56))

	p := newPlot()
	columns.axis(across, columnLabels-0.01, columnLabels-4).apply(&p.X, across)
	rows.axis(height, 13, rowLabels).apply(&p.Y, height+30)
	p.Y.Scale = inverted
	p.X.Width, p.Y.Width = 0, 0
	p.Add(layer(func(c draw.Canvas, at func(x, y float64) vg.Point) {
		boxes := make([]vg.Path, len(HeatColors)+1) // by colour; the last is for missing values
		var outlines vg.Path
		var labels []func()
		for row := range cells {
			for column, cell := range cells[row] {
				x, y := float64(column), float64(row)
				box := vg.Rectangle{Min: at(x-0.5, y+0.5), Max: at(x+0.5, y-0.5)}
				shade := shadeOf(cell.Value, low, high)
				boxes[shade] = append(boxes[shade], box.Path()...)
				if cell.Outlined {
					outlines = append(outlines, box.Path()...)
				}
				style := textStyle(dark, draw.XCenter, draw.YCenter)
				if finite(cell.Value) && shade > len(HeatColors)*11/20 {
					style.Color = white
				}
				if box.Size().Y > 13 && box.Size().X > style.Width(cell.Label)+3 {
					labels = append(labels, func() { c.FillText(style, at(x, y).Add(vg.Point{Y: 1}), cell.Label) })
				}
			}
		}
		for shade, fill := range append(slices.Clone(HeatColors), faint) {
			if boxes[shade] != nil {
				c.SetColor(fill)
				c.Fill(boxes[shade])
			}
		}
		if outlines != nil {
			for _, style := range []draw.LineStyle{solid(white, 4), solid(Chosen, 2.2)} {
				c.SetLineStyle(style)
				c.Stroke(outlines)
			}
		}
		for _, label := range labels {
			label()
		}
	}))
	return svgElement(alt, height+44, p.Draw)
}

// Chosen is the colour of a cell's outline.
var Chosen = color.NRGBA{0xc8, 0x1e, 0x1e, 0xff}

func shadeOf(value, low, high float64) int {
	switch {
	case !finite(value):
		return len(HeatColors)
	case high <= low:
		return len(HeatColors) / 2
	}
	return int(math.Round(float64(len(HeatColors)-1) * min(max((value-low)/(high-low), 0), 1)))
}
