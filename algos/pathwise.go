package algos

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/models"
)

// Pathwise holds the random numbers of some episodes fixed, and follows the gradient of their
// objective through the simulator's own steps, as deep hedging does (Buehler et al., 2019).
type Pathwise struct {
	Steps    int  `key:"steps" default:"10000000" range:"[1, 2e9]" unit:"steps" help:"Environment steps for each seed, over all its environments; rounded to a multiple of envs × horizon."`
	Envs     int  `key:"envs" default:"256" range:"[1, 65536]" help:"Episodes that step side by side, and from which one update is made."`
	Horizon  int  `key:"horizon" default:"0" range:"[0, 65536]" unit:"steps" help:"Steps between updates, beyond which no gradient passes. 0 stands for a whole episode, or for 64 where episodes have no limit, or one above 256 that the objective lets be cut."`
	Shortcut bool `key:"shortcut" default:"true" help:"Add a linear map of the inputs to the network's outputs."`

	envs.Utility
	Deep `defaults:"hidden=[32,32] activation=relu rate=0.01 max_grad_norm=100"`
}

const (
	longestUncut   = 256 // the longest episode that a horizon of 0 keeps whole without need
	defaultHorizon = 64
)

// horizon is the number of steps between updates.
func (p *Pathwise) horizon(spec envs.Spec) int {
	switch {
	case p.Horizon > 0 && spec.Limit > 0:
		return min(p.Horizon, spec.Limit)
	case p.Horizon > 0:
		return p.Horizon
	case spec.Limit > 0 && (spec.Limit <= longestUncut || objectiveOf(spec, p.Utility).needsWholeEpisodes()):
		return spec.Limit
	}
	return defaultHorizon
}

func (p *Pathwise) updates(spec envs.Spec) int { return iterations(p.Steps, p.Envs*p.horizon(spec)) }

// Check implements [Algorithm].
func (p *Pathwise) Check(env envs.Env) error {
	spec := env.Spec()
	switch {
	case spec.Controls == nil:
		return errors.New("kind: pathwise needs a gradient by the action, and this environment's actions are discrete; " +
			"allowed here: a learner such as ppo or dqn")
	case spec.IsSeat():
		return errors.New("kind: pathwise differentiates the simulator, and no gradient passes through a game's other players; " +
			"allowed here: a learner such as ppo or sac")
	case !spec.IsGraph():
		return errors.New("kind: pathwise differentiates the simulator, and this one is not a graph but plain Go or Python; " +
			"allowed here: a learner such as ppo or sac")
	case p.Bands > 0:
		return errors.New("bands: no gradient passes from a band back to the state; allowed: 0")
	}
	o := objectiveOf(spec, p.Utility)
	err := cmp.Or(
		p.CheckReward(),
		o.checkGradient(),
		p.checkOutputs(env, len(spec.Controls), p.Envs, p.updates(spec)),
		p.checkStretch(p.Windowed(env).Spec()),
	)
	if err != nil {
		return err
	}
	return checkContinuous(env, o)
}

func (p *Pathwise) checkStretch(spec envs.Spec) error {
	o, horizon := objectiveOf(spec, p.Utility), p.horizon(spec)
	kept := 4 // a step's value, whether it counts, its gradient and its episode's age
	for _, name := range spec.State {
		kept += max(1, spec.Widths[name])
	}
	switch {
	case o.needsWholeEpisodes() && spec.Limit == 0:
		return fmt.Errorf("kind: the objective %s needs whole episodes, and these have no limit; "+
			"allowed here: a learner such as ppo, or an environment with a Limit", o.Name)
	case o.needsWholeEpisodes() && horizon < spec.Limit:
		return fmt.Errorf("horizon: the objective %s needs whole episodes, of %d steps; allowed: 0", o.Name, spec.Limit)
	case o.Statistic != envs.Mean && p.Envs == 1:
		return fmt.Errorf("envs: one episode shows no risk, which the objective %s depends on; allowed: at least 2", o.Name)
	case p.Envs*horizon > maxRollout/kept:
		return fmt.Errorf("envs: envs × horizon is %d, and each step keeps %d numbers; allowed: up to %d steps, or 2²⁷ numbers, "+
			"so lower envs or horizon",
			p.Envs*horizon, kept, maxRollout/kept)
	}
	return nil
}

// pathwise is the settings with the buffers of one module.
type pathwise struct {
	*Pathwise
	spec    envs.Spec
	encoder Encoder
	network models.Network
	descent *models.Descent
	stretch *stretch
	whole   bool // whether each update starts new episodes, and follows them to their ends
}

func newPathwise(m *graph.Module, p *Pathwise, env envs.Env) *pathwise {
	env = p.Windowed(env)
	spec := env.Spec()
	o, horizon := objectiveOf(spec, p.Utility), p.horizon(spec)
	a := &pathwise{Pathwise: p, spec: spec, encoder: p.Encoder(spec), whole: o.Over.ByEpisode() && horizon == spec.Limit}
	a.network = a.declare(m, "actor")
	a.descent = p.Optimiser.New(m, "actor", a.network.Params(), p.updates(spec))
	a.stretch = newStretch(m, env, o, a.network.Params(), p.Envs, horizon, a.whole)
	a.stretch.policy = a.act
	return a
}

func (a *pathwise) declare(m *graph.Module, name string) models.Network {
	network := a.Architecture.New(m, name, a.encoder.Layout(), len(a.spec.Controls))
	if a.Shortcut {
		return models.WithShortcut(m, name, network, a.encoder.Width(), len(a.spec.Controls))
	}
	return network
}

// Plan implements [Algorithm].
func (p *Pathwise) Plan(env envs.Env) Plan {
	m := graph.NewModule()
	a := newPathwise(m, p, env)
	policy := p.networkPolicy(env, a.declare, func(_ envs.Observation, outputs graph.Expr) graph.Expr { return a.action(outputs) })
	return Plan{policy, NewTraining(m, Learner{
		Start: a.start, Iterate: a.iterate, Measure: a.measure,
		Iterations: p.updates(a.spec), Stride: p.Envs * a.stretch.steps,
		Weights: a.network.Params(), Learnt: a.descent.Buffers(),
	})}
}

func (a *pathwise) start(s *graph.Steps) {
	a.network.Initialise(s, 0.01)
	if !a.whole {
		s.Block(a.stretch.vector.Reset)
	}
}

// iterate makes one update.
func (a *pathwise) iterate(s *graph.Steps) {
	if a.whole {
		s.Block(a.stretch.vector.Reset)
	}
	a.stretch.forward(s)
	a.stretch.backward(s, a.loss)
	s.Block(a.descend)
}

// loss is minus the objective, in units of a typical reward.
func (a *pathwise) loss(values graph.Expr) graph.Expr {
	loss := a.stretch.objective.estimate(values).Neg()
	if a.stretch.objective.Statistic == envs.Ratio {
		return loss
	}
	return loss.Mul(graph.Input("1 / reward scale", 1/cmp.Or(a.spec.RewardScale, 1)))
}

func (a *pathwise) descend(b *graph.Block) {
	// Values that are not finite must reach the weights, for the seed to count as failed.
	finite := a.stretch.countedValues(b).Sum().Finite()
	gradients := models.Read(b, a.stretch.byParams)
	for i, g := range gradients {
		gradients[i] = finite.Select(g, math.NaN())
	}
	a.descent.Descend(gradients)
}

func (a *pathwise) measure(b *graph.Block) []Metric {
	return []Metric{{"loss", a.loss(a.stretch.countedValues(b))}}
}

// action maps outputs from −1 to 1 onto the controls' ranges, and those beyond onto the bounds.
func (a *pathwise) action(outputs graph.Expr) graph.Expr {
	return a.spec.Bounded(a.spec.FromUnit(outputs.Clip(-1, 1)))
}

// act is the policy in training. An output beyond a bound gets the gradient g that it
// would have at the bound, and a pull back of |g| times its excess. So it can return as soon
// as that pays, and rests within half a range of the bound for as long as it does not.
func (a *pathwise) act(obs envs.Observation) graph.Expr {
	b := obs[0].Block()
	outputs := a.network.Train(a.encoder.Inputs(obs), models.Dropout{Step: a.stretch.vector.Clock(b)})
	excess := outputs.Sub(outputs.Clip(-1, 1))
	return a.action(outputs).GradTo(a.spec.FromUnit(outputs), "outputs", func(g graph.Expr) graph.Expr {
		g = g.Finite().Select(g, 0) // a root has no finite slope at 0, where a bound often lies
		return g.Add(g.Abs().Mul(excess))
	})
}
