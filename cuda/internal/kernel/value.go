package kernel

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/shoal-rl/shoal/graph/ir"
)

// register names the array in which a thread holds its elements of a value.
func register(n *ir.Node) string { return fmt.Sprint("v", n.ID) }

// slotOf returns the memory of a leaf, or of a value that leaves its pass.
func (g *generator) slotOf(n *ir.Node) *slot {
	switch {
	case n.Input != "":
		return g.memory.buffer(g.layout.Inputs)
	case n.Op == ir.Const:
		return g.memory.constant(n)
	case n.Op == ir.Seed:
		return g.memory.buffer(g.layout.Seed)
	case n.Buffer != nil:
		return g.memory.buffer(n.Buffer)
	case n.Kept:
		return g.memory.slot(n, slot{name: "kept", typ: n.Type, words: n.Size})
	}
	width := g.stage.width(n)
	return g.memory.slot(n, slot{name: "tile", typ: n.Type, words: g.stage.tileRows * width, tile: true, period: rowPeriod(width)})
}

// rowPeriod pads rows of the given length unless they already start in different banks.
func rowPeriod(length int) int {
	if length%(2*vector) != 0 {
		return 0
	}
	return length
}

// A site is where an element is wanted: its position in the whole value, and its
// position among those that the thread holds of the value being computed.
type site struct{ whole, own index }

func (at site) at(whole index) site { return site{whole, at.own} }

// read is the C expression for an element of n, of which the stage makes so many reads.
func (g *generator) read(n *ir.Node, at site, reads int) string {
	switch {
	case g.stage.passOf[n] == g.pass && g.pass.kind == rowPass:
		return fmt.Sprintf("%s[%v]", register(n), at.whole.mod(g.stage.width(n)))
	case g.stage.passOf[n] == g.pass:
		return fmt.Sprintf("%s[%v]", register(n), at.own)
	case g.stage.seesThrough(n):
		return g.read(n.Args[0], at.at(source(n, at.whole)), reads)
	case n.Input != "":
		return g.input(n, reads)
	case n.Op == ir.Const && n.Size == 1:
		return literal(n.Type, n.Data[0])
	case n.Op == ir.Iota:
		return at.whole.operand()
	case n.Op == ir.Load && g.counters[n.Buffer] != "":
		return g.counters[n.Buffer]
	case n.Size == 1:
		return g.touch(g.slotOf(n), index{}, reads, false)
	}
	return g.touch(g.slotOf(n), at.whole, reads, false)
}

// input is the C expression for an input. All of them are words of one buffer of floats.
func (g *generator) input(n *ir.Node, reads int) string {
	word := g.touch(g.slotOf(n), index{offset: g.layout.places[n]}, reads, false)
	if n.Type == ir.Int {
		return "__float_as_int(" + word + ")"
	}
	return word
}

// operand is read for an argument that is wanted at the same position as the result.
func (g *generator) operand(n *ir.Node, at site, reads int) string {
	if g.fetched[n] {
		return fmt.Sprintf("%s[%v]", register(n), at.own)
	}
	return g.read(n, at, reads)
}

// source is [ir.Node.Source] for an index.
func source(view *ir.Node, i index) index {
	at := index{offset: view.Offset}
	for d := len(view.Axes) - 1; d > 0; d-- {
		var along index
		i, along = i.divide(view.Axes[d].Len)
		at = along.times(view.Axes[d].Stride).plus(at)
	}
	return i.times(view.Axes[0].Stride).plus(at)
}

func literal(t ir.Type, word uint32) string {
	if t == ir.Int {
		if int32(word) < 0 {
			return "(int)" + unsigned(word)
		}
		return fmt.Sprint(word)
	}
	return floatLiteral(math.Float32frombits(word))
}

func floatLiteral(v float32) string {
	if math.IsNaN(float64(v)) || math.IsInf(float64(v), 0) {
		return "__uint_as_float(" + unsigned(math.Float32bits(v)) + ")"
	}
	text := strconv.FormatFloat(float64(v), 'g', -1, 32)
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	return text + "f"
}

// compute prints the statements that put one element of n in its register.
func (g *generator) compute(n *ir.Node, at site) {
	result := fmt.Sprintf("%s[%v]", register(n), at.own)
	i := at.whole
	switch n.Op {
	case ir.Map:
		args := make([]string, len(n.Args))
		for k, arg := range n.Args {
			args[k] = g.operand(arg, at, n.Size)
		}
		g.printf("%s = fn_%v(%s);", result, n.Fn, strings.Join(args, ", "))
		g.flops += float64(n.Size)
	case ir.View:
		g.printf("%s = %s;", result, g.read(n.Args[0], at.at(source(n, i)), n.Size))
	case ir.Store, ir.Scatter:
		g.printf("%s = %s;", result, g.operand(n.Args[0], at, n.Size))
	case ir.Gather:
		number, within := i.divide(n.Inner)
		from := g.entry(n, at.at(number)).times(n.Inner).plus(within)
		g.printf("%s = %s;", result, g.read(n.Args[0], at.at(from), n.Size))
	case ir.Concat:
		g.concat(n, at, result)
	case ir.Reduce:
		outer, inner := i.divide(n.Inner)
		first := outer.times(n.Len * n.Inner).plus(inner)
		g.printf("%s = %s;", result, g.read(n.Args[0], at.at(first), n.Size))
		g.each("k", n.Len-1, func(k index) {
			next := first.plus(k.plus(index{offset: 1}).times(n.Inner))
			g.printf("%[1]s = fn_%v(%[1]s, %[3]s);", result, n.Fn, g.read(n.Args[0], at.at(next), n.Args[0].Size))
		})
		g.flops += float64(n.Args[0].Size)
	case ir.Dense, ir.Batched:
		g.dot(n, at, result)
	default:
		panic(fmt.Sprint("kernel: no code for ", n))
	}
}

// entry declares the clamped entry that an index of a gather or scatter names.
func (g *generator) entry(n *ir.Node, at site) index {
	if n.Len == 1 {
		return index{}
	}
	name := g.fresh("entry")
	g.printf("const int %s = entry(%s, %d);", name, g.read(n.Args[1], at, n.Size), n.Len)
	return variable(name, n.Len)
}

func (g *generator) concat(n *ir.Node, at site, result string) {
	outer, column := at.whole.divide(n.Size / n.Outer)
	start, keyword := 0, ""
	for _, part := range n.Args {
		width := part.Size / n.Outer
		within := variable(fmt.Sprintf("(%v - %d)", column, start), width)
		g.printf("%sif (%v < %d) %s = %s;", keyword, column, start+width, result,
			g.read(part, at.at(outer.times(width).plus(within)), part.Size))
		start += width
		keyword = "else "
	}
}

// dot computes one element of a product by itself, which suits small matrices.
func (g *generator) dot(n *ir.Node, at site, result string) {
	rows, column := at.whole.divide(n.N)
	batch := index{}
	row := rows
	if n.Op == ir.Batched {
		batch, row = rows.divide(n.M)
	}
	g.printf("%s = %s;", result, g.bias(n, at.at(column)))
	g.each("k", n.K, func(k index) {
		a := batch.times(n.M * n.K).plus(cell(row, k, n.M, n.K, n.TransA))
		b := batch.times(n.K * n.N).plus(cell(k, column, n.K, n.N, n.TransB))
		g.printf("%[1]s = fmaf(%s, %s, %[1]s);", result,
			g.read(n.Args[0], at.at(a), n.Size*n.K), g.read(n.Args[1], at.at(b), n.Size*n.K))
	})
	g.flops += 2 * float64(n.Size) * float64(n.K)
}

// bias is the value from which a column of a product starts.
func (g *generator) bias(n *ir.Node, column site) string {
	if len(n.Args) < 3 {
		return "0.0f"
	}
	return g.read(n.Args[2], column, n.Size)
}

// cell is the position of an element in a matrix that may be stored transposed.
func cell(row, column index, rows, columns int, transposed bool) index {
	if transposed {
		return column.times(rows).plus(row)
	}
	return row.times(columns).plus(column)
}
