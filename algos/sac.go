package algos

import (
	"math"
	"slices"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/models"
)

// SAC is soft actor-critic with a tuned temperature (Haarnoja et al., 2018). It maximises
// the rewards plus α times the policy's entropy, and moves α until that entropy meets a target.
type SAC struct {
	OffPolicy `defaults:"hidden=[32,32] rate=0.003"`

	Temperature   float64 `key:"temperature" default:"0.1" range:"(0, 1000]" help:"Weight of the entropy at the start, beside a reward of typical size."`
	TargetEntropy float64 `key:"target_entropy" default:"-1" range:"[-3.5, 0.68]" unit:"nats" help:"Entropy that the temperature is tuned to reach, for each real action, on a range from −1 to 1. A uniform action has 0.69, and a normal one with a deviation of 0.09 has −1."`
}

// sacOutputs counts the actor's outputs for each real action: a mean and a log deviation.
const sacOutputs = 2

// Check implements [Algorithm].
func (c *SAC) Check(env envs.Env) error { return c.check("sac", env, sacOutputs) }

// sac is the settings with the buffers of one module.
type sac struct {
	*SAC
	offPolicy
	logTemperature     *graph.Buffer
	temperatureDescent *models.Descent
}

func newSAC(m *graph.Module, c *SAC, env envs.Env) *sac {
	a := &sac{SAC: c, offPolicy: newOffPolicy(m, &c.OffPolicy, env, sacOutputs, 1), logTemperature: m.Float("temperature.log", 1)}
	a.temperatureDescent = c.Optimiser.New(m, "temperature", []*graph.Buffer{a.logTemperature}, a.iterations*c.Updates)
	return a
}

// Plan implements [Algorithm]. The final policy takes the median action.
func (c *SAC) Plan(env envs.Env) Plan {
	m := graph.NewModule()
	a := newSAC(m, c, env)
	median := func(outputs graph.Expr) graph.Expr { return models.NewSquashedGaussian(outputs).Mode() }
	return Plan{c.policy(env, sacOutputs, median), NewTraining(m, Learner{
		Start: func(s *graph.Steps) {
			a.start(s)
			s.Block(func(b *graph.Block) { b.Set(a.logTemperature, b.Input("log temperature", math.Log(c.Temperature))) })
		},
		Iterate: func(s *graph.Steps) {
			s.Block(a.act)
			s.Loop(c.Updates, func(*graph.Buffer) {
				s.Block(a.updateCritics)
				s.Block(a.updateActor)
			})
		},
		Iterations: a.iterations, Stride: a.stride, Weights: a.actor.Params(), Measure: a.measure,
		Critics: append(a.criticParams(), a.logTemperature),
		Learnt:  slices.Concat(a.actorDescent.Buffers(), a.criticDescent.Buffers(), a.temperatureDescent.Buffers()),
	})}
}

// alpha is the temperature.
func (a *sac) alpha(b *graph.Block) graph.Expr { return b.Get(a.logTemperature).Reshape().Exp() }

func (a *sac) act(b *graph.Block) {
	a.step(b, func(state graph.Expr) graph.Expr {
		return models.NewSquashedGaussian(a.actor.Forward(state)).Sample(b.Random("explore", a.vector.Clock(b)))
	})
}

func (a *sac) updateCritics(b *graph.Block) {
	updates := a.criticDescent.Updates(b)
	t := a.replay.sample(b, b.Random("critic sample", updates), a.Batch)
	a.fitCritics(t, a.target(t, b.Random("next action", updates)))
}

// target is r + γ·(min Q̄(s′, a′) − α·log π(a′|s′)), with a′ drawn from the policy.
func (a *sac) target(t transition, draw graph.Draw) graph.Expr {
	next := a.encoder.Inputs(t.next)
	action, logProb := models.NewSquashedGaussian(a.actor.Forward(next)).SampleWithLogProb(draw)
	softValue := a.targetCritics.Lower(next, action).Sub(logProb.Mul(a.alpha(next.Block())))
	return t.target(a.spec, softValue)
}

// updateActor moves the actor and the temperature.
func (a *sac) updateActor(b *graph.Block) {
	updates := a.actorDescent.Updates(b)
	t := a.replay.sample(b, b.Random("actor sample", updates), a.Batch)
	loss, entropy := a.actorLoss(a.encoder.Inputs(t.obs), b.Random("action", updates), models.Dropout{Step: updates})
	a.actorDescent.Minimise(loss)
	a.temperatureDescent.Minimise(a.temperatureLoss(entropy))
}

// actorLoss is the mean of α·log π(a|s) − min Q(s, a), where a is a differentiable function of
// the actor's outputs and some noise. The entropy is estimated from the same actions.
func (a *sac) actorLoss(state graph.Expr, draw graph.Draw, dropout models.Dropout) (loss, entropy graph.Expr) {
	action, logProb := models.NewSquashedGaussian(a.actor.Train(state, dropout)).SampleWithLogProb(draw)
	loss = logProb.Mul(a.alpha(state.Block())).Sub(a.critics.Lower(state, action)).Mean()
	return loss, logProb.Mean().Neg()
}

// temperatureLoss is log α·(entropy − its target). The paper has α in place of log α,
// which rests at the same point, but would move ever more slowly as α gets small.
func (a *sac) temperatureLoss(entropy graph.Expr) graph.Expr {
	b := entropy.Block()
	target := b.Input("target entropy", a.TargetEntropy*float64(len(a.spec.Controls)))
	return b.Get(a.logTemperature).Mul(entropy.Sub(target).StopGrad())
}

func (a *sac) measure(b *graph.Block) []Metric {
	updates := a.criticDescent.Updates(b)
	t := a.replay.sample(b, b.Random("measure", updates), measuredRows)
	state := a.encoder.Inputs(t.obs)
	loss, entropy := a.actorLoss(state, b.Random("measured action", updates), models.Dropout{})
	target := a.target(t, b.Random("measured next action", updates))
	return a.replay.shaper.measure(b,
		Metric{"value_loss", a.criticLoss(t, target, models.Dropout{})}, Metric{"value", loss.Neg()},
		Metric{"entropy", entropy}, Metric{"temperature", a.alpha(b)})
}
