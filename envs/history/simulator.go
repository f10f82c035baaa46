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
	borrowLong, borrowShort float64
}

// simulator is fitted to the market's bars. Its costs are their means over those bars.
func (m *Market) simulator() envs.Env {
	fit := reversion.Fit(m.usable(m.spread(m.Calibration.Ratio)))
	// A spread that never surprises would give the agent nothing to scale its inputs by.
	shock := max(fit.Shock, 1e-3*m.Calibration.Sizes.Change)
	trading := envs.Trading{Mean: m.Calibration.Centre, Delay: m.Delay, Window: m.Window}
	s := simulator{OU: &spread.OU{Phi: fit.Phi, Shock: shock, Trading: trading}}
	moves := float64(m.Len() - 1)
	for bar := range m.Len() - 1 {
		s.Cost += m.fee(bar) / moves
		s.borrowLong += m.borrowCost(bar, 1) / moves
		s.borrowShort += m.borrowCost(bar, -1) / moves
	}
	return s
}

// Step implements [envs.Env].
func (s simulator) Step(state envs.State, action graph.Expr, noise envs.Noise) envs.Transition {
	t := s.OU.Step(state, action, noise)
	borrow := t.Trade.Position.Gt(0).Select(s.borrowLong, s.borrowShort).Mul(t.Trade.Position.Abs())
	t.Reward = t.Reward.Sub(borrow)
	t.Trade.Cost = t.Trade.Cost.Add(borrow)
	return t
}
