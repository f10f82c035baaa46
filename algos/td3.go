package algos

import (
	"slices"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/models"
)

// TD3 is the twin delayed deep deterministic policy gradient (Fujimoto et al., 2018).
// Its noises are measured on actions that run from −1 to 1.
type TD3 struct {
	OffPolicy `defaults:"hidden=[32,32] activation=gelu rate=0.003"`

	Delay           int     `key:"delay" default:"2" range:"[1, 64]" unit:"updates" help:"Updates of the critics for each one of the actor."`
	Warmup          float64 `key:"warmup" default:"0.05" range:"[0, 1]" help:"Share of the run, at its start, in which actions are uniformly random."`
	Noise           float64 `key:"noise" default:"0.2" range:"[0, 2]" help:"Deviation of the normal noise that explores after the warm-up, on actions from −1 to 1."`
	TargetNoise     float64 `key:"target_noise" default:"0.2" range:"[0, 2]" help:"Deviation of the normal noise on the next action in a target, which smooths the critics."`
	TargetNoiseClip float64 `key:"target_noise_clip" default:"0.5" range:"[0, 2]" help:"Largest size of that noise."`
}

// Check implements [Algorithm].
func (c *TD3) Check(env envs.Env) error { return c.check("td3", env, 1) }

// td3 is the settings with the buffers of one module.
type td3 struct {
	*TD3
	offPolicy
	targetActor models.Network
}

func newTD3(m *graph.Module, c *TD3, env envs.Env) *td3 {
	a := &td3{TD3: c, offPolicy: newOffPolicy(m, &c.OffPolicy, env, 1, c.Delay)}
	a.targetActor = c.Architecture.New(m, "target-actor", a.encoder.Layout(), len(a.spec.Controls))
	return a
}

// Plan implements [Algorithm].
func (c *TD3) Plan(env envs.Env) Plan {
	m := graph.NewModule()
	a := newTD3(m, c, env)
	return Plan{c.policy(env, 1, graph.Expr.Tanh), NewTraining(m, Learner{
		Start: func(s *graph.Steps) {
			a.start(s)
			s.Block(func(b *graph.Block) {
				models.Copy(b.Float(1), a.targetActor.Params(), models.Read(b, a.actor.Params()))
			})
		},
		Iterate: func(s *graph.Steps) {
			s.Loop(c.Delay, func(*graph.Buffer) { s.Block(a.act) })
			s.Loop(c.Updates, func(*graph.Buffer) {
				s.Loop(c.Delay, func(*graph.Buffer) { s.Block(a.updateCritics) })
				s.Block(a.updateActor)
			})
		},
		Iterations: a.iterations, Stride: a.stride, Weights: a.actor.Params(), Targets: a.targetActor.Params(), Measure: a.measure,
		Critics: a.criticParams(),
		Learnt:  slices.Concat(a.actorDescent.Buffers(), a.criticDescent.Buffers()),
	})}
}

func (a *td3) act(b *graph.Block) {
	clock := a.vector.Clock(b)
	warming := clock.Float().Lt(b.Input("warm-up steps", a.Warmup*float64(a.iterations*a.Delay)))
	a.step(b, func(state graph.Expr) graph.Expr {
		action := a.actor.Forward(state).Tanh()
		noise := b.Random("explore", clock).Normal(action.Shape()...).Mul(graph.Input("noise", a.Noise))
		uniform := b.Random("warm up", clock).Uniform(action.Shape()...).Mul(2).Sub(1)
		return warming.Select(uniform, action.Add(noise).Clip(-1, 1))
	})
}

func (a *td3) updateCritics(b *graph.Block) {
	updates := a.criticDescent.Updates(b)
	t := a.replay.sample(b, b.Random("critic sample", updates), a.Batch)
	a.fitCritics(t, a.target(t, b.Random("next action", updates)))
}

// target is r + γ·min Q̄(s′, π̄(s′) + clipped noise).
func (a *td3) target(t transition, draw graph.Draw) graph.Expr {
	next := a.encoder.Inputs(t.next)
	action := a.targetActor.Forward(next).Tanh()
	limit := next.Block().Input("target noise clip", a.TargetNoiseClip)
	noise := draw.Normal(action.Shape()...).Mul(graph.Input("target noise", a.TargetNoise)).Clip(limit.Neg(), limit)
	return t.target(a.spec, a.targetCritics.Lower(next, action.Add(noise).Clip(-1, 1)))
}

func (a *td3) updateActor(b *graph.Block) {
	updates := a.actorDescent.Updates(b)
	t := a.replay.sample(b, b.Random("actor sample", updates), a.Batch)
	loss, _ := a.actorLoss(a.encoder.Inputs(t.obs), models.Dropout{Step: updates})
	params := a.actorDescent.Minimise(loss)
	models.Follow(a.targetActor.Params(), params, graph.Input("tau", a.Tau))
}

// saturation is the size of an output beyond which its tanh, at 0.995, has next to no slope.
const saturation = 3

// actorLoss is the mean of −Q₁(s, π(s)). It adds a penalty on saturated outputs, which
// the paper lacks: an actor that early critics drive to a bound could otherwise never leave it.
func (a *td3) actorLoss(state graph.Expr, dropout models.Dropout) (loss, value graph.Expr) {
	outputs := a.actor.Train(state, dropout)
	value, _ = a.critics.Values(state, outputs.Tanh(), models.Dropout{})
	penalty := outputs.Abs().Sub(saturation).ReLU().Square().Sum(-1)
	return penalty.Sub(value).Mean(), value.Mean()
}

func (a *td3) measure(b *graph.Block) []Metric {
	updates := a.criticDescent.Updates(b)
	t := a.replay.sample(b, b.Random("measure", updates), measuredRows)
	_, value := a.actorLoss(a.encoder.Inputs(t.obs), models.Dropout{})
	target := a.target(t, b.Random("measured next action", updates))
	return a.replay.shaper.measure(b, Metric{"value_loss", a.criticLoss(t, target, models.Dropout{})}, Metric{"value", value})
}
