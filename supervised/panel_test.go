package supervised

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/settings"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
	"github.com/shoal-rl/shoal/models"
)

// with returns a model or a task that has its defaults, but for a change.
func with[T any](change func(*T)) *T {
	s := new(T)
	settings.SetDefaults(s)
	change(s)
	return s
}

func scoreOn(t *testing.T, executor graph.Executor, model Model, task Task) Score {
	t.Helper()
	testutil.Must(t, model.Check(task.Spec()))
	fit := NewFit(model, task)
	got, err := fit.Run(t.Context(), testutil.Load(t, executor, fit.Module), 0, []int{0}, nil)
	if err != nil || !got[0].Finite {
		t.Fatalf("%T failed: %v", model, err)
	}
	return got[0]
}

func smallPanel(curvature float64) *Factors {
	return with(func(f *Factors) {
		f.Assets, f.Count, f.Curvature = 10, 2, curvature
		f.Examples, f.Tests, f.ErrorRate = 600, 500, 0.01
	})
}

func TestPCAFindsTheCovariancesEigenvectors(t *testing.T) {
	task := smallPanel(0)
	rows := mat.NewDense(task.Examples, task.Assets, nil)
	for i, x := range started(t, NewFit(&PCA{}, task)).Get("train.x") {
		rows.RawMatrix().Data[i] = float64(x)
	}
	var pc stat.PC
	var want mat.Dense
	pc.PrincipalComponents(rows, nil)
	pc.VectorsTo(&want)

	loadings := mat.NewDense(task.Assets, task.Count, scoreOn(t, cpu.New(1), &PCA{}, task).Findings.Loadings)
	for factor := range task.Count {
		vector := mat.Col(nil, factor, &want)
		variance := pc.VarsTo(nil)[factor] * (1 - 1/float64(task.Examples))
		floats.Scale(math.Copysign(math.Sqrt(variance), floats.Sum(vector)), vector)
		if got := mat.Col(nil, factor, loadings); !floats.EqualApprox(got, vector, 1e-4) {
			t.Errorf("factor %d has the loadings %.4f, and not %.4f", factor, got, vector)
		}
	}
}

func TestALinearAutoencoderFindsWhatPCAFinds(t *testing.T) {
	pca := scoreOn(t, cpu.New(1), &PCA{}, smallPanel(0))
	linear := scoreOn(t, cpu.New(1), with(func(a *Autoencoder) { a.Linear = true }), smallPanel(0))
	if math.Abs(linear.R2-pca.R2) > 0.005 || math.Abs(pca.R2-pca.Ceiling) > 0.01 {
		t.Errorf("R² is %v, against %v for PCA and a ceiling of %v", linear.R2, pca.R2, pca.Ceiling)
	}
	if !floats.EqualApprox(linear.Findings.Loadings, pca.Findings.Loadings, 0.1) {
		t.Errorf("the loadings are %.2f, and those of PCA %.2f", linear.Findings.Loadings, pca.Findings.Loadings)
	}
	if sound := slices.IndexFunc(linear.Findings.Worst, func(m Miss) bool { return !m.Planted }); linear.AUC < 0.95 || sound < 20 {
		t.Errorf("the AUC is %v, and the worst sound value comes at %d", linear.AUC, sound)
	}
}

func TestEveryNetworkFindsCurvedFactors(t *testing.T) {
	task := smallPanel(0.5)
	pca := scoreOn(t, cpu.New(1), &PCA{}, task).R2
	for _, kind := range models.Kinds() {
		model := with(func(a *Autoencoder) {
			a.Network, a.Hidden, a.Epochs, a.Denoising = kind.Name, []int{16}, 40, 0.1
			if kind.Name != "mlp" {
				a.Window = 2
			}
			if kind.Name == "conv" {
				a.Kernel = 2
			}
		})
		if r2 := scoreOn(t, cpu.New(1), model, task).R2; r2 < pca+0.05 {
			t.Errorf("%s has an R² of %.3f, and PCA %.3f", kind.Name, r2, pca)
		}
	}
}

func TestACodeThatCanCopyNoiseHasNoCeiling(t *testing.T) {
	if s := scoreOn(t, cpu.New(1), &PCA{Bottleneck{3}}, smallPanel(0)); !math.IsNaN(s.Ceiling) {
		t.Errorf("the ceiling is %v", s.Ceiling)
	}
}

func TestAUCCountsPairsAndHalvesTies(t *testing.T) {
	// Of the six pairs, the planted error is the larger in four, and ties in one.
	misses := []Miss{{Value: 1}, {Value: -2}, {Value: 4}, {Value: 2, Planted: true}, {Value: -5, Planted: true}}
	if got := auc(misses); math.Abs(got-4.5/6) > 1e-12 {
		t.Errorf("got %v", got)
	}
}

func TestTheReferenceAgreesOnPanelsAndSeries(t *testing.T) {
	panel := with(func(f *Factors) { f.Assets, f.Count, f.Examples, f.Tests = 4, 1, 40, 30 })
	series := with(func(g *GARCH) { g.Examples, g.Tests = 60, 50 })
	for model, task := range map[Model]Task{
		&PCA{}: panel,
		with(func(a *Autoencoder) { a.Epochs, a.Hidden, a.Denoising = 3, []int{4}, 0.1 }): panel,
		with(func(*EWMA) {}): series,
		with(func(*HAR) {}):  series,
	} {
		got, want := scoreOn(t, cpu.New(1), model, task), scoreOn(t, graph.Reference(1), model, task)
		if !floats.EqualApprox([]float64{got.R2, got.Ceiling}, []float64{want.R2, want.Ceiling}, 1e-3) {
			t.Errorf("%T: R² and the ceiling are %v and %v, and not %v and %v", model, got.R2, got.Ceiling, want.R2, want.Ceiling)
		}
	}
}
