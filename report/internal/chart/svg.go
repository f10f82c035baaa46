package chart

import (
	"fmt"
	"html"
	"html/template"
	"image/color"
	"math"
	"strings"
	"unicode"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

const (
	width    vg.Length = 360
	fontSize vg.Length = 11
)

var (
	dark   = color.NRGBA{0x1f, 0x29, 0x33, 0xff}
	muted  = color.NRGBA{0x52, 0x5e, 0x6b, 0xff}
	border = color.NRGBA{0x9a, 0xa5, 0xb1, 0xff}
	faint  = color.NRGBA{0xe8, 0xeb, 0xef, 0xff}
	white  = color.NRGBA{0xff, 0xff, 0xff, 0xff}
)

// A Style is how one thing is drawn in every chart.
type Style struct {
	Color  color.NRGBA
	Dashes []vg.Length
}

func (s Style) line(width vg.Length) draw.LineStyle {
	return draw.LineStyle{Color: s.Color, Width: width, Dashes: s.Dashes}
}

func (s Style) tint(opacity float64) color.NRGBA {
	s.Color.A = uint8(255 * opacity)
	return s.Color
}

// Hex is a colour as CSS writes it.
func Hex(c color.Color) string {
	n := color.NRGBAModel.Convert(c).(color.NRGBA)
	return fmt.Sprintf("#%02x%02x%02x", n.R, n.G, n.B)
}

func solid(c color.Color, width vg.Length) draw.LineStyle {
	return draw.LineStyle{Color: c, Width: width}
}

func textStyle(c color.Color, x text.XAlignment, y text.YAlignment) text.Style {
	return text.Style{
		Color: c, XAlign: x, YAlign: y, Handler: plot.DefaultTextHandler,
		Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: fontSize},
	}
}

// shorten cuts the middle out of a text that would be wider than room. Names
// that are much alike mostly differ at an end.
func shorten(s string, room vg.Length) string {
	letters := []rune(s)
	var used vg.Length
	for _, r := range letters {
		used += advance(r)
	}
	if used <= room {
		return s
	}
	head, tail := 0, len(letters)
	for used = advance('…'); ; {
		next := head
		if head > len(letters)-tail {
			next = tail - 1
		}
		used += advance(letters[next])
		if used > room {
			return string(letters[:head]) + "…" + string(letters[tail:])
		}
		if next == head {
			head++
		} else {
			tail--
		}
	}
}

// unmeasured is true of most scripts, which the browser draws in a font that we do not have.
func unmeasured(r rune) bool {
	return r > unicode.MaxLatin1 && !unicode.In(r, unicode.Greek, unicode.Cyrillic, unicode.Pd) && r != '−' && r != '…'
}

// advance is a letter's width, or else the room of an emoji.
func advance(r rune) vg.Length {
	if unmeasured(r) {
		return 1.25 * fontSize
	}
	return textStyle(dark, 0, 0).Width(string(r))
}

// A layer is a function as a [plot.Plotter]. It is given the data's area, and the
// place there of a point of the data.
type layer func(c draw.Canvas, at func(x, y float64) vg.Point)

func (l layer) Plot(c draw.Canvas, p *plot.Plot) {
	toX, toY := p.Transforms(&c)
	l(c, func(x, y float64) vg.Point { return vg.Point{X: tenths(toX(x)), Y: tenths(toY(y))} })
}

// tenths drops digits that would only make the file longer.
func tenths(l vg.Length) vg.Length { return vg.Length(math.Round(float64(l)*10) / 10) }

func fillBox(c draw.Canvas, fill color.Color, from, to vg.Point) {
	c.SetColor(fill)
	c.Fill(vg.Rectangle{Min: from, Max: to}.Path())
}

// dots draws any number of points as one path, whose round caps are the dots.
func dots(c draw.Canvas, fill color.Color, diameter vg.Length, points ...vg.Point) {
	if len(points) == 0 {
		return
	}
	var path vg.Path
	for _, p := range points {
		path.Move(p)
		path.Close()
	}
	c.SetLineStyle(solid(fill, diameter))
	c.Stroke(path)
}

// The page's style sheet sets the font once, where the library would in every label.
const fontOfEachLabel = `style="font-family:Liberation Sans;font-variant:normal;font-weight:normal;font-style:normal;`

// A measuring canvas holds each label to the width that it was laid out with. A reader
// who has no font like Arial would otherwise see a figure's last digits cut off.
type measuring struct {
	*vgsvg.Canvas
	lengths []string // an attribute for each label, in order
}

func (m *measuring) FillString(face font.Face, at vg.Point, label string) {
	length := ""
	if !strings.ContainsFunc(label, unmeasured) {
		length = fmt.Sprintf(`textLength="%.1f" lengthAdjust="spacingAndGlyphs" `, face.Width(label))
	}
	m.lengths = append(m.lengths, length)
	m.Canvas.FillString(face, at, label)
}

func (m *measuring) svg() string {
	var file strings.Builder
	_, _ = m.WriteTo(&file) // a Builder takes every write
	parts := strings.SplitAfter(file.String(), "<text ")
	for i, length := range m.lengths {
		parts[i] += length
	}
	return strings.Join(parts, "")
}

// svgElement returns an svg element that scales with the page. The library escapes
// every text in it.
func svgElement(alt string, height vg.Length, paint func(draw.Canvas)) template.HTML {
	const margin = 3
	canvas := &measuring{Canvas: vgsvg.New(width, height)}
	paint(draw.Crop(draw.New(canvas), margin, -margin, margin, -margin))
	_, body, _ := strings.Cut(canvas.svg(), "<g ")
	return template.HTML(fmt.Sprintf(
		`<svg class="chart" role="img" aria-label="%s" viewBox="0 0 %.0f %.0f" stroke-linecap="round" stroke-linejoin="round"><g %s`,
		html.EscapeString(alt), width, height, strings.ReplaceAll(body, fontOfEachLabel, `style="`)))
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }
