package study_test

import (
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/study"
)

// BenchmarkExtras shows what curves and exact scores add to the cheapest learner.
func BenchmarkExtras(b *testing.B) {
	for _, extras := range []string{"exact=false curves.points=0", "exact=false", "exact=true"} {
		c := parse(b, "{seeds: 1024, agents: [{kind: rule}, {kind: tabular}]}", strings.Fields(extras+" workers=1")...)
		b.Run(extras, func(b *testing.B) {
			for b.Loop() {
				if _, err := study.Run(b.Context(), c, cpu.New(1), nil); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
