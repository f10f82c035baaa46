package history

import (
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/spread"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/reversion"
)

// A simulator is an OU market that also charges for borrowing.
type simulator struct {
	*spread.OU
	longRent, shortRent float64
}

// simulator is fitted to the market's bars. Its costs are their means over those bars.
func (m *Market) simulator() envs.Env {
	fit := reversion.Fit(m.usable(m.spread(m.Calibration.Ratio)))
	// A spread that never surprises would give the agent nothing to scale its inputs by.
	shock := max(fit.Shock, 1e-3*m.Calibration.Sizes.Change)
	s := simulator{OU: &spread.OU{Phi: fit.Phi, Shock: shock, Trading: envs.Trading{Mean: m.Calibration.Centre, Delay: m.Delay, Window: m.Window}}}
	moves := float64(m.Len() - 1)
	for bar := range m.Len() - 1 {
		s.Cost += m.fee(bar) / moves
		s.longRent += m.borrowCost(bar, 1) / moves
		s.shortRent += m.borrowCost(bar, -1) / moves
	}
	return s
}

// Step implements [envs.Env].
func (s simulator) Step(state envs.State, action graph.Expr, noise envs.Noise) envs.Transition {
	t := s.OU.Step(state, action, noise)
	rent := t.Trade.Position.Gt(0).Select(s.longRent, s.shortRent).Mul(t.Trade.Position.Abs())
	t.Reward, t.Trade.Cost = t.Reward.Sub(rent), t.Trade.Cost.Add(rent)
	return t
}
