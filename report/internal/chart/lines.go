package chart

import (
	"html/template"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Series is a line, with a band around it if Low and High are given. A Low of
// minus infinity takes the band to the bottom of the chart.
type Series struct {
	Style
	X, Y      []float64
	Low, High []float64
	Marked    bool // a dot at each point
	ErrorBars bool // a bar at each point, in place of the band
	Histogram bool // a filled bar from zero at each point; X has the middles of even bins
	Stepped   bool // each value holds until the next
	Thin      bool
	Scatter   bool // dots, with no line between them
}

// Add appends a point, with the ends of its band.
func (s *Series) Add(x, y, low, high float64) {
	s.X, s.Y = append(s.X, x), append(s.Y, y)
	s.Low, s.High = append(s.Low, low), append(s.High, high)
}

// Extents returns the room that a series takes along each axis.
func (s Series) Extents() (x, y []float64) {
	x, y = Extent(s.X), Extent(s.Y, s.Low, s.High)
	if s.Histogram && x != nil {
		return []float64{x[0] - s.binWidth()/2, x[1] + s.binWidth()/2}, Extent(y, []float64{0})
	}
	return x, y
}

func (s Series) binWidth() float64 {
	if len(s.X) > 1 && finite(s.X[1]-s.X[0]) {
		return math.Abs(s.X[1] - s.X[0])
	}
	return 1
}

// A Level is a line right across a chart, for a baseline or a threshold.
type Level struct {
	Style
	Value float64
}

// A Pane is one pair of axes.
type Pane struct {
	Y       Axis
	Height  vg.Length
	Series  []Series
	Levels  []Level
	Shading Shading
}

// Lines draws panes one above the other, over one x axis.
func Lines(alt string, x Axis, panes ...Pane) template.HTML {
	const (
		gap     = 10
		xAxis   = 34 // height
		margins = 6
	)
	height := vg.Length(xAxis + margins - gap)
	for _, pane := range panes {
		height += pane.Height + gap
		for i := range pane.Series {
			s := &pane.Series[i]
			if x.Log {
				s.X = logarithms(s.X)
			}
			if pane.Y.Log {
				s.Y, s.Low, s.High = logarithms(s.Y), logarithms(s.Low), logarithms(s.High)
			}
			across, _ := s.Extents()
			x.Cover = Extent(x.Cover, across)
		}
	}
	return svgElement(alt, height, func(c draw.Canvas) {
		plots := make([]*plot.Plot, len(panes))
		var left vg.Length
		for i, pane := range panes {
			plots[i] = pane.plot(x)
			left = max(left, plots[i].DataCanvas(c).Min.X)
		}
		right := plots[0].DataCanvas(c).Max.X
		for i, p := range plots {
			area := c
			if i < len(plots)-1 {
				p.HideX()
				p.X.Label.Text = ""
				area.Min.Y = c.Max.Y - panes[i].Height
				area.Max.X = right
				c.Max.Y = area.Min.Y - gap
			}
			area.Min.X += left - p.DataCanvas(area).Min.X
			p.Draw(area)
		}
	})
}

// logarithms stand in for the library's log scale, which narrows a chart to make
// room for a label that it takes to be off centre.
func logarithms(values []float64) []float64 {
	values = slices.Clone(values)
	for i, x := range values {
		values[i] = math.Log10(x)
	}
	return values
}

func (pane Pane) plot(x Axis) *plot.Plot {
	values := slices.Clone(pane.Shading.Columns)
	for _, s := range pane.Series {
		_, up := s.Extents()
		values = append(values, up)
	}
	for _, l := range pane.Levels {
		values = append(values, []float64{l.Value})
	}
	p := newPlot()
	x.apply(&p.X, width-60)
	pane.Y.apply(&p.Y, pane.Height+20, values...)
	p.Add(layer(pane.Shading.tint), gridLines(&p.Y, false), layer(pane.Shading.fill))
	for _, s := range pane.Series {
		s.Low = slices.Clone(s.Low)
		for i, low := range s.Low {
			s.Low[i] = max(low, p.Y.Min) // NaN stays
		}
		p.Add(layer(s.band))
	}
	for _, l := range pane.Levels {
		p.Add(layer(Series{Style: l.Style, X: []float64{p.X.Min, p.X.Max}, Y: []float64{l.Value, l.Value}, Thin: true}.stroke))
	}
	for _, s := range pane.Series {
		if s.Histogram {
			p.Add(layer(s.bars))
		} else {
			p.Add(layer(s.stroke))
		}
	}
	return p
}

// stretches returns the runs of indices at which every list is finite.
func stretches(lists ...[]float64) [][]int {
	var all [][]int
	open := false
	for i := range lists[0] {
		if slices.ContainsFunc(lists, func(list []float64) bool { return !finite(list[i]) }) {
			open = false
			continue
		}
		if !open {
			all = append(all, nil)
			open = true
		}
		all[len(all)-1] = append(all[len(all)-1], i)
	}
	return all
}

func (s Series) band(c draw.Canvas, at func(x, y float64) vg.Point) {
	for _, stretch := range stretches(s.Low, s.High, s.X) {
		if s.ErrorBars || len(stretch) == 1 {
			for _, i := range stretch {
				c.StrokeLines(solid(s.tint(0.4), 4), []vg.Point{at(s.X[i], s.Low[i]), at(s.X[i], s.High[i])})
			}
			continue
		}
		var outline []vg.Point
		for _, i := range stretch {
			outline = append(outline, at(s.X[i], s.Low[i]))
		}
		for _, i := range slices.Backward(stretch) {
			outline = append(outline, at(s.X[i], s.High[i]))
		}
		c.FillPolygon(s.tint(0.17), outline)
	}
}

func (s Series) bars(c draw.Canvas, at func(x, y float64) vg.Point) {
	half := s.binWidth() / 2
	for _, stretch := range stretches(s.Y, s.X) {
		var outline []vg.Point
		for _, i := range stretch {
			outline = append(outline, at(s.X[i]-half, s.Y[i]), at(s.X[i]+half, s.Y[i]))
		}
		first, last := stretch[0], stretch[len(stretch)-1]
		c.FillPolygon(s.Color, append(outline, at(s.X[last]+half, 0), at(s.X[first]-half, 0)))
	}
}

func (s Series) stroke(c draw.Canvas, at func(x, y float64) vg.Point) {
	style := s.line(1.8)
	if s.Thin {
		style.Width = 1.1
	}
	for _, stretch := range stretches(s.Y, s.X) {
		var points []vg.Point
		for n, i := range stretch {
			if s.Stepped && n > 0 {
				if s.Y[i] == s.Y[i-1] && n < len(stretch)-1 {
					continue
				}
				points = append(points, at(s.X[i], s.Y[i-1]))
			}
			points = append(points, at(s.X[i], s.Y[i]))
		}
		if !s.Scatter {
			c.StrokeLines(style, points)
		}
		if s.Marked || s.Scatter || len(points) == 1 {
			dots(c, s.Color, 5.5, points...)
		}
	}
}
