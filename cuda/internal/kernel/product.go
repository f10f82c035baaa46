package kernel

import (
	"fmt"

	"github.com/shoal-rl/shoal/graph/ir"
)

// product writes a product pass.
func (g *generator) product(n *ir.Node) {
	s := g.stage
	perRow := n.M / g.stage.rows
	rows := s.tileRows * perRow
	limit := s.limit(perRow)
	grid := g.class.grid(rows, n.N, 1, true)
	if s.tensor && n.N%fragment == 0 && n.K%fragmentTerms == 0 && 2*rows >= fragment {
		grid = g.class.tensorGrid(rows, n.N)
	}
	ragged := grid.down*grid.rows != rows || s.rows%s.tileRows != 0
	row := func(r rectangle, i index) index {
		if ragged {
			return s.start(perRow).plus(variable(fmt.Sprintf("min(%v, %s - 1)", r.row(i), limit), rows))
		}
		return s.start(perRow).plus(r.row(i))
	}
	finish := func(r rectangle) {
		run := r.cols
		if r.tensor {
			run = vector
		}
		sh := share{
			shape: func(*ir.Node) (int, int) { return r.sums() / run, run },
			whole: func(_ *ir.Node, own index) index {
				i, j := own.divide(r.cols)
				return row(r, i).times(n.N).plus(r.column(j))
			},
		}
		if ragged {
			sh.exists = func(own index) string { return fmt.Sprintf("%v < %s", r.row(own.div(r.cols)), limit) }
		}
		g.nodes(sh)
	}

	if depth := panelDepth(n, grid, rows); depth > 0 {
		g.stagedProduct(n, grid, depth, row, finish)
		return
	}
	g.spread(grid.rectangles(), grid.rectangles(), func(item index) {
		r := g.declareRectangle(grid, item)
		g.startProduct(n, r)
		g.multiply(n, r, row, weights{slot: g.slotOf(n.Args[1]), depth: n.K})
		finish(r)
	})
}

// multiplyRow gives one thread a whole row of a narrow product.
func (g *generator) multiplyRow(n *ir.Node, row index) {
	r := rectangle{grid: grid{rows: 1, cols: n.N}}
	g.startProduct(n, r)
	g.multiply(n, r, func(rectangle, index) index { return row }, weights{slot: g.slotOf(n.Args[1]), depth: n.K})
}

// startProduct declares a rectangle's sums, which start from the bias.
func (g *generator) startProduct(n *ir.Node, r rectangle) {
	g.printf("float %s[%d];", register(n), r.sums())
	g.each("f", r.sums(), func(f index) {
		g.printf("%s[%v] = %s;", register(n), f, g.bias(n, site{whole: r.column(f.mod(r.cols))}))
	})
	g.flops += 2 * float64(n.Size) * float64(n.K)
}

// weights are some of the terms of a product's second operand, for all its columns.
type weights struct {
	slot  *slot
	first index // term
	depth int   // terms
}

// multiply adds the terms that some weights cover to a rectangle's sums.
func (g *generator) multiply(n *ir.Node, r rectangle, row func(r rectangle, i index) index, w weights) {
	// A step covers stride terms, of which a thread loads some, a run at a time.
	run := widestVector(w.depth)
	stride, terms := run, run
	switch {
	case r.tensor:
		stride, terms, run = fragmentTerms, 2, 2
	case w.depth < vector:
		stride, terms = w.depth, w.depth
	}
	a := g.slotOf(n.Args[0])
	g.memory.pad(a, rowPeriod(n.K))
	g.padWeights(n, r.grid, w)

	steps := w.depth / stride
	g.repeat("k", steps, steps, func(k index) {
		term := func(i index) index { return k.times(stride).plus(r.term(i)) }
		g.loadOperand("a", operand{
			slot: a, reads: n.Size / r.cols * n.K, lines: r.rows, terms: terms, run: run, alongTerms: true,
			at: func(i, t index) index { return row(r, i).times(n.K).plus(w.first).plus(term(t)) },
		})
		b := operand{
			slot: w.slot, reads: ceilDiv(n.Size, r.rows) * n.K, lines: r.loadedColumns(), terms: terms, run: r.columnRun(),
			at: func(j, t index) index { return cell(term(t), r.loadedColumn(j), w.depth, n.N, n.TransB) },
		}
		if n.TransB {
			b.run, b.alongTerms = run, true
		}
		g.loadOperand("b", b)
		g.addProducts(register(n), r.grid, terms)
	})
}

// padWeights keeps threads that read different rows of the weights in different banks.
func (g *generator) padWeights(n *ir.Node, grid grid, w weights) {
	switch {
	case grid.tensor && n.TransB:
		g.memory.pad(w.slot, w.depth)
	case grid.tensor:
		g.memory.pad(w.slot, n.N)
	case n.TransB && w.depth%vector == 0:
		// Neighbouring threads read rows that are a vector apart.
		g.memory.pad(w.slot, vector*w.depth)
	}
}

// An operand is what a thread loads of one side of a product, in one step.
type operand struct {
	slot         *slot
	reads        int // by all threads, over all tiles
	lines, terms int // a line is a row of the first operand, or a column of the second
	// Runs of elements are neighbours in memory: terms of one line, or lines of one term.
	run        int
	alongTerms bool
	at         func(line, term index) index
}

// loadOperand declares an array that holds the terms of one line after another.
func (g *generator) loadOperand(name string, o operand) {
	g.printf("float %s[%d];", name, o.lines*o.terms)
	for line := 0; line < o.lines; line++ {
		for term := 0; term < o.terms; term++ {
			within := line % o.run
			stride := o.terms
			if o.alongTerms {
				within = term % o.run
				stride = 1
			}
			if within == 0 {
				from := g.touch(o.slot, o.at(index{offset: line}, index{offset: term}), o.reads*o.run/(o.lines*o.terms), false)
				g.printf("load<%d, %d>(&%s[%d], &%s);", o.run, stride, name, line*o.terms+term, from)
			}
		}
	}
}

// addProducts multiplies the operands a and b of a step.
func (g *generator) addProducts(sums string, grid grid, terms int) {
	if grid.tensor {
		g.printf("add_fragments<%d, %d>(%s, a, b);", grid.rows, grid.cols, sums)
	} else {
		g.printf("add_products<%d, %d, %d>(%s, a, b);", grid.rows, grid.cols, terms, sums)
	}
}
