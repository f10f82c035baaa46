package hedging

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/shoal-rl/shoal/envs"
)

// exact asks a policy for its action in every state of the grid, and scores those answers. The
// score is NaN for a policy that sees its wealth, or is so poor that the exponentials overflow.
func (g *grid) exact(q envs.Query) func() []float64 {
	if slices.ContainsFunc(q.Trained.Features, func(f envs.Feature) bool { return f.Name == wealthFeature }) {
		return func() []float64 { return []float64{math.NaN()} }
	}
	hedges := make([][]float32, g.Days+1)
	for days := 1; days <= g.Days; days++ {
		hedges[days] = g.ask(q, days, g.logPrices, g.hedges)
	}
	return func() []float64 {
		price := g.induct(func(days, node int, _, next []float64) {
			for i := range next {
				next[i] = float64(hedges[days][node*len(next)+i])
			}
		})
		if math.IsInf(price, 0) {
			price = math.NaN()
		}
		return []float64{-price}
	}
}

// ask returns the hedge that a policy moves to from each of some hedges, at each of
// some values of ln(S/strike) in turn. It is shown the first day's volatility and wealth.
func (m *Market) ask(q envs.Query, days int, logPrices, hedges []float64) []float32 {
	features := q.Trained.Features
	obs := make([]float32, len(features))
	obs[daysLeft] = float32(days)
	if i := slices.IndexFunc(features, func(f envs.Feature) bool { return f.Name == volatilityFeature }); i >= 0 {
		obs[i] = float32(m.Volatility)
	}
	believed := features[moneyness].Scale // the volatility of the market that the policy was trained in
	deltas := make([]float64, len(logPrices))
	observations := make([]float32, 0, len(logPrices)*len(hedges)*len(obs))
	for node, logPrice := range logPrices {
		deltas[node] = m.delta(believed, logPrice, days)
		obs[moneyness] = float32(logPrice / math.Sqrt(float64(days)*day))
		for _, held := range hedges {
			obs[offset] = float32(held - deltas[node])
			observations = append(observations, obs...)
		}
	}
	next := q.Ask(observations)
	for i, action := range next {
		next[i] = float32(m.allowed(deltas[i/len(hedges)] + float64(action)))
	}
	return next
}

func (o Option) allowed(hedge float64) float64 {
	return min(max(hedge, o.lowestHedge()), o.lowestHedge()+1)
}

// delta places a state of the grid among a policy's observations, which are relative to the Black–Scholes delta.
func (o Option) delta(volatility, logPrice float64, days int) float64 {
	deviation := volatility * math.Sqrt(float64(days)*day)
	return distuv.UnitNormal.CDF(logPrice/deviation+deviation/2) + o.lowestHedge()
}
