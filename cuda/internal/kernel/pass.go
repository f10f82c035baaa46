package kernel

import (
	"fmt"

	"github.com/shoal-rl/shoal/graph/ir"
)

func (g *generator) writePass() {
	s, first := g.stage, g.pass.nodes[0]
	switch g.pass.kind {
	case rowPass:
		g.spread(s.tileRows, s.limit(1), g.row)
	case elementPass, scatterPass:
		width := s.width(first)
		g.spread(s.tileRows*width, s.limit(width), func(item index) {
			g.nodes(share{
				shape: func(*ir.Node) (int, int) { return 1, 1 },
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
	g.nodes(share{
		shape: func(n *ir.Node) (int, int) { return 1, g.stage.width(n) },
		whole: func(n *ir.Node, own index) index { return row.times(g.stage.width(n)).plus(own) },
	})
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
			shape: func(*ir.Node) (int, int) { return grid.rows, grid.cols },
			whole: func(_ *ir.Node, own index) index {
				i, j := own.divide(grid.cols)
				return row(i).times(n.N).plus(across.times(grid.cols)).plus(j)
			},
		}
		if ragged {
			sh.exists = func(own index) string { return fmt.Sprintf("%v < %s", inTile(own.div(grid.cols)), s.limit(perRow)) }
		}
		g.multiply(n, grid.rows, grid.cols, row, across.times(grid.cols))
		g.nodes(sh)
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
	run := widestVector(n.K)
	a, b := g.slotOf(n.Args[0]), g.slotOf(n.Args[1])
	g.memory.pad(a, rowPeriod(n.K))
	if n.TransB && run == vector {
		// Neighbouring threads read rows of the weights that are a vector apart.
		g.memory.pad(b, vector*n.K)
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
