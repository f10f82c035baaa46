package holdout

import (
	"math"
	"slices"

	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/study/internal/protocol"
	"github.com/shoal-rl/shoal/study/internal/store"
	"github.com/shoal-rl/shoal/study/results"
	"github.com/shoal-rl/shoal/supervised"
)

// This file keeps what a seed finds in a panel, and gives it the panel's names.

// missWords is the size of one of the worst values: its date, its asset, itself, its reconstruction, and 1 if it was planted.
const missWords = 5

// findingFields describes what a row keeps of [supervised.Findings].
func findingFields(labels supervised.Labels, code int) []store.Field {
	dates, assets := len(labels.Dates), len(labels.Assets)
	return []store.Field{
		{Name: "factors", Shape: []int{dates, code}},
		{Name: "date_errors", Shape: []int{dates}},
		{Name: "loadings", Shape: []int{assets, code}},
		{Name: "asset_r2", Shape: []int{assets}},
		{Name: "worst", Shape: []int{supervised.WorstKept, missWords}},
	}
}

// findingFigures has the numbers of those fields, by name. A seed that failed has none.
func findingFigures(f *supervised.Findings) map[string][]float64 {
	if f == nil {
		return map[string][]float64{}
	}
	var worst []float64
	for _, m := range f.Worst {
		planted := 0.0
		if m.Planted {
			planted = 1
		}
		worst = append(worst, float64(m.Date), float64(m.Asset), m.Value, m.Rebuilt, planted)
	}
	return map[string][]float64{
		"factors": f.Factors, "date_errors": f.DateErrors, "loadings": f.Loadings, "asset_r2": f.AssetR2, "worst": worst,
	}
}

// factors reads the findings of the job's first seed that did not fail.
func (j *job) factors() results.Factors {
	labels := j.task.(supervised.Panel).Labels()
	field := func(name string) []float32 { return graph.Floats(j.wordsOf(*j.first, name)) }
	tested := func(date int) bool { return labels.First+date >= j.task.Spec().Examples }
	factors, loadings := field("factors"), field("loadings")
	code := len(loadings) / len(labels.Assets)

	f := results.Factors{Seed: j.first.Seed}
	for i, r2 := range field("asset_r2") {
		f.Assets = append(f.Assets, results.AssetFit{Name: labels.Assets[i], R2: results.Number(r2), Loadings: loadings[i*code : (i+1)*code]})
	}
	for i, size := range field("date_errors") {
		f.Dates = append(f.Dates, results.DateFit{Date: labels.Dates[i], Tested: tested(i), Error: size, Factors: factors[i*code : (i+1)*code]})
	}
	f.Outline = results.OutlineOf(f.Dates)
	for miss := range slices.Chunk(field("worst"), missWords) {
		if math.IsNaN(float64(miss[0])) { // the panel has fewer values than the list has room for
			break
		}
		date, asset := int(miss[0]), int(miss[1])
		value, rebuilt := miss[2], miss[3]
		inOwnUnits := func(x float32) results.Number {
			return results.Number(results.Round(labels.Centres[asset] + labels.Scales[asset]*float64(x)))
		}
		f.Worst = append(f.Worst, results.Miss{
			Date: labels.Dates[date], Asset: labels.Assets[asset], Tested: tested(date),
			Value: inOwnUnits(value), Rebuilt: inOwnUnits(rebuilt), Error: results.Number(value - rebuilt), Planted: miss[4] == 1,
		})
	}
	return f
}

// addFactors gives a judged study of a panel the findings behind each verdict, and the panel's notes.
func (p *plan) addFactors(summary *results.Summary) {
	for _, curve := range summary.DataCurves {
		agent := slices.IndexFunc(p.study.Points[0].Agents, func(a protocol.Agent) bool { return a.Name == curve.Agent })
		j := p.fits[agent][curve.Sizes[len(curve.Sizes)-1].Point].tested
		panel, ok := j.task.(supervised.Panel)
		if !ok || j.first == nil {
			continue
		}
		f := j.factors()
		f.Agent = curve.Agent
		f.Setting = curve.Label
		summary.Factors = append(summary.Factors, f)
		for _, note := range panel.Labels().Notes {
			if !slices.Contains(summary.Notes, note) {
				summary.Notes = append(summary.Notes, note)
			}
		}
	}
}
