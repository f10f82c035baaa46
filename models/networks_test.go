package models_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gorgonia.org/gorgonia"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/settings"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
	"github.com/shoal-rl/shoal/models"
)

// history has three steps of one channel, the latest first, and one input with no past.
var history = models.Inputs{Width: 4, Window: [][]int{{3}, {2}, {0}}}

func architecture(change func(*models.Architecture)) models.Architecture {
	var a models.Architecture
	settings.SetDefaults(&a)
	change(&a)
	return a
}

func TestGELUIsNearTheExactOne(t *testing.T) {
	for _, x := range []float64{-30, -2, -0.5, 0, 1, 3, 30} {
		got := testutil.Eval(t, func(b *graph.Block) graph.Expr { return models.GELU(b.Float(x)) })
		testutil.Near(t, fmt.Sprint("GELU of ", x), got, 5e-4, x*(1+math.Erf(x/math.Sqrt2))/2)
	}
}

func TestDeepResidualLayersKeepTheirScale(t *testing.T) {
	for _, normalised := range []bool{false, true} {
		m := graph.NewModule()
		network := architecture(func(a *models.Architecture) {
			a.Hidden, a.Residual, a.LayerNorm = slices.Repeat([]int{32}, 32), true, normalised
		}).New(m, "n", models.Inputs{Width: 32}, 32)
		start := m.Program("start", func(s *graph.Steps) { network.Initialise(s, 1) })
		p := testutil.Output(m, "y", func(b *graph.Block) graph.Expr {
			return network.Forward(b.Random("x", 0).Normal(64, 32)).Square().Mean().Sqrt()
		})
		testutil.Near(t, "the outputs' size", testutil.Start(t, cpu.New(1), m, 0).Run(start, 1).Run(p, 1).Get("y"), 0.4, 1.3)
	}
}

func TestARowsDropoutDependsOnItsKeyAlone(t *testing.T) {
	m := graph.NewModule()
	network := architecture(func(a *models.Architecture) { a.Hidden, a.Dropout = []int{4000}, 0.25 }).New(m, "n", models.Inputs{Width: 1}, 1)
	p := testutil.Output(m, "y", func(b *graph.Block) graph.Expr {
		return network.Train(b.Zeros(3, 1), models.Dropout{Keys: b.Const([]float32{7, 8, 7}, 3)})
	})
	r := testutil.Start(t, cpu.New(1), m, 0).Set("n.0.bias", slices.Repeat([]float32{1}, 4000)...)
	y := r.Set("n.1.weight", slices.Repeat([]float32{1.0 / 4000}, 4000)...).Run(p, 1).Get("y")
	if testutil.Near(t, "the mean unit", y, 0.03, 1, 1, 1); y[0] != y[2] || y[0] == y[1] {
		t.Errorf("the keys 7, 8 and 7 give %v", y)
	}
}

func init() {
	models.Register("softmax", "", func(_ *models.Net, x graph.Expr) graph.Expr { return x.Block().Wrap(gorgonia.SoftMax(x.Node())) })
	models.Register("flat", "", func(_ *models.Net, x graph.Expr) graph.Expr { return x.Reshape(-1) })
	models.Register("twice", "", func(n *models.Net, x graph.Expr) graph.Expr { return n.Dense("a", n.Dense("a", x, 4, 1), 4, 1) })
	models.Register("clash", "", func(n *models.Net, x graph.Expr) graph.Expr { return n.Dense("2", x, 4, 1) })
	models.Register("centred", "", func(_ *models.Net, x graph.Expr) graph.Expr { return x.Sub(x.Mean(0)) })
	models.Register("crossed", "", func(_ *models.Net, x graph.Expr) graph.Expr { return x.MatMul(x.Transpose()).MatMul(x) })
	models.Register("shifted", "", func(n *models.Net, x graph.Expr) graph.Expr {
		return x.Block().Wrap(gorgonia.BroadcastAdd(x.Node(), n.Param("a.bias", nil, 1, x.Dim(1)).Node(), nil, []byte{0}))
	})
	models.Register("bare", "", func(_ *models.Net, x graph.Expr) graph.Expr { return x })
}

func TestCheckNamesTheKeyAndTheRemedy(t *testing.T) {
	type A = models.Architecture
	for _, c := range []struct {
		change      func(*A)
		key, remedy string
	}{
		{func(a *A) { a.Network = "cnn" }, "network", "mlp, conv, gru"},
		{func(a *A) { a.Network, a.Kernel = "conv", 4 }, "kernel", "up to 3"},
		{func(a *A) { a.Network, a.Heads = "transformer", 3 }, "heads", "divisor of its width (16)"},
		{func(a *A) { a.Network, a.Hidden = "transformer", []int{8, 4} }, "hidden", "[8, 8]"},
		{func(a *A) { a.Network, a.Heads = "gru", 4 }, "heads", "network: transformer"},
		{func(a *A) { a.Kernel = 2 }, "kernel", "network: conv"},
		{func(a *A) { a.Residual, a.Hidden = true, []int{8, 4} }, "residual", "of one width"},
		{func(a *A) { a.LayerNorm, a.Hidden = true, []int{1} }, "hidden", "at least 2"},
		{func(a *A) { a.Hidden = slices.Repeat([]int{4096}, 32) }, "hidden", "parameters"},
		{func(a *A) { a.Network, a.Dropout = "bare", 0.1 }, "dropout", "leaving it out"},
		{func(a *A) { a.Network = "softmax" }, "network", "Softmax"},
		{func(a *A) { a.Network = "flat" }, "network", "a row of features"},
		{func(a *A) { a.Network = "centred" }, "network", "depend on other rows"},
		{func(a *A) { a.Network = "crossed" }, "network", "depend on other rows"},
		{func(a *A) { a.Network = "twice" }, "network", "two buffers are named"},
		{func(a *A) { a.Network = "clash" }, "network", "two buffers are named"},
	} {
		err := architecture(c.change).Check(history, 3, 64)
		if err == nil || !strings.HasPrefix(err.Error(), c.key+": ") || !strings.Contains(err.Error(), c.remedy) {
			t.Errorf("%+v gives %v", architecture(c.change), err)
		}
	}
}

func TestNetworksThatKeepRowsApartAreAccepted(t *testing.T) {
	for _, kind := range []string{"mlp", "conv", "gru", "lstm", "transformer", "gated", "shifted"} {
		if err := architecture(func(a *models.Architecture) { a.Network = kind }).Check(history, 3, 64); err != nil {
			t.Error(err)
		}
	}
}

func TestAUsersNetworkLearns(t *testing.T) {
	for _, rows := range []int{1, 64} {
		m := graph.NewModule()
		network := architecture(func(a *models.Architecture) { a.Network, a.Hidden = "gated", []int{8} }).New(m, "n", models.Inputs{Width: 2}, 1)
		descent := models.Optimiser{Method: "adam", Rate: 0.02, Schedule: "linear", AdamEpsilon: 1e-8}.New(m, "n", network.Params(), 2000)
		loss := func(x graph.Expr) graph.Expr {
			return network.Forward(x).Column(0).Sub(x.Column(0).Mul(x.Column(1))).Square().Mean()
		}
		fit := m.Program("fit", func(s *graph.Steps) {
			network.Initialise(s, 1)
			s.Loop(2000, func(step *graph.Buffer) {
				s.Block(func(b *graph.Block) { descent.Minimise(loss(b.Random("x", b.Get(step)).Normal(rows, 2))) })
			})
		})
		score := testutil.Output(m, "loss", func(b *graph.Block) graph.Expr { return loss(b.Random("test", 0).Normal(500, 2)) })
		testutil.Near(t, "the error on a product", testutil.Start(t, cpu.New(1), m, 0).Run(fit, 1).Run(score, 1).Get("loss"), 0.05, 0)
	}
}
