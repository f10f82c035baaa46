package kernel

import "math"

// A tensor core multiplies fragments: here 16 rows by 8 terms, times 8 terms by
// 16 columns, which is two instructions.
const (
	fragment      = 16
	fragmentTerms = 8
)

// A grid divides a product's result into rectangles, one for each thread.
//
// On the tensor cores a warp takes whole fragments of the result. Of each, a thread
// holds two rows and four neighbouring columns.
type grid struct {
	rows, cols   int // of a rectangle
	down, across int // rectangles in the result
	parts        int // threads that share a rectangle, each with some of the terms
	tensor       bool
	// ofSum says that a rectangle's rows are neighbours, as in a sum pass.
	ofSum bool
}

func (g grid) sums() int       { return g.rows * g.cols }
func (g grid) rectangles() int { return g.down * g.across }

// cost is in proportion to the time that a block of threads takes over the grid.
func (g grid) cost(threads int) float64 {
	// A warp's load from shared memory takes about as long as two of its multiplications.
	const loadCost = 2
	return float64(ceilDiv(g.rectangles(), threads)*(g.sums()+loadCost*(g.rows+g.cols))) / float64(g.parts)
}

// grid picks the rectangles that finish an m by n result soonest. Those at the
// bottom may overhang only if ragged.
func (c class) grid(m, n, maxParts int, ragged bool) grid {
	var best grid
	least := math.Inf(1)
	for _, rows := range []int{1, 2, 3, 4, 8} {
		for cols := 4; cols >= 1; cols-- {
			if n%cols != 0 || m%rows != 0 && !ragged || rows*cols > c.share {
				continue
			}
			g := grid{rows: rows, cols: cols, down: ceilDiv(m, rows), across: n / cols, parts: 1}
			for 2*g.parts <= maxParts && 2*g.parts*g.rectangles() <= c.threads {
				g.parts *= 2
			}
			if cost := g.cost(c.threads); cost < least {
				best, least = g, cost
			}
		}
	}
	return best
}

// tensorGrid is grid for the tensor cores. n is a multiple of a fragment, and the
// last fragment of the m rows may overhang.
func (c class) tensorGrid(m, n int) grid {
	var best grid
	least := math.Inf(1)
	down := ceilDiv(m, fragment)
	across := n / fragment
	for _, tall := range []int{1, 2} {
		for _, wide := range []int{1, 2} {
			g := grid{rows: 2 * tall, cols: 4 * wide, down: 8 * down / tall, across: 4 * across / wide, parts: 1, tensor: true}
			if cost := g.cost(c.threads); down%tall == 0 && across%wide == 0 && g.sums() <= c.share && cost < least {
				best, least = g, cost
			}
		}
	}
	return best
}

// A rectangle is a thread's place in a grid.
//
// Rows in shared memory are padded so that each starts an odd number of vectors
// after the last. Rows that are 2 or 4 apart then start 8 or 16 banks apart, and
// all the orders below use that to give the threads of one access different banks.
type rectangle struct {
	grid
	part index
	// top and left count rectangles. On the tensor cores top is the thread's first row,
	// and left counts vectors.
	top, left index
	// A tensor core's warp is 8 groups of 4 members. A group loads pairs of neighbouring
	// rows or columns, and these count the pairs before its first.
	member, topPair, leftPair index
}

// declareRectangle names the place of the rectangle with the given number.
func (g *generator) declareRectangle(grid grid, item index) rectangle {
	r := rectangle{grid: grid}
	name := func(name string, at index) index {
		if at.count() > 1 {
			g.printf("const int %s = %v;", name, at)
		}
		return variable(name, at.count())
	}
	part, number := item.divide(grid.rectangles())
	r.part = part
	if grid.tensor {
		share, lane := number.divide(warp)
		top, left := share.divide(grid.across / 4)
		group, member := lane.divide(4)
		r.member = name("member", member)
		r.top = name("top", top.times(8*grid.rows).plus(apart(group)))
		r.left = name("left", left.times(grid.cols).plus(r.member))
		r.topPair = name("top_pair", top.times(4*grid.rows).plus(everyOther(group)))
		r.leftPair = name("left_pair", left.times(2*grid.cols).plus(group))
		return r
	}
	top, left := number.divide(grid.across)
	if grid.down%2 == 0 {
		// Neighbouring threads take the same columns, and every other thread the same
		// rows, which lets the hardware merge their vector loads.
		pair, odd := number.divide(2)
		top, left = pair.divide(grid.across)
		top = top.times(2).plus(odd)
	}
	if grid.down%8 == 0 && !grid.ofSum {
		top = apart(top)
	}
	r.top, r.left = name("top", top), name("left", left)
	return r
}

// apart reverses the last three bits of a row's number, so that two neighbours end
// up 4 rows apart, and four neighbours 2 rows apart.
func apart(row index) index {
	eights, within := row.divide(8)
	return eights.times(8).plus(within.mod(2).times(4)).plus(within.div(2).mod(2).times(2)).plus(within.div(4))
}

// everyOther swaps the last two bits of a pair's number, so that neighbours end up 4 rows apart.
func everyOther(pair index) index {
	fours, within := pair.divide(4)
	return fours.times(4).plus(within.mod(2).times(2)).plus(within.div(2))
}

// row is the row of the result that is the thread's i-th. Those of a sum are columns
// of its first operand, where rowRun of them at a time are neighbours.
func (r rectangle) row(i index) index {
	switch {
	case r.ofSum && r.tensor:
		return inPairs(r.topPair, i)
	case r.ofSum:
		return r.top.times(r.rows).plus(i)
	case r.tensor:
		return r.top.plus(i.times(8))
	}
	return i.times(r.down).plus(r.top)
}

// column is the column of the result that is the thread's j-th.
func (r rectangle) column(j index) index {
	if r.tensor {
		which, within := j.divide(4)
		return r.left.times(vector).plus(which.times(fragment)).plus(within)
	}
	return r.left.times(r.cols).plus(j)
}

// loadedColumn is the j-th of the loadedColumns columns of the second operand that
// the thread loads. columnRun of them at a time are neighbours. On the tensor cores
// it loads them for its whole warp, and they are not those of its own sums.
func (r rectangle) loadedColumn(j index) index {
	if r.tensor {
		return inPairs(r.leftPair, j)
	}
	return r.column(j)
}

func (r rectangle) loadedColumns() int {
	if r.tensor {
		return r.cols / 2
	}
	return r.cols
}

func (r rectangle) rowRun() int    { return r.run(r.rows) }
func (r rectangle) columnRun() int { return r.run(r.cols) }

func (r rectangle) run(lines int) int {
	if r.tensor {
		return 2
	}
	return widestVector(lines)
}

// inPairs is line i of a group that takes one pair of lines from each fragment.
func inPairs(firstPair, i index) index {
	which, within := i.divide(2)
	return firstPair.times(2).plus(which.times(fragment)).plus(within)
}

// term is the place within a step of the thread's i-th term. On the tensor cores
// each member of a group loads two neighbouring terms.
func (r rectangle) term(i index) index { return r.member.times(2).plus(i) }
