package envs

import (
	"fmt"

	"github.com/shoal-rl/shoal/internal/settings"
)

// The values of [Utility.Reward].
const (
	RiskNeutral  = "pnl"
	MeanVariance = "mean-variance"
	Sharpe       = "sharpe"
)

// A Utility holds the keys that say what an agent makes of an environment's rewards.
// Tests report the real rewards whatever they are.
type Utility struct {
	Reward       string  `key:"reward" default:"pnl" oneof:"pnl mean-variance sharpe" help:"What the agent maximises: a step's reward r, which in a market is its P&L; r − risk_aversion·r²; or the Sharpe ratio, for which a learner tunes that aversion from its own rewards."`
	RiskAversion float64 `key:"risk_aversion" default:"0.05" range:"[0, 1e6]" help:"Weight of the squared reward under mean-variance."`
}

func (u Utility) utility() Utility { return u }

// UtilityOf returns the Utility that an agent's keys embed. An agent without one is neutral to risk.
func UtilityOf(keys any) Utility {
	if keys, ok := keys.(interface{ utility() Utility }); ok {
		return keys.utility()
	}
	return Utility{Reward: RiskNeutral}
}

// Value is the figure to maximise, given the mean and the deviation of a step's
// reward. Its Sharpe ratio is not annualised.
func (u Utility) Value(mean, deviation float64) float64 {
	switch u.Reward {
	case MeanVariance:
		return mean - u.RiskAversion*(mean*mean+deviation*deviation)
	case Sharpe:
		return perDeviation(mean, deviation)
	}
	return mean
}

// Averse reports whether the utility shuns risk.
func (u Utility) Averse() bool { return u.Reward == MeanVariance || u.Reward == Sharpe }

// CheckStandIn refuses to weigh the risk of a reward that is not the real one; see [Spec.StandIn].
func (u Utility) CheckStandIn(spec Spec) error {
	if u.Averse() && spec.StandIn != "" {
		return fmt.Errorf("reward: %s would weigh the risk of a stand-in for the real reward; %s, or leave it out", u.Reward, spec.StandIn)
	}
	return nil
}

// CheckReward refuses a risk aversion that the reward would ignore.
func (u Utility) CheckReward() error {
	var standard Utility
	settings.SetDefaults(&standard)
	if u.Reward != MeanVariance && u.RiskAversion != standard.RiskAversion {
		return fmt.Errorf("risk_aversion: the reward %s does not use it; add reward: mean-variance, or leave it out", u.Reward)
	}
	return nil
}
