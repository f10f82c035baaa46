package algos

import (
	"cmp"
	"errors"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

// Reinforce is the Monte Carlo policy gradient (Williams, 1992). Each action is
// weighted by the discounted return that followed it, standardised over the rollout.
type Reinforce struct {
	Steps    int     `key:"steps" default:"2000000" range:"[1, 2e9]" unit:"steps" help:"Environment steps for each seed, over all its environments; rounded to a multiple of envs × horizon."`
	Envs     int     `key:"envs" default:"4" range:"[1, 65536]" help:"Environments that step side by side, and share an update."`
	Horizon  int     `key:"horizon" default:"0" range:"[0, 65536]" unit:"steps" help:"Steps between updates, at which returns are cut short. With 0 it is the environment's time limit, or 256 if there is none or it is above 65536."`
	Gamma    float64 `key:"gamma" default:"0.98" range:"[0, 1]" help:"Discount for each step."`
	Entropy  float64 `key:"entropy" default:"0.01" range:"[0, 100]" help:"Weight of the policy's entropy in the objective."`
	Baseline bool    `key:"baseline" default:"false" help:"Learn each state's value and take it from the return, which lowers the variance. It also stands in for returns that are cut short."`

	Critic
	RealActions
	envs.Utility
	Deep `defaults:"activation=tanh rate=0.003"`
}

// rollouts says that a return is the advantage for λ = 1.
func (p *Reinforce) rollouts(spec envs.Spec) Rollouts {
	const endless, longest = 256, 65536
	if spec.Limit == 0 || spec.Limit > longest {
		spec.Limit = endless
	}
	return Rollouts{
		Steps: p.Steps, Envs: p.Envs, Horizon: cmp.Or(p.Horizon, spec.Limit),
		Gamma: p.Gamma, Lambda: 1, Entropy: p.Entropy, Critic: p.Critic, RealActions: p.RealActions,
	}
}

// Check implements [Algorithm].
func (p *Reinforce) Check(env envs.Env) error {
	spec := p.Windowed(env).Spec()
	r := p.rollouts(spec)
	if r.size() == 1 {
		return errors.New("horizon: one return cannot be standardised; allowed: envs × horizon of at least 2")
	}
	if p.SharedTrunk && !p.Baseline {
		return errors.New("shared_trunk: there is no critic to share it with; add baseline: true, or leave it out")
	}
	return cmp.Or(r.checkRollout(spec, 1), p.CheckReward(), p.checkActor(env, p.RealActions, r.size(), r.iterations()))
}

// Plan implements [Algorithm].
func (p *Reinforce) Plan(env envs.Env) Plan {
	m := graph.NewModule()
	r := newRollout(m, env, p.rollouts(env.Spec()), p.Utility, &p.Deep)
	if !p.Baseline {
		r.dropCritic()
	}
	loss := func(old experience) graph.Expr {
		policyLoss := r.gain(old, standardise(old.advantage)).Neg()
		if !p.Baseline {
			return policyLoss.Mean()
		}
		return policyLoss.Add(r.valueLoss(old).Mul(0.5)).Mean()
	}
	return Plan{p.modal(env, p.RealActions), r.oneUpdate(m, p.Optimiser, loss)}
}
