package ir

import "math"

// Fn is a function of single elements. [Fn.Eval] defines each.
type Fn uint8

// The element-wise functions.
const (
	Copy Fn = iota
	Add
	Sub
	Mul
	Div
	Min // b if b < a, else a: a NaN in a survives
	Max // b if b > a, else a
	Pow
	Neg
	Abs
	Sign
	Floor
	Sqrt
	Exp
	Expm1
	Log
	Log1p
	Tanh
	Sin
	Cos
	Flush // 0 if |a| < FlushBelow, else a
	Less
	LessEq
	Equal
	NotEqual
	Select // b if a is not 0, else c; b and c are of either type

	MulAdd   // a·b + c
	MulSub   // c − a·b
	ReLU     // 0 if a ≤ 0, else a
	ReLUGrad // 0 if a ≤ 0, else b
	TanhGrad // (1 − a²)·b

	IntAdd // integer arithmetic wraps around
	IntSub
	IntMul
	IntDiv // rounded down; 0 if b ≤ 0
	IntMod // from 0 to b−1; 0 if b ≤ 0
	IntMin
	IntMax
	IntLess
	IntEqual
	ToFloat
	ToInt // towards zero, after clamping to ±MaxToInt; NaN gives −MaxToInt

	Threefry // random bits from the key a, b and the counter c, d
	Uniform  // bits to [0, 1)
	Normal   // bits to a standard normal
	Below    // bits a to an integer in [0, b)
	Permute  // the image of a under the bijection of [0, c) that b keys

	// NumFns is the number of functions.
	NumFns
)

const (
	// FlushBelow is far enough above the smallest normal float32 that a flushed
	// value can be scaled a little and still be normal.
	FlushBelow = 1e-30
	// MaxToInt is the largest float32 that is an int32.
	MaxToInt = 1<<31 - 128
)

type fnInfo struct {
	name   string
	arity  int
	result Type
	eval   func(a, b, c, d uint32) uint32
}

var fns = [NumFns]fnInfo{
	Copy:     {"copy", 1, Float, func(a, _, _, _ uint32) uint32 { return a }},
	Add:      binary("add", func(a, b float64) float64 { return a + b }),
	Sub:      binary("sub", func(a, b float64) float64 { return a - b }),
	Mul:      binary("mul", func(a, b float64) float64 { return a * b }),
	Div:      binary("div", func(a, b float64) float64 { return a / b }),
	Min:      binary("min", func(a, b float64) float64 { return choose(b < a, b, a) }),
	Max:      binary("max", func(a, b float64) float64 { return choose(b > a, b, a) }),
	Pow:      binary("pow", math.Pow),
	Neg:      unary("neg", func(a float64) float64 { return -a }),
	Abs:      unary("abs", math.Abs),
	Sign:     unary("sign", func(a float64) float64 { return truth(a > 0) - truth(a < 0) }),
	Floor:    unary("floor", math.Floor),
	Sqrt:     unary("sqrt", math.Sqrt),
	Exp:      unary("exp", math.Exp),
	Expm1:    unary("expm1", math.Expm1),
	Log:      unary("log", math.Log),
	Log1p:    unary("log1p", math.Log1p),
	Tanh:     unary("tanh", math.Tanh),
	Sin:      unary("sin", math.Sin),
	Cos:      unary("cos", math.Cos),
	Flush:    unary("flush", func(a float64) float64 { return choose(float32(math.Abs(a)) < FlushBelow, 0, a) }),
	Less:     binary("less", func(a, b float64) float64 { return truth(a < b) }),
	LessEq:   binary("less_eq", func(a, b float64) float64 { return truth(a <= b) }),
	Equal:    binary("equal", func(a, b float64) float64 { return truth(a == b) }),
	NotEqual: binary("not_equal", func(a, b float64) float64 { return truth(a != b) }),
	Select:   {"select", 3, Float, func(a, b, c, _ uint32) uint32 { return choose(widen(a) != 0, b, c) }},

	MulAdd:   {"mul_add", 3, Float, func(a, b, c, _ uint32) uint32 { return Word(widen(a)*widen(b) + widen(c)) }},
	MulSub:   {"mul_sub", 3, Float, func(a, b, c, _ uint32) uint32 { return Word(widen(c) - widen(a)*widen(b)) }},
	ReLU:     unary("relu", func(a float64) float64 { return choose(a <= 0, 0, a) }),
	ReLUGrad: binary("relu_grad", func(a, b float64) float64 { return choose(a <= 0, 0, b) }),
	TanhGrad: binary("tanh_grad", func(a, b float64) float64 { return (1 - a*a) * b }),

	IntAdd:   integer("int_add", func(a, b int32) int32 { return a + b }),
	IntSub:   integer("int_sub", func(a, b int32) int32 { return a - b }),
	IntMul:   integer("int_mul", func(a, b int32) int32 { return a * b }),
	IntDiv:   integer("int_div", func(a, b int32) int32 { q, _ := divide(a, b); return q }),
	IntMod:   integer("int_mod", func(a, b int32) int32 { _, r := divide(a, b); return r }),
	IntMin:   integer("int_min", func(a, b int32) int32 { return min(a, b) }),
	IntMax:   integer("int_max", func(a, b int32) int32 { return max(a, b) }),
	IntLess:  {"int_less", 2, Float, func(a, b, _, _ uint32) uint32 { return Word(truth(int32(a) < int32(b))) }},
	IntEqual: {"int_equal", 2, Float, func(a, b, _, _ uint32) uint32 { return Word(truth(a == b)) }},
	ToFloat:  {"to_float", 1, Float, func(a, _, _, _ uint32) uint32 { return Word(float64(int32(a))) }},
	ToInt: {"to_int", 1, Int, func(a, _, _, _ uint32) uint32 {
		return uint32(int32(choose(widen(a) > -MaxToInt, min(widen(a), MaxToInt), -MaxToInt)))
	}},

	Threefry: {"threefry", 4, Int, threefry},
	Uniform:  {"uniform", 1, Float, func(a, _, _, _ uint32) uint32 { return Word(float64(a>>8) / (1 << 24)) }},
	Normal:   {"normal", 1, Float, func(a, _, _, _ uint32) uint32 { return Word(normal(a)) }},
	Below:    {"below", 2, Int, func(a, b, _, _ uint32) uint32 { return uint32(uint64(a) * uint64(b) >> 32) }},
	Permute:  {"permute", 3, Int, func(a, b, c, _ uint32) uint32 { return permute(a, b, c) }},
}

// String is the function's name, which is also a C identifier.
func (f Fn) String() string { return fns[f].name }

// Arity is the number of arguments.
func (f Fn) Arity() int { return fns[f].arity }

// Eval applies the function to words, ignoring those beyond its arity.
// Executors match it exactly for integers and comparisons, and otherwise to
// rounding; they may treat denormal floats as zero.
func (f Fn) Eval(a, b, c, d uint32) uint32 { return fns[f].eval(a, b, c, d) }

// Result is the type that the function gives, when its last argument has the
// type last.
func (f Fn) Result(last Type) Type {
	if f == Copy || f == Select {
		return last
	}
	return fns[f].result
}

// Word rounds v to a float32 and returns its bits.
func Word(v float64) uint32 { return math.Float32bits(float32(v)) }

func widen(w uint32) float64 { return float64(math.Float32frombits(w)) }

func unary(name string, f func(a float64) float64) fnInfo {
	return fnInfo{name, 1, Float, func(a, _, _, _ uint32) uint32 { return Word(f(widen(a))) }}
}

func binary(name string, f func(a, b float64) float64) fnInfo {
	return fnInfo{name, 2, Float, func(a, b, _, _ uint32) uint32 { return Word(f(widen(a), widen(b))) }}
}

func integer(name string, f func(a, b int32) int32) fnInfo {
	return fnInfo{name, 2, Int, func(a, b, _, _ uint32) uint32 { return uint32(f(int32(a), int32(b))) }}
}

func choose[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

func truth(condition bool) float64 { return choose(condition, 1.0, 0) }

func divide(a, b int32) (quotient, remainder int32) {
	if b <= 0 {
		return 0, 0
	}
	if a%b < 0 {
		return a/b - 1, a%b + b
	}
	return a / b, a % b
}
