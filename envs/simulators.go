package envs

import (
	"errors"
	"io"
	"math/rand/v2"
	"slices"
)

// simulators is the [Batch] that has a simulator for each episode, and calls them in turn.
type simulators struct {
	create  func() RowSimulator
	use     Use
	each    []*seededSimulator
	results []Result
}

// A seededSimulator has a simulator's randomness. Each step gets a stream of its own, so
// that agents still meet the same shocks after one of them has caused more draws.
type seededSimulator struct {
	RowSimulator
	episode, step rand.PCG
	random        *rand.Rand
}

func (s *seededSimulator) nextStream() *rand.Rand {
	s.step.Seed(s.episode.Uint64(), s.episode.Uint64())
	return s.random
}

func (s *seededSimulator) start(seed uint64, use Use) ([]float32, error) {
	s.episode.Seed(seed, ^seed)
	return s.Reset(s.nextStream(), use)
}

func (s *simulators) Reset(seeds []uint64) (first [][]float32, err error) {
	for len(s.each) < len(seeds) {
		simulator := &seededSimulator{RowSimulator: s.create()}
		simulator.random = rand.New(&simulator.step)
		s.each = append(s.each, simulator)
		s.results = append(s.results, Result{})
	}
	for i, seed := range seeds {
		obs, err := s.each[i].start(seed, s.use)
		if err != nil {
			return nil, err
		}
		first = append(first, slices.Clone(obs))
	}
	return first, nil
}

func (s *simulators) Step(moves []Move) ([]Result, error) {
	for i, move := range moves {
		simulator, result := s.each[i], &s.results[i]
		outcome, err := simulator.Step(move.Row, simulator.nextStream())
		if err != nil {
			return nil, err
		}
		// The reset may reuse the outcome's slices.
		outcome.Seen = append(result.Seen[:0], outcome.Seen...)
		outcome.Info = append(result.Info[:0], outcome.Info...)
		result.Outcome = outcome
		if move.Last || outcome.Terminated || outcome.Truncated {
			first, err := simulator.start(move.Seed, s.use)
			if err != nil {
				return nil, err
			}
			result.First = append(result.First[:0], first...)
		}
	}
	return s.results[:len(moves)], nil
}

func (s *simulators) Close() (err error) {
	for _, simulator := range s.each {
		err = errors.Join(err, closeIfCloser(simulator.RowSimulator))
	}
	return err
}

func closeIfCloser(simulator any) error {
	if closer, ok := simulator.(io.Closer); ok {
		return closer.Close()
	}
	return nil
}

// singleAction makes a [RowSimulator] of a [Simulator].
type singleAction struct{ Simulator }

func (s singleAction) Step(action []float32, random *rand.Rand) (Outcome, error) {
	return s.Simulator.Step(int(action[0]), random)
}

func (s singleAction) Close() error { return closeIfCloser(s.Simulator) }
