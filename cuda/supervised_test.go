//go:build gpu

package cuda

import (
	"path/filepath"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
	"github.com/shoal-rl/shoal/study"
)

// supervisedStudies have each kind of data and of model, as small as they come.
var supervisedStudies = map[string]string{
	"factors": `{seeds: 2, data: {kind: factors, assets: 4, factors: 1, curvature: 0.3, examples: 40, test_examples: 30, error_rate: 0.1},
  agents: [{kind: autoencoder, epochs: 2, hidden: [8], denoising: 0.1}]}`,
	"gaps": `{seeds: 1, data: {kind: panel, file: ., code: 1}, agents: [{kind: pca}, {kind: autoencoder, epochs: 2, linear: true}]}`,
	"garch": `{seeds: 2, data: {kind: garch, examples: 100, test_examples: 100},
  agents: [{kind: ewma}, {kind: har}, {kind: mlp, epochs: 2, hidden: [8], early_stopping: true}]}`,
}

func TestCardFitsSupervisedStudiesAsTheCPUDoes(t *testing.T) {
	dir := t.TempDir()
	for i, bars := range []int{80, 80, 80, 50} {
		testutil.PriceFile(t, dir, string(rune('A'+i))+".csv", testutil.Reverting(uint64(i), bars, 100, 0.9))
	}
	atBothPrecisions(t, func(t *testing.T, precision graph.Precision) {
		e := open(t, precision, allShared)
		tolerance := map[graph.Precision]float64{graph.Float32: 1e-3, graph.TF32: 0.02}[precision]
		for name, text := range supervisedStudies {
			c := must(study.Parse(filepath.Join(dir, "study.yaml"), strings.NewReader(text)))
			got, want := run(t, c, e), run(t, c, cpu.New(1))
			for i, scores := range want.Scores {
				for metric, values := range scores.Values {
					if onCard := got.Scores[i].Values[metric]; !floats.EqualApprox(onCard, values, tolerance) {
						t.Errorf("%s: %s has the %s %v on the card, and %v on the CPU", name, scores.Agent, metric, onCard, values)
					}
				}
			}
		}
	})
}
