package envs

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

// A server answers a [client] from a [Batch], for the seeds of one session. It holds
// the environment to its Spec, since a greedy agent would act on anything.
type server struct {
	Batch
	vector     *Vector
	seeds      []int
	valueNames []string
	features   []Feature // one for each observed number
	low, high  []float32 // the limits of an action
	standIn    []float32 // for an action that is NaN

	moves  []Move // for each path, seed after seed
	paths  []pathState
	values []float64 // of one step; kept to save allocations
}

// A pathState is what a server knows of one path, which is episode after episode.
type pathState struct {
	episodes  int  // that have been given a seed
	nanAction bool // in the latest step
	trades    tradeHistory
}

func openServer(v *Vector, seeds []int) (*server, error) {
	p := v.spec.plain
	batch, err := p.open(v.use.seen())
	if err != nil {
		return nil, err
	}
	s := &server{Batch: batch, vector: v, seeds: seeds, valueNames: p.valueNames(), features: Columns(p.spec.Features)}
	s.low, s.high = p.spec.ActionLimits()
	s.standIn, _ = p.spec.ActionBounds()
	s.moves = make([]Move, len(seeds)*v.size)
	for i := range s.moves {
		s.moves[i].Row = make([]float32, len(s.low))
	}
	return s, nil
}

// Call implements [graph.Host].
func (s *server) Call(function string, args, results [][]float32) error {
	if function == "reset" {
		return s.reset(results[0])
	}
	return s.step(args[0], results[0])
}

// row returns one path's part of an argument or a result.
func (s *server) row(rows []float32, path int) []float32 {
	width := len(rows) / len(s.moves)
	return rows[path*width:][:width]
}

// nextSeed numbers the episodes of a path, so that every agent meets the same ones,
// however long it took over those before.
func (s *server) nextSeed(path int) uint64 {
	v := s.vector
	seed := s.seeds[path/v.size]
	if v.use == SharedTraining {
		seed = -1
	}
	s.paths[path].episodes++
	digest := sha256.Sum256(fmt.Appendf(nil, "%d %d %d %s", seed, path%v.size, s.paths[path].episodes, v.name))
	return binary.LittleEndian.Uint64(digest[:])
}

func (s *server) reset(rows []float32) error {
	s.paths = make([]pathState, len(s.moves))
	seeds := make([]uint64, len(s.moves))
	for path := range seeds {
		seeds[path] = s.nextSeed(path)
		s.moves[path].Seed = s.nextSeed(path)
	}
	first, err := s.Reset(seeds)
	if err != nil {
		return err
	}
	if len(first) != len(seeds) {
		return fmt.Errorf("the environment's Reset gave %d observations for %d seeds; return one for each", len(first), len(seeds))
	}
	for path, obs := range first {
		if err := s.writeObservation(s.row(rows, path), obs, "first observation"); err != nil {
			return err
		}
	}
	return nil
}

func (s *server) step(moves, rows []float32) error {
	for path := range s.moves {
		s.readMove(path, s.row(moves, path))
	}
	results, err := s.Step(s.moves)
	if err != nil {
		return err
	}
	if len(results) != len(s.moves) {
		return fmt.Errorf("the environment's Step gave %d results for %d moves; return one for each", len(results), len(s.moves))
	}
	for path := range results {
		if err := s.writeResult(path, &results[path], s.row(rows, path)); err != nil {
			return err
		}
	}
	return nil
}

// readMove lets no action beyond its limits reach the environment. A policy that has diverged may
// give NaN. The lowest action then stands in, and the step's reward becomes NaN, which fails that seed alone.
func (s *server) readMove(path int, row []float32) {
	move := &s.moves[path]
	s.paths[path].nanAction = false
	for i := range move.Row {
		move.Row[i] = min(max(row[i], s.low[i]), s.high[i])
		if !finite(move.Row[i]) {
			move.Row[i] = s.standIn[i]
			s.paths[path].nanAction = true
		}
	}
	move.Action = int(move.Row[0])
	move.Last = row[len(move.Row)] != 0
}

func (s *server) writeResult(path int, r *Result, row []float32) error {
	if err := s.writeValues(path, &r.Outcome, row); err != nil {
		return err
	}
	spec := &s.vector.spec
	next := row[len(s.valueNames):]
	switch {
	case r.Terminated && !spec.Terminates:
		return errors.New("the environment's Step says Terminated, but its Spec does not; set Spec.Terminates")
	case r.Truncated && spec.Limit == 0:
		return errors.New("the environment's Step says Truncated, but its Spec has no limit; " +
			"set Spec.Limit to the length of the longest episode")
	case r.Terminated:
		row[terminatedColumn] = 1
	case r.Truncated:
		row[truncatedColumn] = 1
	case !s.moves[path].Last:
		return s.writeObservation(next, r.Seen, "observation")
	}
	if len(r.Seen) == 0 {
		return errors.New("the environment's final observation is missing; " +
			"return what the last action led to, which learners value at a time limit")
	}
	s.moves[path].Seed = s.nextSeed(path)
	s.paths[path].trades = tradeHistory{}
	if err := s.writeObservation(next, r.Seen, "final observation"); err != nil {
		return err
	}
	return s.writeObservation(next[len(s.features):], r.First, "first observation")
}

// writeValues writes the values of a step, with no ending.
func (s *server) writeValues(path int, o *Outcome, row []float32) error {
	spec := &s.vector.spec.plain.spec
	if len(o.Info) != len(spec.Info) {
		return fmt.Errorf("the environment's Step gave %d numbers of Info, but Spec.Info has %d; return one for each, in that order",
			len(o.Info), len(spec.Info))
	}
	s.values = append(s.values[:0], o.Reward, 0, 0)
	s.values = append(s.values, o.Info...)
	if spec.Market {
		s.values = s.paths[path].trades.appendTrade(s.values, o)
	}
	for column, x := range s.values {
		row[column] = float32(x)
		if !finite(row[column]) {
			return fmt.Errorf("the environment's Step gave %g in its %s; %s", x, s.valueNames[column], FiniteRemedy)
		}
	}
	if s.paths[path].nanAction {
		row[rewardColumn] = float32(math.NaN())
	}
	return nil
}

// FiniteRemedy ends the errors about values that are not finite.
const FiniteRemedy = "keep values finite in float32: " +
	"look for a division by zero, a logarithm or root of a negative, or a state that grows without end"

func (s *server) writeObservation(into, obs []float32, what string) error {
	if len(obs) != len(s.features) {
		return fmt.Errorf("the environment's %s has %d numbers, but Spec.Features has %d; return one for each, in that order",
			what, len(obs), len(s.features))
	}
	for i, x := range obs {
		if !finite(x) {
			return fmt.Errorf("the environment's %s has %g for feature %d (%s); %s", what, x, i, s.features[i].Name, FiniteRemedy)
		}
	}
	copy(into, obs)
	return nil
}

func finite(x float32) bool { return math.Abs(float64(x)) <= math.MaxFloat32 }
