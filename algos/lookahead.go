package algos

import "github.com/shoal-rl/shoal/graph"

// A lookahead makes n-step returns from a ring of the latest steps.
type lookahead struct {
	n, slots, episodes int
	gamma              float64
	shaper             *shaper
	links              memory
}

// A link is what a return needs to know of one step.
type link struct {
	reward, ended graph.Expr
	// Explored is 1 where the action is not of the policy being valued, so that no
	// earlier step's return may pass through it.
	explored graph.Expr
}

func (l *link) record() record { return record{}.with(&l.reward, &l.ended, &l.explored) }

func newLookahead(m *graph.Module, n, slots, episodes int, gamma float64, p *shaper) *lookahead {
	return &lookahead{n, slots, episodes, gamma, p, newMemory(m, "links", slots, episodes, new(link).record())}
}

func (l *lookahead) write(clock graph.Expr, step link) {
	l.links.write(clock.Mod(l.slots), step.record())
}

// A span is the part of a return that has been seen. The return is
// reward + discount × the worth of what the last transition led to.
type span struct {
	reward, discount graph.Expr
	last             graph.Expr // counts through the slots, as in memory.gather
}

// from adds up to n rewards, from each of the first transitions on. It stops at
// the end of an episode, before an exploring action, and at the latest step.
func (l *lookahead) from(first, clock graph.Expr) span {
	var step link
	l.links.gather(first, step.record())
	gamma := first.Block().Input("gamma", l.gamma)
	s := span{l.shaper.of(step.reward), gamma, first}
	// The slot that the clock points to is empty, or else the oldest.
	going, edge := step.ended.Not(), clock.Mod(l.slots)
	for k := 1; k < l.n; k++ {
		at := first.Add(k * l.episodes).Mod(l.slots * l.episodes)
		l.links.gather(at, step.record())
		going = going.Mul(step.explored.Not()).Mul(at.Div(l.episodes).Ne(edge))
		s = span{
			reward:   going.Select(s.reward.Add(l.shaper.of(step.reward).Mul(s.discount)), s.reward),
			discount: going.Select(s.discount.Mul(gamma), s.discount),
			last:     going.Select(at, s.last),
		}
		going = going.Mul(step.ended.Not())
	}
	return s
}
