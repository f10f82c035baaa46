package cpu

import (
	"github.com/shoal-rl/shoal/cpu/internal/kernel"
	"github.com/shoal-rl/shoal/graph/ir"
)

// A place is where a value lies within a concatenation.
type place struct {
	concat  *ir.Node
	feature int
}

// findPlaces gives each map that is a part of a concatenation its place in the first such, where it needs no copy.
func (s *stage) findPlaces() {
	s.places = map[*ir.Node]place{}
	for _, n := range s.Nodes {
		if n.Op != ir.Concat || n.Outer != s.Rows || s.singleRow() || s.atHome(n) {
			continue
		}
		feature := 0
		for _, part := range n.Args {
			if _, taken := s.places[part]; !taken && part.Op == ir.Map && part.Stage == s.Stage && !s.atHome(part) {
				s.places[part] = place{n, feature}
			}
			feature += s.features(part)
		}
	}
}

// placed is the part of a concatenation's tile in which a node is computed.
func (p *pass) placed(n *ir.Node, at place) tile {
	whole := p.concatTile(at.concat)
	whole.slab.users++
	return tile{p.feature(whole, at.feature), p.features(n), whole.slab}
}

// concatTile is the result of a concatenation, which its first part may have asked for already.
func (p *pass) concatTile(n *ir.Node) tile {
	if _, ok := p.live[n]; !ok {
		p.live[n] = p.result(n)
	}
	return p.live[n]
}

func (p *pass) concat(n *ir.Node) {
	if p.singleRow() {
		p.flat[n] = p.flatConcat(n)
		return
	}
	parts := make([]tile, len(n.Args))
	for i, arg := range n.Args {
		parts[i] = p.rows(arg)
	}
	dst, at := p.concatTile(n), 0
	for outer := range n.Outer / p.Rows {
		for i, part := range parts {
			features := n.Args[i].Size / n.Outer
			if to, from := p.feature(dst, at), p.feature(part, outer*features); to != from {
				p.apply(ir.Copy, to, features, from)
			}
			at += features
		}
	}
}

// flatConcat puts the parts of a single row end to end: a concatenation with a longer outer axis has that as its rows.
// A copy may run past the end of its part, into the next part or the spare vector of [kernel.Aligned].
// A single word is moved alone, which leaves the parts free to be written in any order.
func (p *pass) flatConcat(n *ir.Node) flat {
	dst := p.flatResult(n)
	to := dst.Operand
	for _, part := range n.Args {
		if from, ok := p.flatForm(part); ok && part.Size > 1 {
			p.emit(kernel.Map(ir.Copy, to, part.Size, from.Operand))
		} else {
			p.moveRows(to, p.full(part))
		}
		to = offsetBy(to, part.Size)
	}
	return dst
}
