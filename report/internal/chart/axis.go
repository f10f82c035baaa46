package chart

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// An Axis spans the data and whatever else it is told to cover.
type Axis struct {
	Label string
	Cover []float64   // values to include, so that several charts share a scale
	Ticks []plot.Tick // round numbers, if there are none
	Log   bool        // for [Lines], which leaves out what is not above zero
	Plain bool        // write thousands in full, as years are
	Tight bool        // leave no margin beyond the data
	Few   bool        // have few ticks, for a short axis
}

// Extent returns the least and the greatest finite value, or nothing.
func Extent(lists ...[]float64) []float64 {
	low, high := math.Inf(1), math.Inf(-1)
	for _, list := range lists {
		for _, x := range list {
			if finite(x) {
				low, high = min(low, x), max(high, x)
			}
		}
	}
	if low > high {
		return nil
	}
	return []float64{low, high}
}

func (a Axis) span(data ...[]float64) (low, high float64) {
	extent := Extent(append(data, a.Cover)...)
	if extent == nil {
		extent = []float64{1, 1}
	}
	low, high = extent[0], extent[1]
	size := max(math.Abs(low), math.Abs(high))
	margin := 0.04 * (high - low)
	switch {
	case size == 0:
		margin = 1
	case high-low < 1e-5*size: // equal, to the digits of a float32
		margin = 0.1 * size
	case a.Tight:
		margin = 0
	}
	return low - margin, high + margin
}

// apply sets up one axis of a plot, which has that much room along it.
func (a Axis) apply(to *plot.Axis, room vg.Length, data ...[]float64) {
	to.Min, to.Max = a.span(data...)
	if a.Ticks == nil && a.Log {
		a.Ticks = powerTicks(math.Pow(10, to.Min), math.Pow(10, to.Max))
	} else if a.Ticks == nil {
		a.Ticks = roundTicks(to.Min, to.Max)
		if a.Few {
			a.Ticks = thinned(a.Ticks)
		}
	}
	for i, tick := range a.Ticks {
		if a.Plain && tick.Label != "" {
			a.Ticks[i].Label = strconv.FormatFloat(tick.Value, 'f', -1, 32)
		}
	}
	if a.Log {
		a.Ticks = slices.Clone(a.Ticks)
		for i := range a.Ticks {
			a.Ticks[i].Value = math.Log10(a.Ticks[i].Value)
		}
	}
	to.Tick.Marker = plot.ConstantTicks(a.Ticks)
	to.Label.Text = shorten(a.Label, room)
	to.Label.Padding = 5
	to.Label.TextStyle = textStyle(dark, to.Label.TextStyle.XAlign, to.Label.TextStyle.YAlign)
	to.Tick.Label = textStyle(muted, to.Tick.Label.XAlign, to.Tick.Label.YAlign)
	to.LineStyle, to.Tick.LineStyle = solid(border, 0.7), solid(border, 0.7)
	to.Tick.Length, to.Padding = 3, 0
}

func newPlot() *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	return p
}

// roundTicks are multiples of 1, 2 or 5 times a power of ten. The library's own
// are as few as two, and its labels for near values can be alike.
func roundTicks(low, high float64) []plot.Tick {
	const most = 7
	power := int(math.Floor(math.Log10((high - low) / most)))
	step := math.Pow10(power)
	for _, factor := range []float64{2, 2.5, 2} {
		if (high-low)/step >= most {
			step *= factor
		}
	}
	var ticks []plot.Tick
	for i := math.Ceil(low / step); i*step <= high; i++ {
		tick := plot.Tick{Value: i * step, Label: Number(i * step)}
		if decimals := -int(math.Floor(math.Log10(step) + 0.01)); decimals > 0 && decimals <= 6 && i != 0 {
			tick.Label = strings.Replace(strconv.FormatFloat(tick.Value, 'f', decimals, 64), "-", "−", 1)
		}
		ticks = append(ticks, tick)
	}
	longest := slices.MaxFunc(ticks, func(a, b plot.Tick) int { return len(a.Label) - len(b.Label) })
	if len(ticks)*len(longest.Label) > 50 {
		for i := 1; i < len(ticks); i += 2 {
			ticks[i].Label = ""
		}
	}
	return ticks
}

// thinned keeps the tick at zero, and those at the ends that are well clear of it.
func thinned(ticks []plot.Tick) (kept []plot.Tick) {
	clearance := (ticks[len(ticks)-1].Value - ticks[0].Value) / 3
	for i, tick := range ticks {
		atEnd := i == 0 || i == len(ticks)-1
		if tick.Value == 0 || atEnd && math.Abs(tick.Value) >= clearance {
			kept = append(kept, plot.Tick{Value: tick.Value, Label: Number(tick.Value)})
		}
	}
	return kept
}

// powerTicks are the powers of ten, and three times them if they are few.
func powerTicks(low, high float64) []plot.Tick {
	var ticks []plot.Tick
	for power := int(math.Floor(math.Log10(low))); math.Pow10(power) <= high; power++ {
		for _, factor := range []float64{1, 3} {
			if x := factor * math.Pow10(power); x >= low && x <= high && (factor == 1 || high/low < 3000) {
				ticks = append(ticks, plot.Tick{Value: x, Label: Number(x)})
			}
		}
	}
	return ticks
}

// Number is a short form of a round number, such as 250k or −0.02.
func Number(x float64) string {
	suffix := ""
	switch size := math.Abs(x); {
	case size == 0:
		return "0"
	case size >= 1e6 && size < 1e12:
		x, suffix = x/1e6, "M"
	case size >= 1e3 && size < 1e6:
		x, suffix = x/1e3, "k"
	}
	return strings.ReplaceAll(strconv.FormatFloat(x, 'g', 7, 64), "-", "−") + suffix
}

// Categories is an axis with one place for each name, at 0, 1 and so on.
func Categories(label string, names []string, room vg.Length) Axis {
	a := Axis{Label: label, Cover: []float64{-0.5, float64(len(names)) - 0.5}, Tight: true}
	for i, name := range names {
		a.Ticks = append(a.Ticks, plot.Tick{Value: float64(i), Label: shorten(name, room)})
	}
	return a
}

// gridLines rules the data's area at the ticks of one axis, and darker at zero.
func gridLines(axis *plot.Axis, vertical bool) layer {
	return func(c draw.Canvas, _ func(x, y float64) vg.Point) {
		for _, t := range axis.Tick.Marker.Ticks(axis.Min, axis.Max) {
			style := solid(faint, 0.7)
			if t.Value == 0 {
				style.Color = border
			}
			if at := axis.Norm(t.Value); vertical {
				c.StrokeLine2(style, c.X(at), c.Min.Y, c.X(at), c.Max.Y)
			} else {
				c.StrokeLine2(style, c.Min.X, c.Y(at), c.Max.X, c.Y(at))
			}
		}
	}
}

// inverted puts the first of some categories at the top.
var inverted = plot.InvertedScale{Normalizer: plot.LinearScale{}}
