package onnx

import "github.com/shoal-rl/shoal/graph/ir"

// alike are the functions that are one operation of ONNX.
var alike = map[ir.Fn]string{
	ir.Copy: "Identity", ir.Add: "Add", ir.Sub: "Sub", ir.Mul: "Mul", ir.Div: "Div", ir.Min: "Min", ir.Max: "Max", ir.Pow: "Pow",
	ir.Neg: "Neg", ir.Abs: "Abs", ir.Sign: "Sign", ir.Floor: "Floor", ir.Sqrt: "Sqrt", ir.Exp: "Exp", ir.Log: "Log",
	ir.Tanh: "Tanh", ir.Sin: "Sin", ir.Cos: "Cos", ir.ReLU: "Relu",
	ir.IntAdd: "Add", ir.IntSub: "Sub", ir.IntMul: "Mul", ir.IntMin: "Min", ir.IntMax: "Max",
}

// comparisons give booleans in ONNX, and floats here.
var comparisons = map[ir.Fn]string{ir.Less: "Less", ir.LessEq: "LessOrEqual", ir.Equal: "Equal", ir.IntLess: "Less", ir.IntEqual: "Equal"}

// apply translates an element-wise function. It returns nothing for those of random bits.
func (m *Model) apply(fn ir.Fn, x []string) string {
	if op, ok := alike[fn]; ok {
		return m.Op(op, x...)
	}
	if op, ok := comparisons[fn]; ok {
		return m.Cast(m.Op(op, x...), Float32)
	}
	switch fn {
	case ir.Expm1: // in float64, which keeps the digits of small values
		return m.Cast(m.Op("Sub", m.Op("Exp", m.Cast(x[0], Float64)), m.Doubles(1)), Float32)
	case ir.Log1p:
		return m.Cast(m.Op("Log", m.Op("Add", m.Cast(x[0], Float64), m.Doubles(1))), Float32)
	case ir.Flush:
		return m.Op("Where", m.Op("Less", m.Op("Abs", x[0]), m.Float(ir.FlushBelow)), m.Float(0), x[0])
	case ir.NotEqual:
		return m.Cast(m.Op("Not", m.Op("Equal", x...)), Float32)
	case ir.Select:
		return m.Op("Where", m.Op("Equal", x[0], m.Float(0)), x[2], x[1])
	case ir.MulAdd:
		return m.Op("Add", m.Op("Mul", x[0], x[1]), x[2])
	case ir.MulSub:
		return m.Op("Sub", x[2], m.Op("Mul", x[0], x[1]))
	case ir.ReLUGrad:
		return m.Op("Where", m.Op("LessOrEqual", x[0], m.Float(0)), m.Float(0), x[1])
	case ir.TanhGrad:
		return m.Op("Mul", m.Op("Sub", m.Float(1), m.Op("Mul", x[0], x[0])), x[1])
	case ir.IntDiv, ir.IntMod:
		divisor := m.Op("Max", x[1], m.integer(1))
		result := m.Op("Mod", x[0], divisor)
		if fn == ir.IntDiv { // Div rounds towards zero
			result = m.Op("Div", m.Op("Sub", x[0], result), divisor)
		}
		return m.Op("Where", m.Op("Less", m.integer(0), x[1]), result, m.integer(0))
	case ir.ToFloat:
		return m.Cast(x[0], Float32)
	case ir.ToInt:
		lowest := m.Float(-ir.MaxToInt)
		return m.Cast(m.Op("Where", m.Op("Less", lowest, x[0]), m.Op("Min", x[0], m.Float(ir.MaxToInt)), lowest), Int32)
	}
	return ""
}
