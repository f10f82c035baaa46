package hedging

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

func init() {
	envs.Kinds.Register("hedging", "A sold option, hedged daily at a cost, so that its seller can ask the lowest price.", &Market{})
}

// day is the length of a step, in years.
const day = 1.0 / 250

// A Market is the seller's problem. In each step the agent picks its hedge h′, pays
// Cost·S·|h′ − h| and earns h′·ΔS. After the last it pays the option.
type Market struct {
	Option
	Stock
	Cost float64 `key:"cost" default:"0.002" range:"[0, 0.5]" help:"Cost of a trade, as a share of its value."`
	Risk

	trained *Market // nil unless this market tests policies from another
}

// The entries of a state.
const (
	logPrice = iota // ln(S/strike)
	daysLeft
	hedge
	variance
	wealth   // the P&L so far, with the option at its Black–Scholes value; kept for the shortfall only
	stressed // 1 in training; there only if [Market.stressesTraining]
)

// The first features. The volatility follows where it moves, and the wealth where the objective needs it.
const (
	moneyness = iota // ln(S/strike)/√(years left)
	_                // daysLeft, as in a state
	offset           // the hedge less the Black–Scholes delta; the action is the next hedge's
)

const volatilityFeature, wealthFeature = "volatility", "wealth"

// TestOf implements [envs.Adaptable].
func (m *Market) TestOf(trained envs.Env) { m.trained, _ = trained.(*Market) }

// model is the market that the agent believes in. Its volatility gives the delta, so a test does not tell a policy what has changed.
func (m *Market) model() *Market { return cmp.Or(m.trained, m) }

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
	days := float64(m.Days)
	reach := min(4*m.bandWidth(), 1) // how far from the delta learners look
	spec := envs.Spec{
		State: []string{"log-price", "days-left", "hedge", "variance", "wealth"},
		Features: []envs.Feature{
			{Name: "moneyness", Scale: m.Volatility},
			{Name: "days-left", Centre: (days + 1) / 2, Scale: days / 3},
			{Name: "hedge-less-delta", Scale: reach / 3},
		},
		Controls:    []envs.Control{{Name: "next-hedge-less-delta", Low: -reach, High: reach, OpenBelow: true, OpenAbove: true}},
		RewardScale: m.rewardScale(),
		StandIn:     "give the seller's attitude to risk by env.risk_aversion or env.objective",
		Terminates:  true,
		Limit:       m.Days,
		Metrics:     m.metrics(),
		Pictures:    m.pictures(),
	}
	if m.model().VolOfVol > 0 {
		spec.Features = append(spec.Features, envs.Feature{Name: volatilityFeature, Centre: m.Volatility, Scale: m.Volatility / 4})
	}
	if m.model().Objective == shortfall {
		spec.Features = append(spec.Features, envs.Feature{Name: wealthFeature, Centre: -m.lossThreshold() / 2, Scale: m.lossThreshold()})
	}
	if m.stressesTraining() {
		spec.State = append(spec.State, "stressed")
	}
	if m.checkSolved() == nil {
		spec.Optima = m.optima
		spec.Exact = func(q envs.Query) func() []float64 { return m.grid().exact(q) }
	}
	return spec
}

// Reset starts at the spot, with no hedge.
func (m *Market) Reset(b *graph.Block, _ envs.Noise, use envs.Use) envs.State {
	s := envs.State{
		logPrice: b.Input("ln(spot/strike)", math.Log(m.Spot/m.Strike)),
		daysLeft: b.Float(float64(m.Days)),
		hedge:    b.Float(0),
		variance: b.Input("variance", m.Volatility*m.Volatility),
		wealth:   b.Float(0),
	}
	switch {
	case !m.stressesTraining():
		return s
	case use == envs.Testing:
		return append(s, b.Float(0))
	}
	return append(s, b.Float(1))
}

// Step implements [envs.Env]. The hedge stays within the range of the option's deltas.
func (m *Market) Step(s envs.State, action graph.Expr, noise envs.Noise) envs.Transition {
	today := m.blackScholes(s[logPrice], s[daysLeft])
	held := today.delta().Add(action.Column(0)).Clip(m.lowestHedge(), m.lowestHedge()+1)
	shock, logWeight := m.shock(s, noise)
	logReturn, nextVariance := m.move(s[variance], shock, noise)
	tomorrow := m.blackScholes(s[logPrice].Add(logReturn), s[daysLeft].Sub(1))
	expired := s[daysLeft].Le(1)

	price := m.price(s[logPrice])
	traded := held.Sub(s[hedge]).Abs()
	cost := traded.Mul(price).Mul(graph.Input("cost", m.Cost))
	gain := held.Mul(price).Mul(logReturn.Expm1())
	payoff := m.payoff(tomorrow.logPrice)
	pnl := gain.Sub(cost).Sub(expired.Select(payoff, 0))

	// The miss is the hedge's gain less the option's. Over an episode, misses less costs are the P&L plus a constant premium.
	miss := gain.Sub(expired.Select(payoff, tomorrow.value()).Sub(today.value()))
	next := append(envs.State{tomorrow.logPrice, s[daysLeft].Sub(1), held, nextVariance}, s[wealth:]...)
	if m.Objective == shortfall || m.model().Objective == shortfall {
		next[wealth] = s[wealth].Add(miss).Sub(cost)
	}
	reward := m.meanVarianceReward(miss, cost, logWeight)
	if m.Objective == shortfall {
		reward = m.shortfallReward(s[wealth], next[wealth])
	}
	return envs.Transition{
		Next: next, Reward: reward, Terminated: expired,
		Info: envs.Info{
			"pnl": pnl, "cost": cost, "traded": traded, "stock": price, "delta": today.delta(), "hedge": held,
			"objective": pnl.Sub(logWeight.Div(graph.Input("risk_aversion", m.RiskAversion))), // so that exp(−a·W) carries the weights
		},
	}
}

// Observe implements [envs.Env].
func (m *Market) Observe(s envs.State) envs.Observation {
	delta := m.blackScholes(s[logPrice], s[daysLeft]).delta()
	obs := envs.Observation{s[logPrice].Div(rootYears(s[daysLeft])), s[daysLeft], s[hedge].Sub(delta)}
	if m.model().VolOfVol > 0 {
		obs = append(obs, deviationOf(s[variance]))
	}
	if m.model().Objective == shortfall {
		obs = append(obs, s[wealth])
	}
	return obs
}

// seen applies Black and Scholes's formulas to an observation.
func (m *Market) seen(obs envs.Observation) blackScholes {
	return m.blackScholes(obs[moneyness].Mul(rootYears(obs[daysLeft])), obs[daysLeft])
}

// bandWidth is the half-width of the baseline band on the first day and at the money, or a floor for markets with little cost.
func (m *Market) bandWidth() float64 {
	gamma := 1 / (m.dailyMove() * math.Sqrt(2*math.Pi*float64(m.Days)))
	return max(math.Cbrt(1.5*m.Cost*m.Spot*gamma*gamma/m.RiskAversion), 1.0/16)
}

// dailyMove is the deviation of the first day's change in price, without jumps.
func (m *Market) dailyMove() float64 { return m.Spot * m.Volatility * math.Sqrt(day) }
