package hedging

import (
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/figure"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/agenttest"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
)

func market(change func(*Market)) *Market { return testutil.With(change) }

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %.6g; want %.6g ± %g", what, got, want, tolerance)
	}
}

// premium is the default option's Black–Scholes value, 100·(2Φ(σ√T/2) − 1), as a call and as a put.
var premium = 100 * math.Erf(0.2*math.Sqrt(20*day)/2/math.Sqrt2)

func TestAnEpisodeBooksTheHedgeTheCostsAndTheOption(t *testing.T) {
	for right, sign := range map[string]float64{"call": 1, "put": -1} {
		// With a constant shock the price rises or falls steadily, so that the option ends in the money.
		m := market(func(m *Market) { m.Right = right; m.Days = 2 })
		agent := agenttest.Of(t, "delta", m)
		path := agent.Record(t, steady{m, sign}, 1, 2)[0]

		growth := math.Exp(sign*0.2*math.Sqrt(day) - 0.02*day)
		s0, s1, s2 := 100.0, 100*growth, 100*growth*growth
		h0, h1 := m.delta(0.2, 0, 2), m.delta(0.2, math.Log(growth), 1)
		near(t, "the first day's P&L", float64(path.Info["pnl"][0]), h0*(s1-s0)-0.002*s0*math.Abs(h0), 1e-4)
		near(t, "the last day's P&L", float64(path.Info["pnl"][1]), h1*(s2-s1)-0.002*s1*math.Abs(h1-h0)-sign*(s2-100), 1e-4)
		if path.Ended[0] != 0 || path.Ended[1] != 1 || h0*sign < 0.49 {
			t.Errorf("the %s ends at %v, and its first hedge is %g", right, path.Ended, h0)
		}
	}
}

// steady is a market whose every shock is the same.
type steady struct {
	*Market
	shock float64
}

func (s steady) Step(state envs.State, action graph.Expr, _ envs.Noise) envs.Transition {
	return s.Market.Step(state, action, agenttest.Scripted{Value: action.Block().Float(s.shock)})
}

func TestHestonAndJumpsLeaveThePriceWithoutDrift(t *testing.T) {
	m := market(func(m *Market) { m.VolOfVol = 0.5; m.JumpRate = 25; m.Days = 50 })
	var returns, volatilityChanges []float64
	for _, path := range agenttest.Of(t, "delta", m).Record(t, m, 2048, m.Days) {
		for i := 1; i < m.Days; i++ {
			returns = append(returns, float64(path.Info["stock"][i]/path.Info["stock"][i-1]-1))
			volatilityChanges = append(volatilityChanges, float64(path.Obs["volatility"][i]-path.Obs["volatility"][i-1]))
		}
	}
	mean, variance := stat.MeanVariance(returns, nil)
	near(t, "the mean return", mean, 0, 4*math.Sqrt(variance/float64(len(returns))))
	// E[(e^J − 1)²] is 0.00316 for each jump.
	near(t, "a year's variance", variance/day, 0.04+25*0.00316, 0.005)
	// The volatility moves by vol_of_vol/2 a year, and its mean is about 0.18 over these days.
	near(t, "a year's covariance with the volatility", stat.Covariance(returns, volatilityChanges, nil)/day, -0.7*0.25*0.185, 0.003)
}

func TestTheShortfallRewardsSumToTheLossBeyondTheThreshold(t *testing.T) {
	m := market(func(m *Market) { m.Objective = shortfall; m.LossThreshold = 0.5; m.Tail = 0.1 })
	beyond := 0
	for _, path := range agenttest.Of(t, "band", m).Record(t, m, 32, m.Days) {
		var rewards, pnl float64
		for i := range m.Days {
			rewards += float64(path.Reward[i])
			pnl += float64(path.Info["pnl"][i])
		}
		near(t, "an episode's reward", rewards, -max(-pnl-premium-0.5, 0)/0.1, 1e-3)
		if rewards < -1e-3 {
			beyond++
		}
	}
	if beyond == 0 {
		t.Error("no episode lost more than the threshold")
	}
}

// inTraining is a market whose tests are played as training is.
type inTraining struct{ *Market }

func (m inTraining) Reset(b *graph.Block, noise envs.Noise, _ envs.Use) envs.State {
	return m.Market.Reset(b, noise, envs.Training)
}

func TestStressedTrainingSeesTheExactObjective(t *testing.T) {
	m := market(func(m *Market) { m.RiskAversion = 5; m.Days = 4 })
	agent := agenttest.Of(t, "optimal", m)
	near(t, "the objective in training", agent.Measure(t, inTraining{m}, 400_000)["objective"], -m.solved().price, 0.01)

	calm := market(func(m *Market) { m.Days = 4 })
	want := agenttest.Of(t, "delta", calm).Measure(t, calm, 1000)["pnl_deviation"]
	near(t, "the deviation in a test", agenttest.Of(t, "delta", m).Measure(t, m, 1000)["pnl_deviation"], want, 1e-6)
}

func TestATestShowsTheFeaturesOfTheTrainingMarket(t *testing.T) {
	plain := func(*Market) {}
	changed := func(m *Market) { m.VolOfVol = 1; m.JumpRate = 5; m.Objective = shortfall; m.Right = "put" }
	if !envs.Adapt(market(changed), market(plain)) || !envs.Adapt(market(plain), market(changed)) {
		t.Error("a policy cannot act in the other market")
	}
	if features := market(changed).Spec().Features; len(features) != 5 {
		t.Errorf("the features are %v; want the volatility and the wealth too", features)
	}
}

func TestSenselessKeysAreNamed(t *testing.T) {
	for key, change := range map[string]func(*Market){
		"strike":         func(m *Market) { m.Spot = 1 },
		"loss_threshold": func(m *Market) { m.LossThreshold = 1 },
	} {
		if err := envs.Validate("env", market(change)); err == nil || !strings.HasPrefix(err.Error(), "env."+key+":") {
			t.Errorf("for %s the error is %v", key, err)
		}
	}
}

func TestKeysAtTheEndsOfTheirRangesGiveFiniteResults(t *testing.T) {
	for i, change := range []func(*Market){
		func(m *Market) {
			m.Spot = 1e-3
			m.Strike = 1e-2
			m.Volatility = 0.001
			m.RiskAversion = 1e-6
			m.Days = 1
			m.Cost = 0
		},
		func(m *Market) {
			m.Spot = 1e6
			m.Strike = 1e5
			m.Volatility = 2
			m.RiskAversion = 1e6
			m.Days = 250
			m.Cost = 0.5
		},
		func(m *Market) { m.VolOfVol = 5; m.Correlation = 1; m.Reversion = 0; m.Volatility = 2; m.Days = 250 },
		func(m *Market) {
			m.JumpRate = 250
			m.JumpMean = -0.5
			m.JumpDeviation = 0.25
			m.Days = 250
			m.Objective = shortfall
			m.Tail = 1
		},
	} {
		m := market(change)
		testutil.Must(t, envs.Validate("env", m))
		values := agenttest.Of(t, "band", m).Measure(t, m, 64*m.Days)
		if m.checkSolved() == nil {
			values["optimum"] = m.solved().price
		}
		if len(values) < 2 {
			t.Errorf("case %d has rewards that are not finite", i)
		}
		for name, value := range values {
			if math.IsNaN(value) || math.IsInf(value, 0) {
				t.Errorf("case %d has a %s of %g", i, name, value)
			}
		}
	}
}

func TestTheOptimalPolicyIsDrawnOnTheOptimalBand(t *testing.T) {
	m := market(func(*Market) {})
	agenttest.Of(t, "optimal", m).Query(t, func(q envs.Query) {
		f := m.drawBand(q)
		testutil.Must(t, figure.Check(f))
		atTheMoney := func(line int) float64 {
			y := f.Panes[0].Lines[line].Y
			return float64(y[len(y)/2])
		}
		near(t, "the lower edge", atTheMoney(0), atTheMoney(2), 1e-4)
		near(t, "the upper edge", atTheMoney(1), atTheMoney(3), 1e-4)
		if !(atTheMoney(0) < -0.02 && atTheMoney(1) > 0.02) {
			t.Errorf("the band runs from %g to %g; want it around the delta", atTheMoney(0), atTheMoney(1))
		}
	})
}
