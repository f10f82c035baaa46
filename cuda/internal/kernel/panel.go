package kernel

import (
	"fmt"

	"github.com/shoal-rl/shoal/graph/ir"
)

// Weights too large to stay in shared memory pass through it a panel at a time:
// some terms of every column. Each is then read from global memory once for a whole
// tile, in whole sectors, even where the product reads it transposed.
const (
	largestResident = 8192 // words of weights that are read where they are
	panelWords      = 4096
	stagedRows      = 8 // the fewest in a tile that repay the copy
)

// panelDepth is the number of terms in a panel, or 0 if the product uses none.
func panelDepth(n *ir.Node, grid grid, rows int) int {
	if n.K*n.N <= largestResident || rows < stagedRows || n.N%vector != 0 {
		return 0
	}
	step := vector
	if grid.tensor {
		step = fragmentTerms
	}
	if step*n.N > 2*panelWords {
		return 0
	}
	for depth := max(panelWords/n.N/step, 1) * step; depth > 0; depth -= step {
		if n.K%depth == 0 {
			return depth
		}
	}
	return 0
}

// stagedProduct writes a product pass whose threads load the next panel into
// registers while they multiply by the present one. All of them must reach its
// barriers, so those with no rectangle of their own repeat another's, and store nothing.
func (g *generator) stagedProduct(n *ir.Node, grid grid, depth int, row func(rectangle, index) index, finish func(rectangle)) {
	type panelOf struct{ node *ir.Node }
	panel := g.memory.slot(panelOf{n}, slot{name: "panel", words: depth * n.N, tile: true})
	threads := g.class.threads
	panels := n.K / depth
	rounds := ceilDiv(grid.rectangles(), threads)
	moved := n.K * n.N * rounds * g.stage.tiles
	g.barriers += 2 * panels * rounds

	// eachVector gives body the thread's vectors of a panel: the position in its
	// registers, and that of the first element in the panel.
	vectors := panel.words / vector
	eachVector := func(body func(own, first index)) {
		for f := range ceilDiv(vectors, threads) {
			count := min(threads, vectors-f*threads)
			g.spread(count, count, func(thread index) {
				first := thread.plus(index{offset: f * threads}).times(vector)
				if n.TransB && grid.tensor {
					column, term := first.divide(depth)
					first = apart(column).times(depth).plus(term)
				}
				body(index{offset: f * vector}, first)
			})
		}
	}
	fetch := func(number index) {
		eachVector(func(own, first index) {
			from := number.times(panel.words).plus(first)
			if n.TransB {
				column, term := first.divide(depth)
				from = column.times(n.K).plus(number.times(depth)).plus(term)
			}
			g.printf("load<%d>(&next[%v], &%s);", vector, own, g.touch(g.slotOf(n.Args[1]), from, moved/ceilDiv(vectors, threads), false))
		})
	}

	g.repeat("round", rounds, rounds, func(round index) {
		item := round.times(threads).plus(variable("thread", threads))
		r := g.declareRectangle(grid, item.mod(grid.rectangles()))
		g.startProduct(n, r)
		g.printf("float next[%d] = {};", vector*ceilDiv(vectors, threads))
		fetch(index{})
		g.repeat("number", panels, panels, func(number index) {
			g.printf("__syncthreads();")
			eachVector(func(own, first index) {
				to := g.touch(panel, first, moved, true)
				g.printf("%s", storeVector(vector, to, fmt.Sprintf("next[%v]", own)))
			})
			g.printf("__syncthreads();")
			fetch(variable(fmt.Sprintf("min(%v + 1, %d)", number, panels-1), panels))
			g.multiply(n, r, row, weights{slot: panel, first: number.times(depth), depth: depth})
		})
		g.printf("if (%v < %d) {", item, grid.rectangles())
		finish(r)
		g.printf("}")
	})
}
