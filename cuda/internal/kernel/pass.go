package kernel

import (
	"fmt"

	"github.com/shoal-rl/shoal/graph/ir"
)

// A share is the elements that one thread holds of each value in a pass.
type share struct {
	count func(n *ir.Node) int
	// whole is the position in the whole value of the thread's element own.
	whole func(n *ir.Node, own index) index
	// exists is the C condition that an element lies within the tile, or is nil
	// if all do. The others repeat a real element, and are not stored.
	exists func(own index) string
}

func (g *generator) writePass() {
	s, first := g.stage, g.pass.nodes[0]
	switch g.pass.kind {
	case rowPass:
		g.spread(s.tileRows, s.limit(1), g.row)
	case elementPass, scatterPass:
		width := s.width(first)
		g.spread(s.tileRows*width, s.limit(width), func(item index) {
			g.nodes(g.pass.nodes, share{
				count: func(*ir.Node) int { return 1 },
				whole: func(*ir.Node, index) index { return s.start(width).plus(item) },
			})
		})
	case productPass:
		g.product(first)
	case sumPass:
		g.addTile(s.sumOf(first))
	}
}

func (g *generator) row(item index) {
	row := g.stage.start(1).plus(item)
	g.nodes(g.pass.nodes, share{
		count: g.stage.width,
		whole: func(n *ir.Node, own index) index { return row.times(g.stage.width(n)).plus(own) },
	})
}

// nodes computes a thread's share of some nodes, and then stores what others
// need. With all the loads ahead of all the stores, the compiler can overlap and
// merge them though it cannot tell the slots apart.
func (g *generator) nodes(nodes []*ir.Node, sh share) {
	each := func(n *ir.Node, body func(at site)) {
		g.each("f", sh.count(n), func(own index) { body(site{sh.whole(n, own), own}) })
	}
	for _, n := range nodes {
		switch {
		case n.Op == ir.Total:
			each(n, func(at site) { g.addElement(n, at) })
		case n.Op == ir.Dense && g.pass.kind == productPass:
			// Its pass has computed it.
		case n.Op == ir.Dense && n.M == g.stage.rows && n.K > narrow && g.class.threads > 1:
			row := sh.whole(n, index{}).div(n.N)
			g.multiply(n, 1, n.N, func(index) index { return row }, index{})
		default:
			g.printf("%v %s[%d];", n.Type, register(n), sh.count(n))
			each(n, func(at site) { g.compute(n, at) })
		}
	}
	for _, n := range nodes {
		if n.IsWrite() || !n.SumsRows() && (n.Kept || g.stage.stored[n]) {
			each(n, func(at site) { g.store(n, at, sh) })
		}
	}
}

func (g *generator) store(n *ir.Node, at site, sh share) {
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
	g.printf("%s%s = %s[%v];", guard, g.touch(g.slotOf(n), to, n.Size, true), register(n), at.own)
}

// overwritten declares whether a later index of the tile names the same entry,
// so that each entry has one writer. Later tiles write after a barrier.
func (g *generator) overwritten(n *ir.Node, number, entry index) string {
	s, perRow := g.stage, n.Args[1].Size/g.stage.rows
	count := s.tileRows * perRow
	g.printf("bool overwritten = false;")
	g.printf("for (int later = %v + 1; later < %s; later++) {", number.mod(count), s.limit(perRow))
	other := g.entry(n, site{whole: s.start(perRow).plus(variable("later", count))})
	g.printf("overwritten |= %v == %v;", other, entry)
	g.printf("}")
	return "overwritten"
}

// product writes a product pass. A thread's rows lie a whole column of rectangles
// apart, so that neighbouring threads read neighbouring rows, from different banks.
func (g *generator) product(n *ir.Node) {
	s, perRow := g.stage, n.M/g.stage.rows
	rows := s.tileRows * perRow
	grid := g.class.grid(rows, n.N, 1, true)
	ragged := rows%grid.rows != 0 || s.rows%s.tileRows != 0
	g.spread(grid.rectangles(), grid.rectangles(), func(item index) {
		down, across := g.declarePlace(grid, item)
		inTile := func(i index) index { return i.times(grid.down).plus(down) }
		row := func(i index) index {
			if ragged {
				return s.start(perRow).plus(variable(fmt.Sprintf("min(%v, %s - 1)", inTile(i), s.limit(perRow)), rows))
			}
			return s.start(perRow).plus(inTile(i))
		}
		sh := share{
			count: func(*ir.Node) int { return grid.sums() },
			whole: func(_ *ir.Node, own index) index {
				i, j := own.divide(grid.cols)
				return row(i).times(n.N).plus(across.times(grid.cols)).plus(j)
			},
		}
		if ragged {
			sh.exists = func(own index) string { return fmt.Sprintf("%v < %s", inTile(own.div(grid.cols)), s.limit(perRow)) }
		}
		g.multiply(n, grid.rows, grid.cols, row, across.times(grid.cols))
		g.nodes(g.pass.nodes, sh)
	})
}

// declarePlace names the row and column of the thread's rectangle.
func (g *generator) declarePlace(grid grid, number index) (down, across index) {
	down, across = grid.place(number)
	g.printf("const int down = %v, across = %v;", down, across)
	return variable("down", grid.down), variable("across", grid.across)
}

// multiply puts a rectangle of a product in its register. Both operands are in memory.
func (g *generator) multiply(n *ir.Node, rows, cols int, row func(i index) index, firstColumn index) {
	run := vector
	for n.K%run != 0 {
		run /= 2
	}
	a, b := g.slotOf(n.Args[0]), g.slotOf(n.Args[1])
	a.period = rowPeriod(n.K)
	if n.TransB && run == vector {
		// Neighbouring threads read rows of the weights that are a vector apart.
		b.period = vector * n.K
	}

	g.printf("float %s[%d];", register(n), rows*cols)
	g.each("f", rows*cols, func(f index) {
		g.printf("%s[%v] = %s;", register(n), f, g.bias(n, site{whole: firstColumn.plus(f.mod(cols))}))
	})
	step, column := variable("k", n.K/run).times(run), firstColumn.plus(variable("j", cols))
	g.printf("dense<%d, %d, %d, %d, %t>(%s,", rows, cols, n.K/run, run, n.TransB, register(n))
	g.printf("    [&](int i, int k) { return &%s; },",
		g.touch(a, row(variable("i", rows)).times(n.K).plus(step), n.Size/cols*n.K, false))
	g.printf("    [&](int k, int u, int j) { return &%s; });",
		g.touch(b, cell(step.plus(variable("u", run)), column, n.K, n.N, n.TransB), ceilDiv(n.Size, rows)*n.K, false))
	g.flops += 2 * float64(n.Size) * float64(n.K)
}
