//go:build gpu

package cuda

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
	"github.com/shoal-rl/shoal/study"
	"github.com/shoal-rl/shoal/study/results"
)

// Episodes are drawn from assets of different lengths, training stops early, and the policy is asked about each asset.
func TestCardTradesManyAssetsAsTheCPUDoes(t *testing.T) {
	dir := t.TempDir()
	for asset, bars := range []int{90, 70, 90} {
		testutil.PriceFile(t, dir, fmt.Sprint("A", asset, ".csv"), testutil.Reverting(uint64(asset), bars, 100, 0.5))
	}
	const text = "{seeds: 2, drawn_seeds: 0, env: {kind: prices, file: ., train_bars: 40, folds: 1, episode: 8, stops: 2, %s}, agents: [%s]}"
	for env, agent := range map[string]string{
		"sizes: 2": "{kind: tabular, steps: 100, bands: 2}",
		"sizes: 0": "{kind: momentum, horizon: 3}",
	} {
		c := must(study.Parse(filepath.Join(dir, "study.yaml"), strings.NewReader(fmt.Sprintf(text, env, agent))))
		record := func(e graph.Executor) string {
			var csv strings.Builder
			check(t, run(t, c, e).Ledger.WriteFile(&csv, results.BarsFile))
			return csv.String()
		}
		if got, want := record(open(t, graph.Float32, allShared)), record(cpu.New(1)); got != want {
			t.Errorf("with %s, on the card:\n%s\non the CPU:\n%s", env, got, want)
		}
	}
}
