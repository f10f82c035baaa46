package cpu

import (
	"github.com/shoal-rl/shoal/cpu/internal/kernel"
	"github.com/shoal-rl/shoal/graph/ir"
)

// product emits a call for each strip of lanes, in the widest kernels that fit.
func (p *pass) product(call kernel.Call, lanes int) {
	at := 0
	for _, k := range p.kernels.Products {
		if k.MostOutputs > 0 && int(call.M) > k.MostOutputs {
			continue
		}
		for ; at+k.Width <= lanes; at += k.Width {
			strip := call
			strip.Run = k.Run
			strip.Dst = offsetBy(call.Dst, at)
			strip.B = offsetBy(call.B, at)
			if call.D.Ptr != nil {
				strip.D = offsetBy(call.D, at)
			}
			p.emit(strip)
		}
	}
}

// dense computes a layer's product n, and with it the map out if that is not n itself.
func (p *pass) dense(n, out *ir.Node) tile {
	if p.oneRow {
		dst := p.batched(n)
		if len(n.Args) > 2 {
			p.apply(ir.Add, dst.Operand, dst.features, dst.Operand, p.rows(n.Args[2]).Operand)
		}
		return dst
	}
	if p.byFeatures(n) {
		return p.denseRow(n)
	}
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
		p.product(call, p.lanes)
	}
	return dst
}

// byFeatures reports whether a product has a single row, and outputs that fill the lanes.
func (p *pass) byFeatures(n *ir.Node) bool { return n.M == 1 && !n.TransB && n.N%kernel.Lanes == 0 }

// denseRow puts the outputs in the lanes, which one row would leave all but empty.
func (p *pass) denseRow(n *ir.Node) tile {
	sums := p.temporary.take(p.scratch, n.N)
	call := kernel.Call{
		Dst: sums, A: p.full(n.Args[0]).Operand, AK: int32(p.lanes), B: p.home(n.Args[1]), BK: int32(n.N), M: 1, K: int32(n.K),
	}
	if len(n.Args) > 2 {
		call.Start = kernel.Running
		p.emit(kernel.Call{Run: p.kernels.Map[ir.Copy], Dst: sums, A: p.home(n.Args[2]), N: int32(n.N)})
	}
	p.product(call, n.N)
	dst := p.result(n)
	p.emit(kernel.Call{
		Run: p.kernels.Splat, Dst: dst.Operand, A: sums, C: offsets(n.N, func(i int) int { return i }), M: int32(n.N), N: int32(p.lanes),
	})
	return dst
}

// batched multiplies matrices that each lane has of its own.
func (p *pass) batched(n *ir.Node) tile {
	x := p.full(n.Args[0])
	y := p.full(n.Args[1])
	dst := p.result(n)
	lanes := int32(p.lanes)
	m, k, columns := int32(n.M), int32(n.K), int32(n.N)
	call := kernel.Call{
		Run: p.kernels.Lanewise, M: m, N: columns, K: k,
		AI: k * lanes, AK: lanes, BJ: lanes, BK: columns * lanes, DstI: columns * lanes, DstJ: lanes,
	}
	if n.TransA {
		call.AI = lanes
		call.AK = m * lanes
	}
	if n.TransB {
		call.BJ = k * lanes
		call.BK = lanes
	}
	for i := range n.Outer / p.Rows {
		for lane := 0; lane < p.lanes; lane += kernel.Lanes {
			call.Dst = offsetBy(p.feature(dst, i*n.M*n.N), lane)
			call.A = offsetBy(p.feature(x, i*n.M*n.K), lane)
			call.B = offsetBy(p.feature(y, i*n.K*n.N), lane)
			p.emit(call)
		}
	}
	return dst
}
