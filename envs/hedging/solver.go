package hedging

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/memo"
)

// checkSolved names a key that puts the market beyond the [grid].
func (m *Market) checkSolved() error {
	switch {
	case m.VolOfVol > 0:
		return errors.New("kind: optimal is solved for a vol_of_vol of 0 only")
	case m.JumpRate > 0:
		return errors.New("kind: optimal is solved for a jump_rate of 0 only")
	case m.Objective == shortfall:
		return errors.New("kind: optimal is solved for the exponential objective only")
	case m.largestExponent() > 300:
		return errors.New("kind: optimal is not solved for so large a risk_aversion, at this spot, volatility, episode and cost; " +
			"the objective then rests on moves that are too rare for any test")
	}
	return nil
}

// largestExponent is the aversion times the most that one day can lose on the grid. Its exponential must leave room in a float64.
func (m *Market) largestExponent() float64 {
	deviation := m.Volatility * math.Sqrt(day)
	highest := m.Spot * math.Exp(reach*deviation*math.Sqrt(float64(m.Days)))
	return m.RiskAversion * highest * (math.Expm1(m.dailyReach()*deviation) + 2*m.Cost)
}

// A solution is the optimal policy: it trades to the nearer edge of a band, and not at all within it.
type solution struct {
	*grid
	price        float64
	lower, upper []float32 // the edges less the delta, at each of the grid's prices, for one day left, then for two, and so on
}

// solutions solves each market once, since baselines, optima and pictures all need it.
var solutions = memo.Func(1024, func(m Market) *solution { return m.grid().solve() })

func (m *Market) solved() *solution {
	keys := *m
	keys.trained = nil
	return solutions(keys)
}

func (g *grid) solve() *solution {
	s := &solution{grid: g}
	s.price = g.induct(func(days, node int, hold, next []float64) {
		cost := g.Cost * g.stock(g.logPrices[node])
		lower, upper := g.cheapest(hold, cost), g.cheapest(hold, -cost)
		delta := g.delta(g.Volatility, g.logPrices[node], days)
		s.lower = append(s.lower, float32(lower-delta))
		s.upper = append(s.upper, float32(upper-delta))
		for i, held := range g.hedges {
			next[i] = min(max(held, lower), upper)
		}
	})
	return s
}

// cheapest returns the hedge h that minimises hold(h) + cost·h: where buying stops, or selling for a negative cost.
func (g *grid) cheapest(hold []float64, cost float64) float64 {
	totals := floats.AddScaledTo(make([]float64, len(hold)), hold, cost, g.hedges)
	last := len(totals) - 1
	best := floats.MinIdx(totals)
	at, i := float64(best), min(max(best, 1), last-1)
	if slope, curvature := parabola(totals, i); curvature > 0 {
		at = min(max(float64(i)-slope/curvature, 0), float64(last))
	}
	return g.hedges[0] + at/float64(last)
}

// act interpolates the band's edges between the grid's prices.
func (s *solution) act(obs envs.Observation) graph.Expr {
	nodes := len(s.logPrices)
	at := s.seen(obs).logPrice.Sub(s.logPrices[0]).Div(s.spacing).Clip(0, nodes-1)
	below := at.Floor().Min(nodes - 2)
	index := obs[daysLeft].Clip(1, s.Days).Sub(1).Mul(nodes).Add(below).Int()
	edge := func(values []float32) graph.Expr {
		table := at.Block().Const(values, len(values))
		left, right := table.At(index), table.At(index.Add(1))
		return left.Add(right.Sub(left).Mul(at.Sub(below)))
	}
	return obs[offset].Clip(edge(s.lower), edge(s.upper)).Unsqueeze()
}

// optima is [envs.Spec.Optima].
func (m *Market) optima() []envs.Optimum {
	return []envs.Optimum{{Metric: "objective", Value: -m.solved().price, Policy: "trade to the edge of a no-trade band"}}
}
