package hedging

import (
	"errors"
	"fmt"
	"math"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

func init() {
	envs.Kinds.Register("hedging", "A sold option, hedged daily at a cost; the objective is minus the price that the seller must ask.", &Market{})
}

// day is the length of a step, in years.
const day = 1.0 / 250

// A Market is the seller's problem. In each step the agent picks its hedge h′, pays
// Cost·S·|h′ − h| and earns h′·ΔS. After the last it pays the option.
type Market struct {
	Option
	Stock
	Cost           float64 `key:"cost" default:"0.002" range:"[0, 0.5]" help:"Cost of a trade, as a share of its value."`
	SeesVolatility bool    `key:"sees_volatility" default:"false" help:"Whether the agent is shown the day's volatility, which moves if vol_of_vol is above 0."`
	Risk
}

// The entries of a state. The wealth is there only if the objective needs it.
const (
	logPrice = iota // ln(S/strike)
	daysLeft
	hedge
	variance
	wealth
)

// moneyness is the first feature, ln(S/strike)/√(years left). The next two are daysLeft and hedge.
// No feature depends on a model, so a policy that is tested on a changed market is told nothing of the change.
const moneyness = 0

// Check implements [envs.Checker].
func (m *Market) Check() error {
	if ratio := m.Strike / m.Spot; ratio < 0.1 || ratio > 10 {
		return fmt.Errorf("strike: %g is too far from the spot of %g; allowed: from a tenth of it to ten times it", m.Strike, m.Spot)
	}
	if m.LossThreshold != 0 && m.Objective != shortfall {
		return errors.New("loss_threshold: only the objective shortfall uses it; add objective: shortfall, or leave it out")
	}
	return nil
}

// Defaults asks for tests of many episodes, since the objective rests on the worst few.
func (m *Market) Defaults() envs.Defaults { return envs.Defaults{Gamma: 1, TestSteps: 1 << 20} }

// Spec implements [envs.Env].
func (m *Market) Spec() envs.Spec {
	days, low := float64(m.Days), m.lowestHedge()
	spec := envs.Spec{
		State: []string{"log-price", "days-left", "hedge", "variance"},
		Features: []envs.Feature{
			{Name: m.Right + "-moneyness", Scale: m.Volatility}, // so that a call's policy is refused for a put
			{Name: "days-left", Centre: (days + 1) / 2, Scale: days / 3},
			{Name: "hedge", Centre: low + 0.5, Scale: 0.25},
		},
		Controls:    []envs.Control{{Name: "hedge", Low: low, High: low + 1}},
		RewardScale: m.rewardScale(),
		Terminates:  true,
		Limit:       m.Days,
		Metrics:     m.metrics(),
		Pictures:    m.pictures(),
	}
	if m.SeesVolatility {
		spec.Features = append(spec.Features, envs.Feature{Name: "volatility", Centre: m.Volatility, Scale: m.Volatility / 4})
	}
	if m.Objective == shortfall {
		spec.State = append(spec.State, "wealth")
		spec.Features = append(spec.Features, envs.Feature{Name: "wealth", Centre: -m.lossThreshold() / 2, Scale: m.lossThreshold()})
	}
	if m.checkSolved() == nil {
		spec.Optima = m.optima
		spec.Exact = func(q envs.Query) func() []float64 { return m.grid().exact(q) }
	}
	return spec
}

// Reset starts at the spot, with no hedge.
func (m *Market) Reset(b *graph.Block, _ envs.Noise, _ envs.Use) envs.State {
	s := envs.State{
		logPrice: b.Input("ln(spot/strike)", math.Log(m.Spot/m.Strike)),
		daysLeft: b.Float(float64(m.Days)),
		hedge:    b.Float(0),
		variance: b.Input("variance", m.Volatility*m.Volatility),
	}
	if m.Objective == shortfall {
		s = append(s, b.Float(0))
	}
	return s
}

// Step implements [envs.Env].
func (m *Market) Step(s envs.State, action graph.Expr, noise envs.Noise) envs.Transition {
	held := action.Column(0)
	logReturn, nextVariance := m.move(s[variance], noise)
	next := envs.State{s[logPrice].Add(logReturn), s[daysLeft].Sub(1), held, nextVariance}
	expired := next[daysLeft].Le(0)

	price := m.price(s[logPrice])
	traded := held.Sub(s[hedge]).Abs()
	cost := traded.Mul(price).Mul(graph.Input("cost", m.Cost))
	gain := held.Mul(price).Mul(logReturn.Expm1())
	paid := expired.Select(m.payoff(next[logPrice]), 0)

	// What the hedge misses of the day's change in the option's value. Its sum differs from the P&L before costs by a constant.
	miss := gain.Sub(m.value(next).Sub(m.value(s)))
	reward := m.meanVarianceReward(miss, cost)
	if m.Objective == shortfall {
		next = append(next, s[wealth].Add(miss).Sub(cost))
		reward = m.shortfallReward(s[wealth], next[wealth])
	}
	delta := m.blackScholes(m.Observe(s)).delta()
	return envs.Transition{
		Next: next, Reward: reward, Terminated: expired,
		Info: envs.Info{"pnl": gain.Sub(cost).Sub(paid), "cost": cost, "traded": traded, "stock": price, "delta": delta},
	}
}

// Observe implements [envs.Env].
func (m *Market) Observe(s envs.State) envs.Observation {
	obs := envs.Observation{s[logPrice].Div(yearsLeft(s[daysLeft]).Sqrt()), s[daysLeft], s[hedge]}
	if m.SeesVolatility {
		obs = append(obs, deviationOf(s[variance]))
	}
	if m.Objective == shortfall {
		obs = append(obs, s[wealth])
	}
	return obs
}

// yearsLeft counts at least one day, so that formulas stay finite at the expiry.
func yearsLeft(days graph.Expr) graph.Expr { return days.Max(1).Mul(day) }

// dailyMove is the deviation of the first day's change in price, without jumps.
func (m *Market) dailyMove() float64 { return m.Spot * m.Volatility * math.Sqrt(day) }

func (m *Market) metrics() []envs.Metric {
	objective, tail := m.statistic(), envs.Shortfall(m.Tail)
	sum := envs.EpisodeSum
	return []envs.Metric{
		{Name: "objective", Label: "objective", Unit: money, Role: envs.Score, Of: "pnl", Over: sum, Statistic: objective, Decimals: 3},
		{Name: "exact_objective", Label: "exact objective", Unit: money, Role: envs.Exact, Of: "objective", Decimals: 4},
		{Name: "price", Label: "price to ask", Unit: money, Of: "pnl", Over: sum, Statistic: objective, Scale: -1, Decimals: 3},
		{Name: "pnl", Label: "mean P&L", Unit: money, Of: "pnl", Over: sum, Decimals: 3},
		{Name: "pnl_deviation", Label: "deviation of P&L", Unit: money, Of: "pnl", Over: sum, Statistic: envs.Deviation, Decimals: 3},
		{Name: "expected_shortfall", Label: "expected shortfall", Unit: money, Of: "pnl", Over: sum, Statistic: tail, Scale: -1, Decimals: 3},
		{Name: "costs", Label: "costs", Unit: money, Of: "cost", Over: sum, Decimals: 3},
		{Name: "turnover", Label: "turnover", Unit: "shares an option", Of: "traded", Over: sum, Decimals: 2},
	}
}

const money = "price units"
