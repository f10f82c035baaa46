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
	Steps       int     `key:"steps" default:"2000000" range:"[1, 2e9]" unit:"steps" help:"Environment steps for each seed, over all its environments; rounded to a multiple of envs × horizon."`
	Envs        int     `key:"envs" default:"64" range:"[1, 65536]" help:"Environments that step side by side."`
	Horizon     int     `key:"horizon" default:"32" range:"[1, 65536]" unit:"steps" help:"Length of each environment's rollout."`
	Epochs      int     `key:"epochs" default:"4" range:"[1, 1024]" help:"Passes over each rollout."`
	Minibatches int     `key:"minibatches" default:"4" range:"[1, 65536]" help:"Updates in each pass; it must divide envs × horizon."`
	Gamma       float64 `key:"gamma" default:"0.98" range:"[0, 1]" help:"Discount for each step."`
	Lambda      float64 `key:"lambda" default:"0.7" range:"[0, 1]" help:"Reach of the advantage estimate: 0 is one step, and 1 the whole rollout."`
	Clip        float64 `key:"clip" default:"0.2" range:"(0, 10]" help:"How far from 1 the ratio of probabilities may move and still gain."`
	Entropy     float64 `key:"entropy" default:"0.01" range:"[0, 100]" help:"Weight of the policy's entropy in the objective."`
	ValueWeight float64 `key:"value_weight" default:"0.5" range:"[0, 100]" help:"Weight of the critic's mean squared error in the loss."`

	Objective
	Deep `defaults:"activation=tanh rate=0.003 max_grad_norm=0.5 adam_epsilon=1e-5"`
}

const maxRollout = 1 << 24

// Check implements [Algorithm].
func (p *PPO) Check(env envs.Env) error {
	size := p.Envs * p.Horizon
	if size > maxRollout {
		return fmt.Errorf("horizon: envs × horizon is %d; allowed: up to %d", size, maxRollout)
	}
	if size%p.Minibatches != 0 {
		return fmt.Errorf("minibatches: %d does not split a rollout evenly; allowed: a divisor of envs × horizon (%d)", p.Minibatches, size)
	}
	return cmp.Or(p.Objective.check(env), p.checkSize(env.Spec(), max(p.Envs, size/p.Minibatches), p.updates()))
}

func (p *PPO) iterations() int { return iterations(p.Steps, p.Envs*p.Horizon) }
func (p *PPO) updates() int    { return p.iterations() * p.Epochs * p.Minibatches }

// ppo is the settings with the buffers of one module.
type ppo struct {
	*PPO
	encoder Encoder
	net     models.ActorCritic
	descent *models.Descent
	rollout *rollout
}

func newPPO(m *graph.Module, p *PPO, env envs.Env) *ppo {
	spec := env.Spec()
	a := &ppo{PPO: p, encoder: p.encoder(spec)}
	a.net = models.NewActorCritic(m, p.Architecture, a.encoder.Width(), spec.Actions)
	a.descent = p.Optimiser.New(m, "actor-critic", a.net.Params(), p.updates())
	a.rollout = newRollout(m, env, a.encoder, a.net, p.newPayoff(m, p.iterations()*p.Horizon), p.Horizon, p.Envs)
	return a
}

// Plan implements [Algorithm].
func (p *PPO) Plan(env envs.Env) Plan {
	m := graph.NewModule()
	a := newPPO(m, p, env)
	return Plan{p.greedy(env.Spec()), NewTraining(m, Learner{
		Start: a.start, Iterate: a.iterate,
		Iterations: p.iterations(), Stride: p.Envs * p.Horizon,
		Weights: a.net.Actor.Params(), Learnt: a.descent.Buffers(), Measure: a.measure,
	})}
}

func (a *ppo) start(s *graph.Steps) {
	a.net.Initialise(s)
	s.Block(a.rollout.world.Reset)
}

// iterate is the body of the paper's Algorithm 1.
func (a *ppo) iterate(s *graph.Steps) {
	a.rollout.collect(s)
	a.rollout.estimate(s, a.Gamma, a.Lambda)
	s.Loop(a.Epochs*a.Minibatches, func(*graph.Buffer) {
		s.Block(func(b *graph.Block) { a.descent.Minimise(a.loss(a.minibatch(b))) })
	})
}

// minibatch is the next part of the rollout, in an order that is new in every epoch.
func (a *ppo) minibatch(b *graph.Block) experience {
	size, updates := a.Envs*a.Horizon, a.descent.Updates(b)
	rows, epoch, part := size/a.Minibatches, updates.Div(a.Minibatches), updates.Mod(a.Minibatches)
	return a.rollout.gather(b.Random("shuffle", epoch).Permute(b.Iota(rows).Add(part.Mul(rows)), size))
}

// loss is the negative of the paper's equation 9:
//
//	E[min(r·A, clip(r, 1 − ε, 1 + ε)·A) − c₁(V − V_target)² + c₂·entropy]
func (a *ppo) loss(old experience) graph.Expr {
	x := a.encoder.Inputs(old.seen)
	logp := a.net.LogPolicy(x)
	ratio := logp.Pick(old.action.Int()).Sub(old.logp).Exp()
	advantage := standardise(old.advantage)

	surrogate := ratio.Mul(advantage).Min(ratio.Clip(1-a.Clip, 1+a.Clip).Mul(advantage))
	valueError := a.net.Value(x).Sub(old.advantage.Add(old.value)).Square()
	return surrogate.Sub(valueError.Mul(a.ValueWeight)).Add(entropy(logp).Mul(a.Entropy)).Mean().Neg()
}

func (a *ppo) measure(b *graph.Block) []Metric {
	return append([]Metric{{"loss", a.loss(a.rollout.sample(b))}}, a.rollout.measure(b)...)
}

// standardise gives x mean 0 and deviation 1. One value, or equal ones, give zeros.
func standardise(x graph.Expr) graph.Expr {
	centred := x.Sub(x.Mean())
	return centred.Div(centred.Square().Mean().Sqrt().Add(1e-8))
}
