//go:build linux

package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/study"
)

// BenchmarkConfigs times shoal alone, in this process, for use with -cpuprofile.
func BenchmarkConfigs(b *testing.B) {
	paths, err := filepath.Glob("../configs/bench/*.yaml")
	if err != nil {
		b.Fatal(err)
	}
	for _, path := range paths {
		config, err := study.Load(path)
		if err != nil {
			b.Fatal(err)
		}
		name := strings.TrimSuffix(filepath.Base(path), ".yaml")
		kind, _, _ := strings.Cut(name, "-")
		for _, e := range cpu.All(1) {
			kernels := strings.Trim(e.Name(), "cpu ()")
			b.Run(name+"/"+kernels, func(b *testing.B) {
				var steps, seconds float64
				for b.Loop() {
					results, err := study.Run(b.Context(), config, e, nil)
					if err != nil {
						b.Fatal(err)
					}
					agent := recordOf(results, kind)
					steps += float64(config.Seeds * agent.Steps)
					seconds += agent.TrainSeconds
				}
				b.ReportMetric(steps/seconds, "steps/s")
			})
		}
	}
}
