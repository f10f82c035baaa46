package making

import (
	"math"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

type stoikovKeys struct {
	Gamma float64 `key:"gamma" default:"0.1" range:"[1e-9, 1000]" help:"Aversion to risk in Avellaneda and Stoikov's formula."`
}

// Baselines implements [envs.Benchmarked].
func (m *Market) Baselines() []envs.Baseline {
	keys := new(stoikovKeys)
	steady := m.unclustered()
	best := func(obs envs.Observation) graph.Expr { return m.lookUp(steady.solved().depths, obs) }
	return []envs.Baseline{{
		Name:    "stoikov",
		Summary: "Quotes by Avellaneda and Stoikov's formula, which leans against the inventory by more when more time is left.",
		Keys:    keys,
		Always:  true,
		Act:     func(obs envs.Observation) graph.Expr { return m.stoikov(obs, keys.Gamma) },
	}, {
		Name:    "fixed-depth",
		Summary: "Quotes both sides at the depth 1/decay, which earns most, whatever the inventory.",
		Act: func(obs envs.Observation) graph.Expr {
			return obs[inventory].Block().Input("depth", 1/m.Decay).Broadcast(obs[inventory].Dim(0), 2)
		},
	}, {
		Name:    "unclustered",
		Summary: "The quotes that would be best if orders came at their mean rate, and did not cluster.",
		Check:   steady.checkSolvable,
		Act:     best,
	}, {
		Name:     "optimal",
		Summary:  "The best quotes on the training market, by backward induction over the step and the inventory.",
		Check:    m.checkSolvable,
		Always:   true,
		Unranked: true,
		Act:      best,
	}}
}

// stoikov quotes at γσ²τ/2 + ln(1 + γ/decay)/γ ± qγσ²τ, where τ is the time left.
func (m *Market) stoikov(obs envs.Observation, gamma float64) graph.Expr {
	risk := obs[clock].Neg().Add(1).Mul(graph.Input("gamma variance", gamma*m.Volatility*m.Volatility))
	half := risk.Div(2).Add(graph.Input("margin", math.Log1p(gamma/m.Decay)/gamma))
	lean := obs[inventory].Mul(risk)
	return graph.Stack(half.Add(lean), half.Sub(lean)).Max(0)
}

// lookUp takes the nearest state, since a test may have other steps or another limit.
func (m *Market) lookUp(depths []float32, obs envs.Observation) graph.Expr {
	step := obs[clock].Mul(m.Episode).Add(0.5).Floor().Clip(0, m.Episode-1)
	q := obs[inventory].Add(0.5).Floor().Clip(-m.Limit, m.Limit)
	state := step.Mul(m.inventories()).Add(q).Add(m.Limit)
	return state.Block().Const(depths, len(depths)/2, 2).At(state.Int())
}
