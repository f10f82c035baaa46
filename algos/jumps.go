package algos

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/graph/ir"
)

const (
	probedEpisodes = 128
	// probedSteps is the length of one stretch. Over many more, even a pendulum is so sensitive that it seems to jump.
	probedSteps   = 32
	longestProbed = 2048 // steps of an episode
	halvings      = 16
	// rounding is the share of the size of its terms by which a sum may be off.
	rounding = 1e-4
)

var errJumps = errors.New("kind: the objective jumps as the action changes, as it does with a fill, a fixed fee or a rounded order. " +
	"A gradient does not see jumps, so pathwise would follow a wrong one; allowed here: a learner such as ppo or sac")

// checkContinuous refuses an environment whose objective jumps with the action.
//
// That takes a comparison or a rounding of something that the action moves, and most simulators
// have none. One that has may still be continuous, as a wrapped angle or a signed root is. So it
// is then played with its random numbers fixed, and its objective searched for jumps.
func checkContinuous(env envs.Env, o objective) (err error) {
	p := newProbe(env, o)
	if err := p.module.Err(); err != nil {
		return fmt.Errorf("kind: pathwise cannot differentiate this environment: %w", err)
	}
	if !ir.NewFlow(ir.Blocks(p.play.Steps)).ReachesSwitch(p.dial) {
		return nil
	}
	machine, err := cpu.New(1).Load(p.module)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, machine.Close()) }()
	if p.session, err = machine.Start(0, []int{0}); err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, p.session.Close()) }()

	p.run(p.start)
	for step := 0; step < min(cmp.Or(env.Spec().Limit, defaultHorizon), longestProbed); step += probedSteps {
		if p.findsJump() || p.findsStairs() {
			return cmp.Or(p.err, errJumps)
		}
		p.run(p.advance)
	}
	return p.err
}

// A probe plays the same stretch again and again. Each episode has a dial,
// which moves its actions from one random sequence, at 0, to another, at 1.
type probe struct {
	module                      *graph.Module
	stretch                     *stretch
	dial, total, size           *graph.Buffer
	start, play, slope, advance *graph.Program

	session graph.Session
	err     error // the session's first
}

func newProbe(env envs.Env, o objective) *probe {
	m, spec := graph.NewModule(), env.Spec()
	p := &probe{module: m, dial: m.Float("dial", probedEpisodes, 1), total: m.Float("total", probedEpisodes), size: m.Float("size", probedEpisodes)}
	r := newStretch(m, env, o, []*graph.Buffer{p.dial}, probedEpisodes, probedSteps, o.Over.ByEpisode())
	r.policy = func(obs envs.Observation) graph.Expr { return p.act(spec, obs) }
	p.stretch = r

	p.start = m.Program("start", func(s *graph.Steps) { s.Block(r.vector.Reset) })
	p.play = m.Program("play", r.forward)
	p.slope = m.Program("slope", func(s *graph.Steps) {
		r.backward(s, func(values graph.Expr) graph.Expr { return values.Sum() })
		s.Block(func(b *graph.Block) {
			b.Set(p.total, r.countedValues(b).Sum(0))
			b.Set(p.size, r.countedValues(b).Abs().Sum(0))
			r.tape.Restore(b, 0)
		})
	})
	p.advance = m.Program("advance", func(s *graph.Steps) {
		s.Block(func(b *graph.Block) { r.tape.Restore(b, r.steps) })
	})
	return p
}

// act heeds the observation a little, so that a jump in that shows too.
func (p *probe) act(spec envs.Spec, obs envs.Observation) graph.Expr {
	b, controls := obs[0].Block(), len(spec.Controls)
	draw := func(purpose string, step graph.Operand, shape ...int) graph.Expr {
		return b.Random(purpose, step).Uniform(shape...).Mul(2).Sub(1)
	}
	sequence := func(name string) graph.Expr {
		wobble := draw(name+" wobble", p.stretch.vector.Clock(b), probedEpisodes, controls).Mul(draw(name+" reach", 0, probedEpisodes, 1))
		return draw(name+" level", 0, probedEpisodes, controls).Add(wobble)
	}
	inputs := Encoder{Features: spec.Features}.Inputs(obs)
	response := inputs.MatMul(draw("response", 0, inputs.Dim(1), controls)).Div(inputs.Dim(1)).Tanh().Mul(0.1)
	from, to := sequence("from"), sequence("to")
	return spec.FromUnit(from.Add(to.Sub(from).Mul(b.Get(p.dial))).Add(response))
}

func (p *probe) run(program *graph.Program) { p.err = cmp.Or(p.err, p.session.Run(program, 1)) }

// A point is an episode's sum of values at one setting of its dial, with the sum's slope and its rounding error.
type point struct{ dial, total, slope, rounding float64 }

// at plays the stretch with each episode's dial as given.
func (p *probe) at(dial func(episode int) float64) []point {
	dials := make([]float32, probedEpisodes)
	for i := range dials {
		dials[i] = float32(dial(i))
	}
	p.err = cmp.Or(p.err, p.session.Write(p.dial, graph.Words(dials)))
	p.run(p.play)
	p.run(p.slope)
	read := func(buffer *graph.Buffer) []float32 {
		words, err := p.session.Read(buffer)
		p.err = cmp.Or(p.err, err)
		return graph.Floats(words)
	}
	totals, slopes, sizes := read(p.total), read(p.stretch.byParams[0]), read(p.size)
	points := make([]point, probedEpisodes)
	if p.err != nil {
		return points
	}
	// Terms that cancel within a step leave an error behind, even in an episode whose own values are small.
	var typical float64
	for _, size := range sizes {
		typical += float64(size) / probedEpisodes
	}
	for i := range points {
		points[i] = point{float64(dials[i]), float64(totals[i]), float64(slopes[i]), rounding * max(float64(sizes[i]), typical/10)}
	}
	return points
}

// unexplained is the part of the change from a to b that their slopes do not account for.
func unexplained(a, b point) float64 {
	return math.Abs(b.total - a.total - (b.dial-a.dial)*(a.slope+b.slope)/2)
}

// findsJump closes in on the change that the slopes explain least. A kink or a steep slope shrinks with the interval, and a jump stays.
func (p *probe) findsJump() bool {
	low := p.at(func(int) float64 { return 0 })
	high := p.at(func(int) float64 { return 1 })
	for range halvings {
		for i, middle := range p.at(func(i int) float64 { return (low[i].dial + high[i].dial) / 2 }) {
			if unexplained(low[i], middle) > unexplained(middle, high[i]) {
				high[i] = middle
			} else {
				low[i] = middle
			}
		}
	}
	const steepest = 8 // times the slope at either end, which leaves room for an eighth root
	for i, a := range low {
		b := high[i]
		if unexplained(a, b) > steepest*(b.dial-a.dial)*max(math.Abs(a.slope), math.Abs(b.slope))+max(a.rounding, b.rounding) {
			return true
		}
	}
	return false
}

// findsStairs looks for jumps that are each too small to find, such as those of whole shares among
// a million. They show as a finite difference that disagrees with the slope in most episodes.
func (p *probe) findsStairs() bool {
	low := p.at(func(int) float64 { return 0.5 })
	high := p.at(func(int) float64 { return 0.5 + 1./256 })
	moved, wrong := 0, 0
	for i, a := range low {
		change := math.Abs(high[i].total - a.total)
		if change > 10*a.rounding {
			moved++
			if unexplained(a, high[i]) > change/10 {
				wrong++
			}
		}
	}
	return wrong > max(moved/2, probedEpisodes/16)
}
