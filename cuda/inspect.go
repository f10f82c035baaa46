package cuda

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/shoal-rl/shoal/cuda/internal/driver"
	"github.com/shoal-rl/shoal/cuda/internal/kernel"
	"github.com/shoal-rl/shoal/graph"
)

// Cards to give [Inspect].
var (
	A100 = Card{Name: "A100", Arch: 80, SharedPerBlock: 163 << 10}
	H100 = Card{Name: "H100", Arch: 90, SharedPerBlock: 227 << 10}
)

// A Report describes the kernel of one program. Each call of Session.Run is one
// launch of it, whatever the number of seeds and of times.
type Report struct {
	Program string
	Source  string // the CUDA C

	Threads     int // in a block
	Seeds       int // in a block
	SharedBytes int // of a block
	// Registers, and the bytes of spill stores and of local memory, are a thread's.
	Registers, SpillBytes, StackBytes int
	CompileTime                       time.Duration

	// These are counted for one seed and one run of the program. Bytes are reads and
	// writes outside shared memory, whether or not a cache serves them.
	FLOPs, Bytes, Barriers float64

	compiler *driver.Compiler
	arch     int
}

// Inspect is [InspectAt] for float32.
func Inspect(m *graph.Module, card Card) ([]Report, error) { return InspectAt(m, card, graph.Float32) }

// InspectAt compiles a module for a card that need not be present, and reports on
// each program. It needs the gpu build and NVRTC, but no driver.
func InspectAt(m *graph.Module, card Card, precision graph.Precision) ([]Report, error) {
	compiler, err := driver.FindCompiler(driver.Driver{Cards: []Card{card}})
	if err != nil {
		return nil, explain(err)
	}
	return inspect(compiler, m, card, precision)
}

func inspect(compiler *driver.Compiler, m *graph.Module, card Card, precision graph.Precision) ([]Report, error) {
	module, layout, err := lower(m)
	if err != nil {
		return nil, err
	}
	kernels, err := layout.Kernels(module, target(card, precision))
	if err != nil {
		return nil, err
	}
	options := append(slices.Clone(kernel.Options), "--ptxas-options=--verbose")
	var reports []Report
	for i, k := range kernels {
		p := module.Programs[i]
		began := time.Now()
		_, log, err := compiler.Compile(k.Source, card.Arch, options)
		if err != nil {
			return nil, fmt.Errorf("compiling program %q: %w", p.Name, err)
		}
		reports = append(reports, Report{
			Program: p.Name, Source: k.Source, Threads: k.Threads, Seeds: layout.Lanes, SharedBytes: k.Shared,
			Registers: total(log, "registers"), SpillBytes: total(log, "bytes spill stores"), StackBytes: total(log, "bytes stack frame"),
			CompileTime: time.Since(began), FLOPs: k.Cost.FLOPs, Bytes: k.Cost.Bytes, Barriers: k.Cost.Barriers,
			compiler: compiler, arch: card.Arch,
		})
	}
	return reports, nil
}

// total adds up the numbers with the given unit in the log of ptxas, which has some
// for every function of a kernel. It is -1 if there are none.
func total(log, unit string) int {
	matches := regexp.MustCompile(`(\d+) `+unit).FindAllStringSubmatch(log, -1)
	if matches == nil {
		return -1
	}
	sum := 0
	for _, match := range matches {
		n, _ := strconv.Atoi(match[1]) // which is digits
		sum += n
	}
	return sum
}
