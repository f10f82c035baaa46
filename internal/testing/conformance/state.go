package conformance

import (
	"fmt"

	"github.com/shoal-rl/shoal/graph"
)

// stateCases try the rules for loops, writes and indices.
func stateCases() []Case {
	var cases []Case
	for _, rows := range []int{1, 5, 150} {
		cases = append(cases,
			Case{fmt.Sprint("writes of ", rows), 0, 0, func(k *Kit) { writes(k, rows) }},
			summing(fmt.Sprint("loops of ", rows), func(k *Kit) { loops(k, rows) }),
			summing(fmt.Sprint("layers over their inputs of ", rows), func(k *Kit) { layersOverTheirInputs(k, rows) }),
		)
	}
	return append(cases, Case{"host calls", 0, 0, hostCalls}, Case{"large tables", 0, 0, largeTables})
}

// largeTables are only looked up and written in part, by one index, so that seeds run side by side.
func largeTables(k *Kit) {
	for _, width := range []int{3, 4, 8, 15} {
		table, row, element := k.normal(1, 400, width), k.ints(-20, 420, 1), k.ints(0, 400*width, 1)
		k.Program(fmt.Sprint("width ", width), func(s *graph.Steps) {
			s.Block(func(b *graph.Block) { b.SetAt(table, b.Get(row).Add(1), b.Get(table).At(b.Get(row)).Neg()) })
			s.Block(func(b *graph.Block) {
				b.SetElements(table, b.Get(element), b.Get(table).Reshape(-1).At(b.Get(row)).Abs())
				k.keep(fmt.Sprint("an entry of ", width), b.Get(table).At(b.Get(row).Add(1)))
			})
		})
	}
}

// tally adds its argument to a sum for each element, which starts from the seed.
type tally struct {
	seeds []int
	sums  []float32
}

func (t *tally) Call(_ string, args, results [][]float32) error {
	for i, v := range args[0] {
		if i == len(t.sums) {
			t.sums = append(t.sums, float32(t.seeds[i*len(t.seeds)/len(args[0])]))
		}
		t.sums[i] += v
	}
	copy(results[0], t.sums)
	return nil
}

func (*tally) Close() error { return nil }

func hostCalls(k *Kit) {
	host := k.Service("tally", func(seeds []int) (graph.Host, error) { return &tally{seeds: seeds}, nil })
	x, log := k.ints(0, 9, 20), k.Float("log", 3, 20)
	k.Program("call", func(s *graph.Steps) {
		s.Reverse(3, func(t *graph.Buffer) {
			s.Block(func(b *graph.Block) {
				sums := b.Call(host, "add", []graph.Expr{b.Get(x).Add(b.Get(t))}, []int{20})[0]
				b.SetAt(log, b.Get(t), sums)
				b.Set(x, b.Get(x).Add(sums.Int()).Mod(10))
			})
		})
	})
}

func writes(k *Kit, rows int) {
	left, right, square := k.normal(1, rows, 3), k.normal(1, rows, 3), k.normal(1, 4, 4)
	column, shifted, count := k.normal(1, rows), k.normal(1, rows+1), k.Int("count")
	table, list, single := k.normal(1, 7, 3), k.ints(0, 99, 7), k.normal(1, 1)
	// These repeat, and some lie outside the table.
	indices, slot := k.ints(-2, 9, rows), k.ints(-1, 4)
	ring := k.normal(1, 4, rows, 3)
	k.block(func(b *graph.Block) {
		l, r, at := b.Get(left), b.Get(right), b.Get(indices)
		b.Set(left, r)
		b.Set(right, l)
		b.Set(square, b.Get(square).Transpose())
		b.Set(shifted, graph.Concat(0, b.Get(shifted).Slice(0, 1, rows+1), b.Get(column).Slice(0, 0, 1)))
		b.Set(column, b.Get(column).Neg())
		b.Set(count, b.Get(count).Add(1<<24+1))
		b.SetAt(table, at, l)
		b.SetAt(list, at, at.Add(b.Get(count)))
		b.SetAt(single, at, b.Get(column))
		b.SetAt(ring, b.Get(slot), b.Get(ring).At(b.Get(slot).Add(1)).Neg())
		b.Set(slot, b.Get(slot).Add(1))
		k.keep("before the writes", b.Get(table).At(at), b.Get(list).At(at), b.Get(column).Abs(), b.Get(ring).Reshape(-1, 3).At(at))
		k.keep("computed table", b.Get(table).Abs().At(at), b.Const([]float32{3, 1, 4, 1, 5, 9}, 3, 2).At(at))
	})
}

// layersOverTheirInputs stores a layer of one output in a buffer that it reads, as its input or for its gradient.
func layersOverTheirInputs(k *Kit, rows int) {
	input, output, weight := k.normal(1, rows, 1), k.normal(1, rows, 1), k.normal(1, 1, 1)
	gradient, weights := k.normal(1, rows, 3), k.normal(1, 3, 1)
	k.block(func(b *graph.Block) {
		b.Set(input, b.Get(input).MatMul(b.Get(weight)).ReLU())
		tanhSlope := b.Float(1).Sub(b.Get(output).Square())
		b.Set(output, tanhSlope.Mul(b.Get(gradient).MatMul(b.Get(weights))))
	})
}

// loops walks forward, stores each step, and scans back, as a rollout and its
// advantages do.
func loops(k *Kit, rows int) {
	const horizon = 6
	state, clock := k.normal(1, rows), k.Int("clock")
	path, scan, carry := k.Float("path", horizon, rows, 2), k.Float("scan", horizon, rows), k.Float("carry", rows)
	sum, lost := k.Float("sum", rows), k.Float("lost", rows)
	k.Program("walk", func(s *graph.Steps) {
		s.Loop(2, func(outer *graph.Buffer) {
			s.Loop(horizon, func(t *graph.Buffer) {
				s.Block(func(b *graph.Block) {
					next := b.Get(state).Mul(0.9).Add(b.Random("shock", b.Get(clock)).Normal(rows))
					b.Set(state, next)
					b.Set(clock, b.Get(clock).Add(1))
					b.SetAt(path, b.Get(t), graph.Stack(next, b.Get(outer).Float().Broadcast(rows)))
				})
			})
			s.Loop(0, func(*graph.Buffer) { s.Block(func(b *graph.Block) { b.Set(clock, -1) }) })
			s.Reverse(horizon, func(t *graph.Buffer) {
				s.Block(func(b *graph.Block) {
					later := b.Get(path).At(b.Get(t)).Sum(1).Add(b.Get(carry).Mul(0.5))
					b.Set(carry, later)
					b.SetAt(scan, b.Get(t), later.Sub(later.Mean()))
				})
			})
		})
	})
	// A plain float32 sum would drop every one of these terms.
	k.Program("compensated", func(s *graph.Steps) {
		s.Block(func(b *graph.Block) { b.Set(sum, 1<<24) })
		s.Loop(5, func(*graph.Buffer) {
			s.Block(func(b *graph.Block) {
				term := b.Float(0.75).Sub(b.Get(lost))
				total := b.Get(sum).Add(term)
				b.Set(lost, total.Sub(b.Get(sum)).Sub(term))
				b.Set(sum, total)
			})
		})
	})
}
