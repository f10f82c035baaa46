package report

import (
	"cmp"
	"fmt"
	"slices"

	"gonum.org/v1/plot"

	"github.com/shoal-rl/shoal/report/internal/chart"
	"github.com/shoal-rl/shoal/study/results"
)

// What is drawn of one agent's findings. The run folder's files have the rest.
const (
	drawnFindings = 8 // beyond which each setting shows one agent's
	drawnAssets   = 20
	drawnFactors  = 6
	listedMisses  = 10
	listedAssets  = 5
	outlineHeight = 110
)

// factors has a block for each agent and setting of a study of a panel. If those are many, it has each setting's best agent.
func (v *view) factors(yield func(block) bool) {
	for _, r := range v.runs {
		findings := r.Summary.Factors
		if best := r.bestFindings(); len(findings) > drawnFindings && len(best) < len(findings) {
			note := fmt.Sprintf("Of %d fits, these are the %d with the highest mean R² in their settings. "+
				"factors.csv, loadings.csv and worst.csv have them all.", len(findings), len(best))
			if !yield(block{Notes: []string{note}}) {
				return
			}
			findings = best
		}
		for _, f := range findings {
			b := block{
				Heading: joined(f.Agent, r.label, f.Setting, fmt.Sprint("seed ", f.Seed)),
				Caption: "Each factor has a deviation of 1 on the training rows, " +
					"and a loading is what that moves an asset by, in its own deviations. " +
					"A date's error is the root mean square over the assets, planted errors included. " +
					"factors.csv, loadings.csv and worst.csv have more.",
				Tables: []*table{worstValues(f), worstAssets(f)},
			}
			addLoadings(&b, f)
			addOutline(&b, f, r.style(f.Agent))
			if !yield(b) {
				return
			}
		}
	}
}

// bestFindings has, for each setting, those of the agent whose mean R² is highest with the most examples.
func (r *run) bestFindings() (best []results.Factors) {
	r2 := map[[2]string]results.Number{}
	for _, c := range r.Summary.DataCurves {
		r2[[2]string{c.Agent, c.Label}] = c.Sizes[len(c.Sizes)-1].R2.Mean
	}
	for _, f := range r.Summary.Factors {
		at := slices.IndexFunc(best, func(other results.Factors) bool { return other.Setting == f.Setting })
		if at < 0 {
			best = append(best, f)
		} else if r2[[2]string{f.Agent, f.Setting}] > r2[[2]string{best[at].Agent, f.Setting}] {
			best[at] = f
		}
	}
	return best
}

func addLoadings(b *block, f results.Factors) {
	count := min(len(f.Outline.Sums), drawnFactors)
	factors, assets := chart.Side{Label: "factor"}, chart.Side{}
	for i := range count {
		factors.Values = append(factors.Values, fmt.Sprint(i+1))
	}
	var cells [][]chart.Cell
	for _, asset := range f.Assets[:min(len(f.Assets), drawnAssets)] {
		assets.Values = append(assets.Values, asset.Name)
		var row []chart.Cell
		for _, loading := range asset.Loadings[:count] {
			row = append(row, chart.Cell{Value: min(max(float64(loading), -1), 1), Label: number(ratio, float64(loading))})
		}
		cells = append(cells, row)
	}
	title := "Loadings"
	if len(f.Assets) > drawnAssets {
		title += fmt.Sprintf(" of the first %d of %s", drawnAssets, plural(len(f.Assets), "asset"))
	}
	alt := "Heat map of each asset's loading on each factor. loadings.csv has the figures."
	b.Panels = append(b.Panels, panel{Title: title, Chart: chart.Heat(alt, factors, assets, cells, -1, 1)})
}

// addOutline draws the factors and the errors through the dates.
func addOutline(b *block, f results.Factors, agent chart.Style) {
	o := f.Outline
	places := make([]float64, len(o.Ends))
	for i := range places {
		places[i] = float64(i)
	}
	sums := chart.Pane{Y: chart.Axis{Label: "running sum of a factor"}, Height: paneHeight}
	for i, sum := range o.Sums[:min(len(o.Sums), drawnFactors)] {
		style := chart.Style{Color: rgb(nth(labelColors, i)), Dashes: nth(runDashes, i/len(labelColors))}
		sums.Series = append(sums.Series, chart.Series{Style: style, X: places, Y: float64s(sum), Thin: true})
		b.addLineKey(fmt.Sprint("factor ", i+1), style)
	}
	errors := chart.Pane{Y: chart.Axis{Label: "largest error", Cover: []float64{0}}, Height: outlineHeight}
	sizes := float64s(o.Errors)
	if o.FirstTest > 0 {
		trained := chart.Style{Color: slate}
		errors.Series = append(errors.Series, chart.Series{Style: trained, X: places[:o.FirstTest], Y: sizes[:o.FirstTest], Thin: true})
		b.addLineKey("error in training", trained)
	}
	errors.Series = append(errors.Series, chart.Series{Style: agent, X: places[o.FirstTest:], Y: sizes[o.FirstTest:], Thin: true})
	b.addLineKey("error in the test", agent)

	x := chart.Axis{Tight: true}
	for _, at := range union(nil, len(places)/6, len(places)/2, len(places)*5/6) {
		x.Ticks = append(x.Ticks, plot.Tick{Value: float64(at), Label: o.Ends[at][:min(len(o.Ends[at]), len("2006-01-02"))]})
	}
	alt := "The running sum of each factor, and the largest error of each stretch of dates. factors.csv has the figures."
	b.Panels = append(b.Panels, panel{Title: "Factors and errors", Chart: chart.Lines(alt, x, sums, errors)})
}

func worstValues(f results.Factors) *table {
	t := &table{
		Title: "Values reconstructed worst", Names: 3,
		Head: []string{"date", "asset", "part", "value", "rebuilt", "error (deviations)"},
	}
	value := results.Metric{Decimals: 4}
	for _, m := range f.Worst[:min(len(f.Worst), listedMisses)] {
		part := results.Part(m.Tested)
		if m.Planted {
			part += ", planted"
		}
		t.add(m.Date, m.Asset, part, number(value, m.Value), number(value, m.Rebuilt), signed(ratio, m.Error))
	}
	return t
}

func worstAssets(f results.Factors) *table {
	t := &table{Title: "Assets reconstructed worst", Folded: true, Names: 1, Head: []string{"asset", "R² in the test"}}
	assets := filter(f.Assets, func(a results.AssetFit) bool { return a.R2.Known() })
	slices.SortStableFunc(assets, func(a, b results.AssetFit) int { return cmp.Compare(a.R2, b.R2) })
	for _, a := range assets[:min(len(assets), listedAssets)] {
		t.add(a.Name, percent(a.R2))
	}
	return t
}
