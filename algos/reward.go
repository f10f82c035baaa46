package algos

import (
	"cmp"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

// A shaper turns an environment's rewards into what a learner maximises, within one module.
//
// The policy with the highest Sharpe ratio maximises r − λr² for λ = E[r]/2E[r²],
// both under that policy. So the sharpe reward takes λ from moving averages of
// the learner's own rewards, and a replay's rewards are shaped when they are sampled.
type shaper struct {
	envs.Utility
	scale float64 // of the environment's rewards

	rate         float64 // of the moving averages
	mean, square *graph.Buffer
	explored     *graph.Buffer // whether each environment's last action explored
}

// newShaper is for a learner whose environments each take the given number of steps.
func newShaper(m *graph.Module, u envs.Utility, spec envs.Spec, episodes, steps int) *shaper {
	p := &shaper{Utility: u, scale: cmp.Or(spec.RewardScale, 1)}
	if u.Reward == envs.Sharpe {
		// The averages span a tenth of the run, or as much as float32 can follow.
		p.rate = 1 / min(1+float64(steps)/10, 1e5)
		p.mean, p.square = m.Float("payoff.mean"), m.Float("payoff.square")
		p.explored = m.Float("payoff.strayed", episodes)
	}
	return p
}

// observe takes note of one step's reward in every environment. It leaves out
// exploring actions, and the steps that undo them, which no test would take.
func (p *shaper) observe(reward, explored graph.Expr) {
	if p.Reward != envs.Sharpe {
		return
	}
	b := reward.Block()
	reward = explored.Add(b.Get(p.explored)).Select(0, reward)
	b.Set(p.explored, explored)
	follow := func(average *graph.Buffer, x graph.Expr) {
		b.Set(average, b.Get(average).Add(x.Sub(b.Get(average)).Mul(p.rate)).Flush())
	}
	follow(p.mean, reward.Mean())
	follow(p.square, reward.Square().Mean())
}

// aversion is λ. It is 0 until the mean reward is three standard errors above 0: a
// negative one would pay a losing agent to seek risk, and luck should move nothing.
func (p *shaper) aversion(b *graph.Block) graph.Expr {
	if p.Reward == envs.MeanVariance {
		return b.Input("risk aversion", p.RiskAversion)
	}
	mean, square := b.Get(p.mean), b.Get(p.square).Max(1e-30)
	luck := square.Mul(p.rate / float64(p.explored.Size())).Sqrt().Mul(3)
	return mean.Gt(luck).Select(mean.Div(square.Mul(2)), 0)
}

// of is a reward as the learner takes it, at the present aversion and in units of its scale.
func (p *shaper) of(reward graph.Expr) graph.Expr {
	if p.Averse() {
		reward = reward.Sub(reward.Square().Mul(p.aversion(reward.Block())))
	}
	if p.scale != 1 {
		reward = reward.Mul(graph.Input("1 / reward scale", 1/p.scale))
	}
	return reward
}

// measure adds the shaper's own metrics to a learner's.
func (p *shaper) measure(b *graph.Block, metrics ...Metric) []Metric {
	if p.Reward == envs.Sharpe {
		return append(metrics, Metric{"risk_aversion", p.aversion(b)})
	}
	return metrics
}
