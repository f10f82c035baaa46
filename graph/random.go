package graph

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"github.com/shoal-rl/shoal/graph/ir"
)

// A Draw is a source for one array of random numbers. Element i is a function of
// the seed, the purpose, the step and i, and of nothing else: not of the module,
// the other draws or the executor.
type Draw struct {
	block   *Block
	purpose string
	step    Expr
	shared  bool
}

// Random names a draw. The step is an integer scalar that differs each time the
// block runs, such as a counter. A module uses a purpose once, since two draws
// with one purpose would be the same numbers; two modules use the same purpose to
// see the same numbers.
func (b *Block) Random(purpose string, step Operand) Draw {
	at := b.operand(step, ir.Int)
	if at.Size() != 1 {
		failf("the step of %q is a scalar, not of shape %v", purpose, at.Shape())
	}
	return Draw{block: b, purpose: b.module.drawPrefix + purpose, step: at.Reshape()}
}

// Shared makes the draw the same for every seed, and unlike any seed's own.
func (d Draw) Shared() Draw {
	d.shared = true
	return d
}

// Redraw lets the block use the purposes of earlier blocks, and so draw their numbers again.
func (b *Block) Redraw() { b.redraws = true }

// bits draws words.
func (d Draw) bits(shape []int) Expr {
	b := d.block
	key := purposeKey(d.purpose)
	if other, taken := b.module.purposes[key]; taken && (!b.redraws || other != d.purpose) {
		failf("the random purpose %q gives the same numbers as the earlier %q; name each draw differently", d.purpose, other)
	}
	b.module.purposes[key] = d.purpose

	seed := b.Int(-1)
	if !d.shared {
		seed = b.leaf("", ir.Int, nil, leaf{op: ir.Seed})
	}
	element := b.Iota(ir.Size(shape)).Reshape(shape...)
	return mapped(ir.Threefry, seed, b.Int(int(int32(key))), d.step, element)
}

// Uniform draws from [0, 1), in steps of 2⁻²⁴.
func (d Draw) Uniform(shape ...int) Expr { return mapped(ir.Uniform, d.bits(shape)) }

// Normal draws from the standard normal distribution, out to 5.3 deviations.
func (d Draw) Normal(shape ...int) Expr { return mapped(ir.Normal, d.bits(shape)) }

// Below draws integers from 0 to n−1, for a positive n.
func (d Draw) Below(n Operand, shape ...int) Expr {
	return mapped(ir.Below, d.bits(shape), d.block.operand(n, ir.Int))
}

// Categorical draws a position of the last axis for each row of weights, which
// are not negative and need not add up to 1. A weight of 0 is never drawn.
func (d Draw) Categorical(weights Expr) Expr {
	n := weights.Dim(-1)
	running := []Expr{weights.Column(0)}
	for i := 1; i < n; i++ {
		running = append(running, running[i-1].Add(weights.Column(i)))
	}
	point := d.Uniform(running[0].Shape()...).Mul(running[n-1])
	passed := d.block.Zeros(point.Shape()...)
	for _, sum := range running[:n-1] {
		passed = passed.Add(sum.Le(point))
	}
	return passed.Int()
}

// Permute maps integers from 0 to n−1 through a random permutation of that range,
// which the step selects. It shuffles without a sort or a table.
func (d Draw) Permute(index Expr, n Operand) Expr {
	return mapped(ir.Permute, d.block.operand(index, ir.Int), d.bits(nil), d.block.operand(n, ir.Int))
}

// Uniforms expands each of some integer keys into an array of the given shape, drawn
// from [0, 1). The numbers depend on the key, the purpose and their place alone, so
// whoever keeps a key can have them again, in any block and in any order of the keys.
func (x Expr) Uniforms(purpose string, shape ...int) Expr {
	b := x.block
	keys := x.as(ir.Int).Reshape(slices.Concat(x.Shape(), slices.Repeat([]int{1}, len(shape)))...)
	element := b.Iota(ir.Size(shape)).Reshape(shape...)
	// No seed is −2, so these are unlike any draw's numbers.
	return mapped(ir.Uniform, mapped(ir.Threefry, b.Int(-2), b.Int(int(int32(purposeKey(purpose)))), keys, element))
}

func purposeKey(purpose string) uint32 {
	digest := sha256.Sum256([]byte(purpose))
	return binary.LittleEndian.Uint32(digest[:])
}
