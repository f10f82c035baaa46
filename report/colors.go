package report

import (
	"image/color"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot/vg"

	"github.com/shoal-rl/shoal/report/internal/chart"
	"github.com/shoal-rl/shoal/study/results"
)

var (
	black, grey, slate = rgb(0x14181d), rgb(0x808892), rgb(0x525e6b)

	// hues are Okabe and Ito's, which colour-blind readers can tell apart.
	hues = []uint32{0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9}
	// greys are for the first baselines, so that colour means a learner.
	greys = []uint32{0x808892, 0x14181d, 0xb4bbc4, 0x5c4a38}
	// labelColors are for the labelled lines of a picture. They are Paul Tol's muted ones, and none is an agent's.
	labelColors = []uint32{0x332288, 0xcc6677, 0x117733, 0x999933, 0xaa4499, 0x44aa99, 0x882255, 0x88ccee}
	// fills are for the choices of a map. They are light enough for black marks, and the first three differ in grey too.
	fills = []uint32{0xe9c48a, 0xe9ecef, 0x938cc6, 0x7fbf9b, 0xd9777f, 0x9fd3ee, 0xa5a23c, 0xf3bfdc, 0x4f8fb8, 0xf4ee8e, 0xa8795a, 0x9aa5b1}

	runDashes       = [][]vg.Length{nil, {6, 4}, {0.5, 3.5}, {9, 4, 0.5, 4}} // tell the lines of one agent's runs apart
	markDashes      = [][]vg.Length{nil, {0.5, 3.5}, {6, 4}, {9, 4, 0.5, 4}}
	referenceDashes = [][]vg.Length{{6, 4}, {0.5, 3.5}, {9, 4, 0.5, 4}, {2.5, 3.5}, {14, 4}}
)

func rgb(hex uint32) color.NRGBA {
	return color.NRGBA{uint8(hex >> 16), uint8(hex >> 8), uint8(hex), 0xff}
}

// nth starts a list again once it is used up.
func nth[T any](list []T, n int) T { return list[n%len(list)] }

// choiceFill is the colour of one of so many choices. More than a dozen take theirs in order from a gradient.
func choiceFill(choice, choices int) color.Color {
	if choices > len(fills) {
		return chart.HeatColors[choice*(len(chart.HeatColors)-1)/(choices-1)]
	}
	return rgb(fills[choice])
}

// agentColors gives each agent's name one colour in all runs. It also returns the names, in order.
func agentColors(runs []*results.Run) (colors map[string]color.NRGBA, names []string) {
	colors = map[string]color.NRGBA{}
	baselines := 0
	for _, r := range runs {
		for _, a := range r.Record.Agents {
			if slices.Contains(names, a.Name) {
				continue
			}
			if !a.Learns() && baselines < len(greys) {
				colors[a.Name] = rgb(greys[baselines])
				baselines++
			} else {
				colors[a.Name] = learnerColor(len(names) - baselines)
			}
			names = append(names, a.Name)
		}
	}
	return colors, names
}

// learnerColor goes round the hues, in another shade each time.
func learnerColor(n int) color.NRGBA {
	c := rgb(nth(hues, n))
	shade := nth([]float64{0, -0.35, 0.25, -0.55, -0.18, 0.12}, n/len(hues)) // towards black, or white
	for _, channel := range []*uint8{&c.R, &c.G, &c.B} {
		room := float64(*channel)
		if shade > 0 {
			room = 255 - room
		}
		*channel = uint8(float64(*channel) + shade*room)
	}
	return c
}

// style is how an agent of the run is drawn in every chart.
func (r *run) style(agent string) chart.Style {
	return chart.Style{Color: r.colors[agent], Dashes: r.dashes}
}

// dashed is the style of a line that stands for a fixed value.
func dashed(style chart.Style) chart.Style {
	if style.Dashes == nil {
		style.Dashes = []vg.Length{3, 3}
	}
	return style
}

// A legendKey is one item of a legend.
type legendKey struct {
	Name, Color string
	Shape       string // dot, box or line
	Dashes      string
}

func dotKey(name string, style chart.Style) *legendKey {
	return &legendKey{Name: name, Color: chart.Hex(style.Color), Shape: "dot"}
}

// addLineKey puts a line in the legend, unless it is there already or has no name.
func (b *block) addLineKey(name string, style chart.Style) {
	var dashes []string
	for _, d := range style.Dashes {
		dashes = append(dashes, strconv.FormatFloat(float64(d), 'g', -1, 64))
	}
	if name != "" {
		b.Legend = union(b.Legend, legendKey{name, chart.Hex(style.Color), "line", strings.Join(dashes, " ")})
	}
}
