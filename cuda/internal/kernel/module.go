package kernel

import (
	_ "embed"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/shoal-rl/shoal/graph/ir"
)

var (
	//go:embed functions.cu
	functionsSource string
	//go:embed threads.cu
	threadsSource string
	//go:embed products.cu
	productsSource string
	//go:embed kernel.cu
	kernelSource string
)

// Name is the name of the function in every kernel. Its parameters are the
// addresses of the state, the scratch memory and the constants, and how many
// times to run the program, which must be at least once.
const Name = "run"

// Options are what NVRTC must be told. Without contraction a result does not
// depend on what the compiler chose to inline, and compensated sums survive.
var Options = []string{"--std=c++17", "--fmad=false", "--ftz=true", "--disable-warnings"}

// A Layout says where a module's data lies on a card. It is the same for all cards.
//
// The state is an array of groups of Lanes seeds, a group to a block. Word i of
// a buffer is at (Offsets[buffer] + i)·Lanes + lane within its group.
type Layout struct {
	Lanes   int
	Words   int // of state for each seed
	Offsets map[*ir.Buffer]int
	// Seed is one more buffer, which the host fills with each seed's number.
	Seed *ir.Buffer
	// Constants is the one array that all seeds share.
	Constants []uint32

	constants map[*ir.Node]int
}

// A Kernel is the code of one program.
type Kernel struct {
	Source  string
	Threads int
	Shared  int // bytes for each block
	Scratch int // words for each seed, which need no initial value
	Cost    Cost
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

// NewLayout lays out a planned module.
func NewLayout(m *ir.Module) (*Layout, error) {
	l := &Layout{
		Lanes: 1, Offsets: map[*ir.Buffer]int{}, constants: map[*ir.Node]int{},
		Seed: &ir.Buffer{Name: "the seed", Type: ir.Int, Index: len(m.Buffers)},
	}
	if m.OneRow && !slices.ContainsFunc(m.Blocks(), needsBlock) {
		l.Lanes = warp
	}
	for _, b := range append([]*ir.Buffer{l.Seed}, m.Buffers...) {
		l.Offsets[b] = l.Words
		l.Words += roundUp(b.Size(), vector)
	}
	l.Words = roundUp(l.Words, warp) // a whole number of cache lines
	for _, block := range m.Blocks() {
		for _, n := range block.Nodes {
			if n.Op == ir.Const {
				l.constants[n] = len(l.Constants)
				l.Constants = append(l.Constants, n.Data...)
				l.Constants = append(l.Constants, make([]uint32, roundUp(n.Size, vector)-n.Size)...)
			}
		}
	}
	if words := max(l.Words, len(l.Constants)); words > maxWords {
		return nil, fmt.Errorf("one seed needs %d MB on the GPU, and the limit is %d MB", words>>18, maxWords>>18)
	}
	return l, nil
}

// needsBlock reports whether a block of a one-row module is too much for one thread.
func needsBlock(b *ir.Block) bool {
	// Long arrays go to local memory, which the driver reserves for every thread
	// that the card can hold.
	const maxMatrix, maxLocal = 64, 2048
	local := 0
	for _, n := range b.Nodes {
		if !n.IsLeaf() && n.Size > unrolled {
			local += n.Size
		}
		if n.K*n.N > maxMatrix || local > maxLocal {
			return true
		}
	}
	return false
}

// Kernel writes one of the module's programs for cards that allow a block the
// given bytes of shared memory.
func (l *Layout) Kernel(p *ir.Program, sharedLimit int) (*Kernel, error) {
	g := &generator{layout: l, class: classify(p, l.Lanes), memory: newMemory(l)}
	g.program(p)
	shared, scratch := g.memory.place(g.class.sharedBytes(sharedLimit) / 4 / l.Lanes)
	if scratch > maxWords {
		return nil, fmt.Errorf("program %q needs %d MB of GPU memory for one seed's intermediate values, and the limit is %d MB",
			p.Name, scratch>>18, maxWords>>18)
	}
	k := &Kernel{Threads: g.class.threads * l.Lanes, Shared: 4 * shared * l.Lanes, Scratch: roundUp(scratch, warp)}
	steps := g.program(p)
	w := writer{depth: 1, barriers: l.Lanes == 1}
	w.text(g.memory.declarations())
	w.steps(steps, 1)
	k.Cost = w.cost

	var source strings.Builder
	rotations := strings.ReplaceAll(strings.Trim(fmt.Sprint(ir.ThreefryRotations), "[]"), " ", ", ")
	for _, macro := range [][2]any{
		{"THREADS", k.Threads}, {"RESIDENT_BLOCKS", g.class.blocks}, {"LANES", l.Lanes}, {"BATCH", batch},
		{"STATE_WORDS", l.Words}, {"SCRATCH_WORDS", k.Scratch},
		{"FLUSH_BELOW", floatLiteral(ir.FlushBelow)}, {"MAX_TO_INT", floatLiteral(ir.MaxToInt)},
		{"THREEFRY_ROUNDS", ir.ThreefryRounds}, {"THREEFRY_ROTATIONS", rotations}, {"THREEFRY_PARITY", unsigned(ir.ThreefryParity)},
		{"PERMUTE_ROUNDS", ir.PermuteRounds}, {"PERMUTE_MIN_BITS", ir.PermuteMinBits}, {"PERMUTE_STEP", unsigned(ir.PermuteStep)},
		{"PERMUTE_MIX1", unsigned(ir.PermuteMix1)}, {"PERMUTE_MIX2", unsigned(ir.PermuteMix2)},
	} {
		fmt.Fprintf(&source, "#define %v %v\n", macro[0], macro[1])
	}
	for _, part := range []string{functionsSource, threadsSource, productsSource, strings.Replace(kernelSource, "PROGRAM\n", w.code.String(), 1)} {
		source.WriteString("\n" + part)
	}
	k.Source = source.String()
	return k, nil
}

func unsigned(word uint32) string { return fmt.Sprintf("%#xu", word) }

func ceilDiv(n, d int) int { return (n + d - 1) / d }
func roundUp(n, d int) int { return ceilDiv(n, d) * d }
