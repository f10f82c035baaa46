package algos

import (
	"cmp"
	"fmt"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/models"
)

// PPO is proximal policy optimisation with a clipped objective (Schulman et al., 2017).
type PPO struct {
	Rollouts
	Epochs      int     `key:"epochs" default:"4" range:"[1, 1024]" help:"Passes over each rollout."`
	Minibatches int     `key:"minibatches" default:"4" range:"[1, 65536]" help:"Updates in each pass; it must divide envs × horizon."`
	Clip        float64 `key:"clip" default:"0.2" range:"(0, 10]" help:"How far from 1 the ratio of probabilities may move and still gain."`
	ValueWeight float64 `key:"value_weight" default:"0.5" range:"[0, 100]" help:"Weight of the critic's mean squared error in the loss."`

	envs.Utility
	Deep `defaults:"activation=tanh rate=0.003 max_grad_norm=0.5 adam_epsilon=1e-5"`
}

// Check implements [Algorithm].
func (p *PPO) Check(env envs.Env) error {
	spec := p.Windowed(env).Spec()
	rows := p.size() / p.Minibatches
	err := cmp.Or(p.checkRollout(spec, p.Minibatches), p.CheckReward(), p.checkActor(env, p.RealActions, max(p.Envs, rows), p.updates()))
	if err == nil && rows == 1 {
		return fmt.Errorf("minibatches: each has one row, whose advantage standardises to 0, so %w; "+
			"allowed: envs × horizon (%d) of at least twice minibatches (%d)", ErrLearnsNothing, p.size(), p.Minibatches)
	}
	return err
}

func (p *PPO) updates() int { return p.iterations() * p.Epochs * p.Minibatches }

// ppo is the settings with the buffers of one module.
type ppo struct {
	*PPO
	rollout   *rollout
	optimiser *models.Descent
}

func newPPO(m *graph.Module, p *PPO, env envs.Env) *ppo {
	r := newRollout(m, env, p.Rollouts, p.Utility, &p.Deep)
	return &ppo{p, r, p.Optimiser.New(m, "actor-critic", r.net.Params(), p.updates())}
}

// Plan implements [Algorithm].
func (p *PPO) Plan(env envs.Env) Plan {
	m := graph.NewModule()
	a := newPPO(m, p, env)
	return Plan{p.modal(env, p.RealActions), a.rollout.training(m, a.iterate, a.optimiser.Buffers(), a.measure)}
}

// iterate is one pass through the paper's Algorithm 1.
func (a *ppo) iterate(s *graph.Steps) {
	a.rollout.collect(s)
	a.rollout.estimateAdvantages(s)
	s.Loop(a.Epochs, func(epoch *graph.Buffer) {
		s.Loop(a.Minibatches, func(part *graph.Buffer) {
			s.Block(func(b *graph.Block) {
				batch := a.rollout.minibatch(b.Get(epoch), a.Epochs, b.Get(part), a.Minibatches)
				a.optimiser.Minimise(a.loss(batch))
			})
		})
	})
}

// loss is the negative of the paper's equation 9:
//
//	E[min(r·A, clip(r, 1 − ε, 1 + ε)·A) − c₁(V − V_target)² + c₂·entropy]
func (a *ppo) loss(old experience) graph.Expr {
	policy := a.rollout.policy(old)
	ratio := policy.LogProb(old.action).Sub(old.logp).Exp()
	advantage := standardise(old.advantage)
	clipped := ratio.Clip(graph.Input("1 − clip", 1-a.Clip), graph.Input("1 + clip", 1+a.Clip))
	surrogate := ratio.Mul(advantage).Min(clipped.Mul(advantage))
	valueLoss := a.rollout.valueLoss(old).Mul(graph.Input("value weight", a.ValueWeight))
	return surrogate.Sub(valueLoss).Add(a.rollout.entropyBonus(policy)).Mean().Neg()
}

func (a *ppo) measure(b *graph.Block) []Metric {
	return []Metric{{"loss", a.loss(a.rollout.sample(b))}}
}
