package exact

import (
	"slices"

	"gonum.org/v1/gonum/floats"
)

// restart is the chance that a step goes back to the start. It gives every
// chain a single long-run law, the one that a test would reach, and is too
// small to show in any other way.
const restart = 1e-24

// A chain is a policy's Markov chain on the nodes of a mesh. A state is a node
// and a position that the chain can leave it with. State 0 is the start.
type chain []state

type state struct {
	// chances are those of the next state, from the first that can follow.
	first   int
	chances []float64
	// next is the expected tally of the step from that next state.
	next tally
}

func newChain(m Market, p Policy) chain {
	// An arrival is what follows from reaching a node with a position.
	type arrival struct {
		state int
		tally tally
	}
	nodes := mesh(m, p)
	arrivals, positions := make([][3]arrival, len(nodes)), []int{p.At(0).From(0)}
	firstState := make([]int, len(nodes)+1)
	for i, n := range nodes {
		firstState[i] = len(positions)
		for held := -1; held <= 1; held++ {
			total, last := m.trade(n.x, held, n.move, n.days)
			if !slices.Contains(positions[firstState[i]:], last) {
				positions = append(positions, last)
			}
			arrivals[i][held+1] = arrival{firstState[i] + slices.Index(positions[firstState[i]:], last), total}
		}
	}
	firstState[len(nodes)] = len(positions)

	c, scratch := make(chain, len(positions)), make([]float64, 0, len(nodes))
	leave := func(x, days float64, from, to int) {
		first, chances := step(m, nodes, x, days, scratch)
		for i := from; i < to; i++ {
			s := &c[i]
			s.first, s.chances = firstState[first], make([]float64, firstState[first+len(chances)]-firstState[first])
			for j, chance := range chances {
				a := &arrivals[first+j][positions[i]+1]
				s.chances[a.state-s.first] = chance
				s.next.add(chance, a.tally)
			}
		}
	}
	leave(0, 1, 0, 1)
	for i, n := range nodes {
		leave(n.x, n.days, firstState[i], firstState[i+1])
	}
	return c
}

// solve returns the expected tally from the start until a restart.
//
// It removes the states from the last down, and hands each one's chances and
// tally to those that lead to it (Grassmann, Taksar and Heyman, 1985). No chance
// is ever subtracted, so a position that is left once in an age keeps its digits.
func (c chain) solve() tally {
	exits := slices.Repeat([]float64{restart}, len(c))
	for k := len(c) - 1; k > 0; k-- {
		gone := &c[k]
		onward := gone.chances[:max(0, min(k-gone.first, len(gone.chances)))]
		leaving := exits[k] + floats.Sum(onward)
		for i := range k {
			s := &c[i]
			at := k - s.first
			if at < 0 || at >= len(s.chances) || s.chances[at] == 0 {
				continue
			}
			visits := s.chances[at] / leaving
			exits[i] += visits * exits[k]
			s.next.add(visits, gone.next)
			if len(onward) == 0 {
				continue
			}
			if gone.first < s.first {
				s.first, s.chances = gone.first, append(make([]float64, s.first-gone.first, k-gone.first), s.chances[:at]...)
			}
			floats.AddScaled(s.chances[gone.first-s.first:][:len(onward)], visits, onward)
		}
	}
	return c[0].next
}
