package portfolio

import (
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/shoal-rl/shoal/envs"
)

// optima is [envs.Spec.Optima].
func (m *Market) optima() []envs.Optimum {
	rate := m.optimal().rate
	return []envs.Optimum{{
		Metric: "objective", Value: m.best(),
		Policy: fmt.Sprintf("trade %.0f%% of the way to the aim", 100*rate), Parameters: map[string]float64{"rate": rate},
	}}
}

// exact is [envs.Spec.Exact]. It scores a policy that proves linear, and gives NaN for any other.
func (m *Market) exact(q envs.Query) func() []float64 {
	policy, linear := m.linearise(q)
	return func() []float64 {
		if !linear {
			return []float64{math.NaN()}
		}
		return []float64{m.longRunMean(policy)}
	}
}

// linearise finds the matrix P in h′ = P·(z, h) from the policy's answers along each
// feature. It then reports whether P predicts the answers at random points, out to four scales.
func (m *Market) linearise(q envs.Query) (policy *mat.Dense, linear bool) {
	const checks, tolerance = 256, 1e-5
	features := envs.Columns(q.Trained.Features)
	random := rand.New(rand.NewPCG(1, 1))
	points := mat.NewDense(len(features)+checks, len(features), nil)
	points.Apply(func(point, feature int, _ float64) float64 {
		switch {
		case point >= len(features):
			return features[feature].Scale * (8*random.Float64() - 4)
		case point == feature:
			return features[feature].Scale
		}
		return 0
	}, points)
	var observations []float32
	for _, x := range points.RawMatrix().Data {
		observations = append(observations, float32(x))
	}
	answers := q.Ask(observations)

	policy = mat.NewDense(m.Assets, len(features), nil)
	policy.Apply(func(asset, feature int, _ float64) float64 {
		return float64(answers[feature*m.Assets+asset]) / features[feature].Scale
	}, policy)
	var predicted mat.Dense
	predicted.Mul(points, policy.T())
	values := predicted.RawMatrix().Data
	allowed := tolerance * floats.Norm(values, math.Inf(1))
	for i, value := range values {
		if !(math.Abs(value-float64(answers[i])) <= allowed) {
			return nil, false
		}
	}
	return policy, true
}

// longRunMean is the objective of a linear policy, or NaN if its holdings grow without bound.
// The state x = (z, h) is then a Gaussian autoregression, and each part of the reward follows from its covariance.
func (m *Market) longRunMean(policy *mat.Dense) float64 {
	n := m.Assets
	transition, shocks := mat.NewDense(2*n, 2*n, nil), mat.NewDense(2*n, 2*n, nil)
	trade := mat.DenseCopyOf(policy)
	for i := range n {
		kept := m.persistence(i)
		transition.Set(i, i, kept)
		transition.SetRow(n+i, policy.RawRowView(i))
		shocks.Set(i, i, 1-kept*kept)
		trade.Set(i, n+i, trade.At(i, n+i)-1)
	}
	state := stationaryCovariance(transition, shocks)

	var withState, held, traded mat.Dense // the covariances of h′ with x, of h′, and of Δ
	withState.Mul(policy, state)
	held.Mul(&withState, policy.T())
	traded.Product(trade, state, trade.T())
	mean := 0.0
	for i := range n {
		mean += m.Signal*withState.At(i, i) - m.Proportional*math.Sqrt(2/math.Pi*max(traded.At(i, i), 0))
		for j := range n {
			mean -= m.covariance(1, i, j) * (m.RiskAversion*held.At(i, j) + m.Cost*traded.At(i, j)) / 2
		}
	}
	return mean
}

// stationaryCovariance sums Aᵏ·Q·Aᵏᵀ over all k, doubling the number of terms in each round. It is NaN if the sum does not settle.
func stationaryCovariance(a, q *mat.Dense) *mat.Dense {
	const rounds = 40
	power, sum := mat.DenseCopyOf(a), mat.DenseCopyOf(q)
	var later mat.Dense
	for range rounds {
		later.Product(power, sum, power.T())
		sum.Add(sum, &later)
		if mat.Norm(&later, 2) <= 1e-15*mat.Norm(sum, 2) && !math.IsInf(mat.Norm(sum, 2), 0) {
			return sum
		}
		power.Mul(power, power)
	}
	sum.Scale(math.NaN(), sum)
	return sum
}
