package report

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/figure"
	"github.com/shoal-rl/shoal/study/results"
)

// A drawing makes up the figure of one seed of the agent at a place in the record.
type drawing func(agent, seed int, random *rand.Rand) figure.Figure

// drawn returns a run in which every agent has a picture of each title, for all its seeds.
func (s sketch) drawn(drawings map[string]drawing, titles ...string) *results.Run {
	r := s.run()
	random := rand.New(rand.NewPCG(3, 4))
	for agent := range r.Pictures {
		r.Pictures[agent].Pictures = nil
		for _, title := range titles {
			p := results.Picture{Title: title, Caption: "How to read " + title + "."}
			for seed := range s.seeds {
				p.Seeds = append(p.Seeds, seed)
				p.Figures = append(p.Figures, drawings[title](agent, seed, random))
			}
			r.Pictures[agent].Pictures = append(r.Pictures[agent].Pictures, p)
		}
	}
	return r
}

func plotted(label string, style figure.Style, f func(x float64) float64) figure.Line {
	line := figure.Line{Label: label, Style: style}
	for x := -10.0; x <= 10; x++ {
		line.X = append(line.X, float32(x))
		line.Y = append(line.Y, float32(f(x)))
	}
	return line
}

func onePane(x, y string, lines ...figure.Line) figure.Figure {
	return figure.Figure{X: x, Panes: []figure.Pane{{Y: y, Lines: lines}}}
}

func manyChoices(rows, choices int) drawing {
	return func(_, seed int, _ *rand.Rand) figure.Figure {
		m := &figure.Map{From: 0, To: 1, Y: "row", Choices: numbered("choice %d", choices)}
		for i, name := range numbered("%d", rows) {
			row := figure.Row{Label: name, Marks: []figure.Mark{{Label: "limit", At: 0.5}}}
			for column := range 100 {
				row.Choices = append(row.Choices, min(column+i+seed, 99)*choices/100)
			}
			m.Rows = append(m.Rows, row)
		}
		return figure.Figure{X: "time", Map: m}
	}
}

var drawings = map[string]drawing{
	"Quotes": func(agent, _ int, random *rand.Rand) figure.Figure {
		slope := 0.05 * (1 + 0.2*float64(agent)*random.NormFloat64())
		return onePane("inventory (lots)", "distance from the mid (ticks)",
			plotted("optimal bid", figure.Reference, func(x float64) float64 { return 1 + 0.05*x }),
			plotted("optimal ask", figure.Reference, func(x float64) float64 { return 1 - 0.05*x }),
			plotted("bid", "", func(x float64) float64 { return 1.1 + slope*x }),
			plotted("ask", "", func(x float64) float64 { return 1.1 - slope*x }))
	},
	"Paths": func(_, _ int, random *rand.Rand) figure.Figure {
		var paths []figure.Line
		for range 20 {
			paths = append(paths, randomWalk(200, "", random))
		}
		return onePane("step", "inventory", paths...)
	},
	"Histogram": func(agent, _ int, random *rand.Rand) figure.Figure {
		width := float64(10+5*agent) + random.Float64()*4*float64(agent)
		return onePane("return", "share of episodes", plotted("", figure.Bars, func(x float64) float64 { return 0.01 + math.Exp(-x*x/width)/width }))
	},
	"Weights": func(_, seed int, _ *rand.Rand) figure.Figure {
		var lines []figure.Line
		for i, name := range numbered("asset %d", 5) {
			lines = append(lines, plotted(name, "", func(x float64) float64 { return float64(i) + math.Sin(x/3+float64(i)+float64(seed)/9) }))
		}
		return onePane("step", "weight", lines...)
	},
	"Twelve choices": manyChoices(2, 12),
	"Many rows":      manyChoices(41, 20),
	"Gaps": func(agent, _ int, _ *rand.Rand) figure.Figure {
		nowhere := func(float64) float64 { return math.NaN() }
		if agent == 0 {
			return onePane("x", "y", plotted("", figure.Bars, nowhere), plotted("", "", nowhere), figure.Line{})
		}
		f := onePane("x", "y", plotted("", figure.Steps, math.Log), plotted("", figure.Bars, math.Log))
		f.Panes[0].Lines[0].X[15] = float32(math.Inf(1))
		f.Panes[0].Ticks = []figure.Mark{{Label: "one", At: 1}, {Label: "never", At: math.Inf(1)}}
		return f
	},
	"Endless map": func(agent, seed int, random *rand.Rand) figure.Figure {
		f := manyChoices(2, 2)(agent, seed, random)
		f.Map.Rows[0].Marks[0] = figure.Mark{Label: "never", At: math.NaN()}
		if agent == 0 {
			f.Map.To = math.Inf(1)
		}
		return f
	},
	markup[0]: func(_, _ int, _ *rand.Rand) figure.Figure {
		f := onePane(markup[1], markup[2], plotted(markup[3], "", math.Sin))
		f.Panes[0].Ticks = []figure.Mark{{Label: "<b>"}}
		return f
	},
}

func init() {
	awkward["pictures"] = func() []*results.Run {
		titles := []string{"Quotes", "Paths", "Histogram", "Weights", "Twelve choices", "Many rows", "Gaps", "Endless map", markup[0]}
		return []*results.Run{usual().with(func(s *sketch) { s.seeds, s.tests = 4, s.tests[:1] }).drawn(drawings, titles...)}
	}
}

// blockOf returns the first block of one of the drawings.
func blockOf(title string) block {
	v := newView([]*results.Run{usual().drawn(drawings, title)})
	return slices.Collect(v.pictureSections()[0].blocks)[0]
}

func TestEachTitleHasASection(t *testing.T) {
	page := render(t, usual().drawn(drawings, "Quotes", "Paths", markup[0]))
	if got := matches(`<section id="picture\d">\s*<h2>(.*)</h2>`, page); !slices.Equal(got, []string{"Quotes", "Paths", markup[0]}) {
		t.Errorf("the sections are %q", got)
	}
	wantText(t, page, "How to read Quotes.", "Quotes: ppo, against inventory (lots). Distance from the mid (ticks) lies between")
	for _, name := range markup {
		if strings.Contains(page, name) {
			t.Errorf("%s is in the page as it stands", name)
		}
	}
}

func TestSeedsAreOverlaidAndReferencesDrawnOnce(t *testing.T) {
	b := blockOf("Quotes")
	var legend []string
	for _, key := range b.Legend {
		legend = append(legend, fmt.Sprint(key.Name, " ", key.Color, " ", strings.Count(strings.ToLower(string(b.Panels[2].Chart)), "stroke:"+key.Color), " ", key.Dashes))
	}
	// Eight seeds have a line each, and the two black lines are there once.
	want := []string{"bid #332288 8 ", "ask #cc6677 8 ", "optimal bid #14181d 2 6 4", "optimal ask #14181d 2 0.5 3.5"}
	if !slices.Equal(legend, want) {
		t.Errorf("got %q; want %q", legend, want)
	}
}

func TestAgentsShareTheirScales(t *testing.T) {
	for _, title := range []string{"Quotes", "Paths", "Histogram"} {
		labels := func(p panel) []string { return matches(`(?s)(<text .*?)</text>`, string(p.Chart)) }
		panels := blockOf(title).Panels
		if first, last := labels(panels[0]), labels(panels[2]); len(first) < 6 || !slices.Equal(first, last) {
			t.Errorf("%s has the axes %q and %q", title, first, last)
		}
	}
}

func TestADozenChoicesHaveDistinctFills(t *testing.T) {
	var colors []string
	for _, key := range blockOf("Twelve choices").Legend {
		colors = union(colors, key.Color)
	}
	if len(colors) != 12+1 { // and the mark's
		t.Errorf("the legend has the colours %v", colors)
	}
}

func TestAMapShowsTheSharesOfSeeds(t *testing.T) {
	var seeds []figure.Figure
	for _, row := range [][]int{{0, 0, 1}, {0, 1, 1}, {0, 1, 1}, {0, 1, 0}} {
		seeds = append(seeds, figure.Figure{Map: &figure.Map{Choices: []string{"a", "b"}, Rows: []figure.Row{{Choices: row}}}})
	}
	if got := fmt.Sprint(choiceShares(seeds, 0)); got != "[[1 0.25 0.25] [0 0.75 0.75]]" {
		t.Error(got)
	}
}

func TestWhatIsNotFiniteIsSavedAndLeftOut(t *testing.T) {
	r := usual().drawn(drawings, "Gaps", "Endless map")
	page := render(t, r)
	if bad := regexp.MustCompile(`.{0,40}(NaN|Inf|%!|>never<).{0,20}`).FindString(page); bad != "" {
		t.Errorf("the page has %q", bad)
	}
	var saved strings.Builder
	if err := r.WriteFile(&saved, results.PicturesFile); err != nil {
		t.Fatal(err)
	}
	r.Pictures = nil
	if err := json.Unmarshal([]byte(saved.String()), &r.Pictures); err != nil {
		t.Fatal(err)
	}
	if render(t, r) != page {
		t.Error("the saved pictures are drawn otherwise")
	}
}

func TestLargePicturesAreThinnedAndSaySo(t *testing.T) {
	long := map[string]drawing{"Long": func(_, _ int, random *rand.Rand) figure.Figure {
		return onePane("step", "price", randomWalk(50_000, "", random))
	}}
	page := render(t, usual().with(func(s *sketch) { s.seeds = 2 }).drawn(long, "Long"))
	wantText(t, page, "seed 0, one point in 5")
	if title := blockOf("Paths").Panels[0].Title; title != "2 of 8 seeds" || len(page) > 1e6 {
		t.Errorf("20 paths are drawn for %s, and a long one takes %d bytes", title, len(page))
	}
}
