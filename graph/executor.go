package graph

import (
	"errors"
	"math"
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

// A Machine is a module compiled for one executor.
type Machine interface {
	// Wave is the most seeds that one session holds. Fewer are always allowed,
	// and no result depends on how the seeds are grouped.
	Wave() int
	// Start gives each seed its own zeroed buffers. A worker, from 0 to
	// Workers()-1, has at most one open session on a machine; different
	// workers may call Start and use their sessions concurrently.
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
