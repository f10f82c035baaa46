package algos

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/models"
)

// OffPolicy holds the keys of a learner that fits twin critics to a replay of real actions, and an actor to the critics.
type OffPolicy struct {
	Steps   int     `key:"steps" default:"1000000" range:"[1, 2e9]" unit:"steps" help:"Environment steps for each seed, over all its environments; rounded to whole iterations."`
	Envs    int     `key:"envs" default:"0" range:"[0, 65536]" help:"Environments that step side by side. With 0 there is one for every 20,000 steps, so that a longer run has more data and as many updates."`
	Updates int     `key:"updates" default:"1" range:"[1, 1024]" help:"Updates of the critics for each step of all the environments."`
	Batch   int     `key:"batch" default:"128" range:"[1, 65536]" unit:"transitions" help:"Size of the sample in one update."`
	Replay  int     `key:"replay" default:"100000" range:"[1, 5e7]" unit:"transitions" help:"How many of the latest transitions are kept. A shorter run takes only the memory that it needs."`
	Gamma   float64 `key:"gamma" default:"0.99" range:"[0, 1]" help:"Discount for each step."`
	NStep   int     `key:"n_step" default:"2" range:"[1, 64]" unit:"steps" help:"Rewards in a target, before the target critics stand in for the rest. It is not corrected for the older policy that earned them."`
	Tau     float64 `key:"tau" default:"0.02" range:"(0, 1]" help:"Share of the way by which a target network moves towards its online one, after each update of that one."`

	envs.Utility
	Deep
}

// defaultVectorSteps is the most steps that each environment takes, unless the config says how many there are.
const defaultVectorSteps = 20000

// environments is the number that step side by side.
func (o *OffPolicy) environments() int {
	return cmp.Or(o.Envs, min((o.Steps-1)/defaultVectorSteps+1, o.Replay, 65536))
}

func (o *OffPolicy) replaySettings() replaySettings {
	return replaySettings{capacity: o.Replay, steps: o.Steps, envs: o.environments(), nStep: o.NStep, gamma: o.Gamma, utility: o.Utility}
}

// check is for a learner of some kind, whose actor has so many outputs for each real action.
func (o *OffPolicy) check(kind string, env envs.Env, outputs int) error {
	controls := len(env.Spec().Controls)
	if controls == 0 {
		return fmt.Errorf("kind: %s chooses real numbers, and this environment's actions are discrete; "+
			"allowed: a learner such as dqn or ppo", kind)
	}
	rows, updates := max(o.environments(), o.Batch), iterations(o.Steps, o.environments())*o.Updates
	if err := o.checkOutputs(env, outputs*controls, rows, updates); err != nil {
		return err
	}
	spec := o.Windowed(env).Spec()
	criticInputs := models.CriticInputs(o.Encoder(spec).Layout(), controls)
	return cmp.Or(o.Check(criticInputs, 1, rows), o.replaySettings().check(spec))
}

// policy acts by the actor's outputs, which choose turns into actions from −1 to 1.
func (o *OffPolicy) policy(env envs.Env, outputs int, choose func(outputs graph.Expr) graph.Expr) Policy {
	spec, architecture := env.Spec(), o.Architecture
	inputs := o.Encoder(o.Windowed(env).Spec()).Layout()
	declare := func(m *graph.Module, name string) models.Network {
		return architecture.New(m, name, inputs, outputs*len(spec.Controls))
	}
	act := func(_ envs.Observation, outputs graph.Expr) graph.Expr { return spec.FromUnit(choose(outputs)) }
	return o.networkPolicy(env, declare, act)
}

// offPolicy has the buffers that such a learner needs in one module. Its actions run from −1 to 1, whatever their ranges.
type offPolicy struct {
	keys    *OffPolicy
	spec    envs.Spec
	encoder Encoder
	vector  *envs.Vector
	replay  *replay

	actor                       models.Network
	critics, targetCritics      models.TwinCritics
	actorDescent, criticDescent *models.Descent

	iterations, stride int
}

// newOffPolicy is for an actor with so many outputs for each real action. An iteration has delay steps of all
// the environments, and the critics are updated delay times as often as the actor.
func newOffPolicy(m *graph.Module, o *OffPolicy, env envs.Env, outputs, delay int) offPolicy {
	env = o.Windowed(env)
	spec := env.Spec()
	a := offPolicy{keys: o, spec: spec, encoder: o.Encoder(spec), stride: delay * o.environments()}
	a.iterations = iterations(o.Steps, a.stride)
	a.vector = envs.NewVector(m, "train", env, o.environments(), envs.Training)
	a.replay = newReplay(m, o.replaySettings(), spec, a.vector)

	inputs := a.encoder.Layout()
	a.actor = o.Architecture.New(m, "actor", inputs, outputs*len(spec.Controls))
	a.actorDescent = o.Optimiser.New(m, "actor", a.actor.Params(), a.iterations*o.Updates)

	inputs = models.CriticInputs(inputs, len(spec.Controls))
	a.critics = models.NewTwinCritics(m, "critic", o.Architecture, inputs)
	a.targetCritics = models.NewTwinCritics(m, "target-critic", o.Architecture, inputs)
	a.criticDescent = o.Optimiser.New(m, "critics", a.critics.Params(), a.iterations*o.Updates*delay)
	return a
}

// start draws the weights and resets the environments. The actor's last layer starts small, so that no action starts at a bound.
func (a *offPolicy) start(s *graph.Steps) {
	a.actor.Initialise(s, 0.01)
	a.critics.Initialise(s)
	s.Block(func(b *graph.Block) {
		models.Copy(b.Float(1), a.targetCritics.Params(), models.Read(b, a.critics.Params()))
	})
	s.Block(a.vector.Reset)
}

// criticParams lists the weights of the critics and of their targets.
func (a *offPolicy) criticParams() []*graph.Buffer {
	return slices.Concat(a.critics.Params(), a.targetCritics.Params())
}

// step takes one step in every environment, with the actions that choose gives for the network's inputs, and remembers it.
func (a *offPolicy) step(b *graph.Block, choose func(state graph.Expr) graph.Expr) {
	obs := a.vector.Observe(b)
	action := choose(a.encoder.Inputs(obs))
	a.replay.remember(obs, action, a.vector.Step(b, a.spec.FromUnit(action)), b.Zeros(action.Dim(0)))
}

// criticLoss is half the mean squared error of each critic, added up.
func (a *offPolicy) criticLoss(t transition, target graph.Expr, dropout models.Dropout) graph.Expr {
	first, second := a.critics.Values(a.encoder.Inputs(t.obs), t.action, dropout)
	return first.Sub(target).Square().Add(second.Sub(target).Square()).Mean().Mul(0.5)
}

// fitCritics takes one step towards the targets, and lets the target critics follow.
func (a *offPolicy) fitCritics(t transition, target graph.Expr) {
	dropout := models.Dropout{Step: a.criticDescent.Updates(target.Block())}
	params := a.criticDescent.Minimise(a.criticLoss(t, target, dropout))
	models.Follow(a.targetCritics.Params(), params, graph.Input("tau", a.keys.Tau))
}
