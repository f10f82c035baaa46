// Package conformance holds an executor to the reference executor: on every
// element-wise function, on awkward shapes, on the rules for loops and writes,
// and on seeded random programs with their gradients.
package conformance

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/graph/ir"
)

// A Case is a module whose programs every executor must run to the same effect.
type Case struct {
	Name string
	// A float may differ from the reference's by Tolerance times the larger of
	// its own magnitude and Floor. Integers are exact.
	Tolerance, Floor float64
	build            func(k *Kit)
}

// sumTolerance allows for float32 sums of some hundred terms in another order.
const sumTolerance = 5e-5

// tf32Tolerance allows for factors that are rounded to 10 bits, and for a tanh that
// is as rough, through a few layers and back.
const tf32Tolerance = 5e-3

// At returns the case as it is checked at a precision. Only the tolerance of sums grows.
func (c Case) At(precision graph.Precision) Case {
	if precision != graph.TF32 || c.Tolerance < sumTolerance {
		return c
	}
	build := c.build
	c.Tolerance = max(c.Tolerance, tf32Tolerance)
	c.build = func(k *Kit) {
		k.smooth = true
		build(k)
	}
	return c
}

// Cases returns the fixed cases followed by that many random programs.
func Cases(random int) []Case {
	cases := slices.Concat(functionCases(), shapeCases(), stateCases(), networkCases(), policyCases())
	for i := range random {
		cases = append(cases, RandomCase(uint64(i)))
	}
	return cases
}

// Quick returns a few small cases that between them use most of an executor.
func Quick() []Case {
	return []Case{
		{"exact functions", 0, 0, func(k *Kit) { exactFunctions(k, 200) }},
		{"rounded functions", 2e-6, 1e-30, func(k *Kit) { roundedFunctions(k, 200) }},
		{"whole products", 0, 0, func(k *Kit) { wholeProducts(k, 20, 96, 112) }},
		summing("loops", func(k *Kit) { loops(k, 5) }),
		summing("a training step", func(k *Kit) { training(k, 64, []int{2, 64, 64, 3}) }),
	}
}

// A Kit is a case's module, with the buffers that the host fills.
type Kit struct {
	*graph.Module
	programs []*graph.Program
	inputs   map[*graph.Buffer]func(r *rand.Rand, i int) uint32
	// smooth leaves ReLU out of training steps. Coarse rounding takes a few of its
	// inputs across zero, which changes a gradient by far more than the rounding.
	smooth bool
}

// Build makes the case's module afresh.
func (c Case) Build() *Kit {
	k := &Kit{Module: graph.NewModule(), inputs: map[*graph.Buffer]func(*rand.Rand, int) uint32{}}
	c.build(k)
	return k
}

func (k *Kit) fresh() string { return fmt.Sprint("b", len(k.Buffers())) }

// floats declares a buffer that starts with the values that draw gives.
func (k *Kit) floats(draw func(r *rand.Rand, i int) float64, shape ...int) *graph.Buffer {
	b := k.Float(k.fresh(), shape...)
	k.inputs[b] = func(r *rand.Rand, i int) uint32 { return ir.Word(draw(r, i)) }
	return b
}

// normal declares a buffer of normal values with the given deviation.
func (k *Kit) normal(deviation float64, shape ...int) *graph.Buffer {
	return k.floats(func(r *rand.Rand, _ int) float64 { return deviation * r.NormFloat64() }, shape...)
}

// ints declares a buffer of integers from low to high.
func (k *Kit) ints(low, high int, shape ...int) *graph.Buffer {
	b := k.Int(k.fresh(), shape...)
	k.inputs[b] = func(r *rand.Rand, _ int) uint32 { return uint32(low + r.IntN(high-low+1)) }
	return b
}

// Program declares a program that [Kit.Run] runs.
func (k *Kit) Program(name string, build func(s *graph.Steps)) {
	k.programs = append(k.programs, k.Module.Program(name, build))
}

// block declares a program of one block.
func (k *Kit) block(build func(b *graph.Block)) {
	k.Program(k.fresh(), func(s *graph.Steps) { s.Block(build) })
}

// keep stores values in new buffers, to be compared.
func (k *Kit) keep(label string, values ...graph.Expr) {
	for _, x := range values {
		declare := k.Float
		if x.Type() == ir.Int {
			declare = k.Int
		}
		x.Block().Set(declare(label+" "+k.fresh(), x.Shape()...), x)
	}
}

// Input is what the host writes to a seed's buffer before the run, or nil.
func (k *Kit) Input(b *graph.Buffer, seed int) []uint32 {
	draw := k.inputs[b]
	if draw == nil {
		return nil
	}
	r := rand.New(rand.NewPCG(uint64(seed), uint64(b.Index)))
	words := make([]uint32, b.Size())
	for i := range words {
		words[i] = draw(r, i)
	}
	return words
}

// Run fills the inputs, runs each program twice, and returns every buffer of
// every seed. It puts at most wave seeds in a session.
func (k *Kit) Run(e graph.Executor, seeds []int, wave int) (buffers [][]uint32, err error) {
	machine, err := e.Load(k.Module)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, machine.Close()) }()
	buffers = make([][]uint32, len(k.Buffers()))
	for seeds := range slices.Chunk(seeds, min(wave, machine.Wave())) {
		session, err := machine.Start(0, seeds)
		if err != nil {
			return nil, err
		}
		if err := errors.Join(k.runWave(session, seeds, buffers), session.Close()); err != nil {
			return nil, err
		}
	}
	return buffers, nil
}

func (k *Kit) runWave(session graph.Session, seeds []int, buffers [][]uint32) error {
	for b := range k.inputs {
		var words []uint32
		for _, seed := range seeds {
			words = append(words, k.Input(b, seed)...)
		}
		if err := session.Write(b, words); err != nil {
			return err
		}
	}
	for _, p := range k.programs {
		if err := session.Run(p, 2); err != nil {
			return err
		}
	}
	for i, b := range k.Buffers() {
		words, err := session.Read(b)
		if err != nil {
			return err
		}
		buffers[i] = append(buffers[i], words...)
	}
	return nil
}

// Check reports where an executor departs from the reference on a case, or gives
// a seed other bits when it runs alone than when it runs beside others.
func (c Case) Check(e graph.Executor) error {
	c = c.At(graph.PrecisionOf(e))
	k := c.Build()
	seeds := []int{5, 0, 1<<20 + 3}
	want, err := k.Run(graph.Reference(1), seeds, 1)
	if err != nil {
		return fmt.Errorf("the reference: %w", err)
	}
	together, err := k.Run(e, seeds, len(seeds))
	if err != nil {
		return err
	}
	alone, err := k.Run(e, seeds[2:], 1)
	if err != nil {
		return err
	}
	for i, b := range k.Buffers() {
		if err := c.Compare(b, together[i], want[i]); err != nil {
			return err
		}
		if err := (Case{}).Compare(b, alone[i], together[i][2*b.Size():]); err != nil {
			return fmt.Errorf("a seed alone differs from that seed among others: %w", err)
		}
	}
	return nil
}

// Compare reports the first element of a buffer that is beyond the tolerance.
// The zero Case allows no difference.
func (c Case) Compare(b *graph.Buffer, got, want []uint32) error {
	if len(got) != len(want) {
		return fmt.Errorf("buffer %q has %d words, want %d", b.Name, len(got), len(want))
	}
	for i := range want {
		var g, w any = int32(got[i]), int32(want[i])
		ok := got[i] == want[i]
		if b.Type == ir.Float {
			x := float64(math.Float32frombits(got[i]))
			y := float64(math.Float32frombits(want[i]))
			near := !math.IsInf(y, 0) && math.Abs(x-y) <= c.Tolerance*max(math.Abs(y), c.Floor)
			g = x
			w = y
			ok = ok || near || math.IsNaN(x) && math.IsNaN(y)
		}
		if !ok {
			return fmt.Errorf("buffer %q%v, element %d of seed slot %d: got %v, want %v",
				b.Name, b.Shape, i%b.Size(), i/b.Size(), g, w)
		}
	}
	return nil
}
