package models_test

import (
	"testing"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
	"github.com/shoal-rl/shoal/models"
)

func BenchmarkOrthogonal256(b *testing.B) {
	m := graph.NewModule()
	p := m.Program("init", func(s *graph.Steps) { models.Orthogonal(s, m.Float("w", 256, 256), 1) })
	r := testutil.Start(b, cpu.New(1), m, 0)
	for b.Loop() {
		r.Run(p, 1)
	}
}
