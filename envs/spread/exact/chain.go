package exact

import (
	"math"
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
	// exit is the chance of a restart from one of the removed states that follow.
	exit float64
}

// An arrival is what follows from reaching a node with a position.
type arrival struct {
	state int
	tally tally
}

// newChain gives the lower half of the nodes no states if market and policy are symmetric. A short
// at −x then has the same future as a long at x, and the two share a state.
func newChain(m Market, p Policy) chain {
	nodes := mesh(m, p)
	mirrored := 0
	if m.symmetric() && p.symmetric() {
		mirrored = len(nodes) / 2
	}

	arrivals := make([][3]arrival, len(nodes)) // by node, then short, flat and long
	positions := []int{p.At(0).From(0)}        // by state
	firstState := make([]int, len(nodes)+1)    // by node
	var phases []phase
	for i := mirrored; i < len(nodes); i++ {
		firstState[i] = len(positions)
		phases = m.appendPhases(phases[:0], nodes[i].x, nodes[i].days)
		for held := -1; held <= 1; held++ {
			total, last := m.trade(phases, held, nodes[i].move)
			if !slices.Contains(positions[firstState[i]:], last) {
				positions = append(positions, last)
			}
			arrivals[i][held+1] = arrival{firstState[i] + slices.Index(positions[firstState[i]:], last), total}
		}
	}
	firstState[len(nodes)] = len(positions)
	for i := range mirrored {
		arrivals[i] = arrivals[len(nodes)-1-i]
		slices.Reverse(arrivals[i][:])
	}

	c, scratch := make(chain, len(positions)), make([]float64, 0, len(nodes))
	leave := func(x, days float64, from, to int) {
		first, chances := step(m, nodes, x, days, scratch)
		for i := from; i < to; i++ {
			c[i] = newState(arrivals[first:][:len(chances)], chances, positions[i])
		}
	}
	leave(0, 1, 0, 1)
	for i := mirrored; i < len(nodes); i++ {
		leave(nodes[i].x, nodes[i].days, firstState[i], firstState[i+1])
	}
	return c
}

// newState is given the chances of reaching some nodes, and the position that is held on the way.
func newState(arrivals [][3]arrival, chances []float64, held int) state {
	first, last := math.MaxInt, 0
	for i := range arrivals {
		first = min(first, arrivals[i][held+1].state)
		last = max(last, arrivals[i][held+1].state)
	}
	s := state{first: first, chances: make([]float64, last-first+1)}
	for i, chance := range chances {
		a := &arrivals[i][held+1]
		s.chances[a.state-first] += chance
		s.next.add(chance, a.tally)
	}
	return s
}

// solve returns the expected tally from the start until a restart.
//
// It removes the states from the last down, and hands each one's chances and
// tally to those that lead to it (Grassmann, Taksar and Heyman, 1985). No chance
// is ever subtracted, so a position that is left once in an age keeps its digits.
func (c chain) solve() tally {
	lowest := c.lowestSources()
	for k := len(c) - 1; k > 0; k-- {
		gone := &c[k]
		gone.chances = gone.chances[:max(0, min(k-gone.first, len(gone.chances)))]
		leaving := restart + gone.exit + floats.Sum(gone.chances)
		c[0].bypass(k, gone, leaving)
		for i := lowest[k]; i < k; i++ {
			c[i].bypass(k, gone, leaving)
		}
	}
	return c[0].next
}

// lowestSources gives, for each state, a bound below which only the start can lead to it.
// Removing states keeps that true, since it adds chances only of states below the one removed.
func (c chain) lowestSources() []int {
	lowest := make([]int, len(c))
	source := 1
	for k := range c {
		for source < k && c[source].first+len(c[source].chances) <= k {
			source++
		}
		lowest[k] = source
	}
	return lowest
}

// bypass makes a state lead straight to whatever follows the state k, which is gone.
// Leaving is the chance that k leads anywhere but to itself.
func (s *state) bypass(k int, gone *state, leaving float64) {
	at := k - s.first
	if at < 0 || at >= len(s.chances) || s.chances[at] == 0 {
		return
	}
	visits := s.chances[at] / leaving
	s.exit += visits * (restart + gone.exit)
	s.next.add(visits, gone.next)
	if len(gone.chances) == 0 {
		return
	}
	if gone.first < s.first {
		s.chances = append(make([]float64, s.first-gone.first, k-gone.first), s.chances[:at]...)
		s.first = gone.first
	}
	floats.AddScaled(s.chances[gone.first-s.first:][:len(gone.chances)], visits, gone.chances)
}
