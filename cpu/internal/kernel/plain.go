package kernel

import (
	"unsafe"

	"github.com/shoal-rl/shoal/graph/ir"
)

func plain() *Set {
	s := &Set{
		Name: "go", Products: []Product{{Width: Lanes, Run: product}},
		Lanewise: lanewise, Transpose: transpose, Dots: dots, Splat: splat, Gather: gather, Entries: gather,
	}
	for fn := range ir.NumFns {
		s.Map[fn] = ByDefinition(fn)
	}
	for fn, f := range common {
		s.Map[fn] = byVector(f)
	}
	return s
}

// ByDefinition maps with the function's definition, a word at a time.
func ByDefinition(fn ir.Fn) Func {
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

// common has the functions that networks spend their time in.
var common = map[ir.Fn]func(dst, a, b, c *vector){
	ir.Copy:     func(dst, a, _, _ *vector) { *dst = *a },
	ir.Add:      func(dst, a, b, _ *vector) { each(dst, func(i int) float32 { return a[i] + b[i] }) },
	ir.Sub:      func(dst, a, b, _ *vector) { each(dst, func(i int) float32 { return a[i] - b[i] }) },
	ir.Mul:      func(dst, a, b, _ *vector) { each(dst, func(i int) float32 { return a[i] * b[i] }) },
	ir.Div:      func(dst, a, b, _ *vector) { each(dst, func(i int) float32 { return a[i] / b[i] }) },
	ir.MulAdd:   func(dst, a, b, c *vector) { each(dst, func(i int) float32 { return a[i]*b[i] + c[i] }) },
	ir.MulSub:   func(dst, a, b, c *vector) { each(dst, func(i int) float32 { return c[i] - a[i]*b[i] }) },
	ir.ReLU:     func(dst, a, _, _ *vector) { each(dst, func(i int) float32 { return gate(a[i], a[i]) }) },
	ir.ReLUGrad: func(dst, a, b, _ *vector) { each(dst, func(i int) float32 { return gate(a[i], b[i]) }) },
	ir.TanhGrad: func(dst, a, b, _ *vector) { each(dst, func(i int) float32 { return (1 - a[i]*a[i]) * b[i] }) },
	ir.Tanh:     func(dst, a, _, _ *vector) { each(dst, func(i int) float32 { return tanh(a[i]) }) },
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

func (c *Call) continues(tile int) bool { return c.Start == Running || c.Start == Opening && tile > 0 }

func product(c *Call, tile int) {
	for i := range int(c.M) {
		dst := c.Dst.vector(tile, i*int(c.DstI))
		var sum vector
		if c.Start == Bias {
			each(&sum, func(int) float32 { return *c.C.float(tile, i) })
		} else if c.continues(tile) {
			sum = *dst
		}
		for lane := 0; lane < Lanes; lane += 8 { // eight sums fit the registers
			s := (*[8]float32)(sum[lane:])
			s0, s1, s2, s3, s4, s5, s6, s7 := s[0], s[1], s[2], s[3], s[4], s[5], s[6], s[7]
			as, bs := c.A.at(tile, i*int(c.AI)), c.B.at(tile, lane)
			for k := range int(c.K) {
				a, b := *(*float32)(unsafe.Add(as, 4*k*int(c.AK))), (*[8]float32)(unsafe.Add(bs, 4*k*int(c.BK)))
				s0, s1, s2, s3 = s0+a*b[0], s1+a*b[1], s2+a*b[2], s3+a*b[3]
				s4, s5, s6, s7 = s4+a*b[4], s5+a*b[5], s6+a*b[6], s7+a*b[7]
			}
			*s = [8]float32{s0, s1, s2, s3, s4, s5, s6, s7}
		}
		switch c.Finish {
		case Plain:
			*dst = sum
		case ReLU:
			each(dst, func(l int) float32 { return gate(sum[l], sum[l]) })
		case ReLUGrad:
			y := c.D.vector(tile, i*int(c.DstI))
			each(dst, func(l int) float32 { return gate(y[l], sum[l]) })
		case TanhGrad:
			y := c.D.vector(tile, i*int(c.DstI))
			each(dst, func(l int) float32 { return (1 - y[l]*y[l]) * sum[l] })
		}
	}
}

// laneSums is the sum over k for outputs i and j.
func (c *Call) laneSums(tile, i, j int) (sum vector) {
	for k := range int(c.K) {
		a, b := c.A.vector(tile, i*int(c.AI)+k*int(c.AK)), c.B.vector(tile, j*int(c.BJ)+k*int(c.BK))
		each(&sum, func(l int) float32 { return sum[l] + a[l]*b[l] })
	}
	return sum
}

func lanewise(c *Call, tile int) {
	for i := range int(c.M) {
		for j := range int(c.N) {
			*c.Dst.vector(tile, i*int(c.DstI)+j*int(c.DstJ)) = c.laneSums(tile, i, j)
		}
	}
}

func dots(c *Call, tile int) {
	for i := range int(c.M) {
		for j := range int(c.N) {
			sum, dst := c.laneSums(tile, i, j), c.Dst.float(tile, i*int(c.N)+j)
			for half := Lanes / 2; half > 0; half /= 2 {
				for l := range half {
					sum[l] += sum[l+half]
				}
			}
			if c.continues(tile) {
				sum[0] += *dst
			}
			*dst = sum[0]
		}
	}
}

func transpose(c *Call, tile int) {
	for i := range int(c.M) {
		for j := range int(c.N) {
			*c.Dst.word(tile, j*int(c.DstJ)+i) = *c.A.word(tile, i*int(c.AI)+j)
		}
	}
}

func splat(c *Call, tile int) {
	for i, offset := range c.offsets() {
		word := *c.A.word(tile, int(offset))
		for l := range int(c.N) {
			*c.Dst.word(tile, i*int(c.N)+l) = word
		}
	}
}
