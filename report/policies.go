package report

import (
	"fmt"
	"image/color"
	"slices"

	"gonum.org/v1/plot/vg"

	"github.com/shoal-rl/shoal/report/internal/chart"
	"github.com/shoal-rl/shoal/study/results"
)

var (
	positions = []string{"short", "flat", "long"}
	// positionFills are none of the agents' hues, and differ in grey too.
	positionFills = []color.NRGBA{{0xe9, 0xc4, 0x8a, 0xff}, {0xe9, 0xec, 0xef, 0xff}, {0x93, 0x8c, 0xc6, 0xff}}
	// optimumDashes tell the optima of different metrics apart.
	optimumDashes = [][]vg.Length{nil, {0.5, 3.5}}
)

func (v *view) policies(yield func(block) bool) {
	for _, m := range v.markets {
		entries, notes := drawn(slices.DeleteFunc(slices.Clone(m.entries), func(e entry) bool { return len(e.portrait().Maps) == 0 }))
		b := block{
			Heading: m.label, Notes: notes,
			Caption: "Find the position held on the left and the spread below: the colour is the position that the agent takes next. " +
				"Where seeds disagree, each colour's height is its share of them.",
		}
		for i, name := range positions {
			b.Legend = append(b.Legend, key{Name: "next: " + name, Color: chart.Hex(positionFills[i]), Shape: "box"})
		}
		for _, e := range entries {
			maps := e.portrait().Maps
			ribbons := make([]chart.Ribbon, len(positions))
			for held, name := range positions {
				ribbons[held] = chart.Ribbon{Name: name, Shares: choices(maps, held)}
			}
			for i, best := range e.run.Record.Markets[e.market].Optima {
				if !best.Enter.Known() {
					continue
				}
				ink := chart.Ink{Color: greys["optimal"], Dashes: optimumDashes[i%len(optimumDashes)]}
				b.Legend = union(b.Legend, []key{lineKey(thresholdsName(e.run, best), ink)})
				for held, spreads := range thresholds(best) {
					for _, x := range spreads {
						ribbons[held].Marks = append(ribbons[held].Marks, chart.Level{Ink: ink, Value: x})
					}
				}
			}
			slices.Reverse(ribbons)
			alt := fmt.Sprintf("The position that %s takes, by spread and by the position held. %s", e.name(), describe(maps[0]))
			b.Panels = append(b.Panels, panel{
				Title: sample(len(maps), e.run.Record.Seeds), Key: e.key(),
				Chart: chart.Ribbons(alt, "spread (price units)", "position held", maps[0].From, maps[0].To, positionFills, ribbons),
			})
		}
		if len(b.Legend) > len(positions) {
			b.Caption += " Black lines are where the best policies for the training market change position."
		}
		if !yield(b) {
			return
		}
	}
}

func sample(drawn, seeds int) string {
	if drawn == seeds {
		return plural(seeds, "seed")
	}
	return count(drawn) + " of " + plural(seeds, "seed")
}

func thresholdsName(r *run, best results.Optimum) string {
	name := fmt.Sprintf("best %s: enter beyond ±%.3g", r.Record.Metric(best.Metric).Label, best.Enter)
	if best.Exit > -best.Enter {
		name += fmt.Sprintf(", go flat within ±%.3g", best.Exit)
	}
	return name
}

// thresholds returns the spreads at which an optimum's choice changes, by the position held.
func thresholds(best results.Optimum) [][]float64 {
	enter, exit := float64(best.Enter), float64(best.Exit)
	return [][]float64{union([]float64{-enter}, []float64{exit}), {-enter, enter}, union([]float64{enter}, []float64{-exit})}
}

// choices returns the share of seeds that take each position, along the spread.
func choices(maps []results.PolicyMap, held int) [][]float64 {
	shares := make([][]float64, len(positions))
	for i := range shares {
		shares[i] = make([]float64, len(maps[0].Next[held]))
	}
	for _, m := range maps {
		for column, next := range m.Next[held] {
			shares[next+1][column] += 1 / float64(len(maps))
		}
	}
	return shares
}

// describe says in words what a seed does from a flat position.
func describe(m results.PolicyMap) string {
	const most = 6
	flat := m.Next[1]
	text := fmt.Sprintf("When flat, seed %d chooses %s", m.Seed, positions[flat[0]+1])
	for i, said := 1, 0; i < len(flat) && said < most; i++ {
		if flat[i] != flat[i-1] {
			text += fmt.Sprintf(", then %s from a spread of %.2g", positions[flat[i]+1], m.Spread(i))
			said++
		}
	}
	return text + "."
}
