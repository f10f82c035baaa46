package hedging

import (
	"errors"
	"fmt"
	"math"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

// Beyond these the exponential objective rests on moves that are too rare for the grid, or for any test.
const (
	maxTilt      = 13
	maxDeviation = 0.5 // of the log price over the option's life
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
	case m.tilt() > maxTilt:
		return fmt.Errorf("kind: at this spot and volatility, optimal is solved for a risk_aversion of up to %.3g", maxTilt/m.dailyMove())
	case m.Volatility*math.Sqrt(float64(m.Days)*day) > maxDeviation:
		return fmt.Errorf("kind: for this episode, optimal is solved for a volatility of up to %.3g", maxDeviation/math.Sqrt(float64(m.Days)*day))
	}
	return nil
}

// A solution is the optimal policy: it trades to the nearer edge of a band, and not at all within it.
type solution struct {
	*grid
	price        float64
	lower, upper []float32 // the edges at each of the grid's prices, for one day left, then for two, and so on
}

// solutions holds a func() *solution for each Market, since baselines, optima and pictures all need one.
var solutions sync.Map

func (m *Market) solved() *solution {
	keys := *m
	solve, _ := solutions.LoadOrStore(keys, sync.OnceValue(func() *solution { return keys.grid().solve() }))
	return solve.(func() *solution)()
}

func (g *grid) solve() *solution {
	s := &solution{grid: g}
	s.price = g.induct(func(_, node int, hold, next []float64) {
		cost := g.Cost * g.stock(g.logPrices[node])
		lower, upper := g.cheapest(hold, cost), g.cheapest(hold, -cost)
		s.lower = append(s.lower, float32(lower))
		s.upper = append(s.upper, float32(upper))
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
	logPrice := obs[moneyness].Mul(yearsLeft(obs[daysLeft]).Sqrt())
	at := logPrice.Sub(s.logPrices[0]).Div(s.spacing).Clip(0, nodes-1)
	below := at.Floor().Min(nodes - 2)
	index := obs[daysLeft].Clip(1, s.Days).Sub(1).Mul(nodes).Add(below).Int()
	edge := func(values []float32) graph.Expr {
		table := at.Block().Const(values, len(values))
		left, right := table.At(index), table.At(index.Add(1))
		return left.Add(right.Sub(left).Mul(at.Sub(below)))
	}
	return obs[hedge].Clip(edge(s.lower), edge(s.upper)).Unsqueeze()
}

// optima is [envs.Spec.Optima].
func (m *Market) optima() []envs.Optimum {
	return []envs.Optimum{{Metric: "objective", Value: -m.solved().price, Policy: "trade to the edge of a no-trade band"}}
}

// exact asks the policy for its hedge in every state of the grid, and scores those answers.
func (g *grid) exact(q envs.Query) func() []float64 {
	answers := make([][]float32, g.Days+1)
	for days := 1; days <= g.Days; days++ {
		answers[days] = g.ask(q, days, g.logPrices, g.hedges)
	}
	return func() []float64 {
		price := g.induct(func(days, node int, _, next []float64) {
			for i := range next {
				next[i] = float64(answers[days][node*len(next)+i])
			}
		})
		return []float64{-price}
	}
}

// ask returns a policy's next hedge from each of some hedges, at each of some values
// of ln(S/strike) in turn. The volatility is the first day's, and the wealth is 0.
func (m *Market) ask(q envs.Query, days int, logPrices, hedges []float64) []float32 {
	obs := make([]float32, len(q.Trained.Features))
	obs[daysLeft] = float32(days)
	if m.SeesVolatility {
		obs[hedge+1] = float32(m.Volatility)
	}
	observations := make([]float32, 0, len(logPrices)*len(hedges)*len(obs))
	for _, logPrice := range logPrices {
		obs[moneyness] = float32(logPrice / math.Sqrt(float64(days)*day))
		for _, held := range hedges {
			obs[hedge] = float32(held)
			observations = append(observations, obs...)
		}
	}
	return q.Ask(observations)
}
