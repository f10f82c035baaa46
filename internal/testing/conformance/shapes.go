package conformance

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/shoal-rl/shoal/graph"
)

func summing(name string, build func(k *Kit)) Case { return Case{name, sumTolerance, 1, build} }

// shapeCases try the operations that move and sum elements, on awkward shapes.
func shapeCases() []Case {
	var cases []Case
	for _, shape := range [][3]int{{1, 3, 17}, {3, 1, 300}, {70, 5, 3}} {
		cases = append(cases, summing(fmt.Sprint("moving ", shape), func(k *Kit) { moving(k, shape[0], shape[1], shape[2]) }))
	}
	for _, shape := range [][4]int{{1, 1, 3, 17}, {2, 1, 1, 1}, {3, 17, 300, 2}, {33, 4, 5, 6}} {
		cases = append(cases, summing(fmt.Sprint("products ", shape), func(k *Kit) {
			products(k, shape[0], shape[1], shape[2], shape[3])
		}))
	}
	for _, shape := range [][3]int{{64, 64, 64}, {8, 16, 16}, {75, 32, 48}, {130, 256, 256}, {9, 100, 100}, {33, 16, 1024}} {
		build := func(k *Kit) { wholeProducts(k, shape[0], shape[1], shape[2]) }
		cases = append(cases, Case{fmt.Sprint("whole products ", shape), 0, 0, build})
	}
	for _, rows := range []int{1, 3, 8, 20} {
		cases = append(cases, summing(fmt.Sprint("acting on ", rows, " rows"), func(k *Kit) { acting(k, rows) }))
	}
	return append(cases, summing("attention", func(k *Kit) { attention(k, 20, 4, 2, 8) }))
}

// acting is a policy's step on a few rows, of which an executor may keep the features side by side.
func acting(k *Kit, rows int) {
	xs, slot, record := k.normal(1, rows, 3), k.ints(-1, 4), k.normal(1, 4, rows, 5)
	widths := []int{3, 64, 20, 20, 3}
	var layers [][2]*graph.Buffer
	for i, width := range widths[1:] {
		layers = append(layers, [2]*graph.Buffer{k.normal(1/math.Sqrt(float64(widths[i])), widths[i], width), k.normal(1, width)})
	}
	k.block(func(b *graph.Block) {
		layer := func(i int, x graph.Expr) graph.Expr { return x.MatMul(b.Get(layers[i][0])).Add(b.Get(layers[i][1])) }
		first := layer(0, b.Get(xs)).ReLU()
		second := layer(1, first).Mul(0.5).Tanh()
		logp := layer(3, layer(2, second).Mul(second)).LogSoftmax()
		noise := func(name string) graph.Expr { return b.Random(name, b.Get(slot)).Uniform(rows, 1) }
		k.keep("values", first, logp, second.Sub(second.Mean()), b.Get(record).At(b.Get(slot)))
		b.SetAt(record, b.Get(slot), graph.Concat(1, noise("first"), logp, noise("second")))
	})
	// A learner also works on many rows, so its seeds are not run side by side.
	k.block(func(b *graph.Block) { k.keep("batch", b.Get(record).At(b.Iota(4))) })
}

// attention multiplies transposed views of each row's steps, and adds a vector that every row and step shares.
func attention(k *Kit, rows, steps, heads, depth int) {
	xs, shifts := k.normal(0.5, rows, steps, heads*depth), k.normal(0.5, heads*depth)
	k.block(func(b *graph.Block) {
		x, shift := b.Get(xs), b.Get(shifts)
		split := func(x graph.Expr) graph.Expr { return x.Reshape(rows, steps, heads, depth).Transpose(0, 2, 1, 3) }
		query, key := split(x.Add(shift)), split(x.Tanh())
		mixed := query.MatMul(key.Transpose()).Softmax().MatMul(key).Transpose(0, 2, 1, 3)
		k.keep("mixed", mixed, key.Transpose().Exp(), shift.Broadcast(rows, steps, heads*depth).Slice(2, 1, 4).Sum(1))
		k.keep("gradient", b.Grad(mixed.Square().Sum().Div(rows), x, shift)...)
	})
}

// wholeProducts is a layer's product and both of its gradients, on small whole
// numbers. Those are exact at any precision, so one term out of place shows.
func wholeProducts(k *Kit, rows, inputs, outputs int) {
	small := func(r *rand.Rand, _ int) float64 { return float64(r.IntN(17) - 8) }
	xs, ws, errs := k.floats(small, rows, inputs), k.floats(small, inputs, outputs), k.floats(small, rows, outputs)
	biases := k.floats(small, outputs)
	k.block(func(b *graph.Block) {
		x, w, bias := b.Get(xs), b.Get(ws), b.Get(biases)
		y := x.Neg().MatMul(w).Add(bias)
		k.keep("forward", y)
		k.keep("backward", b.Grad(y.Mul(b.Get(errs)).Sum(), x, w, bias)...)
	})
}

func moving(k *Kit, rows, steps, width int) {
	xs, vs := k.normal(1, rows, steps, width), k.normal(1, width)
	tied := k.floats(func(r *rand.Rand, _ int) float64 { return float64(r.IntN(3)) }, rows, width)
	picks := k.ints(0, width-1, rows, steps)
	k.block(func(b *graph.Block) {
		x, v := b.Get(xs), b.Get(vs)
		k.keep("sum", x.Mean(), x.Sum(0), x.Sum(1), x.Mean(2), x.Mean(0, 1), x.Mean(0, 2), x.Mean(1, 2))
		k.keep("max", x.MaxLast(), x.Reshape(-1).MaxLast(), b.Get(tied).Argmax(), x.Pick(b.Get(picks)))
		k.keep("softmax", x.Mul(50).Softmax(), x.LogSoftmax())
		k.keep("broadcast", x.Add(v), x.Sub(x.Mean(1).Reshape(rows, 1, width)), x.Mul(x.Column(0).Unsqueeze()), x.Sub(x.Mean(0)))
		k.keep("transpose", x.Transpose(), x.Tanh().Transpose(2, 0, 1), x.Transpose(1, 0, 2).Exp().Sum(0))
		k.keep("slice", x.Column(width-1), x.Neg().Slice(2, 1, 3), x.Slice(1, steps-1, steps), x.Abs().Slice(0, rows/2, rows))
		k.keep("concat", graph.Concat(0, x, x.Neg()), graph.Concat(1, x.Abs(), x), graph.Concat(2, x, b.Zeros(rows, steps, 2), x))
		k.keep("stack", graph.Stack(b.Get(picks), b.Iota(steps).Broadcast(rows, steps)))
		k.keep("categorical", b.Random("choice", 1).Categorical(b.Get(tied).Slice(1, 0, 3).Add(0.5)))
	})
}

func products(k *Kit, batch, m, inner, n int) {
	scale := 1 / math.Sqrt(float64(inner))
	xs, ys, ws := k.normal(1, batch, m, inner), k.normal(scale, batch, inner, n), k.normal(scale, inner, n)
	k.block(func(b *graph.Block) {
		x, y, w := b.Get(xs), b.Get(ys), b.Get(ws)
		batched, dense := x.MatMul(y), x.Tanh().MatMul(w.Mul(2))
		gram := x.MatMul(x.Transpose()).Div(inner)
		k.keep("product", batched, dense, gram)
		loss := batched.Mul(dense).Sum().Add(gram.Square().Sum()).Div(batch * m)
		k.keep("gradient", b.Grad(loss, x, y, w)...)
	})
}
