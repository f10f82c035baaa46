package algos

import (
	"cmp"
	"fmt"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/settings"
)

// The values of [Objective.Reward].
const (
	PnL          = "pnl"
	MeanVariance = "mean-variance"
	Sharpe       = "sharpe"
)

// An Objective holds the keys that say what an agent is paid for in training.
// Tests report the real P&L whatever they are.
type Objective struct {
	Reward       string  `key:"reward" default:"pnl" oneof:"pnl mean-variance sharpe" help:"What the agent maximises: a step's P&L r; r − risk_aversion·r²; or the Sharpe ratio, for which a learner tunes that aversion from its own P&L."`
	RiskAversion float64 `key:"risk_aversion" default:"0.05" range:"[0, 1e6]" help:"Weight of the squared P&L in the mean-variance reward."`
}

func (o Objective) objective() Objective { return o }

// ObjectiveOf returns what an agent aims at. One without a reward key, such as
// the rule, aims at P&L.
func ObjectiveOf(a Algorithm) Objective {
	if a, ok := a.(interface{ objective() Objective }); ok {
		return a.objective()
	}
	return Objective{Reward: PnL}
}

// Value is the figure that the objective maximises, given the mean and the
// deviation of the P&L for each step. Its Sharpe ratio is not annualised.
func (o Objective) Value(mean, deviation float64) float64 {
	switch {
	case o.Reward == MeanVariance:
		return mean - o.RiskAversion*(mean*mean+deviation*deviation)
	case o.Reward == Sharpe && deviation == 0:
		return 0
	case o.Reward == Sharpe:
		return mean / deviation
	}
	return mean
}

func (o Objective) averse() bool { return o.Reward == MeanVariance || o.Reward == Sharpe }

func (o Objective) checkReward(env envs.Env) error {
	if o.Reward != PnL && !env.Spec().Market {
		return fmt.Errorf("reward: %s needs a market; allowed here: pnl, which is the environment's own reward", o.Reward)
	}
	var standard Objective
	settings.SetDefaults(&standard)
	if o.Reward != MeanVariance && o.RiskAversion != standard.RiskAversion {
		return fmt.Errorf("risk_aversion: the reward %s does not use it; add reward: mean-variance, or leave it out", o.Reward)
	}
	return nil
}

// A payoff turns P&L into what a learner maximises, within one module.
//
// The policy with the highest Sharpe ratio maximises r − λr² for λ = E[r]/2E[r²],
// both under that policy. So the sharpe reward takes λ from moving averages of
// the learner's own P&L.
type payoff struct {
	Objective
	scale float64 // of the environment's rewards

	rate         float64 // of the moving averages
	mean, square *graph.Buffer
	strayed      *graph.Buffer // whether each environment's last action explored
}

// newPayoff is for a learner whose environments each take the given number of steps.
func (o Objective) newPayoff(m *graph.Module, spec envs.Spec, episodes, steps int) *payoff {
	p := &payoff{Objective: o, scale: cmp.Or(spec.RewardScale, 1)}
	if o.Reward == Sharpe {
		// The averages span a tenth of the run, or as much as float32 can follow.
		p.rate = 1 / min(1+float64(steps)/10, 1e5)
		p.mean, p.square = m.Float("payoff.mean"), m.Float("payoff.square")
		p.strayed = m.Float("payoff.strayed", episodes)
	}
	return p
}

// observe takes note of one step's P&L in every environment. It leaves out
// exploring actions, and the steps that undo them, which no test would take.
func (p *payoff) observe(pnl, explored graph.Expr) {
	if p.Reward != Sharpe {
		return
	}
	b := pnl.Block()
	pnl = explored.Add(b.Get(p.strayed)).Select(0, pnl)
	b.Set(p.strayed, explored)
	follow := func(average *graph.Buffer, x graph.Expr) {
		b.Set(average, b.Get(average).Add(x.Sub(b.Get(average)).Mul(p.rate)).Flush())
	}
	follow(p.mean, pnl.Mean())
	follow(p.square, pnl.Square().Mean())
}

// aversion is λ. It is 0 until the mean P&L is three standard errors above 0: a
// negative one would pay a losing agent to seek risk, and luck should move nothing.
func (p *payoff) aversion(b *graph.Block) graph.Expr {
	if p.Reward == MeanVariance {
		return b.Input("risk aversion", p.RiskAversion)
	}
	mean, square := b.Get(p.mean), b.Get(p.square).Max(1e-30)
	luck := square.Mul(p.rate / float64(p.strayed.Size())).Sqrt().Mul(3)
	return mean.Gt(luck).Select(mean.Div(square.Mul(2)), 0)
}

// of is the reward for some P&L, at the present aversion and in units of its scale.
func (p *payoff) of(pnl graph.Expr) graph.Expr {
	if p.averse() {
		pnl = pnl.Sub(pnl.Square().Mul(p.aversion(pnl.Block())))
	}
	if p.scale != 1 {
		pnl = pnl.Mul(graph.Input("1 / reward scale", 1/p.scale))
	}
	return pnl
}

// measure adds the payoff's own metrics to a learner's.
func (p *payoff) measure(b *graph.Block, metrics ...Metric) []Metric {
	if p.Reward == Sharpe {
		return append(metrics, Metric{"risk_aversion", p.aversion(b)})
	}
	return metrics
}
