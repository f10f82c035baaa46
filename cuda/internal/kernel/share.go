package kernel

import (
	"fmt"

	"github.com/shoal-rl/shoal/graph/ir"
)

// A share is the elements that one thread holds of each value in a pass.
type share struct {
	// shape gives the runs of neighbouring elements, and their length, at a
	// multiple of which each starts.
	shape func(n *ir.Node) (runs, length int)
	// whole is the position in the whole value of the thread's element own.
	whole func(n *ir.Node, own index) index
	// exists is the C condition that an element lies within the tile, or is nil
	// if all do. The others repeat a real element, and are not stored.
	exists func(own index) string
}

func (sh share) count(n *ir.Node) int {
	runs, length := sh.shape(n)
	return runs * length
}

// widestVector is the widest vector that divides a run.
func widestVector(length int) int { return min(length&-length, vector) }

// vectorOf is the number of a value's elements that the thread can move at once.
func (g *generator) vectorOf(n *ir.Node, sh share) int {
	_, length := sh.shape(n)
	if n.Type == ir.Float && g.layout.Lanes == 1 {
		return widestVector(length)
	}
	return 1
}

// eachSite gives body the start of each group of the thread's elements of n.
func (g *generator) eachSite(n *ir.Node, sh share, group int, body func(at site)) {
	g.each("f", sh.count(n)/group, func(f index) { body(site{sh.whole(n, f.times(group)), f.times(group)}) })
}

// nodes computes a thread's share of the pass, and then stores what others need.
// With all the loads ahead of all the stores, the compiler can overlap them
// though it cannot tell the slots apart.
func (g *generator) nodes(sh share) {
	g.fetched = map[*ir.Node]bool{}
	for _, n := range g.pass.nodes {
		g.fetch(n, sh)
		switch {
		case n.Op == ir.Total:
			g.eachSite(n, sh, 1, func(at site) { g.addElement(n, at) })
		case n.Op == ir.Dense && g.pass.kind == productPass:
			// Its pass has computed it.
		case n.Op == ir.Dense && n.M == g.stage.rows && n.K > narrow && g.layout.Lanes == 1:
			row := sh.whole(n, index{}).div(n.N)
			g.multiplyRow(n, row)
		case n.Op == ir.Map && n.Fn == ir.Tanh && g.target.TensorCores && g.pass.kind == productPass:
			// The hardware's own tanh errs no more than the product before it.
			g.printf("float %s[%d];", register(n), sh.count(n))
			g.eachSite(n, sh, 1, func(at site) {
				g.printf("%s[%v] = rough_tanh(%s);", register(n), at.own, g.operand(n.Args[0], at, n.Size))
			})
			g.flops += float64(n.Size)
		default:
			g.printf("%v %s[%d];", n.Type, register(n), sh.count(n))
			g.eachSite(n, sh, 1, func(at site) { g.compute(n, at) })
		}
	}
	for _, n := range g.pass.nodes {
		if n.IsWrite() || !n.SumsRows() && (n.Kept || g.stage.stored[n]) {
			g.store(n, sh)
		}
	}
}

// fetch loads, in vectors, the arguments that n reads from memory element by element.
func (g *generator) fetch(n *ir.Node, sh share) {
	for i, arg := range n.Args {
		inMemory := g.stage.passOf[arg] != g.pass && !g.stage.seesThrough(arg) && arg.Size > 1
		if !aligned(n, i) || !inMemory || g.fetched[arg] || g.vectorOf(arg, sh) == 1 {
			continue
		}
		g.fetched[arg] = true
		width := g.vectorOf(arg, sh)
		g.printf("float %s[%d];", register(arg), sh.count(arg))
		g.eachSite(arg, sh, width, func(at site) {
			g.printf("load<%d>(&%s[%v], &%s);", width, register(arg), at.own, g.read(arg, at, arg.Size))
		})
	}
}

func (g *generator) store(n *ir.Node, sh share) {
	width := g.vectorOf(n, sh)
	g.eachSite(n, sh, width, func(at site) {
		to, guard := at.whole, ""
		if sh.exists != nil {
			guard = fmt.Sprintf("if (%s) ", sh.exists(at.own))
		}
		if n.Op == ir.Scatter {
			number, within := at.whole.divide(n.Inner)
			entry := g.entry(n, at.at(number))
			to = entry.times(n.Inner).plus(within)
			if scattersMany(n) {
				guard = fmt.Sprintf("if (!%s) ", g.overwritten(n, number, entry))
			}
		}
		g.printf("%s%s", guard, storeVector(width, g.touch(g.slotOf(n), to, n.Size, true), fmt.Sprintf("%s[%v]", register(n), at.own)))
	})
}

// storeVector is the C statement that stores a vector, given its first elements.
func storeVector(width int, to, from string) string {
	if width == 1 {
		return fmt.Sprintf("%s = %s;", to, from)
	}
	return fmt.Sprintf("store<%d>(&%s, &%s);", width, to, from)
}

// overwritten declares whether a later index of the tile names the same entry,
// so that each entry has one writer. Later tiles write after a barrier.
func (g *generator) overwritten(n *ir.Node, number, entry index) string {
	s := g.stage
	perRow := n.Args[1].Size / g.stage.rows
	count := s.tileRows * perRow
	g.printf("bool overwritten = false;")
	g.printf("for (int later = %v + 1; later < %s; later++) {", number.mod(count), s.limit(perRow))
	other := g.entry(n, site{whole: s.start(perRow).plus(variable("later", count))})
	g.printf("overwritten |= %v == %v;", other, entry)
	g.printf("}")
	return "overwritten"
}
