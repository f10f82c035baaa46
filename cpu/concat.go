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
		if n.Op != ir.Concat || n.Outer != s.Rows || s.isShortRow(n) || s.atHome(n) {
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
	parts := make([]tile, len(n.Args))
	for i, arg := range n.Args {
		parts[i] = p.rows(arg)
	}
	if p.isShortRow(n) {
		p.flat[n] = p.flatConcat(n, parts)
		return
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

// isShortRow reports whether a value is a single row of a few words.
func (s *stage) isShortRow(n *ir.Node) bool { return s.Rows == 1 && !s.oneRow && n.Size <= fewWords }

// flatConcat joins the words of a short row.
func (p *pass) flatConcat(n *ir.Node, parts []tile) flat {
	dst, at := p.flatResult(n), 0
	for outer := range n.Outer {
		for i, part := range parts {
			features := n.Args[i].Size / n.Outer
			for feature := range features {
				p.emit(kernel.Move(offsetBy(dst.Operand, at), p.feature(part, outer*features+feature)))
				at++
			}
		}
	}
	return dst
}
