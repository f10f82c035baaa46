package models

import (
	"math"
	"testing"

	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
)

func TestPopArtFollowsItsTargetsAndKeepsEveryValue(t *testing.T) {
	for _, c := range []struct {
		miss  float32
		scale float64
	}{
		{3, math.Sqrt(0.9*4 + 0.1*(100+400)/2)},
		{30, 30}, // never below the errors
	} {
		m := graph.NewModule()
		critic := Architecture{}.New(m, "critic", Inputs{Width: 1}, 1)
		p := NewPopArt(m, "returns", critic)
		follow := m.Program("follow", func(s *graph.Steps) {
			s.Block(func(b *graph.Block) { p.Follow(b.Const([]float32{20, 30}, 2), b.Const([]float32{c.miss, -c.miss}, 2)) })
		})
		values := testutil.Output(m, "values", func(b *graph.Block) graph.Expr {
			return p.Value(critic.Forward(b.Const([]float32{0, 1}, 2, 1)))
		})
		session := testutil.Start(t, graph.Reference(1), m, 0).Set("critic.0.weight", 3).Set("critic.0.bias", 1)
		session.Set("returns.mean", 10).Set("returns.scale", 2).Run(follow, 1)

		testutil.Near(t, "the mean", session.Get("returns.mean"), 1e-5, 11.5)
		testutil.Near(t, "the scale", session.Get("returns.scale"), 1e-5, c.scale)
		testutil.Near(t, "the squared error", session.Get("returns.squared-error"), 1e-5, 0.1*float64(c.miss*c.miss))
		testutil.Near(t, "the values", session.Run(values, 1).Get("values"), 1e-5, 10+2*1, 10+2*(1+3))
	}
}
