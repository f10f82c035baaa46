package hedging

import (
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/internal/testing/agenttest"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
)

func TestPricesMatchAnIndependentImplementation(t *testing.T) {
	for cost, want := range map[float64][3]float64{0: {2.353, 2.355, 2.355}, 0.002: {2.646, 2.755, 2.697}, 0.01: {3.475, 4.468, 3.676}} {
		m := market(func(m *Market) { m.Cost = cost })
		near(t, "the optimum", -m.Spec().Optima()[0].Value, want[0], 0.0006)
		near(t, "delta's price", -agenttest.Of(t, "delta", m).Exact(t, m)[0], want[1], 0.0006)
		near(t, "band's price", -agenttest.Of(t, "band", m).Exact(t, m)[0], want[2], 0.0006)
	}
}

func TestTheOptimalPolicyReachesTheOptimumOnPathsAndOnTheGrid(t *testing.T) {
	m := market(func(m *Market) {
		m.Right = "put"
		m.Spot = 50
		m.Strike = 51
		m.Days = 8
		m.Cost = 0.005
		m.RiskAversion = 2
	})
	agent, best := agenttest.Of(t, "optimal", m), m.Spec().Optima()[0].Value
	near(t, "the exact objective", agent.Exact(t, m)[0], best, 1e-5)
	near(t, "the objective on paths", agent.Measure(t, m, 400_000)["objective"], best, 0.008)
}

func TestAPolicyKeepsItsModelOnAChangedMarket(t *testing.T) {
	trained := market(func(m *Market) { m.Days = 8; m.Volatility = 0.08 })
	changed := market(func(m *Market) { m.Days = 8 })
	informed := agenttest.Of(t, "delta", changed).Exact(t, changed)[0]
	envs.Adapt(changed, trained)
	agent := agenttest.Of(t, "delta", trained)
	exact := agent.Exact(t, changed)[0]
	near(t, "the objective on paths", agent.Measure(t, changed, 400_000)["objective"], exact, 0.025)
	if !(exact < informed-0.1) {
		t.Errorf("the wrong delta scores %g, and the right one %g", exact, informed)
	}
}

func TestWithoutCostsOrAversionThePriceIsBlackAndScholes(t *testing.T) {
	near(t, "the price", market(func(m *Market) { m.Cost = 0; m.RiskAversion = 1e-6 }).solved().price, premium, 1e-4)
}

// The policy with the most reward is found by a recursion of its own, and then scored on the real objective.
func TestTheMostRewardIsNearlyTheBestObjective(t *testing.T) {
	for cost, want := range map[float64]float64{0.002: 2.655, 0.01: 3.529} { // against optima of 2.646 and 3.475
		g := market(func(m *Market) { m.Cost = cost }).gridOf(2, 41)
		value := func(stock float64, days int) float64 {
			if days == 0 {
				return g.intrinsic(stock)
			}
			deviation := g.Volatility * math.Sqrt(float64(days)*day)
			d1 := math.Log(stock/g.Strike)/deviation + deviation/2
			return stock*distuv.UnitNormal.CDF(d1) - g.Strike*distuv.UnitNormal.CDF(d1-deviation)
		}
		losses := [][][]float64{g.table()} // by days left
		price := g.induct(func(days, node int, _, next []float64) {
			if node == 0 {
				losses = append(losses, g.table())
			}
			stock, hold := g.stock(g.logPrices[node]), make([]float64, len(next))
			today := value(stock, days)
			for _, move := range g.moves(days) {
				optionGain := value(stock*(1+move.change), days-1) - today
				for i, later := range losses[days-1][min(max(node+move.nodes, 0), len(g.logPrices)-1)] {
					miss := g.hedges[i]*stock*move.change - optionGain
					hold[i] += move.probability * (g.RiskAversion/2*miss*miss + later)
				}
			}
			for i, held := range g.hedges {
				next[i] = min(max(held, g.cheapest(hold, cost*stock)), g.cheapest(hold, -cost*stock))
				losses[days][node][i] = cost*stock*math.Abs(next[i]-held) + g.interpolate(hold, next[i])
			}
		})
		near(t, "its price", price, want, 0.001)
	}
}

func TestOptimalNamesTheKeyThatItIsNotSolvedFor(t *testing.T) {
	for key, change := range map[string]func(*Market){
		"vol_of_vol":    func(m *Market) { m.VolOfVol = 0.5 },
		"jump_rate":     func(m *Market) { m.JumpRate = 1 },
		"objective":     func(m *Market) { m.Objective = shortfall },
		"risk_aversion": func(m *Market) { m.RiskAversion = 100 },
	} {
		m := market(change)
		if err := m.checkSolved(); err == nil || !strings.Contains(err.Error(), key) || m.Spec().Optima != nil || m.Spec().Exact != nil {
			t.Errorf("for %s the error is %v", key, err)
		}
	}
}

// BenchmarkSolve takes as long as the exact score of one policy.
func BenchmarkSolve(b *testing.B) {
	m := testutil.With(func(*Market) {})
	for b.Loop() {
		m.grid().solve()
	}
}
