package cpu

import (
	"github.com/shoal-rl/shoal/cpu/internal/kernel"
	"github.com/shoal-rl/shoal/graph/ir"
)

// reduce folds features within each row, by halves.
func (p *pass) reduce(n *ir.Node) tile {
	x := p.rows(n.Args[0])
	dst := p.result(n)
	var halves tile
	if n.Len >= 4 {
		halves = p.temporaryTile(n.Len / 2 * n.Inner)
	}
	for outer := range n.Outer / p.Rows {
		from := x
		start := outer * n.Len * n.Inner
		for length := n.Len; length > 1; length /= 2 {
			to := halves.Operand
			half := length / 2 * n.Inner
			if length < 4 {
				to = p.feature(dst, outer*n.Inner)
			}
			p.apply(n.Fn, to, half, p.feature(from, start), p.feature(from, start+half))
			if length%2 == 1 {
				p.apply(n.Fn, to, n.Inner, to, p.feature(from, start+2*half))
			}
			from, start = halves, 0
		}
	}
	return dst
}

// A rowSum is the memory in which a sum over rows grows from tile to tile.
type rowSum struct {
	kernel.Operand
	begun bool
}

// start is how the next call adds to the sum.
func (s *rowSum) start() kernel.Start {
	if s.begun {
		return kernel.Running
	}
	s.begun = true
	return kernel.Opening
}

// transposeBlock is the side of the squares that Transpose works on.
const transposeBlock = 8

// sumOf returns the memory in which n, of shape [rows, columns], grows. If that has
// other strides than the node's home, it is copied there after the last tile.
func (p *pass) sumOf(n *ir.Node, rows, columns, rowStride, columnStride int) *rowSum {
	if p.sums[n] != nil {
		return p.sums[n]
	}
	sum := &rowSum{Operand: p.home(n)}
	if rows > 1 && rowStride != columns || columns > 1 && columnStride != 1 {
		sum.Operand = p.held.take(p.persistent, max(rows*rowStride, columns*columnStride))
		call := kernel.Call{
			Run: kernel.Load, Dst: p.home(n), DstI: int32(columns), A: sum.Operand, AI: 1,
			C: offsets(rows, func(i int) int { return i * rowStride }), M: int32(rows), N: int32(columns),
		}
		if columnStride != 1 {
			call = kernel.Call{
				Run: kernel.Store, Dst: p.home(n), A: sum.Operand, AI: int32(columnStride), M: int32(columns), N: int32(rows),
			}
		}
		p.after = append(p.after, call)
	}
	p.sums[n] = sum
	return sum
}

// padded is an argument with zeros in the lanes that hold no row.
func (p *pass) padded(n *ir.Node) tile {
	if p.used == p.lanes {
		return p.full(n)
	}
	inUse := kernel.Aligned(max(p.lanes, kernel.Block))
	for i := range inUse {
		if i%p.lanes < p.used {
			inUse[i] = ir.Word(1)
		}
	}
	x := p.rows(n)
	dst := p.temporaryTile(x.features)
	mask := kernel.At(inUse)
	mask.Wrap = int32(len(inUse) - 1)
	p.emit(kernel.Map(ir.Select, dst.Operand, x.features*p.lanes, mask, x.Operand, p.vector(0)))
	return dst
}

// fewTerms is the longest sum that is quicker to add up word by word.
const fewTerms = 4

// shortTotal adds the rows in the order in which Dots adds lanes.
func (p *pass) shortTotal(n *ir.Node) {
	x := p.full(n.Args[0])
	terms := []kernel.Operand{x.Operand}
	for row := 1; row < p.Rows; row++ {
		terms = append(terms, p.temporaryTile(1).Operand)
		p.emit(kernel.Broadcast(terms[row], 1, offsetBy(x.Operand, row)))
	}
	for half := fewTerms / 2; half > 0; half /= 2 {
		for i := half; i < min(len(terms), 2*half); i++ {
			sum := terms[i]
			if half == 1 {
				sum = p.home(n)
			}
			p.emit(kernel.Map(ir.Add, sum, 1, terms[i-half], terms[i]))
			terms[i-half] = sum
		}
	}
}

func (p *pass) total(n *ir.Node) {
	if n.Inner == 1 && n.Len == p.Rows && n.Len <= fewTerms {
		p.shortTotal(n)
		return
	}
	x := p.padded(n.Args[0])
	sum := p.sumOf(n, 1, n.Inner, n.Inner, 1)
	call := kernel.Call{
		Run: p.kernels.Dots, Dst: sum.Operand, A: p.vector(ir.Word(1)),
		BJ: int32(p.lanes), BK: kernel.Lanes, M: 1, N: int32(n.Inner), K: int32(p.lanes / kernel.Lanes),
	}
	terms := n.Len / p.Rows
	if n.Inner == 1 { // all the features are one run of vectors
		call.K *= int32(terms)
		terms = 1
	}
	for term := range terms {
		call.B = p.feature(x, term*n.Inner)
		call.Start = sum.start()
		p.emit(call)
	}
}

// outer adds a tile's part of a weight gradient.
func (p *pass) outer(n *ir.Node) {
	if n.N >= kernel.Lanes && n.M >= 4 {
		p.wideOuter(n)
		return
	}
	// A narrow layer has too few outputs to fill the lanes, which keep their rows.
	x, y := p.padded(n.Args[0]), p.padded(n.Args[1])
	few, many := n.M, n.N
	var sum *rowSum
	if few <= many {
		sum = p.sumOf(n, n.M, n.N, n.N, 1)
	} else { // the kernel takes its second index in blocks
		x, y = y, x
		few, many = many, few
		sum = p.sumOf(n, n.M, n.N, 1, n.M)
	}
	for term := range n.K / p.Rows {
		p.emit(kernel.Call{
			Run: p.kernels.Dots, Dst: sum.Operand, Start: sum.start(), K: int32(p.lanes / kernel.Lanes),
			A: p.feature(x, term*few), M: int32(few), AI: int32(p.lanes), AK: kernel.Lanes,
			B: p.feature(y, term*many), N: int32(many), BJ: int32(p.lanes), BK: kernel.Lanes,
		})
	}
}

// wideOuter transposes the second operand so that its features lie in the lanes, and
// sums over rows as a layer sums over its inputs.
func (p *pass) wideOuter(n *ir.Node) {
	columns := roundUp(n.N, kernel.Lanes)
	x := p.full(n.Args[0])
	y := p.full(n.Args[1])
	sum := p.sumOf(n, n.M, n.N, columns, 1)
	transposed := p.temporaryTile(columns)
	for term := range n.K / p.Rows {
		source := p.feature(y, term*n.N)
		if n.N%transposeBlock != 0 { // the transposition would read past the tile
			roomy := p.temporaryTile(columns)
			p.apply(ir.Copy, roomy.Operand, n.N, source)
			source = roomy.Operand
		}
		p.emit(kernel.Call{
			Run: p.kernels.Transpose, Dst: transposed.Operand, DstJ: int32(columns), A: source, AI: int32(p.lanes),
			M: int32(roundUp(n.N, transposeBlock)), N: int32(roundUp(p.used, transposeBlock)),
		})
		p.product(kernel.Call{
			Dst: sum.Operand, DstI: int32(columns), Start: sum.start(), M: int32(n.M), K: int32(p.used),
			A: p.feature(x, term*n.M), AI: int32(p.lanes), AK: 1, B: transposed.Operand, BK: int32(columns),
		}, columns)
	}
}
