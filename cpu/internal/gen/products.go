package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/operand"

	"github.com/shoal-rl/shoal/cpu/internal/kernel"
)

// A productShape is a product's width in lanes, and the numbers of outputs whose
// sums it keeps in registers at once.
type productShape struct {
	width       int
	heights     []int
	mostOutputs int // as in kernel.Product
}

// A grid is a block of sums in registers: one row for each output.
type grid []vec

func (s isa) newGrid(rows, bytes int) grid {
	g := make(grid, rows)
	for i := range g {
		g[i] = s.newVec(bytes / s.bytes)
	}
	return g
}

func (s isa) clearGrid(g grid) {
	for _, sums := range g {
		for _, sum := range sums {
			s.clear(sum)
		}
	}
}

// visit pairs each row of sums with its place in memory. It moves the pointer from row to row.
func (g grid) visit(pointer register, stride Op, f func(sums vec, at Mem)) {
	for i, sums := range g {
		if i > 0 {
			asm.ADDQ(stride, pointer)
		}
		f(sums, at(pointer))
	}
}

// A product is the state of describing a kernel.Product.
type product struct {
	isa
	call
	width              int // in bytes
	start, finish      Mem
	dst, a, b, bias    Mem // the first and the second move on with the outputs
	dstRow, aRow       Mem
	toPartner          Mem // from Dst to D
	output             Mem // the first of the block, in bytes
	column, allColumns Mem // in bytes
	firstTerm          Mem // minus the distance in A from the first term to just past the last
	aStep, bStep       register
}

func (s isa) productKernel(shape productShape) string {
	return s.kernel(fmt.Sprint("product", shape.width), func(c call) {
		p := product{
			isa: s, call: c, width: 4 * shape.width, start: c.start(), finish: local(c.option("Finish")),
			dst: local(c.address("Dst")), b: local(c.address("B")), bias: local(c.address("C")),
			dstRow: local(c.bytes("DstI")), aRow: local(c.bytes("AI")),
			output: local(U32(0)), column: asm.AllocLocal(8), allColumns: local(c.bytes("N")),
			aStep: c.bytes("AK"), bStep: c.bytes("BK"),
		}
		partner := c.address("D")
		asm.SUBQ(p.dst, partner)
		p.toPartner = local(partner)

		terms := c.count("K")
		asm.IMULQ(p.aStep, terms)
		p.a = local(plus(c.address("A"), terms))
		p.firstTerm = local(U32(0))
		asm.SUBQ(terms, p.firstTerm)

		blocks(local(c.count("M")), shape.heights, p.outputs)
	})
}

// outputs computes a block of them for all the lanes.
func (p product) outputs(height int) {
	rows := []register{clone(p.a)}
	for len(rows) < height {
		rows = append(rows, plus(rows[len(rows)-1], p.aRow))
	}
	asm.MOVQ(plus(rows[height-1], p.aRow), p.a)

	asm.MOVQ(U32(0), p.column)
	repeat(local(clone(p.allColumns)), p.width, func() {
		g := p.newGrid(height, p.width)
		p.begin(g)
		p.sumTerms(g, rows, clone(p.firstTerm), p.aStep, plus(p.b, p.column), p.bStep)
		p.end(g)
		asm.ADDQ(U32(p.width), p.column)
	})

	dst := clone(p.dst)
	advance(dst, clone(p.dstRow), height)
	asm.MOVQ(dst, p.dst)
	asm.ADDQ(U8(4*height), p.output)
}

func (p product) begin(g grid) {
	cases(p.start, []func(){
		kernel.Zero: func() { p.clearGrid(g) },
		kernel.Bias: func() {
			biases := plus(p.bias, p.output)
			for i, sums := range g {
				p.spread(sums[0], at(biases).Offset(4*i))
				for _, sum := range sums[1:] {
					p.assign(sum, sums[0])
				}
			}
		},
		kernel.LaneBias: func() {
			biases := plus(p.bias, p.column)
			for _, sums := range g {
				p.fill(sums, at(biases))
			}
		},
		kernel.Running: func() { g.visit(plus(p.dst, p.column), p.dstRow, p.fill) },
	}...)
}

// sumTerms is the inner loop of all products. Each of rows points just past an output's factors,
// and term rises to 0 by aStep, so that it both addresses the factors and counts them.
func (s isa) sumTerms(g grid, rows []register, term register, aStep Op, b, bStep register) {
	top := label("term")
	alignLoop()
	asm.Label(top)
	factor := func(i int) register { return s.loadFactor(Mem{Base: rows[i], Index: term, Scale: 1}) }
	// The shorter side of the grid stays in registers, and the longer passes by.
	if len(g) >= len(g[0]) {
		inputs := s.load(at(b), len(g[0]))
		for i, sums := range g {
			weight := factor(i)
			for j, sum := range sums {
				s.addScaled(sum, weight, inputs[j])
			}
		}
	} else {
		weights := make(vec, len(g))
		for i := range weights {
			weights[i] = factor(i)
		}
		for first := 0; first < len(g[0]); first += 2 {
			for j, input := range s.load(at(b).Offset(first*s.bytes), 2) {
				for i, sums := range g {
					s.addScaled(sums[first+j], weights[i], input)
				}
			}
		}
	}
	asm.ADDQ(bStep, b)
	asm.ADDQ(aStep, term)
	asm.JNE(LabelRef(top))
}

func (p product) end(g grid) {
	dst := plus(p.dst, p.column)
	// finish stores f of each sum, given a constant and the sum's partner in D.
	finish := func(constant float32, f func(constant, sum vec, partner func() vec) vec) func() {
		return func() {
			k, offset := p.float(constant), clone(p.toPartner)
			g.visit(dst, p.dstRow, func(sums vec, row Mem) {
				for j, sum := range sums {
					to := row.Offset(j * p.isa.bytes)
					p.store(f(k, vec{sum}, func() vec { return p.load(to.Idx(offset, 1), 1) }), to)
				}
			})
		}
	}
	cases(p.finish, []func(){
		kernel.Plain:    func() { g.visit(dst, p.dstRow, p.store) },
		kernel.ReLU:     finish(0, func(zero, sum vec, _ func() vec) vec { return p.do(greater, zero, sum) }),
		kernel.ReLUGrad: finish(0, func(zero, sum vec, y func() vec) vec { return p.where(p.do(notLessEq, y(), zero), sum) }),
		kernel.TanhGrad: finish(1, func(one, sum vec, partner func() vec) vec {
			y := partner()
			return p.mul(p.mulSub(y, y, one), sum)
		}),
	}...)
}

// burnKernel keeps more independent sums going than the multipliers can start.
func (s isa) burnKernel() string {
	return s.kernel("burn", func(c call) {
		sums := s.newGrid(s.registers*3/4, s.bytes)
		factor := s.float(0.3)[0]
		s.clearGrid(sums)
		repeat(c.count("K"), 1, func() {
			for i := range kernel.BurnFLOPs / 2 / (s.bytes / 4) {
				s.addProduct(sums[i%len(sums)][0], factor, factor)
			}
		})
	})
}
