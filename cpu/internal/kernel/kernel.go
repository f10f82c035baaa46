// Package kernel holds the inner loops of the CPU executor: plain Go for every
// processor, and twins in AVX2, AVX-512 and NEON that ../gen writes.
//
// Kernels work on tiles. A tile holds each feature of some rows in a run of
// lanes, one row to a lane, so that a layer three units wide fills the vector
// unit as well as one of 64. Lanes come in vectors of [Lanes]; there is no scalar
// tail. The assembly sets add in the same order, and give the same bits.
package kernel

import "unsafe"

//go:generate go run ../gen

// Lanes is the number of words in a vector: a cache line, whatever the registers.
const Lanes = 16

// A Func does one call for one tile of a stage.
type Func func(c *Call, tile int)

// An Operand is memory that a call reads or writes.
type Operand struct {
	Ptr unsafe.Pointer
	// TileStride is the number of words from one tile to the next: 0 for scratch.
	TileStride int32
	// Wrap masks the position in an argument of a map, which repeats its start:
	// −1 for no repeat, or a power of two less one, of at least a vector. A chain's scalar has 0.
	Wrap int32
}

// Start says what a product adds its terms to.
type Start uint8

// The starts of a product.
const (
	Zero     Start = iota
	Bias           // C[i]
	LaneBias       // the lanes at C
	Running        // Dst
	Opening        // Zero on tile 0, and Running after it
)

// Finish says what a product does to its sums before it stores them.
type Finish uint8

// The finishes of a product. D is laid out as Dst is.
const (
	Plain    Finish = iota
	ReLU            // ir.ReLU of the sum
	ReLUGrad        // ir.ReLUGrad of D and the sum
	TanhGrad        // ir.TanhGrad of D and the sum
)

// A Call is a kernel with its arguments. Each kernel says what they mean.
// Strides are in words: AI is that of index i in A.
type Call struct {
	Run             Func
	Dst, A, B, C, D Operand
	M, N, K         int32
	AI, AK, BJ, BK  int32
	DstI, DstJ      int32
	Start           Start
	Finish          Finish

	op      op
	formula Formula // of a map
	product uint8   // which of the set's
}

// A Set is one implementation of the arithmetic kernels.
type Set struct {
	Name string
	// steps, unless nil, run maps and small moves: see [Set.Fuse].
	steps *steps
	// Products lists the products by falling width. The last serves any number of outputs, and its width divides Lanes.
	Products []Product
	// Lanewise sets the vector Dst[i·DstI + j·DstJ], for i < M and j < N, to the
	// sum over k < K of the vectors A[i·AI + k·AK]·B[j·BJ + k·BK].
	Lanewise Func
	// Dots sets the word Dst[i·N + j] to its Start plus the lanes of that same sum.
	Dots Func
	// Transpose sets Dst[j·DstJ + i] to A[i·AI + j], for i < M and j < N, which
	// are multiples of 8.
	Transpose Func
	// Splat fills the N lanes at Dst[i·N] with A[offset i], for the M offsets at C.
	Splat Func
	// Pick fills them with the lanes at A[offset i].
	Pick Func
	// Gather fills the tile Dst from the table A, as [Scatter] does the reverse.
	// It may round N up to whole vectors.
	Gather Func
	// Entries is Gather for one index in each row, and entries of at least [FewestEntryWords] adjacent words.
	Entries Func
	// Burn does K rounds of BurnFLOPs operations, as fast as the processor can.
	// The plain set has none.
	Burn Func
}

// BurnFLOPs is the work in one round of Burn: a multiplication and an addition
// on twelve vectors.
const BurnFLOPs = 2 * 12 * Lanes

// Sets lists the sets that this processor can run, the fastest first and plain
// Go last.
func Sets() []*Set { return append(vectorSets(), plain()) }

type vector = [Lanes]float32

// at is the address of word i of the operand in a tile.
func (o *Operand) at(tile, i int) unsafe.Pointer {
	return unsafe.Add(o.Ptr, 4*(tile*int(o.TileStride)+i))
}

func (o *Operand) vector(tile, i int) *vector { return (*vector)(o.at(tile, i)) }

func (o *Operand) float(tile, i int) *float32 { return (*float32)(o.at(tile, i)) }

func (o *Operand) word(tile, i int) *uint32 { return (*uint32)(o.at(tile, i)) }

// offsets reads the table of M offsets at C.
func (c *Call) offsets() []int32 { return unsafe.Slice((*int32)(c.C.Ptr), c.M) }
