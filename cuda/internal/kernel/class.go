package kernel

import (
	"math"

	"github.com/shoal-rl/shoal/graph/ir"
)

// A class is the shape of a program's thread block. Every choice here sets an
// order of summation, so it may depend on shapes but not on the card.
type class struct {
	work    int // the most multiplications in a product over 64 rows
	threads int // for one seed
	blocks  int // that should be resident on a multiprocessor of an H100
	tile    int // words in the widest value of a tile
	share   int // the most sums of one product that a thread takes
	held    int // registers for sums that stay there from tile to tile
}

// The first two classes leave a thread 128 registers, and the others 255.
var classes = []class{
	{work: 64 * 512, threads: 64, blocks: 8, tile: 64 * 16, share: 16, held: 64},
	{work: 64 * 2048, threads: 128, blocks: 4, tile: 64 * 32, share: 16, held: 64},
	{work: 64 * 8192, threads: 128, blocks: 2, tile: 64 * 64, share: 32, held: 128},
	{work: math.MaxInt, threads: 256, blocks: 1, tile: 32 * 256, share: 32, held: 128},
}

// laneClass is for a thread to each seed.
var laneClass = class{threads: 1, blocks: 8, tile: 1}

func classify(p *ir.Program, lanes int) class {
	if lanes > 1 {
		return laneClass
	}
	work := 0
	for _, b := range ir.Blocks(p.Steps) {
		for _, n := range b.Nodes {
			switch n.Op {
			case ir.Dense:
				work = max(work, min(n.M, 64)*n.K*n.N)
			case ir.Outer:
				work = max(work, min(n.K, 64)*n.M*n.N)
			}
		}
	}
	i := 0
	for classes[i].work < work {
		i++
	}
	return classes[i]
}

// sharedBytes is the shared memory that a block may fill. A smaller card runs
// fewer blocks at once before it lets each have much less than an H100 would.
func (c class) sharedBytes(limit int) int {
	const (
		h100     = 227 << 10
		reserved = 1 << 10 // what the driver keeps of each block's share
	)
	part := func(limit, blocks int) int { return (limit+reserved)/blocks - reserved }
	blocks := c.blocks
	for blocks > 1 && 10*part(limit, blocks) < 7*part(h100, c.blocks) {
		blocks--
	}
	return part(limit, blocks)
}

// A grid divides a product's result into rectangles, one for each thread.
type grid struct {
	rows, cols   int // of a rectangle
	down, across int // rectangles in the result
	parts        int // threads that share a rectangle, each with some of the terms
}

func (g grid) sums() int       { return g.rows * g.cols }
func (g grid) rectangles() int { return g.down * g.across }

// grid picks the rectangles that finish an m by n result soonest. Those at the
// bottom may overhang only if ragged.
func (c class) grid(m, n, maxParts int, ragged bool) grid {
	// A warp's load from shared memory takes about as long as two of its multiplications.
	const loadCost = 2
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
			cost := float64(ceilDiv(g.rectangles(), c.threads)*(g.sums()+loadCost*(rows+cols))) / float64(g.parts)
			if cost < least {
				best, least = g, cost
			}
		}
	}
	return best
}

// place gives the row and column of a rectangle from its number. Neighbouring
// threads take the same columns, and every other thread the same rows, which lets
// the hardware merge their vector loads.
func (g grid) place(number index) (down, across index) {
	if g.down%2 != 0 {
		return number.divide(g.across)
	}
	pair, odd := number.divide(2)
	down, across = pair.divide(g.across)
	return down.times(2).plus(odd), across
}
