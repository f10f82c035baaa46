package supervised

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/settings"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
)

func mlp(change func(*MLP)) *MLP {
	n := new(MLP)
	settings.SetDefaults(n)
	change(n)
	return n
}

// scores returns each seed's R² on the test, in per cent.
func scores(t *testing.T, executor graph.Executor, model Model, task Task, seeds int) []float64 {
	t.Helper()
	fit := NewFit(model, task)
	machine := testutil.Load(t, executor, fit.Module)
	var r2 []float64
	for seed := range seeds {
		got, err := fit.Run(t.Context(), machine, 0, []int{seed}, nil)
		if err != nil || !got[0].Finite {
			t.Fatalf("seed %d gave %+v, %v", seed, got, err)
		}
		r2 = append(r2, 100*got[0].R2)
	}
	return r2
}

// reference has the mean and deviation of R² in per cent over 30 repeats in NumPy,
// for strong linear, strong network, weak linear and weak network.
var reference = map[int][4][2]float64{
	500:   {{23.15, 1.11}, {8.64, 5.70}, {-1.81, 0.95}, {-12.36, 4.40}},
	2000:  {{24.52, 0.47}, {24.50, 3.38}, {-0.34, 0.24}, {-3.80, 1.07}},
	8000:  {{24.88, 0.40}, {38.63, 2.21}, {0.12, 0.10}, {-0.71, 0.36}},
	32000: {{24.94, 0.54}, {45.53, 0.71}, {0.19, 0.07}, {0.01, 0.10}},
}

func matchReference(t *testing.T, sizes ...int) {
	for _, examples := range sizes {
		for i, want := range reference[examples] {
			model, signal := []Model{&Linear{}, mlp(func(*MLP) {})}[i%2], []float64{1, 0.07}[i/2]
			mean, deviation := stat.MeanStdDev(scores(t, cpu.New(1), model, &Regression{signal, examples, 20000}, 30), nil)
			z := (mean - want[0]) / math.Hypot(deviation, want[1]) * math.Sqrt(30)
			t.Logf("%T, signal %v, %d examples: %.2f (%.2f), off by %.1f standard errors", model, signal, examples, mean, deviation, z)
			if math.Abs(z) > 4 {
				t.Fail()
			}
		}
	}
}

func TestSmallCellsMatchTheReference(t *testing.T) { matchReference(t, 500, 2000) }

func ExampleMLP_Parameters() {
	fmt.Println(mlp(func(*MLP) {}).Parameters(Spec{Features: 20}), new(Linear).Parameters(Spec{Features: 20}))
	// Output: 1217 21
}

// table is a task whose test is its training set.
type table struct{ x, y []float32 }

func (t table) Spec() Spec {
	return Spec{Features: len(t.x) / len(t.y), Examples: len(t.y), Tests: len(t.y)}
}
func (t table) Train(b *graph.Block) (x, y graph.Expr) {
	return b.Const(t.x, len(t.y), t.Spec().Features), b.Const(t.y, len(t.y))
}
func (t table) Test(b *graph.Block) (x, y graph.Expr) { return t.Train(b) }

func started(t *testing.T, fit *Fit) testutil.Session {
	return testutil.Start(t, cpu.New(1), fit.Module, 0).Run(fit.Training.Start, 1)
}

func TestLinearIsLeastSquares(t *testing.T) {
	const rows = 40
	fit := NewFit(&Linear{}, &Regression{1, rows, 2})
	r := started(t, fit).Run(fit.Training.Iterate, 1)
	x, y := r.Get("train.x"), r.Get("train.y")
	design, target := mat.NewDense(rows, 11, nil), mat.NewVecDense(rows, nil)
	for i := range rows {
		for j, v := range append(slices.Clone(x[10*i:10*i+10]), 1) {
			design.Set(i, j, float64(v))
		}
		target.SetVec(i, float64(y[i]))
	}
	var want mat.VecDense
	if err := want.SolveVec(design, target); err != nil {
		t.Fatal(err)
	}
	slopes := r.Get("weights")
	for i, scale := range r.Get("scale") {
		slopes[i] /= scale
	}
	testutil.Near(t, "the slopes", slopes, 1e-5, want.RawVector().Data[:10]...)
}

func TestLinearSkipsRedundantFeatures(t *testing.T) {
	// The features are a constant, a price near 1,000, and a tenth of that price.
	task := table{[]float32{7, 1000, 100, 7, 1001, 100.1, 7, 1003, 100.3, 7, 1008, 100.8}, []float32{5, 7, 11, 21}}
	if got := scores(t, cpu.New(1), &Linear{}, task, 1)[0]; math.Abs(got-100) > 1e-3 {
		t.Errorf("R² is %v%%", got)
	}
}

func TestShortBatchIsAveragedOverItsOwnRows(t *testing.T) {
	// Every example is x = 0, y = 1, so each of the two batches halves the bias's error.
	fit := NewFit(mlp(func(n *MLP) { n.Hidden, n.Batch, n.Rate = nil, 4, 0.5 }), table{make([]float32, 5), []float32{1, 1, 1, 1, 1}})
	testutil.Near(t, "the bias", started(t, fit).Run(fit.Training.Iterate, 1).Get("member0.0.bias"), 1e-7, 0.75)
}

func TestEarlyStoppingKeepsTheBestEpochAndNeverFitsTheHeldOut(t *testing.T) {
	// The bias goes 0.5, 0.75, 0.875 and on towards the fitted targets, past the held-out one.
	model := mlp(func(n *MLP) { n.Hidden, n.Rate, n.EarlyStopping = nil, 0.5, true })
	fit := NewFit(model, table{make([]float32, 5), []float32{1, 1, 1, 1, 0.8}})
	r := started(t, fit).Run(fit.Training.Iterate, 5)
	testutil.Near(t, "the last and the kept bias", append(r.Get("member0.0.bias"), r.Get("member0-best.0.bias")...), 1e-7, 31.0/32, 0.75)
}

func TestPatienceEndsTheSearch(t *testing.T) {
	// At this rate the bias swings: 1.5, 0.75, 1.125. The third is the best.
	for patience, want := range map[int]float64{1: 1.5, 2: 1.125} {
		model := mlp(func(n *MLP) { n.Hidden, n.Rate, n.EarlyStopping, n.Patience = nil, 1.5, true, patience })
		fit := NewFit(model, table{make([]float32, 5), []float32{1, 1, 1, 1, 1.2}})
		testutil.Near(t, "the kept bias", started(t, fit).Run(fit.Training.Iterate, 6).Get("member0-best.0.bias"), 1e-7, want)
	}
}

func TestEachRemedyHelpsANetworkThatOverfits(t *testing.T) {
	mean := func(change func(*MLP)) float64 {
		model := mlp(func(n *MLP) { n.Method, n.Batch = "adam", 64; change(n) })
		return stat.Mean(scores(t, cpu.New(1), model, &Regression{0.07, 500, 5000}, 4), nil)
	}
	plain := mean(func(*MLP) {})
	for name, change := range map[string]func(*MLP){
		"weight decay":   func(n *MLP) { n.WeightDecay = 3 },
		"dropout":        func(n *MLP) { n.Dropout = 0.5 },
		"early stopping": func(n *MLP) { n.EarlyStopping = true },
		"an ensemble":    func(n *MLP) { n.Ensemble = 4 },
	} {
		if got := mean(change); got < plain+20 {
			t.Errorf("%s moves R² from %.1f%% to %.1f%%", name, plain, got)
		}
	}
}

func TestCPUAgreesWithTheReference(t *testing.T) {
	task := &Regression{1, 70, 50}
	for _, model := range []Model{&Linear{}, mlp(func(n *MLP) {
		n.Epochs, n.Batch, n.Dropout, n.EarlyStopping, n.Ensemble = 3, 32, 0.2, true, 2
	})} {
		if got, want := scores(t, cpu.New(1), model, task, 1)[0], scores(t, graph.Reference(1), model, task, 1)[0]; math.Abs(got-want) > 0.01 {
			t.Errorf("%T: R² is %v%% and not %v%%", model, got, want)
		}
	}
}

func TestDivergenceFailsTheSeed(t *testing.T) {
	fit := NewFit(mlp(func(n *MLP) { n.Rate = 1000 }), &Regression{1, 500, 100})
	if got, err := fit.Run(t.Context(), testutil.Load(t, cpu.New(1), fit.Module), 0, []int{0}, nil); err != nil || got[0].Finite {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestCheckNamesTheKey(t *testing.T) {
	for key, change := range map[string]func(*MLP){
		"holdout":  func(n *MLP) { n.EarlyStopping, n.Holdout = true, 1e-5 },
		"epochs":   func(n *MLP) { n.Epochs, n.Batch = 1e6, 1 },
		"ensemble": func(n *MLP) { n.Ensemble, n.Hidden = 64, []int{1024, 1024} },
		"hidden":   func(n *MLP) { n.Hidden = []int{4096, 4096} },
	} {
		if err := mlp(change).Check(Spec{Features: 10, Examples: 8000, Tests: 20000}); err == nil || !strings.HasPrefix(err.Error(), key+": ") {
			t.Errorf("%s: got %v", key, err)
		}
	}
}
