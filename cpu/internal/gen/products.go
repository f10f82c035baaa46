package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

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
type grid [][]vec

func (s isa) newGrid(rows, bytes int) grid {
	g := make(grid, rows)
	for i := range g {
		for range bytes / s.bytes {
			g[i] = append(g[i], s.new())
		}
	}
	return g
}

// visit pairs each sum with its place in memory whose rows are stride apart.
func (s isa) visit(g grid, base, stride reg.Register, f func(sum vec, at Mem)) {
	row := clone(base)
	for i, sums := range g {
		if i > 0 {
			ADDQ(stride, row)
		}
		for j, sum := range sums {
			f(sum, Mem{Base: row, Disp: j * s.bytes})
		}
	}
}

// strides addresses up to nine rows from three pointers and one stride.
type strides struct {
	bases  []reg.Register
	stride reg.Register
}

func newStrides(base, stride reg.Register, rows int) strides {
	s := strides{[]reg.Register{clone(base)}, stride}
	for len(s.bases)*3 < rows {
		next := clone(s.bases[len(s.bases)-1])
		advance(next, stride, 3)
		s.bases = append(s.bases, next)
	}
	return s
}

func (s strides) row(i int) Mem {
	if i%3 == 0 {
		return Mem{Base: s.bases[i/3]}
	}
	return Mem{Base: s.bases[i/3], Index: s.stride, Scale: uint8(i % 3)}
}

func (s strides) advance(by Op) {
	for _, base := range s.bases {
		ADDQ(by, base)
	}
}

// local keeps a value on the stack, for want of registers.
func local(value reg.Register) Mem {
	slot := AllocLocal(8)
	MOVQ(value, slot)
	return slot
}

func fetch(slot Mem) reg.Register {
	r := GP64()
	MOVQ(slot, r)
	return r
}

// cases runs the branch that a byte selects. The first is for any other value.
func cases(selector Mem, branches ...func()) {
	done := label("chosen")
	for value := len(branches) - 1; value > 0; value-- {
		next := label("case")
		CMPB(selector, U8(value))
		JNE(LabelRef(next))
		branches[value]()
		JMP(LabelRef(done))
		Label(next)
	}
	branches[0]()
	Label(done)
}

// startOf resolves kernel.Opening for this tile.
func (c call) startOf() Mem {
	start, settled := GP64(), label("settled")
	MOVBQZX(c.field("Start"), start)
	CMPQ(start, U8(kernel.Opening))
	JNE(LabelRef(settled))
	MOVQ(U32(kernel.Running), start)
	CMPQ(tile(), U8(0))
	JNE(LabelRef(settled))
	MOVQ(U32(kernel.Zero), start)
	Label(settled)
	return local(start)
}

func (g grid) clear() {
	for _, sums := range g {
		for _, sum := range sums {
			VXORPS(sum, sum, sum)
		}
	}
}

func loadSum(sum vec, at Mem)  { VMOVUPS(at, sum) }
func storeSum(sum vec, at Mem) { VMOVUPS(sum, at) }

func (s isa) productKernel(shape productShape) string {
	c := begin(fmt.Sprint("product", shape.width, s.title))
	start, outputs := c.startOf(), local(c.count("M"))
	bias, lanes := local(c.address("C")), local(c.address("B"))
	dst, a := c.address("Dst"), c.address("A")
	partner := c.address("D")
	SUBQ(dst, partner)
	toPartner := local(partner)
	aRow, aStep, bStep := c.bytes("AI"), c.bytes("AK"), local(c.bytes("BK"))

	blocks(outputs, shape.heights, func(height int) {
		g := s.newGrid(height, 4*shape.width)
		cases(start, g.clear, func() {
			biases := fetch(bias)
			for i, sums := range g {
				for _, sum := range sums {
					VBROADCASTSS(Mem{Base: biases, Disp: 4 * i}, sum)
				}
			}
			ADDQ(U8(4*height), bias)
		}, func() { s.visit(g, dst, c.bytes("DstI"), loadSum) })

		rows, b := newStrides(a, aRow, height), fetch(lanes)
		repeat(c.count("K"), 1, func() {
			inputs := make([]Op, len(g[0]))
			for j := range inputs {
				inputs[j] = Mem{Base: b, Disp: j * s.bytes}
				if height > 1 {
					inputs[j] = s.load(inputs[j])
				}
			}
			for i, sums := range g {
				weight := s.broadcast(rows.row(i))
				for j, sum := range sums {
					VFMADD231PS(inputs[j], weight, sum)
				}
			}
			rows.advance(aStep)
			ADDQ(bStep, b)
		})

		dstRow := c.bytes("DstI")
		finish := func(constant float32, f func(k, sum vec, partner Mem) vec) func() {
			return func() {
				k, offset := s.float(constant), fetch(toPartner)
				s.visit(g, dst, dstRow, func(sum vec, at Mem) { storeSum(f(k, sum, at.Idx(offset, 1)), at) })
			}
		}
		cases(c.field("Finish"),
			func() { s.visit(g, dst, dstRow, storeSum) },
			finish(0, func(zero, sum vec, _ Mem) vec { return s.op(VMAXPS, zero, sum) }),
			finish(0, func(zero, sum vec, y Mem) vec { return s.where(s.compare(notLessEq, s.load(y), zero), sum) }),
			finish(1, func(one, sum vec, at Mem) vec {
				y := s.load(at)
				VFNMADD213PS(one, y, y)
				return s.mul(y, sum)
			}),
		)
		advance(dst, dstRow, height)
		advance(a, aRow, height)
	})
	end()
	return c.name
}

// burnKernel keeps more independent sums going than the multipliers can start.
func (s isa) burnKernel() string {
	c := begin("burn" + s.title)
	sums, factor := s.newGrid(kernel.BurnFLOPs/2/kernel.Lanes, s.bytes), s.float(0.3)
	sums.clear()
	repeat(c.count("K"), 1, func() {
		for range vectorBytes / s.bytes {
			for _, sum := range sums {
				VFMADD231PS(factor, factor, sum[0])
			}
		}
	})
	end()
	return c.name
}
