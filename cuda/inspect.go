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
}

// Inspect compiles a module for a card that need not be present, and reports on
// each program. It needs the gpu build and NVRTC, but no driver.
func Inspect(m *graph.Module, card Card) ([]Report, error) {
	compiler, err := driver.FindCompiler(driver.Driver{Cards: []Card{card}})
	if err != nil {
		return nil, explain(err)
	}
	return inspect(compiler, m, card)
}

func inspect(compiler *driver.Compiler, m *graph.Module, card Card) ([]Report, error) {
	module, layout, err := lower(m)
	if err != nil {
		return nil, err
	}
	options := append(slices.Clone(kernel.Options), "--ptxas-options=--verbose")
	var reports []Report
	for _, p := range module.Programs {
		k, err := layout.Kernel(p, card.SharedPerBlock)
		if err != nil {
			return nil, err
		}
		began := time.Now()
		_, log, err := compiler.Compile(k.Source, card.Arch, options)
		if err != nil {
			return nil, fmt.Errorf("compiling program %q: %w", p.Name, err)
		}
		reports = append(reports, Report{
			Program: p.Name, Source: k.Source, Threads: k.Threads, Seeds: layout.Lanes, SharedBytes: k.Shared,
			Registers: figure(log, "registers"), SpillBytes: figure(log, "bytes spill stores"), StackBytes: figure(log, "bytes stack frame"),
			CompileTime: time.Since(began), FLOPs: k.Cost.FLOPs, Bytes: k.Cost.Bytes, Barriers: k.Cost.Barriers,
		})
	}
	return reports, nil
}

// figure is the first number with the given unit in the log of ptxas, or -1.
func figure(log, unit string) int {
	if match := regexp.MustCompile(`(\d+) ` + unit).FindStringSubmatch(log); match != nil {
		if n, err := strconv.Atoi(match[1]); err == nil {
			return n
		}
	}
	return -1
}
