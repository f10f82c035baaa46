package kernel

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/shoal-rl/shoal/graph/ir"
)

type passKind int

const (
	rowPass passKind = iota
	elementPass
	productPass // its first node is the product
	sumPass     // its only node is the sum
	scatterPass // its only node is a scatter with many indices
)

// A pass is one parallel loop over a tile.
type pass struct {
	kind   passKind
	number int // position in its stage
	nodes  []*ir.Node
}

// narrow is the most features that a row pass keeps of one value.
const narrow = 8

// A stage is an ir.Stage divided into tiles and passes.
type stage struct {
	*ir.Stage
	class    class
	tensor   bool // whether products may use the tensor cores
	rows     int  // a divisor of Stage.Rows, which the nodes allow as well
	tileRows int
	tiles    int

	passes []*pass
	passOf map[*ir.Node]*pass // nil for a view that its readers see through
	stored map[*ir.Node]bool  // read by another pass of the stage
	sums   []*sum
}

func newStage(lowered *ir.Stage, c class, tensor bool) *stage {
	s := &stage{
		Stage: lowered, class: c, tensor: tensor, rows: lowered.Rows,
		passOf: map[*ir.Node]*pass{}, stored: map[*ir.Node]bool{},
	}
	// Rows of single numbers, such as an optimiser's, go a vector to a thread.
	if s.rows%vector == 0 && s.rows >= vector*c.threads && !slices.ContainsFunc(s.Nodes, func(n *ir.Node) bool {
		return s.width(n) > 1 || n.Op == ir.Dense
	}) {
		s.rows /= vector
	}
	s.schedule()
	s.tileRows = s.chooseTile()
	s.tiles = ceilDiv(s.rows, s.tileRows)
	s.planSums()
	return s
}

// width is the number of elements in a row of a value. For one of the stage's own
// sums, it is that of what is added up.
func (s *stage) width(n *ir.Node) int {
	if n.SumsRows() && n.Stage == s.Stage {
		return n.Args[len(n.Args)-1].Size / s.rows
	}
	return n.Size / s.rows
}

// chooseTile fits the widest value to the class, except that it gives a product
// enough rows to repay fetching its weights.
func (s *stage) chooseTile() int {
	const productRows = 32
	widest, fewest := 1, 1
	for _, p := range s.passes {
		for _, n := range p.nodes {
			widest = max(widest, s.width(n))
		}
		if p.kind == productPass {
			fewest = max(fewest, productRows/(p.nodes[0].M/s.rows))
		}
	}
	rows := max(s.class.tile/widest, fewest)
	return min(1<<(bits.Len(uint(rows))-1), s.class.threads, s.rows)
}

// tile is the number of the current tile.
func (s *stage) tile() index { return variable("tile", s.tiles) }

// start is the position of the tile in something that has so many items to a row.
func (s *stage) start(perRow int) index { return s.tile().times(s.tileRows * perRow) }

// limit is the C expression for the number of such items in the tile.
func (s *stage) limit(perRow int) string {
	if s.rows%s.tileRows == 0 {
		return fmt.Sprint(s.tileRows * perRow)
	}
	return fmt.Sprintf("min(%d, %d - tile * %[1]d)", s.tileRows*perRow, s.rows*perRow)
}

func scattersMany(n *ir.Node) bool { return n.Op == ir.Scatter && n.Args[1].Size > 1 }

// A dependence is a node that must be computed before another.
type dependence struct {
	on *ir.Node
	// aligned says that element i waits only for element i.
	aligned bool
}

// schedule puts each node in a pass.
func (s *stage) schedule() {
	computed := s.computedViews()
	for _, n := range s.Nodes {
		if n.Op == ir.View && !computed[n] {
			continue
		}
		reads := s.reads(n)
		p := s.choosePass(n, append(s.readersOfTarget(n), reads...))
		p.nodes = append(p.nodes, n)
		s.passOf[n] = p
		for _, d := range reads {
			s.stored[d.on] = s.stored[d.on] || s.passOf[d.on] != p
		}
	}
}

// computedViews lists the views that cannot be left to their readers: those that
// are needed in memory, and those whose buffer may have changed by then.
func (s *stage) computedViews() map[*ir.Node]bool {
	computed, written := map[*ir.Node]bool{}, map[*ir.Buffer]bool{}
	for _, n := range slices.Backward(s.Nodes) {
		switch {
		case n.IsWrite():
			written[n.Buffer] = true
		case n.Op == ir.Dense || n.SumsRows():
			for _, operand := range n.Args[:min(len(n.Args), 2)] {
				computed[operand] = true
			}
		case n.Op == ir.View:
			computed[n] = computed[n] || n.Kept || n.Args[0].Op == ir.Load && written[n.Args[0].Buffer]
		}
	}
	return computed
}

// reads lists the nodes of this stage whose values n reads.
func (s *stage) reads(n *ir.Node) []dependence {
	var reads []dependence
	for i, arg := range n.Args {
		d := dependence{arg, aligned(n, i)}
		for s.seesThrough(d.on) {
			d = dependence{d.on.Args[0], false}
		}
		if d.on.Stage == s.Stage {
			reads = append(reads, d)
		}
	}
	return reads
}

// aligned reports whether n takes the elements of an argument one by one, in order.
func aligned(n *ir.Node, arg int) bool {
	return n.Op == ir.Map && n.Args[arg].Size == n.Size || (n.IsWrite() || n.Op == ir.Total) && arg == 0
}

func (s *stage) seesThrough(n *ir.Node) bool {
	return n.Op == ir.View && n.Stage == s.Stage && s.passOf[n] == nil
}

// readersOfTarget lists the nodes that read the buffer that n writes.
func (s *stage) readersOfTarget(n *ir.Node) []dependence {
	if !n.IsWrite() {
		return nil
	}
	var readers []dependence
	for _, reader := range s.Nodes {
		if slices.ContainsFunc(reader.Args, func(arg *ir.Node) bool { return arg.Op == ir.Load && arg.Buffer == n.Buffer }) {
			readers = append(readers, dependence{reader, n.Op == ir.Store && reader.Op == ir.Map && reader.Size == n.Size})
		}
	}
	return readers
}

func (s *stage) kindOf(n *ir.Node) passKind {
	switch wide := s.width(n) > narrow && s.class.threads > 1; {
	case scattersMany(n):
		return scatterPass
	case n.Op == ir.Outer || n.Op == ir.Total && wide:
		return sumPass
	case !wide:
		return rowPass
	case n.Op == ir.Dense:
		return productPass
	default:
		return elementPass
	}
}

// choosePass finds a pass that n can join, or starts one.
func (s *stage) choosePass(n *ir.Node, dependences []dependence) *pass {
	kind := s.kindOf(n)
	latest := -1
	inStep := true
	for _, d := range dependences {
		latest = max(latest, s.passOf[d.on].number)
	}
	for _, d := range dependences {
		inStep = inStep && (d.aligned || s.passOf[d.on].number < latest)
	}
	for _, p := range s.passes[max(latest, 0):] {
		follows := p.number == latest
		last := p.number == len(s.passes)-1
		switch {
		case kind == rowPass && p.kind == rowPass:
			// The earliest is the best, since slow reads of one pass overlap.
			return p
		case kind != elementPass || p.nodes[0].Size != n.Size:
		case follows && inStep && (p.kind == elementPass || p.kind == productPass):
			return p
		case !follows && last && p.kind == elementPass:
			// Any earlier one would keep a wide value waiting in memory.
			return p
		}
	}
	s.passes = append(s.passes, &pass{kind: kind, number: len(s.passes)})
	return s.passes[len(s.passes)-1]
}
