package kernel

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shoal-rl/shoal/graph/ir"
)

// A sum is the plan for a sum over rows. Threads add up separate parts of the
// rows, and the parts are added in order when the stage's level ends.
type sum struct {
	node *ir.Node
	// grid is that of a sum pass. In a row pass only parts is set, one for each warp.
	grid grid
	// held says that a thread keeps its sums from tile to tile. Otherwise they
	// wait in memory.
	held     bool
	register string
}

// shape reads a sum as a[rows, m]ᵀ × b[rows, n], where a total's a is all ones.
func (s *sum) shape() (rows, m, n int) {
	if s.node.Op == ir.Total {
		return s.node.Len, 1, s.node.Inner
	}
	return s.node.K, s.node.M, s.node.N
}

func (s *sum) inRowPass() bool { return s.grid.rows == 0 }

func (s *stage) planSums() {
	// More parts would take more registers, and longer to add up, than they are worth.
	const maxParts, rowsPerPart = 4, 4
	const fewestHeld = 8
	registers := s.class.held
	for _, n := range s.Nodes {
		if !n.SumsRows() {
			continue
		}
		plan := &sum{node: n, grid: grid{parts: ceilDiv(s.tileRows, warp)}, held: true}
		rows, m, cols := plan.shape()
		if s.passOf[n].kind == sumPass {
			terms := s.tileRows * (rows / s.rows)
			plan.grid = s.class.grid(m, cols, min(maxParts, terms/rowsPerPart), false)
			if s.tensor && m%fragment == 0 && cols%fragment == 0 && terms >= fragmentTerms {
				plan.grid = s.class.tensorGrid(m, cols)
			}
			plan.grid.ofSum = true
			// A few sums cost little to load and store again, and many such would crowd the registers.
			sums := plan.grid.sums()
			plan.held = plan.grid.rectangles() <= s.class.threads && sums >= fewestHeld && sums <= registers
			if plan.held {
				registers -= sums
			}
		}
		s.sums = append(s.sums, plan)
	}
}

func (s *stage) sumOf(n *ir.Node) *sum {
	return s.sums[slices.IndexFunc(s.sums, func(plan *sum) bool { return plan.node == n })]
}

// parts is the memory of a sum's parts, one after another. A single part is the result.
func (g *generator) parts(s *sum) *slot {
	if s.grid.parts == 1 {
		result := g.slotOf(s.node)
		if s.grid.down > 1 {
			g.memory.pad(result, rowPeriod(s.node.N))
		}
		return result
	}
	type partsOf struct{ node *ir.Node }
	return g.memory.slot(partsOf{s.node}, slot{name: "parts", words: s.grid.parts * s.node.Size})
}

func (g *generator) declareSums() {
	for _, s := range g.stage.sums {
		s.register = g.fresh("sum")
		if s.inRowPass() {
			g.printf("float %s[%d] = {};", s.register, s.node.Size)
		} else if s.held {
			g.printf("float %s[%d] = {};", s.register, s.grid.sums())
		}
	}
}

// addElement adds an element of a row to its thread's total.
func (g *generator) addElement(n *ir.Node, at site) {
	g.printf("%s[%v] += %s;", g.stage.sumOf(n).register, at.own.mod(n.Inner), g.operand(n.Args[0], at, n.Args[0].Size))
	g.flops += float64(n.Args[0].Size)
}

func (g *generator) eachRectangle(s *sum, body func(r rectangle)) {
	count := s.grid.parts * s.grid.rectangles()
	g.spread(count, count, func(item index) { body(g.declareRectangle(s.grid, item)) })
}

// eachVector gives body each vector of the thread's sums: its position in the
// register, and its first element in memory.
func (g *generator) eachVector(s *sum, r rectangle, write bool, body func(width int, own index, memory string)) {
	_, _, n := s.shape()
	width := widestVector(s.grid.cols)
	accesses := s.grid.parts * s.node.Size
	if !s.held {
		accesses *= g.stage.tiles
	}
	g.each("f", s.grid.sums()/width, func(f index) {
		i, j := f.times(width).divide(s.grid.cols)
		at := r.part.times(s.node.Size).plus(r.row(i).times(n)).plus(r.column(j))
		body(width, f.times(width), g.touch(g.parts(s), at, accesses, write))
	})
}

func (g *generator) storeSums(s *sum, r rectangle) {
	g.eachVector(s, r, true, func(width int, own index, memory string) {
		g.printf("%s", storeVector(width, memory, fmt.Sprintf("%s[%v]", s.register, own)))
	})
}

// addTile writes a sum pass. The rows of a tile are dealt out to the parts in turn.
func (g *generator) addTile(s *sum) {
	rows, m, n := s.shape()
	perRow := rows / g.stage.rows
	inTile := g.stage.tileRows * perRow
	limit := g.stage.limit(perRow)
	// A step takes so many rows of the tile, of which a thread loads some terms.
	stride, terms := s.grid.parts, 1
	even := g.stage.rows%g.stage.tileRows == 0
	switch {
	case s.grid.tensor:
		stride, terms = fragmentTerms, 2
	case even && inTile%(vector*stride) == 0:
		stride *= vector
		terms = vector
	}
	even = even && inTile%stride == 0

	g.eachRectangle(s, func(r rectangle) {
		if !s.held {
			g.resume(s, r)
		}
		steps := ceilDiv(inTile, stride)
		var count any = steps
		if !even {
			count = fmt.Sprintf("(%s + %d - %s) / %d", limit, stride-1, r.part.operand(), stride)
		}
		g.repeat("k", steps, count, func(k index) {
			place := func(term index) index { return k.times(stride).plus(r.term(term.times(s.grid.parts))).plus(r.part) }
			row := func(term index) index {
				at := place(term)
				if !even {
					at = variable(fmt.Sprintf("min(%v, %s - 1)", at, limit), inTile)
				}
				return g.stage.start(perRow).plus(at)
			}
			if s.node.Op == ir.Total {
				g.printf("float a[%d] = {%s};", terms, strings.Repeat("1.0f, ", terms))
			} else {
				g.loadOperand("a", operand{
					slot: g.slotOf(s.node.Args[0]), reads: rows * m * s.grid.across, lines: s.grid.rows, terms: terms, run: r.rowRun(),
					at: func(i, term index) index { return row(term).times(m).plus(r.row(i)) },
				})
			}
			if s.grid.tensor && !even {
				// A warp cannot leave out the rows past the tile's end, so they count as zeros.
				g.each("f", s.grid.rows*terms, func(f index) { g.printf("if (%v >= %s) a[%v] = 0.0f;", place(f.mod(terms)), limit, f) })
			}
			g.loadOperand("b", operand{
				slot: g.slotOf(s.node.Args[len(s.node.Args)-1]), reads: rows * n * s.grid.down,
				lines: r.loadedColumns(), terms: terms, run: r.columnRun(),
				at: func(j, term index) index { return row(term).times(n).plus(r.loadedColumn(j)) },
			})
			g.addProducts(s.register, s.grid, terms)
		})
		if !s.held {
			g.storeSums(s, r)
		}
	})
	g.flops += float64(rows) * float64(s.node.Size)
	if s.node.Op == ir.Outer {
		g.flops += float64(rows) * float64(s.node.Size)
	}
}

// resume declares the thread's sums, and loads what earlier tiles left in memory.
func (g *generator) resume(s *sum, r rectangle) {
	g.printf("float %s[%d] = {};", s.register, s.grid.sums())
	if g.stage.tiles > 1 {
		g.printf("if (tile > 0) {")
		g.eachVector(s, r, false, func(width int, own index, memory string) {
			g.printf("load<%d>(&%s[%v], &%s);", width, s.register, own, memory)
		})
		g.printf("}")
	}
}

// releaseSums moves the sums that threads have held to memory.
func (g *generator) releaseSums() {
	for _, s := range g.stage.sums {
		if s.inRowPass() {
			g.releaseWarps(s)
		} else if s.held {
			g.eachRectangle(s, func(r rectangle) { g.storeSums(s, r) })
		}
	}
}

// releaseWarps relies on the threads that had no row still holding zeros.
func (g *generator) releaseWarps(s *sum) {
	threads := s.grid.parts * warp
	size := s.node.Size
	g.spread(threads, threads, func(thread index) {
		g.each("f", size, func(f index) {
			part := g.touch(g.parts(s), thread.div(warp).times(size).plus(f), s.grid.parts*size, true)
			g.printf("const float part = warp_sum(%s[%v]);", s.register, f)
			g.printf("if (thread %% %d == 0) %s = part;", warp, part)
		})
	})
}

// finish adds up the parts of sums.
func (g *generator) finish(sums []*sum) {
	for _, s := range sums {
		size, parts := s.node.Size, s.grid.parts
		if parts == 1 {
			continue
		}
		g.spread(size, size, func(i index) {
			g.printf("float whole = 0.0f;")
			g.each("k", parts, func(k index) {
				g.printf("whole += %s;", g.touch(g.parts(s), k.times(size).plus(i), parts*size, false))
			})
			g.printf("%s = whole;", g.touch(g.slotOf(s.node), i, size, true))
		})
	}
}
