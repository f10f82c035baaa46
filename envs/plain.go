package envs

import (
	"errors"
	"io"
	"math/rand/v2"

	"github.com/shoal-rl/shoal/graph"
)

// Plain makes an [Env] of Go code over slices. Embed it, and write just Spec, which
// returns the result of [Plain.Simulate] or [Plain.SimulateBatch].
//
// Every executor and algorithm can use such an environment, at the cost of a copy
// each way in every step. Its state is in no buffer, so it cannot be saved.
type Plain struct {
	FreeClose bool `key:"free_close" default:"false" help:"In a market, let a test drop its position at no cost where an episode or its path ends, which flatters short ones."`
}

// A Simulator plays episodes, one after another. One goroutine calls it, while
// other simulators run beside it. All its randomness must come
// from the source that it is handed, and nothing may outlast an episode. If it is
// an [io.Closer], it is closed after its last step.
//
// Slices that it returns are copied before its next call.
type Simulator interface {
	// Reset starts an episode, and returns its first observation.
	Reset(random *rand.Rand, use Use) ([]float32, error)
	// Step applies an action, from 0 to Spec.Actions−1. It does not start the next episode.
	Step(action int, random *rand.Rand) (Outcome, error)
}

// An Outcome is the result of one step of one episode.
type Outcome struct {
	// Seen has a number for each of Spec.Features. At an ending it is the final observation.
	Seen   []float32
	Reward float64
	// Terminated is a real ending, and needs Spec.Terminates. Truncated cuts an episode
	// short before Spec.Limit, which it needs. Shoal applies that limit itself.
	Terminated, Truncated bool
	// The rest are for a market, and mean what they do in a [Trade].
	Price, Position, Traded, Cost float64
	// Closing, if left at 0, is taken to cost as much for each unit as the episode's latest trade did.
	Closing float64
}

// A Batch plays many episodes side by side, for simulators that are costly to call,
// such as those in another process. An episode depends on its seed and its actions
// alone. Slices that it returns are copied before its next call.
type Batch interface {
	// Reset starts an episode for each seed, and returns their first observations.
	Reset(seeds []uint64) ([][]float32, error)
	// Step makes a move in each episode, and starts the next wherever one ends.
	Step(moves []Move) ([]Result, error)
	Close() error
}

// A Move is one episode's part of a [Batch]'s step.
type Move struct {
	Action int
	Last   bool   // the time limit ends the episode with this step
	Seed   uint64 // of the next episode, should this one end
}

// A Result is what came of a [Move].
type Result struct {
	Outcome
	First []float32 // the next episode's first observation, if this one ended
}

// plain is how a Spec carries its Go code, through any environments that wrap it.
type plain struct {
	features  []Feature
	freeClose bool
	open      func(use Use) (Batch, error)
}

// Simulate completes a Spec, whose State it fills in, with a function that makes
// one simulator for each episode that runs side by side.
func (p Plain) Simulate(spec Spec, create func() Simulator) Spec {
	return p.SimulateBatch(spec, func(use Use) (Batch, error) { return &simulators{create: create, use: use}, nil })
}

// SimulateBatch is [Plain.Simulate] with a function that opens a [Batch].
func (p Plain) SimulateBatch(spec Spec, open func(use Use) (Batch, error)) Spec {
	spec.State = stateNames(len(spec.Features))
	spec.plain = &plain{features: spec.Features, freeClose: p.FreeClose, open: open}
	return spec
}

func (Plain) isPlain() {}

// Reset implements [Env].
func (Plain) Reset(b *graph.Block, n Noise, _ Use) State {
	return linkOf(b, n).reset(b, n.(noise).purpose)
}

// Step implements [Env].
func (Plain) Step(_ State, action graph.Expr, n Noise) Transition {
	return linkOf(action.Block(), n).step(action)
}

// Observe implements [Env]. On the device, the state is just the latest observation.
func (Plain) Observe(s State) Observation { return Observation(s) }

// simulators is a batch of them.
type simulators struct {
	create  func() Simulator
	use     Use
	players []*player
	results []Result
}

// A player has a simulator's randomness. Each step gets a stream of its own, so that
// agents still meet the same shocks after one of them has caused more draws.
type player struct {
	Simulator
	episode, step rand.PCG
	random        *rand.Rand
}

func (p *player) stream() *rand.Rand {
	p.step.Seed(p.episode.Uint64(), p.episode.Uint64())
	return p.random
}

func (p *player) start(seed uint64, use Use) ([]float32, error) {
	p.episode.Seed(seed, ^seed)
	return p.Reset(p.stream(), use)
}

func (s *simulators) Reset(seeds []uint64) (first [][]float32, err error) {
	for len(s.players) < len(seeds) {
		p := &player{Simulator: s.create()}
		p.random = rand.New(&p.step)
		s.players, s.results = append(s.players, p), append(s.results, Result{})
	}
	for i, seed := range seeds {
		seen, err := s.players[i].start(seed, s.use)
		if err != nil {
			return nil, err
		}
		first = append(first, append([]float32(nil), seen...))
	}
	return first, nil
}

func (s *simulators) Step(moves []Move) ([]Result, error) {
	for i, move := range moves {
		p, r := s.players[i], &s.results[i]
		outcome, err := p.Step(move.Action, p.stream())
		if err != nil {
			return nil, err
		}
		// The reset may reuse the slice that holds the final observation.
		outcome.Seen = append(r.Seen[:0], outcome.Seen...)
		if r.Outcome = outcome; move.Last || outcome.Terminated || outcome.Truncated {
			first, err := p.start(move.Seed, s.use)
			if err != nil {
				return nil, err
			}
			r.First = append(r.First[:0], first...)
		}
	}
	return s.results[:len(moves)], nil
}

func (s *simulators) Close() (err error) {
	for _, p := range s.players {
		if closer, ok := p.Simulator.(io.Closer); ok {
			err = errors.Join(err, closer.Close())
		}
	}
	return err
}
