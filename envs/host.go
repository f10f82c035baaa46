package envs

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/shoal-rl/shoal/graph"
)

// A step returns one row for each episode: these columns, the observation that the
// step led to, and the first one of the next episode.
const (
	rewardColumn = iota
	terminatedColumn
	truncatedColumn
	priceColumn
	positionColumn
	tradedColumn
	costColumn
	closingColumn
	seenColumn
)

// A link is the device's side of a vector whose environment is plain Go.
type link struct {
	vector   *Vector
	service  *graph.Service
	features int
	first    State // of the episodes that the latest step started
}

func (v *Vector) connect(m *graph.Module) *link {
	service := m.Service(v.name, func(seeds []int) (graph.Host, error) {
		batch, err := v.spec.plain.open(v.use.seen())
		if err != nil {
			return nil, err
		}
		return &host{Batch: batch, vector: v, seeds: seeds, moves: make([]Move, len(seeds)*v.size)}, nil
	})
	return &link{vector: v, service: service, features: len(v.spec.plain.features)}
}

func linkOf(b *graph.Block, n Noise) *link {
	own, ok := n.(noise)
	if !ok || own.vector.link == nil {
		b.Failf("an environment that embeds envs.Plain needs the Spec that Simulate returns, and the Noise that shoal hands over")
	}
	return own.vector.link
}

func stateNames(features int) []string {
	names := make([]string, features)
	for i := range names {
		names[i] = fmt.Sprint("seen", i)
	}
	return names
}

func (l *link) reset(b *graph.Block, purpose string) State {
	if purpose == restart {
		return l.first
	}
	return l.state(b.Call(l.service, "reset", nil, []int{l.vector.size, l.features})[0], 0)
}

func (l *link) step(action graph.Expr) Transition {
	b, v := action.Block(), l.vector
	moves := graph.Stack(action.Float().Broadcast(v.size), v.last(b))
	rows := b.Call(l.service, "step", []graph.Expr{moves}, []int{v.size, seenColumn + 2*l.features})[0]
	l.first = l.state(rows, seenColumn+l.features)

	t := Transition{Next: l.state(rows, seenColumn), Reward: rows.Column(rewardColumn)}
	if v.spec.Terminates {
		t.Terminated = rows.Column(terminatedColumn)
	}
	if v.spec.Limit > 0 {
		t.Truncated = rows.Column(truncatedColumn)
	}
	if v.spec.Market {
		t.Trade = Trade{
			Price: rows.Column(priceColumn), Position: rows.Column(positionColumn),
			Traded: rows.Column(tradedColumn), Cost: rows.Column(costColumn),
		}
		if !v.spec.plain.freeClose {
			t.Trade.Closing = rows.Column(closingColumn)
		}
	}
	return t
}

func (l *link) state(rows graph.Expr, from int) State {
	s := make(State, l.features)
	for i := range s {
		s[i] = rows.Column(from + i)
	}
	return s
}

// A host is Go's side of such a vector, for the seeds of one session. It holds the
// environment to its Spec, since a greedy agent would act on anything.
type host struct {
	Batch
	vector  *Vector
	seeds   []int
	moves   []Move // seed after seed
	started []int  // episodes so far, for each of moves
	// unitCosts has, for each of moves, what the episode's latest trade cost for each unit.
	unitCosts []float64
}

func (h *host) Call(function string, args, results [][]float32) error {
	if function == "reset" {
		return h.reset(results[0])
	}
	return h.step(args[0], results[0])
}

// nextSeed numbers the episodes of a path, so that every agent meets the same ones,
// however long it took over those before.
func (h *host) nextSeed(i int) uint64 {
	v := h.vector
	seed := h.seeds[i/v.size]
	if v.use == SharedTraining {
		seed = -1
	}
	h.started[i]++
	digest := sha256.Sum256(fmt.Appendf(nil, "%d %d %d %s", seed, i%v.size, h.started[i], v.name))
	return binary.LittleEndian.Uint64(digest[:])
}

func (h *host) reset(rows []float32) error {
	h.started = make([]int, len(h.moves))
	h.unitCosts = make([]float64, len(h.moves))
	seeds := make([]uint64, len(h.moves))
	for i := range seeds {
		seeds[i] = h.nextSeed(i)
		h.moves[i].Seed = h.nextSeed(i)
	}
	first, err := h.Reset(seeds)
	if err != nil {
		return err
	}
	if len(first) != len(seeds) {
		return fmt.Errorf("the environment's Reset gave %d observations for %d seeds; return one for each", len(first), len(seeds))
	}
	for i, seen := range first {
		if err := h.keep(rows[i*len(rows)/len(first):], seen, "first observation"); err != nil {
			return err
		}
	}
	return nil
}

func (h *host) step(moves, rows []float32) error {
	for i := range h.moves {
		h.moves[i].Action, h.moves[i].Last = int(moves[2*i]), moves[2*i+1] != 0
	}
	results, err := h.Step(h.moves)
	if err != nil {
		return err
	}
	if len(results) != len(h.moves) {
		return fmt.Errorf("the environment's Step gave %d results for %d moves; return one for each", len(results), len(h.moves))
	}
	for i := range results {
		if err := h.book(i, &results[i], rows[i*len(rows)/len(results):]); err != nil {
			return err
		}
	}
	return nil
}

func (h *host) book(i int, r *Result, row []float32) error {
	spec := &h.vector.spec
	figures := [...]float64{
		rewardColumn: r.Reward, priceColumn: r.Price, positionColumn: r.Position,
		tradedColumn: r.Traded, costColumn: r.Cost, closingColumn: h.closing(i, r.Outcome),
	}
	for column, x := range figures {
		if row[column] = float32(x); !finite(row[column]) {
			return fmt.Errorf("the environment's Step gave %g in its reward or trade; %s", x, FiniteRemedy)
		}
	}
	switch {
	case r.Terminated && !spec.Terminates:
		return errors.New("the environment's Step says Terminated, but its Spec does not; set Spec.Terminates")
	case r.Truncated && spec.Limit == 0:
		return errors.New("the environment's Step says Truncated, but its Spec has no limit; set Spec.Limit to the length of the longest episode")
	case r.Terminated:
		row[terminatedColumn] = 1
	case r.Truncated:
		row[truncatedColumn] = 1
	case !h.moves[i].Last:
		return h.keep(row[seenColumn:], r.Seen, "observation")
	}
	if len(r.Seen) == 0 {
		return errors.New("the environment's final observation is missing; return what the last action led to, which learners value at a time limit")
	}
	h.moves[i].Seed = h.nextSeed(i)
	h.unitCosts[i] = 0
	if err := h.keep(row[seenColumn:], r.Seen, "final observation"); err != nil {
		return err
	}
	return h.keep(row[seenColumn+len(r.Seen):], r.First, "first observation")
}

// closing is what it would cost to close an outcome's position; see [Outcome].
func (h *host) closing(i int, o Outcome) float64 {
	if o.Traded > 0 {
		h.unitCosts[i] = max(0, o.Cost/o.Traded)
	}
	return cmp.Or(o.Closing, h.unitCosts[i]*math.Abs(o.Position))
}

// FiniteRemedy ends the errors about values that are not finite.
const FiniteRemedy = "keep values finite in float32: look for a division by zero, a logarithm or root of a negative, or a state that grows without end"

func (h *host) keep(into, seen []float32, what string) error {
	features := h.vector.spec.plain.features
	if len(seen) != len(features) {
		return fmt.Errorf("the environment's %s has %d numbers, but Spec.Features has %d; return one for each, in that order", what, len(seen), len(features))
	}
	for i, x := range seen {
		if !finite(x) {
			return fmt.Errorf("the environment's %s has %g for feature %d (%s); %s", what, x, i, features[i].Name, FiniteRemedy)
		}
	}
	copy(into, seen)
	return nil
}

func finite(x float32) bool { return math.Abs(float64(x)) <= math.MaxFloat32 }
