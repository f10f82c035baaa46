package hedging

import (
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

// Baselines implements [envs.Benchmarked].
func (m *Market) Baselines() []envs.Baseline {
	return []envs.Baseline{
		{Name: "delta", Summary: "Holds the Black–Scholes delta, whatever that costs.", Always: true, Act: deltaHedge},
		{Name: "band", Summary: "Trades only to stay within Whalley and Wilmott's band around the delta.", Act: m.bandHedge},
		{
			Name: "optimal", Summary: "Trades to the edge of the best no-trade band, solved and not learnt.",
			Always: true, Unranked: true, Check: m.checkSolved,
			Act: func(obs envs.Observation) graph.Expr { return m.solved().act(obs) },
		},
	}
}

func deltaHedge(obs envs.Observation) graph.Expr {
	return obs[offset].Block().Zeros(obs[offset].Dim(0), 1)
}

// bandHedge keeps the hedge within (1.5·cost·S·Γ²/a)^⅓ of the delta (Whalley and Wilmott, 1997).
func (m *Market) bandHedge(obs envs.Observation) graph.Expr {
	f := m.seen(obs)
	cubed := f.price(f.logPrice).Mul(f.gamma().Square()).Mul(graph.Input("1.5·cost/risk_aversion", 1.5*m.Cost/m.RiskAversion))
	width := cubed.Pow(1.0 / 3)
	return obs[offset].Clip(width.Neg(), width).Unsqueeze()
}
