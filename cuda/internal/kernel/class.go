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

// Each class keeps 16 warps on a multiprocessor, which leaves a thread 128 registers.
var classes = []class{
	{work: 64 * 512, threads: 64, blocks: 8, tile: 64 * 16, share: 16, held: 32},
	{work: 64 * 2048, threads: 128, blocks: 4, tile: 64 * 32, share: 16, held: 32},
	{work: 64 * 8192, threads: 256, blocks: 2, tile: 64 * 64, share: 16, held: 32},
	{work: math.MaxInt, threads: 512, blocks: 1, tile: 64 * 256, share: 32, held: 0},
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

// sharedBytes is the shared memory that a block may fill, and how many such blocks
// fit a multiprocessor. A smaller card runs fewer at once before it lets each have
// much less than an H100 would.
func (c class) sharedBytes(limit int) (bytes, blocks int) {
	const (
		h100     = 227 << 10
		reserved = 1 << 10 // what the driver keeps of each block's share
		frame    = 32      // what kernel.cu declares
	)
	part := func(limit, blocks int) int { return (limit+reserved)/blocks - reserved }
	blocks = c.blocks
	for blocks > 1 && 10*part(limit, blocks) < 7*part(h100, c.blocks) {
		blocks--
	}
	return part(limit, blocks) - frame, blocks
}
