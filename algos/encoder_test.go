package algos

import (
	"testing"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/spread"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
)

func TestEncoder(t *testing.T) {
	features := (spread.NewOU(0.6, 0)).Spec().Features // the scale is 1.25
	encode := func(bands int, f func(Encoder, envs.Observation) graph.Expr) []float32 {
		return testutil.Eval(t, func(b *graph.Block) graph.Expr {
			return f(Encoder{features, bands}, envs.Observation{vector(b, -5, 1.25, 1.3), vector(b, -1, 0, 1)})
		})
	}
	testutil.Near(t, "raw inputs", encode(0, Encoder.Inputs), 1e-6, -4, -1, 1, 0, 1.04, 1)
	testutil.Near(t, "inputs in two bands", encode(2, Encoder.Inputs), 0, 1, 0, -1, 0, 1, 0, 0, 1, 1)
	testutil.Near(t, "inputs in one band", encode(1, Encoder.Inputs), 0, 1, -1, 1, 0, 1, 1)
	// A value on an edge belongs to the band below.
	testutil.Near(t, "rows of a table", encode(7, Encoder.State), 0, 0, 4*3+1, 5*3+2)
}
