package chart

import (
	"html/template"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// MaxDots is the most values that a strip shows one by one. More become a histogram.
const MaxDots = 200

// A Strip is one row of [Strips]: values, and under them an estimate with its interval.
type Strip struct {
	Style
	Name, Note          string // above the row, at its left and right
	Values              []float64
	Estimate, Low, High float64
}

// The parts of a strip, as shares of its height from the bottom.
const (
	nameLine     = 0.83
	valueLine    = 0.43
	valueReach   = 0.14 // above and below valueLine
	estimateLine = 0.15
)

// Strips draws rows of values along one axis, the first at the top.
func Strips(alt string, x Axis, strips []Strip, levels ...Level) template.HTML {
	rowHeight := vg.Length(40)
	for _, s := range strips {
		x.Cover = Extent(x.Cover, s.Values, []float64{s.Estimate, s.Low, s.High})
		if len(s.Values) > 0 {
			rowHeight = 52
		}
	}
	for _, l := range levels {
		x.Cover = Extent(x.Cover, []float64{l.Value})
	}
	p := newPlot()
	x.apply(&p.X, width-20)
	p.HideY()
	p.Y.Min, p.Y.Max = 0, float64(len(strips))
	// The library makes room for the last tick's label, and not for the first's.
	first := p.X.Tick.Marker.Ticks(p.X.Min, p.X.Max)[0]
	p.Y.Padding = max(0, p.X.Tick.Label.Width(first.Label)/2-vg.Length(p.X.Norm(first.Value))*(width-40))
	for i, s := range strips {
		p.Add(layer(func(c draw.Canvas, at func(x, y float64) vg.Point) {
			bottom := float64(len(strips) - 1 - i)
			inRow := func(x, y float64) vg.Point { return at(x, bottom+y) }
			s.label(c, inRow(0, nameLine).Y)
			// Lines stop short of the names.
			c.Min.Y, c.Max.Y = inRow(0, 0.03).Y, inRow(0, 0.63).Y
			fillBox(c, Style{Color: faint}.tint(0.4), c.Min, c.Max)
			gridLines(&p.X, true)(c, inRow)
			for _, l := range levels {
				if finite(l.Value) {
					c.StrokeLine2(l.line(1.1), inRow(l.Value, 0).X, c.Min.Y, inRow(l.Value, 0).X, c.Max.Y)
				}
			}
			s.draw(c, inRow)
		}))
	}
	return svgElement(alt, 42+rowHeight*vg.Length(len(strips)), p.Draw)
}

func (s Strip) label(c draw.Canvas, y vg.Length) {
	note := textStyle(muted, draw.XRight, draw.YCenter)
	c.FillText(note, vg.Point{X: c.Max.X, Y: y}, s.Note)
	room := c.Size().X - note.Width(s.Note) - 10
	c.FillText(textStyle(dark, draw.XLeft, draw.YCenter), vg.Point{X: c.Min.X, Y: y}, shorten(s.Name, room))
}

func (s Strip) draw(c draw.Canvas, at func(x, y float64) vg.Point) {
	values := slices.DeleteFunc(slices.Clone(s.Values), func(x float64) bool { return !finite(x) })
	line := estimateLine
	switch {
	case len(values) == 0:
		line = 0.33
	case len(values) > MaxDots:
		s.histogram(c, at, values)
	default:
		points := make([]vg.Point, len(values))
		for i, x := range values {
			_, scatter := math.Modf(0.5 + float64(i)*math.Phi) // evenly spread, and the same each time
			points[i] = at(x, valueLine+valueReach*(2*scatter-1))
		}
		dots(c, s.tint(0.7), vg.Length(max(2.2, 4.5-float64(len(values))/50)), points...)
	}
	if finite(s.Low) && finite(s.High) {
		c.StrokeLines(solid(s.Color, 2.2), []vg.Point{at(s.Low, line), at(s.High, line)})
	}
	if finite(s.Estimate) {
		dots(c, s.Color, 7.5, at(s.Estimate, line))
		dots(c, white, 3.5, at(s.Estimate, line))
	}
}

// histogram gives even a bin of one value some height, so that no outlier is lost.
func (s Strip) histogram(c draw.Canvas, at func(x, y float64) vg.Point, values []float64) {
	const binWidth, leastHeight = 3, 1.2
	counts := make([]int, int(c.Size().X/binWidth)+2)
	for _, x := range values {
		counts[int((at(x, 0).X-c.Min.X)/binWidth)]++
	}
	floor, ceiling := at(0, valueLine-valueReach).Y, c.Max.Y
	tallest := vg.Length(slices.Max(counts))
	var bars vg.Path
	for bin, count := range counts {
		if count > 0 {
			left := tenths(c.Min.X) + vg.Length(bin)*binWidth
			top := floor + tenths(max(leastHeight, (ceiling-floor)*vg.Length(count)/tallest))
			bars = append(bars, vg.Rectangle{Min: vg.Point{X: left, Y: floor}, Max: vg.Point{X: left + binWidth, Y: top}}.Path()...)
		}
	}
	c.SetColor(s.tint(0.7))
	c.Fill(bars)
}
