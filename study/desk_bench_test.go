package study_test

import (
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
	"github.com/shoal-rl/shoal/study"
)

// BenchmarkManyAssets reads a folder of assets with 5,000 bars each, and runs a study of 2 seeds of default PPO on them pooled.
func BenchmarkManyAssets(b *testing.B) {
	for _, assets := range []int{50, 500} {
		b.Run(fmt.Sprint(assets), func(b *testing.B) {
			dir := b.TempDir()
			for asset := range assets {
				testutil.PriceFile(b, dir, fmt.Sprintf("A%03d.csv", asset), geometric(uint64(asset), 5000, 1))
			}
			const text = "seeds: 2\nenv: {kind: prices, file: .}\nagents: [{kind: ppo}]"
			for b.Loop() {
				c, err := study.Parse(filepath.Join(dir, "s.yaml"), strings.NewReader(text))
				testutil.Must(b, err)
				_, err = study.Run(b.Context(), c, cpu.New(0), nil)
				testutil.Must(b, err)
			}
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			b.ReportMetric(float64(memory.Sys)/1e6, "MB-reserved")
		})
	}
}
