package algos

import (
	"cmp"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/models"
)

// DQN is deep Q-learning (Mnih et al., 2015), with Double DQN (van Hasselt et
// al., 2016), a dueling head and n-step targets as options.
type DQN struct {
	Steps        int     `key:"steps" default:"1000000" range:"[1, 2e9]" unit:"steps" help:"Environment steps for each seed, over all its environments; rounded to a multiple of envs."`
	Envs         int     `key:"envs" default:"16" range:"[1, 65536]" help:"Environments that step side by side."`
	Updates      int     `key:"updates" default:"1" range:"[1, 1024]" help:"Updates after each step of all the environments."`
	Batch        int     `key:"batch" default:"64" range:"[1, 65536]" unit:"transitions" help:"Size of the sample in one update."`
	Replay       int     `key:"replay" default:"1000000" range:"[1, 5e7]" unit:"transitions" help:"How many of the latest transitions are kept. A shorter run takes only the memory that it needs."`
	Gamma        float64 `key:"gamma" default:"0.97" range:"[0, 1]" help:"Discount for each step."`
	EpsilonStart float64 `key:"epsilon_start" default:"1" range:"[0, 1]" help:"Probability of a random action at first."`
	EpsilonEnd   float64 `key:"epsilon_end" default:"0.2" range:"[0, 1]" help:"Probability of a random action after the decay."`
	EpsilonDecay float64 `key:"epsilon_decay" default:"0.2" range:"[0, 1]" help:"Share of the run over which that probability moves linearly from start to end."`
	TargetEvery  int     `key:"target_every" default:"250" range:"[1, 2e9]" unit:"updates" help:"Interval between copies to the target network."`
	Double       bool    `key:"double" default:"false" help:"Let the online network choose the next action, and the target network value it."`
	Dueling      bool    `key:"dueling" default:"false" help:"Split the network's output into a state's value and each action's advantage."`
	NStep        int     `key:"n_step" default:"1" range:"[1, 64]" unit:"steps" help:"Rewards in a target, before the target network stands in for the rest. It stops early at an exploring action."`

	Discretisation
	envs.Utility
	Deep `defaults:"activation=relu rate=0.002 max_grad_norm=10"`
}

func (d *DQN) replaySettings() replaySettings {
	return replaySettings{capacity: d.Replay, steps: d.Steps, envs: d.Envs, nStep: d.NStep, gamma: d.Gamma, utility: d.Utility}
}

// Check implements [Algorithm].
func (d *DQN) Check(env envs.Env) error { return d.checkDiscrete(env, d.check) }

func (d *DQN) check(env envs.Env) error {
	return cmp.Or(
		d.replaySettings().check(d.Windowed(env).Spec()),
		d.CheckNetwork(env, max(d.Envs, d.Batch), iterations(d.Steps, d.Envs)*d.Updates),
	)
}

// dqn is the settings with the buffers of one module.
type dqn struct {
	*DQN
	spec    envs.Spec
	encoder Encoder
	vector  *envs.Vector
	q       models.QNetwork
	descent *models.Descent
	replay  *replay

	iterations int
}

func newDQN(m *graph.Module, d *DQN, env envs.Env) *dqn {
	env = d.Windowed(env)
	spec := env.Spec()
	a := &dqn{DQN: d, spec: spec, encoder: d.Encoder(spec), iterations: iterations(d.Steps, d.Envs)}
	a.vector = envs.NewVector(m, "train", env, d.Envs, envs.Training)
	a.q = models.NewQNetwork(m, a.network)
	a.descent = d.Optimiser.New(m, "q", a.q.Online.Params(), a.iterations*d.Updates)
	a.replay = newReplay(m, d.replaySettings(), spec, a.vector)
	return a
}

func (a *dqn) network(m *graph.Module, name string) models.Network {
	if a.Dueling {
		return models.Dueling{Network: a.Architecture.New(m, name, a.encoder.Layout(), a.spec.Actions+1)}
	}
	return a.Architecture.New(m, name, a.encoder.Layout(), a.spec.Actions)
}

// Plan implements [Algorithm].
func (d *DQN) Plan(env envs.Env) Plan { return d.planDiscrete(env, d.plan) }

func (d *DQN) plan(env envs.Env) Plan {
	m := graph.NewModule()
	a := newDQN(m, d, env)
	return Plan{d.greedyBy(env, a.network), NewTraining(m, Learner{
		Start: func(s *graph.Steps) {
			a.q.Initialise(s)
			s.Block(a.vector.Reset)
		},
		Iterate: func(s *graph.Steps) {
			s.Block(a.act)
			s.Loop(d.Updates, func(*graph.Buffer) { s.Block(a.learn) })
		},
		Iterations: a.iterations, Stride: d.Envs,
		Weights: a.q.Online.Params(), Targets: a.q.Target.Params(), Learnt: a.descent.Buffers(), Measure: a.measure,
	})}
}

func (a *dqn) values(network models.Network, obs envs.Observation) graph.Expr {
	return masked(a.spec, obs, network.Forward(a.encoder.Inputs(obs)))
}

// act takes one ε-greedy step in every environment, and remembers it.
func (a *dqn) act(b *graph.Block) {
	clock, obs := a.vector.Clock(b), a.vector.Observe(b)
	values := a.values(a.q.Online, obs)
	action := epsilonGreedy(a.spec, values, a.epsilon(clock), b.Random("explore", clock))
	a.replay.remember(obs, action, a.vector.Step(b, action), explored(values, action))
}

func (a *dqn) epsilon(clock graph.Expr) graph.Expr {
	return ramp("epsilon", clock, a.EpsilonStart, a.EpsilonEnd, int(a.EpsilonDecay*float64(a.iterations)))
}

// learn makes one update.
func (a *dqn) learn(b *graph.Block) {
	updates := a.descent.Updates(b)
	t := a.replay.sample(b, b.Random("sample", updates), a.Batch)
	params := a.descent.Minimise(a.loss(t, models.Dropout{Step: updates}))
	a.q.Refresh(updates.Mod(a.TargetEvery).Eq(0), params)
}

func (a *dqn) measure(b *graph.Block) []Metric {
	t := a.replay.sample(b, b.Random("measure", a.descent.Updates(b)), measuredRows)
	value := a.values(a.q.Online, t.obs).MaxLast().Mean()
	loss := a.loss(t, models.Dropout{})
	return a.replay.shaper.measure(b, Metric{"loss", loss}, Metric{"value", value}, Metric{"epsilon", a.epsilon(a.vector.Clock(b))})
}

// loss is half the mean squared error. Huber's loss would learn something nearer
// the median return, and the objective is the mean. Dropout is for the value
// being fitted alone: in a maximum its noise would lift the target.
func (a *dqn) loss(t transition, dropout models.Dropout) graph.Expr {
	values := a.values(a.q.Target, t.next)
	future := values.MaxLast()
	if a.Double {
		future = values.Pick(a.values(a.q.Online, t.next).Argmax())
	}
	target := t.target(a.spec, future)
	value := a.q.Online.Train(a.encoder.Inputs(t.obs), dropout).Pick(t.action.Int())
	return value.Sub(target).Square().Mean().Mul(0.5)
}
