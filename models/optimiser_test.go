package models_test

import (
	"math"
	"testing"

	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
	"github.com/shoal-rl/shoal/models"
)

// descend minimises (w² + b²)/2, whose gradient is (w, b), from the given start.
// The schedule spans four updates.
func descend(t *testing.T, o models.Optimiser, w, b float32, updates int) []float32 {
	m := graph.NewModule()
	weight, bias := m.Float("w", 1, 1), m.Float("b", 1)
	descent := o.New(m, "descent", []*graph.Buffer{weight, bias}, 4)
	p := m.Program("update", func(s *graph.Steps) {
		s.Block(func(b *graph.Block) {
			descent.Minimise(b.Get(weight).Square().Sum().Add(b.Get(bias).Square().Sum()).Div(2))
		})
	})
	r := testutil.Start(t, graph.Reference(1), m, 0).Set("w", w).Set("b", b).Run(p, updates)
	return append(r.Get("w"), r.Get("b")...)
}

func TestSGDByHand(t *testing.T) {
	const cosine = (1 + math.Sqrt2/2) / 2 // a quarter of the way through
	for name, c := range map[string]struct {
		o       models.Optimiser
		updates int
		w, b    float64
	}{
		"plain":                  {models.Optimiser{Schedule: "constant"}, 2, 3 * 0.81, 4 * 0.81},
		"linear schedule":        {models.Optimiser{Schedule: "linear"}, 2, 3 * 0.9 * 0.925, 4 * 0.9 * 0.925},
		"cosine schedule":        {models.Optimiser{Schedule: "cosine"}, 2, 2.7 * (1 - 0.1*cosine), 3.6 * (1 - 0.1*cosine)},
		"decay spares the bias":  {models.Optimiser{Schedule: "constant", WeightDecay: 0.5}, 1, 3 - 0.3 - 0.15, 3.6},
		"clipped from 5 to 1":    {models.Optimiser{Schedule: "constant", MaxGradNorm: 1}, 1, 3 - 0.06, 4 - 0.08},
		"short enough to escape": {models.Optimiser{Schedule: "constant", MaxGradNorm: 6}, 1, 2.7, 3.6},
	} {
		c.o.Method, c.o.Rate = "sgd", 0.1
		testutil.Near(t, name, descend(t, c.o, 3, 4, c.updates), 1e-6, c.w, c.b)
	}
}

func TestAdamFollowsThePaper(t *testing.T) {
	const rate, epsilon, updates = 0.1, 0.01, 30
	paper := func(x float64) float64 {
		var m, v float64
		for step := 1.0; step <= updates; step++ {
			m, v = 0.9*m+0.1*x, 0.999*v+0.001*x*x
			x -= rate * (m / (1 - math.Pow(0.9, step))) / (math.Sqrt(v/(1-math.Pow(0.999, step))) + epsilon)
		}
		return x
	}
	o := models.Optimiser{Method: "adam", Rate: rate, Schedule: "constant", AdamEpsilon: epsilon}
	testutil.Near(t, "the parameters", descend(t, o, 3, -0.02, updates), 1e-5, paper(3), paper(-0.02))
}

func TestClippingAtTheExtremes(t *testing.T) {
	o := models.Optimiser{Method: "adam", Rate: 0.1, Schedule: "constant", MaxGradNorm: 1, AdamEpsilon: 1e-8}
	testutil.Near(t, "after a zero gradient", descend(t, o, 0, 0, 1), 0, 0, 0)
	if got := descend(t, o, 1e30, 0, 1); !math.IsNaN(float64(got[0])) {
		t.Errorf("a gradient whose length overflows left %v, which hides the failure", got)
	}
}
