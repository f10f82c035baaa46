package exact

import (
	"math"
	"slices"
)

// A Move gives the next position for each held one: short, flat and long.
type Move [3]int8

// From is the position that follows the held one, which is −1, 0 or 1.
func (m Move) From(held int) int { return int(m[held+1]) }

// A Policy makes the same move all along each range of the spread.
type Policy struct {
	Edges []float64 // rising
	Moves []Move    // one more than the edges; an edge belongs to the range below it
}

// At is the move at a spread. At(x).From(held) over a grid draws a policy's map.
func (p Policy) At(spread float64) Move {
	i, _ := slices.BinarySearch(p.Edges, spread)
	return p.Moves[i]
}

// Extend adds a range above an edge, unless its move is that of the last range.
// The first call sets the lowest range, and its edge is ignored.
func (p *Policy) Extend(edge float64, move Move) {
	if len(p.Moves) == 0 {
		p.Moves = append(p.Moves, move)
	} else if move != p.Moves[len(p.Moves)-1] {
		p.Edges, p.Moves = append(p.Edges, edge), append(p.Moves, move)
	}
}

// symmetric reports whether the policy treats a short at −x as it does a long at x.
func (p Policy) symmetric() bool {
	for i, edge := range p.Edges {
		if edge != -p.Edges[len(p.Edges)-1-i] {
			return false
		}
	}
	for i, move := range p.Moves {
		if p.Moves[len(p.Moves)-1-i] != (Move{-move[2], -move[1], -move[0]}) {
			return false
		}
	}
	return true
}

// Thresholds are the form of every best policy. They are given for a long, and a
// short mirrors them. Any may be infinite.
type Thresholds struct {
	Enter float64 // a flat trader buys below −Enter
	Leave float64 // a long is closed above Leave, which may be negative
	Flip  float64 // and is reversed above Flip
	Limit float64 // beyond ±Limit the next move is too large to risk, and no position is held
}

// Hysteresis fades the spread beyond a threshold, and holds its position within.
func Hysteresis(threshold float64) Thresholds {
	return Thresholds{threshold, threshold, threshold, math.Inf(1)}
}

// next is the position after one that is flat or long.
func (t Thresholds) next(spread float64, long bool) int8 {
	switch {
	case math.Abs(spread) > t.Limit:
		return 0
	case long && spread <= t.Leave, !long && spread < -t.Enter:
		return 1
	case long && spread > t.Flip, !long && spread > t.Enter:
		return -1
	}
	return 0
}

// Policy lists the ranges between the thresholds.
func (t Thresholds) Policy() Policy {
	const far = math.MaxFloat32
	edges := []float64{-far, far}
	for _, edge := range []float64{t.Enter, t.Leave, t.Flip, t.Limit} {
		if math.Abs(edge) < far {
			edges = append(edges, edge, -edge)
		}
	}
	slices.Sort(edges)
	edges = slices.Compact(edges)

	var p Policy
	for i, edge := range edges[1:] {
		x := (edges[i] + edge) / 2
		p.Extend(edges[i], Move{-t.next(-x, true), t.next(x, false), t.next(x, true)})
	}
	return p
}
