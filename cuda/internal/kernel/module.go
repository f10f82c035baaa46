package kernel

import (
	_ "embed"
	"fmt"
	"math"
	"strings"

	"github.com/shoal-rl/shoal/graph/ir"
)

var (
	//go:embed ptx.cu
	ptxSource string
	//go:embed functions.cu
	functionsSource string
	//go:embed threads.cu
	threadsSource string
	//go:embed products.cu
	productsSource string
	//go:embed kernel.cu
	kernelSource string
)

// Name is the name of the function in every kernel. kernel.cu has its parameters.
const Name = "run"

// Options are what NVRTC must be told. Without contraction a result does not
// depend on what the compiler chose to inline, and compensated sums survive.
var Options = []string{"--std=c++17", "--fmad=false", "--ftz=true", "--disable-warnings"}

// A Target is all that the code for a card depends on, but its architecture.
type Target struct {
	SharedLimit int // bytes for a block
	// TensorCores runs the larger products in TF32.
	TensorCores bool
	// Sliced lets a launch start and end between any two blocks of a program, for a
	// card whose driver ends long launches. It changes no result.
	Sliced bool
}

// A Kernel is the code of one program.
type Kernel struct {
	Source  string
	Threads int
	Shared  int // bytes for each block
	Scratch int // words for each seed, which need no initial value
	// Resident is how many blocks should fit on a multiprocessor.
	Resident int
	// Work is a high estimate of the nanoseconds that one run of the program takes
	// on a slow card. It is the unit in which a sliced launch is told where to start and end.
	Work int64
	Cost Cost
}

// A Cost is what one run of a program takes for one seed.
type Cost struct {
	FLOPs float64
	// Bytes counts reads and writes outside shared memory, caches or not.
	Bytes    float64
	Barriers float64
}

const (
	warp = 32
	// vector is the number of words in the widest load, to which arrays are aligned.
	vector = 4
	// maxWords keeps the bytes from one group to the next within what a copy can stride.
	maxWords = math.MaxInt32 / 4
	// unrolled is the longest loop that is unrolled, and so the longest array in registers.
	unrolled = 32
)

// Kernels writes the programs of the module that was laid out, in their order.
func (l *Layout) Kernels(m *ir.Module, target Target) ([]*Kernel, error) {
	kernels := make([]*Kernel, len(m.Programs))
	for i, p := range m.Programs {
		var err error
		if kernels[i], err = l.kernel(p, target); err != nil {
			return nil, err
		}
	}
	return kernels, nil
}

func (l *Layout) kernel(p *ir.Program, target Target) (*Kernel, error) {
	g := &generator{layout: l, target: target, class: classify(p, l.Lanes), memory: newMemory(l)}
	g.program(p)
	if target.Sliced && g.longest > longestBlock {
		return nil, fmt.Errorf("one step of program %q could outlast the watchdog of a card that drives a display; "+
			"use smaller batches or layers, another card, or --device cpu", p.Name)
	}
	sharedBytes, resident := g.class.sharedBytes(target.SharedLimit)
	shared, scratch := g.memory.place(sharedBytes / 4 / l.Lanes)
	if scratch > maxWords {
		return nil, fmt.Errorf("program %q needs %d MB of GPU memory for one seed's intermediate values, and the limit is %d MB; "+
			"make hidden, window, batch, envs or horizon smaller",
			p.Name, scratch>>18, maxWords>>18)
	}
	steps, work := g.program(p)
	k := &Kernel{
		Threads: g.class.threads * l.Lanes, Shared: 4 * shared * l.Lanes, Scratch: roundUp(scratch, warp),
		Resident: resident, Work: work,
	}
	w := writer{code: new(strings.Builder), depth: 1, barriers: l.Lanes == 1}
	w.steps(steps, 1)
	k.Cost = w.cost

	var source strings.Builder
	rotations := strings.ReplaceAll(strings.Trim(fmt.Sprint(ir.ThreefryRotations), "[]"), " ", ", ")
	for _, macro := range [][2]any{
		{"THREADS", k.Threads}, {"RESIDENT_BLOCKS", g.class.blocks}, {"LANES", l.Lanes},
		{"STATE_WORDS", l.Words}, {"SCRATCH_WORDS", k.Scratch},
		{"FLUSH_BELOW", floatLiteral(ir.FlushBelow)}, {"MAX_TO_INT", floatLiteral(ir.MaxToInt)},
		{"THREEFRY_ROUNDS", ir.ThreefryRounds}, {"THREEFRY_ROTATIONS", rotations}, {"THREEFRY_PARITY", unsigned(ir.ThreefryParity)},
		{"PERMUTE_ROUNDS", ir.PermuteRounds}, {"PERMUTE_MIN_BITS", ir.PermuteMinBits}, {"PERMUTE_STEP", unsigned(ir.PermuteStep)},
		{"PERMUTE_MIX1", unsigned(ir.PermuteMix1)}, {"PERMUTE_MIX2", unsigned(ir.PermuteMix2)},
	} {
		fmt.Fprintf(&source, "#define %v %v\n", macro[0], macro[1])
	}
	frame := strings.NewReplacer("FUNCTIONS\n", w.functions.String(), "PROGRAM\n", w.code.String()).Replace(kernelSource)
	for _, part := range []string{ptxSource, functionsSource, threadsSource, productsSource, frame} {
		source.WriteString("\n" + part)
	}
	k.Source = source.String()
	return k, nil
}

func unsigned(word uint32) string { return fmt.Sprintf("%#xu", word) }

func ceilDiv(n, d int) int { return (n + d - 1) / d }
func roundUp(n, d int) int { return ceilDiv(n, d) * d }
