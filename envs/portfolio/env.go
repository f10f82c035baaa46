package portfolio

import (
	"fmt"
	"math"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

func init() {
	envs.Kinds.Register("portfolio", "Correlated assets with fast and slow signals, traded at a cost and charged for risk.", &Market{})
}

// A Market is the investor's problem. The agent sees the signals z and its holdings h, and picks h′. With Δ = h′ − h it earns
//
//	h′·(price changes) − RiskAversion/2·h′ᵀΣh′ − Cost/2·ΔᵀΣΔ − Proportional·|Δ|₁
type Market struct {
	Prices
	RiskAversion float64 `key:"risk_aversion" default:"0.1" range:"[1e-4, 1e4]" help:"A step pays half this times the variance of the holdings' P&L."`
	Cost         float64 `key:"cost" default:"0.5" range:"[0, 1e4]" help:"A trade Δ costs half this times ΔᵀΣΔ, with Σ the covariance of the price changes."`
	Proportional float64 `key:"proportional_cost" default:"0" range:"[0, 1e4]" help:"Further cost of each unit that is traded."`
	LongOnly     bool    `key:"long_only" default:"false" help:"Whether a short holding is cut to 0."`
	Leverage     float64 `key:"leverage" default:"0" range:"[0, 1e9]" help:"Largest sum of the holdings' sizes, beyond which all are scaled down; 0 is no limit."`
	Feedback     string  `key:"feedback" default:"expected" oneof:"expected realised" help:"Whether learners are paid what their holdings earn on average given the signals, or what they happened to earn. The best policy is the same."`
}

// The entries of a state, which the agent sees whole.
const (
	signals = iota
	holdings
)

// pathLength is the number of steps after which a path is cut, so that a test can run many side by side.
// Each starts with no holdings, which lowers its mean by about the earnings of the few steps that it takes to build them.
const pathLength = 8192

// Check implements [envs.Checker].
func (m *Market) Check() error {
	if m.marketVariance() < 1e-3 {
		return fmt.Errorf("correlation: %g among %d assets is no covariance, or leaves their sum almost no risk; allowed: from %.4g up",
			m.Correlation, m.Assets, -0.9989/float64(m.Assets-1))
	}
	if m.Fast > m.Slow {
		return fmt.Errorf("fast: the fast signal's persistence of %g is above the slow one's; allowed: up to slow (%g)", m.Fast, m.Slow)
	}
	return nil
}

// Defaults asks for tests that span many lives of the slowest signal. Its discount looks ahead for four times
// as long as a trade takes to complete, and at least 10 steps. A longer view adds noise and next to nothing else.
func (m *Market) Defaults() envs.Defaults {
	horizon := max(10, math.Round(4/m.optimal().rate))
	return envs.Defaults{Gamma: 1 - 1/horizon, TestSteps: 16 * pathLength}
}

// Spec implements [envs.Env].
func (m *Market) Spec() envs.Spec {
	sizes, earnings := m.typical()
	spec := envs.Spec{
		State:  []string{"signals", "holdings"},
		Widths: map[string]int{"signals": m.Assets, "holdings": m.Assets},
		Features: []envs.Feature{
			{Name: "signal", Width: m.Assets, Scale: 1},
			{Name: "holding", Width: m.Assets, Scale: sizes[m.Assets-1]},
		},
		RewardScale: earnings,
		Limit:       pathLength,
		Metrics:     metrics(),
		Pictures:    m.pictures(),
	}
	for i, size := range sizes {
		spec.Controls = append(spec.Controls, envs.Control{
			Name: fmt.Sprint("holding-", i+1), Low: -4 * size, High: 4 * size, OpenBelow: true, OpenAbove: true,
		})
	}
	if m.Feedback == "expected" {
		spec.StandIn = "set env.feedback to realised"
	}
	if !m.LongOnly && m.Leverage == 0 {
		spec.Exact = m.exact
	}
	if m.checkSolved() == nil {
		spec.Optima = m.optima
	}
	return spec
}

// Reset starts with no holdings, and with signals from their stationary law.
func (m *Market) Reset(b *graph.Block, noise envs.Noise, _ envs.Use) envs.State {
	return envs.State{noise.Wide(m.Assets).Normal("signals"), b.Float(0)}
}

// Observe implements [envs.Env].
func (m *Market) Observe(s envs.State) envs.Observation { return envs.Observation(s) }

// Step implements [envs.Env]. The objective, and by default the reward, leave out what the holdings earn
// on the noise in the prices, which has a mean of 0 under every policy. The P&L in the Info includes it.
func (m *Market) Step(s envs.State, action graph.Expr, noise envs.Noise) envs.Transition {
	held := m.limited(action)
	trade := held.Sub(s[holdings])
	traded := trade.Abs().Sum(-1)
	cost := m.variance(trade).Mul(graph.Input("cost/2", m.Cost/2))
	if m.Proportional > 0 {
		cost = cost.Add(traded.Mul(graph.Input("proportional_cost", m.Proportional)))
	}
	risk := m.variance(held).Mul(graph.Input("risk_aversion/2", m.RiskAversion/2))
	expected := held.Mul(s[signals]).Sum(-1).Mul(graph.Input("signal", m.Signal))
	gross := expected.Add(held.Mul(m.priceNoise(noise)).Sum(-1))
	reward := expected.Sub(risk).Sub(cost)

	objective := reward
	if m.checkSolved() == nil {
		objective = reward.Sub(m.luck(s[signals]))
	}
	if m.Feedback == "realised" {
		reward = gross.Sub(risk).Sub(cost)
	}
	return envs.Transition{
		Next:   envs.State{m.nextSignals(s[signals], noise), held},
		Reward: reward,
		Info: envs.Info{
			"objective": objective, "pnl": gross.Sub(cost), "gross-pnl": gross, "cost": cost, "traded": traded,
			"exposure": held.Abs().Sum(-1), "held": held, "aim": m.aim(m.optimal(), s[signals]),
		},
	}
}

// limited brings the holdings that the agent asks for within the limits.
func (m *Market) limited(wanted graph.Expr) graph.Expr {
	if m.LongOnly {
		wanted = wanted.Max(0)
	}
	if m.Leverage == 0 {
		return wanted
	}
	excess := wanted.Abs().Sum(-1).Div(graph.Input("leverage", m.Leverage))
	return wanted.Div(excess.Max(1).Unsqueeze())
}

func metrics() []envs.Metric {
	const money = "price units a step"
	year := math.Sqrt(252)
	return []envs.Metric{
		{Name: "objective", Label: "objective", Unit: money, Role: envs.Score, Of: "objective", Decimals: 4},
		{Name: "exact_objective", Label: "exact objective", Unit: money, Role: envs.Exact, Of: "objective", Decimals: 6},
		{Name: "sharpe", Label: "Sharpe ratio after costs", Of: "pnl", Statistic: envs.Ratio, Scale: year, Decimals: 2},
		{Name: "gross_sharpe", Label: "Sharpe ratio before costs", Of: "gross-pnl", Statistic: envs.Ratio, Scale: year, Decimals: 2},
		{Name: "pnl", Label: "P&L after costs", Unit: money, Of: "pnl", Decimals: 3},
		{Name: "costs", Label: "costs", Unit: money, Of: "cost", Decimals: 3},
		{Name: "turnover", Label: "turnover", Unit: "units a step", Of: "traded", Decimals: 2},
		{Name: "exposure", Label: "gross exposure", Unit: "units", Of: "exposure", Decimals: 2},
	}
}
