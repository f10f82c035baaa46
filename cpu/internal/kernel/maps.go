package kernel

import (
	"math"

	"github.com/shoal-rl/shoal/graph/ir"
)

// The calls that this file makes run in plain Go, until [Set.Fuse] turns them into steps.

// An op says which of those a call is, if any.
type op uint8

const (
	other op = iota
	mapOp
	broadcastOp
	moveOp
	loadEntryOp
	storeEntryOp
	rowProductOp
)

// Map is the call that applies a function to some words of its arguments. It may
// round their number up to whole vectors, and dst may be an argument.
func Map(fn ir.Fn, dst Operand, words int, args ...Operand) Call {
	return Formula(fn).Map(dst, words, args...)
}

// ExactMap is [Map] by the function's definition, which is slow, and rounds correctly.
func ExactMap(fn ir.Fn, dst Operand, words int, args ...Operand) Call {
	c := Map(fn, dst, words, args...)
	c.Run, c.op = byDefinition(fn), other
	return c
}

// Broadcast is the call that fills some words with one. It may round their number up to whole vectors.
func Broadcast(dst Operand, words int, word Operand) Call {
	return Call{Run: broadcast, op: broadcastOp, Dst: dst, A: word, N: int32(words)}
}

// Move is the call that copies one word.
func Move(dst, word Operand) Call { return Call{Run: broadcast, op: moveOp, Dst: dst, A: word, N: 1} }

func broadcast(c *Call, tile int) {
	word := *c.A.word(tile, 0)
	for i := range int(c.N) {
		*c.Dst.word(tile, i) = word
	}
}

var plainMaps = func() (maps [NumFormulas]Func) {
	for fn := range ir.NumFns {
		maps[fn] = byDefinition(fn)
	}
	for fn, f := range common {
		maps[fn] = byVector(f)
	}
	return maps
}()

// byDefinition maps with the function's definition, a word at a time.
func byDefinition(fn ir.Fn) Func {
	arity := fn.Arity()
	return func(c *Call, tile int) {
		args := [...]*Operand{&c.A, &c.B, &c.C, &c.D}
		for i := range int(c.N) {
			var w [4]uint32
			for j, arg := range args[:arity] {
				w[j] = *arg.word(tile, i&int(arg.Wrap))
			}
			*c.Dst.word(tile, i) = fn.Eval(w[0], w[1], w[2], w[3])
		}
	}
}

// byVector maps a vector at a time. Operands beyond the arity repeat A.
func byVector(f func(dst, a, b, c *vector)) Func {
	return func(c *Call, tile int) {
		get := func(o *Operand, i int) *vector {
			if o.Ptr == nil {
				o = &c.A
			}
			return o.vector(tile, i&int(o.Wrap))
		}
		for i := 0; i < int(c.N); i += Lanes {
			f(c.Dst.vector(tile, i), get(&c.A, i), get(&c.B, i), get(&c.C, i))
		}
	}
}

// each is inlined, and f with it.
func each(dst *vector, f func(i int) float32) {
	for i := range dst {
		dst[i] = f(i)
	}
}

// common has the functions that networks and their optimisers spend their time in.
var common = map[ir.Fn]func(dst, a, b, c *vector){
	ir.Copy: func(dst, a, _, _ *vector) { *dst = *a },
	ir.Add:  func(dst, a, b, _ *vector) { each(dst, func(i int) float32 { return a[i] + b[i] }) },
	ir.Sub:  func(dst, a, b, _ *vector) { each(dst, func(i int) float32 { return a[i] - b[i] }) },
	ir.Mul:  func(dst, a, b, _ *vector) { each(dst, func(i int) float32 { return a[i] * b[i] }) },
	ir.Div:  func(dst, a, b, _ *vector) { each(dst, func(i int) float32 { return a[i] / b[i] }) },
	ir.Sqrt: func(dst, a, _, _ *vector) {
		each(dst, func(i int) float32 { return float32(math.Sqrt(float64(a[i]))) })
	},
	ir.Flush:    func(dst, a, _, _ *vector) { each(dst, func(i int) float32 { return flush(a[i]) }) },
	ir.MulAdd:   func(dst, a, b, c *vector) { each(dst, func(i int) float32 { return a[i]*b[i] + c[i] }) },
	ir.MulSub:   func(dst, a, b, c *vector) { each(dst, func(i int) float32 { return c[i] - a[i]*b[i] }) },
	ir.ReLU:     func(dst, a, _, _ *vector) { each(dst, func(i int) float32 { return gate(a[i], a[i]) }) },
	ir.ReLUGrad: func(dst, a, b, _ *vector) { each(dst, func(i int) float32 { return gate(a[i], b[i]) }) },
	ir.TanhGrad: func(dst, a, b, _ *vector) { each(dst, func(i int) float32 { return (1 - a[i]*a[i]) * b[i] }) },
	ir.Tanh:     func(dst, a, _, _ *vector) { each(dst, func(i int) float32 { return tanh(a[i]) }) },
}

func flush(x float32) float32 {
	if -ir.FlushBelow < x && x < ir.FlushBelow {
		return 0
	}
	return x
}

func gate(by, x float32) float32 {
	if by <= 0 {
		return 0
	}
	return x
}

// tanh(x) is x·TanhOdd(x²) / TanhEven(x²) to a few units in the last place, up to
// TanhLimit, where it rounds to 1. Coefficients run from the highest power down.
// The figures are those of Eigen's rational approximation.
var (
	TanhOdd = [...]float32{-2.76076847742355e-16, 2.00018790482477e-13, -8.60467152213735e-11, 5.12229709037114e-08,
		1.48572235717979e-05, 6.37261928875436e-04, 4.89352455891786e-03}
	TanhEven = [...]float32{1.19825839466702e-06, 1.18534705686654e-04, 2.26843463243900e-03, 4.89352518554385e-03}
)

// TanhLimit is where the rational form of tanh ends.
const TanhLimit = 7.90531110763549805

func tanh(x float32) float32 {
	x = max(min(x, TanhLimit), -TanhLimit)
	return x * horner(x*x, TanhOdd[:]) / horner(x*x, TanhEven[:])
}

func horner(x float32, coefficients []float32) float32 {
	sum := coefficients[0]
	for _, c := range coefficients[1:] {
		sum = sum*x + c
	}
	return sum
}
