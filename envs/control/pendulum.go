package control

import (
	"math"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/figure"
	"github.com/shoal-rl/shoal/graph"
)

func init() {
	envs.Kinds.Register("pendulum", "A pendulum to swing up by a real-valued torque, equal to Gymnasium's Pendulum-v1.", &Pendulum{})
}

// Pendulum is a rod of 1 m and 1 kg, with the constants and the steps of Gymnasium's
// Pendulum-v1. Its motor is too weak to lift it, so it must be swung up and then held.
// A step costs angle² + 0.1·spin² + 0.001·torque², with the angle measured from upright.
type Pendulum struct {
	Gravity float64 `key:"gravity" default:"10" range:"[0, 1000]" unit:"m/s²" help:"Acceleration of a falling body."`
	Torque  float64 `key:"torque" default:"2" range:"[0.001, 1000]" unit:"N·m" help:"Strongest torque, in either direction."`
	Episode int     `key:"episode" default:"200" range:"[1, 1e6]" unit:"steps" help:"Time limit."`
}

const (
	pendulumStep    = 0.05 // seconds
	pendulumMaxSpin = 8    // radians a second
)

// Spec implements [envs.Env].
func (p *Pendulum) Spec() envs.Spec {
	return envs.Spec{
		State:       []string{"angle", "spin"},
		Features:    []envs.Feature{{Name: "cos", Scale: 0.5}, {Name: "sin", Scale: 0.5}, {Name: "spin", Scale: 3}},
		Controls:    []envs.Control{{Name: "torque", Low: -p.Torque, High: p.Torque}},
		Limit:       p.Episode,
		RewardScale: 10,
		Pictures: []envs.Picture{{
			Title:   "Swinging up",
			Caption: "The first episode of the test. The height is 1 when the pendulum is upright, and −1 when it hangs.",
			OfPaths: drawSwing,
			Paths:   1,
			Steps:   min(p.Episode, 1000),
		}},
	}
}

// Reset draws any angle, and a spin from ±1.
func (*Pendulum) Reset(_ *graph.Block, noise envs.Noise, _ envs.Use) envs.State {
	angle := noise.Uniform("angle").Mul(2).Sub(1).Mul(math.Pi)
	spin := noise.Uniform("spin").Mul(2).Sub(1)
	return envs.State{angle, spin}
}

// Step implements [envs.Env].
func (p *Pendulum) Step(s envs.State, action graph.Expr, _ envs.Noise) envs.Transition {
	angle, spin, torque := s[0], s[1], action.Column(0)
	cost := angle.Square().Add(spin.Square().Mul(0.1)).Add(torque.Square().Mul(0.001))

	acceleration := angle.Sin().Mul(1.5 * p.Gravity).Add(torque.Mul(3))
	spin = spin.Add(acceleration.Mul(pendulumStep)).Clip(-pendulumMaxSpin, pendulumMaxSpin)
	angle = wrap(angle.Add(spin.Mul(pendulumStep)))
	return envs.Transition{Next: envs.State{angle, spin}, Reward: cost.Neg()}
}

// wrap brings an angle that is less than a turn outside ±π back within it.
func wrap(angle graph.Expr) graph.Expr {
	turns := angle.Ge(math.Pi).Sub(angle.Lt(-math.Pi))
	return angle.Sub(turns.Mul(2 * math.Pi))
}

// Observe shows the angle by its cosine and sine, which do not jump at the bottom.
func (*Pendulum) Observe(s envs.State) envs.Observation {
	return envs.Observation{s[0].Cos(), s[0].Sin(), s[1]}
}

// Baselines implements [envs.Benchmarked].
func (p *Pendulum) Baselines() []envs.Baseline {
	return []envs.Baseline{{
		Name:    "energy",
		Summary: "Pumps the pendulum's energy to that of standing upright, and near the top balances it by a linear rule.",
		Act:     p.pumpEnergy,
	}}
}

// pumpEnergy uses that a torque along the spin adds energy, and one against it takes energy away.
func (p *Pendulum) pumpEnergy(obs envs.Observation) graph.Expr {
	cos, sin, spin := obs[0], obs[1], obs[2]
	missing := cos.Neg().Add(1).Mul(1.5 * p.Gravity).Sub(spin.Square().Mul(0.5))
	pump := spin.Ge(0).Select(missing, missing.Neg())
	balance := sin.Mul(-p.Gravity).Sub(spin.Mul(2))
	return cos.Gt(0.85).Select(balance, pump).Clip(-p.Torque, p.Torque).Unsqueeze()
}

func drawSwing(paths []envs.Path) figure.Figure {
	path := paths[0]
	return figure.Figure{X: "step", Panes: []figure.Pane{
		{Y: "height", Lines: []figure.Line{{X: path.Steps(), Y: path.Obs["cos"]}}},
		{Y: "torque (N·m)", Lines: []figure.Line{{X: path.Steps(), Y: path.Action["torque"], Style: figure.Steps}}},
	}}
}
