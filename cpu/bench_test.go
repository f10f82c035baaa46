package cpu_test

import (
	"testing"

	"github.com/shoal-rl/shoal/cpu"
)

func BenchmarkPeak(b *testing.B) {
	for _, e := range cpu.All(1) {
		b.Run(e.Name(), func(b *testing.B) { b.ReportMetric(e.Peak()/1e9, "GFLOP/s") })
	}
}
