package cpu

import (
	"github.com/shoal-rl/shoal/cpu/internal/kernel"
	"github.com/shoal-rl/shoal/graph/ir"
)

// product emits a product over some lanes.
func (p *pass) product(call kernel.Call, lanes int) {
	call.N = int32(lanes)
	p.emit(p.kernels.Multiply(call)...)
}

// dense computes a layer's product n, and with it the map out if that is not n itself.
func (p *pass) dense(n, out *ir.Node) {
	switch {
	case p.oneRow:
		p.live[n] = p.batched(n)
		if dst := p.live[n]; len(n.Args) > 2 {
			p.apply(ir.Add, dst.Operand, dst.features, dst.Operand, p.rows(n.Args[2]).Operand)
		}
	case p.byFeatures(n):
		p.flat[out] = p.flatDense(n, out)
	default:
		p.live[out] = p.tiledDense(n, out)
	}
}

func (p *pass) tiledDense(n, out *ir.Node) tile {
	call := kernel.Call{
		A: p.home(n.Args[1]), AI: 1, AK: int32(n.N), BK: int32(p.lanes), DstI: int32(p.lanes), M: int32(n.N), K: int32(n.K),
	}
	if n.TransB {
		call.AI = int32(n.K)
		call.AK = 1
	}
	if len(n.Args) > 2 {
		call.Start = kernel.Bias
		call.C = p.home(n.Args[2])
	}
	var partner tile
	if out != n {
		call.Finish = finishes[out.Fn]
		if len(out.Args) > 1 {
			partner = p.full(out.Args[0])
		}
	}
	x := p.full(n.Args[0])
	dst := p.result(out)
	for row := range n.M / p.Rows {
		call.Dst = p.feature(dst, row*n.N)
		call.B = p.feature(x, row*n.K)
		if partner.Ptr != nil {
			call.D = p.feature(partner, row*n.N)
		}
		p.product(call, p.used)
	}
	return dst
}

// Matrices are those of a tile, where element (i, j) of matrix m is the feature first(m) + i·row + j·column.
type matrices struct {
	tile
	first       func(m int) int
	row, column int
}

// matricesOf reads an argument as matrices of some shape. A view, such as a transposition, is read in place if it has such strides.
func (p *pass) matricesOf(n *ir.Node, rows, columns int) matrices {
	size := rows * columns
	if view, ok := p.picks[n]; ok {
		first := func(m int) int { return view.feature(m * size) }
		row, column := view.feature(columns%size)-first(0), view.feature(1%columns)-first(0)
		if holds(p.features(n), func(i int) bool { return view.feature(i) == first(i/size)+i%size/columns*row+i%columns*column }) {
			return matrices{tile{Operand: view.Operand}, first, row, column}
		}
	}
	return matrices{p.full(n), func(m int) int { return m * size }, columns, 1}
}

// factor is an argument of a product as matrices of some shape, which may be stored transposed.
func (p *pass) factor(n *ir.Node, rows, columns int, transposed bool) matrices {
	if !transposed {
		return p.matricesOf(n, rows, columns)
	}
	m := p.matricesOf(n, columns, rows)
	m.row, m.column = m.column, m.row
	return m
}

// batched multiplies matrices that each lane has of its own.
func (p *pass) batched(n *ir.Node) tile {
	x := p.factor(n.Args[0], n.M, n.K, n.TransA)
	y := p.factor(n.Args[1], n.K, n.N, n.TransB)
	dst := p.result(n)
	words := func(features int) int32 { return int32(features * p.lanes) }
	call := kernel.Call{
		Run: p.kernels.Lanewise, M: int32(n.M), N: int32(n.N), K: int32(n.K),
		AI: words(x.row), AK: words(x.column), BK: words(y.row), BJ: words(y.column), DstI: words(n.N), DstJ: words(1),
	}
	for i := range n.Outer / p.Rows {
		for lane := 0; lane < p.used; lane += kernel.Lanes {
			call.Dst = offsetBy(p.feature(dst, i*n.M*n.N), lane)
			call.A = offsetBy(p.feature(x.tile, x.first(i)), lane)
			call.B = offsetBy(p.feature(y.tile, y.first(i)), lane)
			p.emit(call)
		}
	}
	return dst
}
