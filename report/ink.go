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

// hues are Okabe and Ito's, which colour-blind readers can tell apart.
var hues = []color.NRGBA{
	{0x00, 0x72, 0xb2, 0xff}, {0xd5, 0x5e, 0x00, 0xff}, {0x00, 0x9e, 0x73, 0xff},
	{0xcc, 0x79, 0xa7, 0xff}, {0xe6, 0x9f, 0x00, 0xff}, {0x56, 0xb4, 0xe9, 0xff},
}

// greys are for the first agent of each of these kinds, so that colour means a learner.
var greys = map[string]color.NRGBA{
	"rule": {0x80, 0x88, 0x92, 0xff}, "optimal": {0x14, 0x18, 0x1d, 0xff}, "flat": {0xc3, 0xc9, 0xd0, 0xff}, "buy-and-hold": {0x45, 0x3c, 0x33, 0xff},
}

// patterns tell the lines of one agent's runs apart.
var patterns = [][]vg.Length{nil, {6, 4}, {0.5, 3.5}, {9, 4, 0.5, 4}}

// A palette gives each agent's name one colour, in all runs.
type palette struct {
	names  []string
	colors map[string]color.NRGBA
}

func newPalette(runs []*results.Run) palette {
	p := palette{colors: map[string]color.NRGBA{}}
	var kinds []string
	learners := 0
	for _, r := range runs {
		for _, a := range r.Record.Agents {
			if slices.Contains(p.names, a.Name) {
				continue
			}
			c, grey := greys[a.Kind]
			if !grey || slices.Contains(kinds, a.Kind) {
				c = nthColor(learners)
				learners++
			}
			p.names, kinds, p.colors[a.Name] = append(p.names, a.Name), append(kinds, a.Kind), c
		}
	}
	return p
}

// nthColor goes round the hues, in another shade each time.
func nthColor(n int) color.NRGBA {
	shades := []float64{0, -0.35, 0.25, -0.55, -0.18, 0.12} // towards black, or white
	c, shade := hues[n%len(hues)], shades[n/len(hues)%len(shades)]
	for _, channel := range []*uint8{&c.R, &c.G, &c.B} {
		room := float64(*channel)
		if shade > 0 {
			room = 255 - room
		}
		*channel = uint8(float64(*channel) + shade*room)
	}
	return c
}

func (p palette) inks(run int) map[string]chart.Ink {
	inks := map[string]chart.Ink{}
	for name, c := range p.colors {
		inks[name] = chart.Ink{Color: c, Dashes: patterns[run%len(patterns)]}
	}
	return inks
}

// asLevel is the ink for a line that stands for a fixed value.
func asLevel(ink chart.Ink) chart.Ink {
	if ink.Dashes == nil {
		ink.Dashes = []vg.Length{3, 3}
	}
	return ink
}

// A key is one item of a legend.
type key struct {
	Name, Color string
	Shape       string // dot, box or line
	Dashes      string
}

func dotKey(name string, ink chart.Ink) *key {
	return &key{Name: name, Color: chart.Hex(ink.Color), Shape: "dot"}
}

func lineKey(name string, ink chart.Ink) key {
	var dashes []string
	for _, d := range ink.Dashes {
		dashes = append(dashes, strconv.FormatFloat(float64(d), 'g', -1, 64))
	}
	return key{name, chart.Hex(ink.Color), "line", strings.Join(dashes, " ")}
}
