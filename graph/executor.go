package graph

import (
	"errors"
	"math"
	"time"
)

// ErrOutOfMemory is wrapped by the error of a session that does not fit on its
// device. The executor is still usable, and fewer seeds may fit.
var ErrOutOfMemory = errors.New("the GPU is out of memory")

// An Executor runs modules for many seeds. It knows operations, and nothing of
// what the programs are for.
type Executor interface {
	// Name says which device and set of kernels compute, such as "cpu (avx2)".
	Name() string
	// Workers is the number of sessions that compute at once: cores or cards.
	Workers() int
	// Load compiles a module. It is safe for concurrent use.
	Load(m *Module) (Machine, error)
}

// A Concurrent executor has workers that each serve several sessions at once, as a
// GPU does. Their waves together should be no more than one full wave.
type Concurrent interface {
	// Sessions is the most that a worker should be given at once.
	Sessions() int
}

// A Precision says how an executor computes matrix products. All else is float32.
type Precision string

// The precisions. TF32 rounds the factors to 10 bits of mantissa, and adds in float32.
const (
	Float32 Precision = "float32"
	TF32    Precision = "tf32"
)

// PrecisionOf is Float32, unless the executor has a method Precision that says otherwise.
func PrecisionOf(e Executor) Precision {
	if e, ok := e.(interface{ Precision() Precision }); ok {
		return e.Precision()
	}
	return Float32
}

// A Machine is a module compiled for one executor.
type Machine interface {
	// Wave is the most seeds that one session holds. Fewer are always allowed,
	// and no result depends on how the seeds are grouped.
	Wave() int
	// Start gives each seed its own zeroed buffers. A worker, from 0 to
	// Workers()-1, has at most one open session on a machine unless the executor is
	// [Concurrent]; different workers may call Start and use their sessions concurrently.
	Start(worker int, seeds []int) (Session, error)
	// Close frees the compiled code. Close every session first.
	Close() error
}

// A Session holds the buffers of one wave of seeds.
//
// Buffer contents travel as 32-bit words: seed after seed, each in row-major
// order. [Floats] and [Words] convert them.
type Session interface {
	// Run runs a program the given number of times, for every seed, and returns
	// when that is done.
	Run(p *Program, times int) error
	// Read copies a buffer of every seed to the host.
	Read(b *Buffer) ([]uint32, error)
	// Write replaces a buffer of every seed.
	Write(b *Buffer, words []uint32) error
	// Close frees the buffers.
	Close() error
}

// A Paced session shares its launches with others. They keep in step only if all
// ask for the same number of runs at a time.
type Paced interface {
	// Chunk is that number, as [NextChunk] gives it for the shared launches.
	Chunk(p *Program) int
}

// NextChunk is how many times to run a program in one call, given what the last call
// did. It grows until a call takes about a tenth of a second: long beside a kernel
// launch, and short for someone who pressed Ctrl-C.
func NextChunk(times int, took time.Duration) int {
	const target, fastestGrowth = 100 * time.Millisecond, 8
	growth := min(fastestGrowth, float64(target)/float64(max(took, 1)))
	return max(1, int(growth*float64(times)))
}

// Floats reads words as float32 values.
func Floats(words []uint32) []float32 {
	values := make([]float32, len(words))
	for i, w := range words {
		values[i] = math.Float32frombits(w)
	}
	return values
}

// Words is the inverse of [Floats].
func Words(values []float32) []uint32 {
	words := make([]uint32, len(values))
	for i, v := range values {
		words[i] = math.Float32bits(v)
	}
	return words
}

// Ints reads words as int32 values.
func Ints(words []uint32) []int32 {
	values := make([]int32, len(words))
	for i, w := range words {
		values[i] = int32(w)
	}
	return values
}
