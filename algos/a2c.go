package algos

import (
	"cmp"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/models"
)

// A2C is the synchronous advantage actor-critic (Mnih et al., 2016): one update
// from each short rollout. Its returns are one-step with Lambda 0, n-step up to
// the Horizon with Lambda 1, and λ-returns in between.
type A2C struct {
	Rollouts `defaults:"envs=16 horizon=8 lambda=0.9"`

	ValueWeight float64 `key:"value_weight" default:"0.5" range:"[0, 100]" help:"Weight of the critic's mean squared error in the loss."`

	envs.Utility
	Deep `defaults:"activation=tanh rate=0.003 max_grad_norm=0.5 adam_epsilon=1e-5"`
}

// Check implements [Algorithm].
func (a *A2C) Check(env envs.Env) error {
	spec := a.Windowed(env).Spec()
	return cmp.Or(a.checkRollout(spec, 1), a.CheckReward(), a.checkActor(env, a.RealActions, a.size(), a.iterations()))
}

// Plan implements [Algorithm].
func (a *A2C) Plan(env envs.Env) Plan {
	m := graph.NewModule()
	r := newRollout(m, env, a.Rollouts, a.Utility, &a.Deep)
	loss := func(old experience) graph.Expr {
		// Advantages are not standardised: a rollout may be a single step.
		advantage := r.popArt.Scaled(old.advantage)
		valueLoss := r.valueLoss(old).Mul(graph.Input("value weight", a.ValueWeight))
		return r.gain(old, advantage).Sub(valueLoss).Mean().Neg()
	}
	return Plan{a.modal(env, a.RealActions), r.oneUpdate(m, a.Optimiser, loss)}
}

// gain is log π(a | s)·weight + c·entropy for each step, whose gradient is the policy gradient.
func (r *rollout) gain(old experience, weight graph.Expr) graph.Expr {
	policy := r.policy(old)
	return policy.LogProb(old.action).Mul(weight).Add(r.entropyBonus(policy))
}

// oneUpdate is the training that takes one step down a loss on each whole rollout.
func (r *rollout) oneUpdate(m *graph.Module, o models.Optimiser, loss func(experience) graph.Expr) *Training {
	descent := o.New(m, "actor-critic", r.net.Params(), r.iterations())
	iterate := func(s *graph.Steps) {
		r.collect(s)
		r.estimateAdvantages(s)
		s.Block(func(b *graph.Block) { descent.Minimise(loss(r.all(b))) })
	}
	measure := func(b *graph.Block) []Metric { return []Metric{{"loss", loss(r.sample(b))}} }
	return r.training(m, iterate, descent.Buffers(), measure)
}
