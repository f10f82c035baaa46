package supervised

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/shoal-rl/shoal/graph"
)

// WorstKept is the most values that [Findings] list.
const WorstKept = 100

// Findings are what one seed's model makes of a panel, planted errors included.
//
// Any linear mix of a code would serve a network as well. So the factors are the mix that is
// uncorrelated and of deviation 1 on the training rows, with what explains most first.
type Findings struct {
	Factors    []float64 // by row of [Labels.Dates], then factor
	DateErrors []float64 // the root mean squared error of each of those rows
	Loadings   []float64 // by asset, then factor: the slope of its reconstruction, over the training rows
	AssetR2    []float64 // on the test rows; NaN for an asset that has too few
	Worst      []Miss    // among the rows of [Labels.Dates], the largest first
}

// A Miss is a value that a model reconstructs badly. Its numbers are in the asset's deviations.
type Miss struct {
	Date, Asset    int // places in the [Labels]
	Value, Rebuilt float64
	Planted        bool
}

// outputs are the buffers that findings are made from. They have the training rows, and then the test's.
type outputs struct{ values, rebuilt, planted, codes *graph.Buffer }

func newOutputs(m *graph.Module, spec Spec, code int) outputs {
	rows := spec.Examples + spec.Tests
	return outputs{
		values: m.Float("panel.values", rows, spec.Features), rebuilt: m.Float("panel.rebuilt", rows, spec.Features),
		planted: m.Float("panel.planted", rows, spec.Features), codes: m.Float("panel.codes", rows, code),
	}
}

func (o outputs) buffers() []*graph.Buffer {
	return []*graph.Buffer{o.values, o.rebuilt, o.planted, o.codes}
}

// write passes all rows through the model, after planting errors in the test's.
func (o outputs) write(l Learner, panel Panel, train, test graph.Expr) {
	b := test.Block()
	planted := graph.Concat(0, b.Zeros(train.Shape()...), panel.planting().errors(b, test.Shape()...))
	values := graph.Concat(0, train, test).Add(planted)
	b.Set(o.planted, planted)
	b.Set(o.values, values)
	b.Set(o.rebuilt, l.Predict(values))
	b.Set(o.codes, l.Encode(values))
}

// A reconstruction is one seed's outputs, on the host.
type reconstruction struct {
	values, rebuilt, planted, codes *mat.Dense
	spec                            Spec
}

func newReconstruction(words [][]uint32, spec Spec) reconstruction {
	rows := spec.Examples + spec.Tests
	matrix := func(words []uint32) *mat.Dense {
		data := make([]float64, len(words))
		for i, x := range graph.Floats(words) {
			data[i] = float64(x)
		}
		return mat.NewDense(rows, len(data)/rows, data)
	}
	return reconstruction{matrix(words[0]), matrix(words[1]), matrix(words[2]), matrix(words[3]), spec}
}

// finite is false if some row overflowed in the model.
func (r reconstruction) finite() bool { return mat.Sum(r.codes)*0 == 0 && mat.Sum(r.rebuilt)*0 == 0 }

// misses lists the values that some rows have. Their dates count from the first of those.
func (r reconstruction) misses(first, rows int) []Miss {
	all := make([]Miss, 0, rows*r.spec.Features)
	for date := range rows {
		for asset, value := range r.values.RawRowView(first + date) {
			if !math.IsNaN(value) {
				all = append(all, Miss{date, asset, value, r.rebuilt.At(first+date, asset), r.planted.At(first+date, asset) != 0})
			}
		}
	}
	return all
}

func (m Miss) size() float64 { return math.Abs(m.Value - m.Rebuilt) }

// auc is the probability that a planted error is missed by more than a sound value is. It is NaN with none.
func auc(misses []Miss) float64 {
	sizes, planted := make([]float64, len(misses)), make([]bool, len(misses))
	for i, m := range misses {
		sizes[i] = m.size()
		planted[i] = m.Planted
	}
	if !slices.Contains(planted, true) || !slices.Contains(planted, false) {
		return math.NaN()
	}
	stat.SortWeightedLabeled(sizes, planted, nil)
	found, falseAlarms, _ := stat.ROC(nil, sizes, planted, nil)
	return integrate.Trapezoidal(falseAlarms, found)
}

func (r reconstruction) tested() []Miss { return r.misses(r.spec.Examples, r.spec.Tests) }

func (r reconstruction) findings(labels Labels) *Findings {
	factors, loadings := r.factors()
	code := factors.RawMatrix().Cols
	f := &Findings{
		Factors:  factors.RawMatrix().Data[labels.First*code : (labels.First+len(labels.Dates))*code],
		Loadings: loadings.RawMatrix().Data, AssetR2: r.assetR2(), DateErrors: make([]float64, len(labels.Dates)),
	}
	misses := r.misses(labels.First, len(labels.Dates))
	counts := make([]float64, len(labels.Dates))
	for _, m := range misses {
		f.DateErrors[m.Date] += m.size() * m.size()
		counts[m.Date]++
	}
	for date, count := range counts {
		f.DateErrors[date] = math.Sqrt(f.DateErrors[date] / count)
	}
	slices.SortFunc(misses, func(a, b Miss) int { return cmp.Or(cmp.Compare(b.size(), a.size()), a.Date-b.Date, a.Asset-b.Asset) })
	f.Worst = misses[:min(len(misses), WorstKept)]
	return f
}

// assetR2 leaves out the planted errors themselves.
func (r reconstruction) assetR2() []float64 {
	values, rebuilt := make([][]float64, r.spec.Features), make([][]float64, r.spec.Features)
	for _, m := range r.tested() {
		if !m.Planted {
			values[m.Asset] = append(values[m.Asset], m.Value)
			rebuilt[m.Asset] = append(rebuilt[m.Asset], m.Rebuilt)
		}
	}
	r2 := slices.Repeat([]float64{math.NaN()}, len(values))
	for asset, own := range values {
		if len(own) > 1 && floats.Min(own) < floats.Max(own) {
			r2[asset] = stat.RSquaredFrom(rebuilt[asset], own, nil)
		}
	}
	return r2
}

// factors whitens the codes, and then turns them so that their loadings are orthogonal, the longest first, and add up to more than 0.
func (r reconstruction) factors() (factors, loadings *mat.Dense) {
	white := whitened(r.codes, r.spec.Examples)
	var slopes, turn mat.Dense
	slopes.Mul(topRows(r.rebuilt, r.spec.Examples).T(), topRows(white, r.spec.Examples))
	slopes.Scale(1/float64(r.spec.Examples), &slopes)
	var svd mat.SVD
	svd.Factorize(&slopes, mat.SVDThinV)
	svd.VTo(&turn)

	factors, loadings = new(mat.Dense), new(mat.Dense)
	loadings.Mul(&slopes, &turn)
	turn.Apply(func(_, factor int, x float64) float64 { return x * math.Copysign(1, mat.Sum(loadings.ColView(factor))) }, &turn)
	loadings.Mul(&slopes, &turn)
	factors.Mul(white, &turn)
	return factors, loadings
}

// whitened mixes the columns of x so that its first rows have a mean of 0 and the identity as their covariance.
// A direction in which those rows vary only by rounding becomes 0.
func whitened(x *mat.Dense, rows int) *mat.Dense {
	const rounding = 1e-10 // of the largest variance
	centred := mat.DenseCopyOf(x)
	for column := range x.RawMatrix().Cols {
		values := mat.Col(nil, column, x)
		floats.AddConst(-stat.Mean(values[:rows], nil), values)
		centred.SetCol(column, values)
	}
	var covariance mat.SymDense
	covariance.SymOuterK(1/float64(rows), topRows(centred, rows).T())
	var eigen mat.EigenSym
	eigen.Factorize(&covariance, true)
	variances := eigen.Values(nil)
	var axes, white mat.Dense
	eigen.VectorsTo(&axes)
	axes.Apply(func(_, axis int, x float64) float64 {
		if variances[axis] <= rounding*floats.Max(variances) {
			return 0
		}
		return x / math.Sqrt(variances[axis])
	}, &axes)
	white.Mul(centred, &axes)
	return &white
}

func topRows(x *mat.Dense, rows int) mat.Matrix { return x.Slice(0, rows, 0, x.RawMatrix().Cols) }
