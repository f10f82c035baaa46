package conformance

import (
	"fmt"
	"math"

	"github.com/shoal-rl/shoal/graph"
)

// networkCases take training steps, which is where executors fuse the most.
func networkCases() []Case {
	var cases []Case
	for _, c := range []struct {
		rows   int
		widths []int
	}{
		{1, []int{2, 17, 3}},
		{1, []int{3, 300, 17, 1}},
		{1, []int{2, 160, 112, 3}},
		{64, []int{2, 64, 64, 3}},
		{100, []int{1, 3, 17, 300, 3}},
		{16, []int{5, 120, 84, 2}},
		{272, []int{2, 16, 16, 1}},
		{40, []int{2, 256, 256, 3}},
	} {
		cases = append(cases, summing(fmt.Sprint("training ", c.rows, c.widths), func(k *Kit) { training(k, c.rows, c.widths) }))
	}
	return cases
}

// training draws a minibatch, weights it by normalised scores, and takes a
// clipped step with moving averages: each of these starts a new stage.
func training(k *Kit, rows int, widths []int) {
	outputs := widths[len(widths)-1]
	examples := k.normal(1, 3*rows, widths[0])
	scores := k.normal(1, 3*rows)
	labels := k.ints(0, outputs-1, 3*rows)
	clock := k.Int("clock")
	var params []*graph.Buffer
	for i, width := range widths[1:] {
		params = append(params, k.normal(1/math.Sqrt(float64(widths[i])), widths[i], width), k.normal(0.1, width))
	}
	k.block(func(b *graph.Block) {
		batch := b.Random("batch", b.Get(clock)).Permute(b.Iota(rows), 3*rows)
		weights := make([]graph.Expr, len(params))
		for i, p := range params {
			weights[i] = b.Get(p)
		}
		x := b.Get(examples).At(batch).MatMul(weights[0]).Add(weights[1])
		for i := 2; i < len(weights); i += 2 {
			if i%4 == 0 && !k.smooth {
				x = x.ReLU()
			} else {
				x = x.Tanh()
			}
			x = x.MatMul(weights[i]).Add(weights[i+1])
		}
		score := b.Get(scores).At(batch)
		centred := score.Sub(score.Mean())
		normalised := centred.Div(centred.Square().Mean().Sqrt().Add(1e-3))
		likelihood := x.LogSoftmax().Pick(b.Get(labels).At(batch))
		loss := x.Column(0).Sub(score).Square().Mean().Sub(likelihood.Mul(normalised).Mean())

		gradients := b.Grad(loss, weights...)
		squares := b.Float(0)
		for _, g := range gradients {
			squares = squares.Add(g.Square().Sum())
		}
		clip := b.Float(0.5).Div(squares.Sqrt()).Min(1)
		for i, g := range gradients {
			momentum := k.Float(fmt.Sprint("momentum ", i), params[i].Shape...)
			power := k.Float(fmt.Sprint("power ", i), params[i].Shape...)
			velocity := b.Get(momentum).Mul(0.9).Add(g.Mul(clip)).Flush()
			variance := b.Get(power).Mul(0.9).Add(g.Square().Mul(0.1)).Flush()
			b.Set(momentum, velocity)
			b.Set(power, variance)
			b.Set(params[i], weights[i].Sub(velocity.Div(variance.Sqrt().Add(1)).Mul(0.1)))
		}
		b.Set(clock, b.Get(clock).Add(1))
		k.keep("gradient", gradients...)
		k.keep("metric", loss, likelihood.Mean())
	})
}
