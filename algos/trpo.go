package algos

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/models"
)

// TRPO is trust region policy optimisation (Schulman et al., 2015). The optimiser's
// keys are the critic's, but for the schedule, which the bound follows too. On a shared
// trunk the critic fits just its last layer, or its steps would escape the bound.
type TRPO struct {
	Rollouts `defaults:"steps=1000000"`

	MaxKL        float64 `key:"max_kl" default:"0.01" range:"(0, 10]" help:"Bound on a step's KL divergence, as a mean over the rollout. It falls with the schedule."`
	CGIterations int     `key:"cg_iterations" default:"10" range:"[1, 256]" help:"Rounds of conjugate gradient."`
	CGDamping    float64 `key:"cg_damping" default:"0.1" range:"[1e-6, 1000]" help:"Added to the diagonal of the Fisher matrix."`
	Backtracks   int     `key:"backtracks" default:"6" range:"[1, 64]" help:"Steps that the line search tries, each 0.7 of the last, before it leaves the policy as it was."`
	Epochs       int     `key:"epochs" default:"4" range:"[1, 1024]" help:"The critic's passes over each rollout."`
	Minibatches  int     `key:"minibatches" default:"4" range:"[1, 65536]" help:"The critic's updates in each pass; it must divide envs × horizon."`

	envs.Utility
	Deep `defaults:"activation=tanh rate=0.003"`
}

const backtrackRatio = 0.7

// Check implements [Algorithm].
func (p *TRPO) Check(env envs.Env) error {
	spec := p.Windowed(env).Spec()
	if p.size() == 1 {
		return errors.New("horizon: one advantage cannot be standardised; allowed: envs × horizon of at least 2")
	}
	return cmp.Or(p.checkRollout(spec, p.Minibatches), p.CheckReward(), p.checkActor(env, p.RealActions, p.size(), p.updates()))
}

func (p *TRPO) updates() int { return p.iterations() * p.Epochs * p.Minibatches }

// trpo is the settings with the buffers of one module.
type trpo struct {
	*TRPO
	rollout *rollout
	critic  *models.Descent
	actor   []*graph.Buffer
	natural *conjugate

	// These describe the policy before the step, on the whole rollout.
	old                     []*graph.Buffer
	inputs, outputs, before *graph.Buffer
	// Fisher products pass through these, which have the shape of the outputs.
	probe, change *graph.Buffer
	// The line search's result: 1 if a step was taken, and that step's KL divergence and gain.
	accepted, kl, gain *graph.Buffer
}

func newTRPO(m *graph.Module, p *TRPO, env envs.Env) *trpo {
	r := newRollout(m, env, p.Rollouts, p.Utility, &p.Deep)
	rows, outputs := p.size(), r.head.outputs()
	actor := r.net.Actor.Params()
	return &trpo{
		TRPO:     p,
		rollout:  r,
		actor:    actor,
		natural:  newConjugate(m, actor),
		old:      like(m, actor, "old"),
		critic:   p.Optimiser.New(m, "critic", r.net.Critic.Params(), p.updates()),
		inputs:   m.Float("inputs", rows, r.encoder.Width()),
		outputs:  m.Float("logp", rows, outputs), // the name that checkpoints know it by
		before:   m.Float("before"),
		probe:    m.Float("probe", rows, outputs),
		change:   m.Float("change", rows, outputs),
		accepted: m.Float("accepted"),
		kl:       m.Float("kl"),
		gain:     m.Float("gain"),
	}
}

// Plan implements [Algorithm].
func (p *TRPO) Plan(env envs.Env) Plan {
	m := graph.NewModule()
	a := newTRPO(m, p, env)
	// A line search never accepts NaN, so a broken actor would show only in its step.
	learnt := slices.Concat(a.actor, a.natural.x, a.critic.Buffers())
	return Plan{p.modal(env, p.RealActions), a.rollout.training(m, a.iterate, learnt, a.measure)}
}

// iterate collects a rollout, solves F·x = g for the natural gradient, goes
// along it as far as the bound allows, and fits the critic.
func (a *trpo) iterate(s *graph.Steps) {
	a.rollout.collect(s)
	a.rollout.estimateAdvantages(s)
	s.Block(a.differentiate)
	s.Loop(a.CGIterations, func(*graph.Buffer) {
		s.Block(a.pushForward)
		s.Block(func(b *graph.Block) { a.natural.step(a.pullBack(b), a.CGDamping) })
	})
	a.search(s)
	s.Loop(a.Epochs, func(epoch *graph.Buffer) {
		s.Loop(a.Minibatches, func(part *graph.Buffer) {
			s.Block(func(b *graph.Block) {
				batch := a.rollout.minibatch(b.Get(epoch), a.Epochs, b.Get(part), a.Minibatches)
				a.critic.Minimise(a.rollout.valueLoss(batch).Mean())
			})
		})
	})
}

// surrogate is E[π(a | s)/π_old(a | s)·A + c·entropy].
func (a *trpo) surrogate(old experience, policy models.Distribution) graph.Expr {
	ratio := policy.LogProb(old.action).Sub(old.logp).Exp()
	return ratio.Mul(standardise(old.advantage)).Add(a.rollout.entropyBonus(policy)).Mean()
}

// differentiate notes the policy as it is, and its surrogate's gradient g.
func (a *trpo) differentiate(b *graph.Block) {
	old := a.rollout.all(b)
	params := models.Read(b, a.actor)
	surrogate := a.surrogate(old, a.rollout.policy(old))
	a.natural.start(b.Grad(surrogate, params...))
	write(a.old, params)
	b.Set(a.inputs, a.rollout.encoder.Inputs(old.obs))
	b.Set(a.outputs, a.rollout.outputs(old))
	b.Set(a.before, surrogate)
	b.Set(a.accepted, 0)
	b.Set(a.kl, 0)
	b.Set(a.gain, 0)
}

// The Fisher matrix is F = JᵀMJ, where J is the Jacobian of the actor's outputs and M the
// distribution's own Fisher matrix for each row. pushForward stores MJv, and pullBack gives Jᵀ of that.
//
// Jᵀu is linear in u, so the gradient of v·Jᵀu by u is Jv, whatever the probe u holds.
func (a *trpo) pushForward(b *graph.Block) {
	u := b.Get(a.probe)
	jv := b.Grad(dot(a.transposed(u), models.Read(b, a.natural.direction)), u)[0]
	b.Set(a.change, a.oldPolicy(b).Fisher(jv).Div(a.size()))
}

func (a *trpo) pullBack(b *graph.Block) []graph.Expr { return a.transposed(b.Get(a.change)) }

// transposed is Jᵀu.
func (a *trpo) transposed(u graph.Expr) []graph.Expr {
	b := u.Block()
	return b.Grad(a.newOutputs(b).Mul(u).Sum(), models.Read(b, a.actor)...)
}

// oldPolicy is the policy before the step, on the whole rollout.
func (a *trpo) oldPolicy(b *graph.Block) models.Distribution {
	return a.rollout.head.policy(a.rollout.all(b).obs, b.Get(a.outputs))
}

// newOutputs are the actor's present outputs on the whole rollout, with illegal actions masked.
func (a *trpo) newOutputs(b *graph.Block) graph.Expr {
	old := a.rollout.all(b)
	return masked(a.rollout.spec, old.obs, a.rollout.net.Actor.Train(b.Get(a.inputs), old.dropout))
}

func (a *trpo) bound(b *graph.Block) graph.Expr {
	return a.critic.Decay(b).Mul(graph.Input("max kl", a.MaxKL))
}

// search takes the longest step that gains and keeps within the bound, or none.
// Every seed makes every try, and one that has found its step stays there.
func (a *trpo) search(s *graph.Steps) {
	unlessAccepted := func(b *graph.Block, params []graph.Expr) { models.Copy(b.Get(a.accepted).Not(), a.actor, params) }
	s.Loop(a.Backtracks, func(try *graph.Buffer) {
		s.Block(func(b *graph.Block) {
			// To second order a step βx has the divergence β²·xᵀFx/2.
			length := ratio(a.bound(b).Mul(2), b.Get(a.natural.curvature)).Sqrt()
			length = length.Mul(b.Get(try).Float().Mul(math.Log(backtrackRatio)).Exp())
			unlessAccepted(b, addScaled(models.Read(b, a.old), length, models.Read(b, a.natural.x)))
		})
		s.Block(func(b *graph.Block) {
			policy := a.rollout.head.distribution(a.newOutputs(b))
			kl := a.oldPolicy(b).KL(policy).Mean()
			gain := a.surrogate(a.rollout.all(b), policy).Sub(b.Get(a.before))
			good := kl.Le(a.bound(b)).Mul(gain.Gt(0))
			models.Copy(good, []*graph.Buffer{a.accepted, a.kl, a.gain}, []graph.Expr{good, kl, gain})
		})
	})
	s.Block(func(b *graph.Block) { unlessAccepted(b, models.Read(b, a.old)) })
}

func (a *trpo) measure(b *graph.Block) []Metric {
	return []Metric{{"loss", b.Get(a.before).Add(b.Get(a.gain)).Neg()}, {"step_kl", b.Get(a.kl)}}
}
