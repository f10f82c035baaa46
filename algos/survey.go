package algos

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/spread/exact"
	"github.com/shoal-rl/shoal/graph"
)

// A Survey is the module that reads trained agents as [exact.Policy] values: the
// greedy move at every spread. Load its Module, and call Run. One survey of a
// seed serves for its policy map, and for its exact score on any market:
//
//	policies[i].At(spread).From(held) // the next position
//	NewScorer(test.Env).Score(policies[i])
//
// It asks for the moves on a grid, and then again between neighbours that differ,
// until each edge is known to six digits. It can miss only a range narrower than
// the grid whose two neighbours make the same move.
type Survey struct {
	host
	grid           []float32
	spreads, moves *graph.Buffer
	ask            *graph.Program
}

const (
	surveyRows   = 256 // spreads in one question
	surveySplit  = 32  // the most parts that a gap is cut into at once
	surveyRounds = 200 // the most questions after the grid, should rounding make a policy flicker
)

// NewSurvey returns nil unless the environment that the policy trained on shows
// just a spread and a position, and the policy remembers nothing.
func NewSurvey(policy Policy, training envs.Env) *Survey {
	spec := training.Spec()
	h := newHost(policy)
	if !spec.Market || len(spec.Features) != 2 || h.actor.Filter != nil {
		return nil
	}
	s := &Survey{host: h, grid: surveyGrid(spec.Features[envs.Spread].Scale)}
	s.spreads, s.moves = s.Module.Float("spreads", surveyRows), s.Module.Float("moves", surveyRows)
	s.ask = s.Module.Program("ask", func(steps *graph.Steps) {
		steps.Block(func(b *graph.Block) {
			// The three actions are the digits of a number in base 3.
			code := b.Float(0)
			for held := -1.0; held <= 1; held++ {
				action := s.actor.Act(envs.Observation{b.Get(s.spreads), b.Float(held).Broadcast(surveyRows)})
				code = code.Mul(3).Add(action.Float())
			}
			b.Set(s.moves, code)
		})
	})
	return s
}

// surveyGrid is finer than the narrowest band out to four scales, and beyond
// them geometric, out to any spread that a market can reach. It closes in on 0
// as well, for a test market that moves much less than the training one.
func surveyGrid(scale float64) []float32 {
	var grid []float32
	for x := 1e-4; x < 1e9; x += max(min(x/4, 1.0/64), (x-4)/5) {
		grid = append(grid, float32(-x*scale), float32(x*scale))
	}
	slices.Sort(grid)
	return grid
}

// Run surveys one wave of seeds on the machine that the module was loaded as.
func (s *Survey) Run(ctx context.Context, machine graph.Machine, worker int, wave []Trained) (policies []exact.Policy, err error) {
	charts := make([]chart, len(wave))
	for i := range charts {
		charts[i] = chart{unasked: s.grid, finest: float32(1e-4) * s.grid[len(s.grid)/2]}
	}
	err = s.with(machine, worker, wave, func(session graph.Session) error {
		spreads := make([]float32, len(wave)*surveyRows)
		for range len(s.grid)/surveyRows + surveyRounds {
			open := false
			for i := range charts {
				open = charts[i].question(spreads[i*surveyRows:][:surveyRows]) || open
			}
			if !open || ctx.Err() != nil {
				break
			}
			r := reader{session, cmp.Or(session.Write(s.spreads, graph.Words(spreads)), session.Run(s.ask, 1))}
			codes := r.floats(s.moves)
			if r.err != nil {
				return r.err
			}
			for i := range charts {
				charts[i].answer(spreads[i*surveyRows:], codes[i*surveyRows:])
			}
		}
		return ctx.Err()
	})
	for _, c := range charts {
		policies = append(policies, c.policy())
	}
	return policies, err
}

// A chart is what is known of one seed's policy.
type chart struct {
	known   []sounding // rising, and only those at the ends of a run of equal moves
	unasked []float32  // rising
	asked   int
	finest  float32
}

type sounding struct{ spread, code float32 }

// question fills in the spreads to ask about next, and reports whether there are any.
func (c *chart) question(spreads []float32) bool {
	if len(c.unasked) == 0 {
		c.unasked = c.splitGaps()
	}
	c.asked = copy(spreads, c.unasked)
	c.unasked = c.unasked[c.asked:]
	return c.asked > 0
}

func (c *chart) splitGaps() (spreads []float32) {
	for i := 1; i < len(c.known); i++ {
		low, high := c.known[i-1], c.known[i]
		enough := max(2e-6*math.Abs(float64(low.spread)), float64(c.finest))
		if gap := high.spread - low.spread; low.code != high.code {
			parts := float32(min(surveySplit, math.Ceil(float64(gap)/enough)))
			for part := float32(1); part < parts; part++ {
				spreads = append(spreads, low.spread+gap*part/parts)
			}
		}
	}
	return spreads
}

func (c *chart) answer(spreads, codes []float32) {
	merged, rest := make([]sounding, 0, len(c.known)+8), c.known
	keep := func(s sounding) {
		if n := len(merged); n > 1 && merged[n-2].code == s.code && merged[n-1].code == s.code {
			merged = merged[:n-1]
		}
		merged = append(merged, s)
	}
	for i, spread := range spreads[:c.asked] {
		for ; len(rest) > 0 && rest[0].spread < spread; rest = rest[1:] {
			keep(rest[0])
		}
		keep(sounding{spread, codes[i]})
	}
	for _, s := range rest {
		keep(s)
	}
	c.known = merged
}

func (c *chart) policy() (p exact.Policy) {
	for i, s := range c.known {
		code := int8(s.code)
		edge := (float64(c.known[max(i-1, 0)].spread) + float64(s.spread)) / 2
		p.Extend(edge, exact.Move{code/9 - envs.Flat, code/3%3 - envs.Flat, code%3 - envs.Flat})
	}
	return p
}
