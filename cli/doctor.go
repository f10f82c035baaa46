package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	features "golang.org/x/sys/cpu"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/cuda"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/conformance"
	"github.com/shoal-rl/shoal/study/memory"
)

func newDoctor() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Show what this machine can compute with, and check it",
		Long: `Show the processor's features and the NVIDIA driver, NVRTC and cards that are
found, with the remedy for whatever is missing. Then run a few small programs on
each executor, and compare the results with the reference executor's.

Exit status: 0 if every executor that is present is right, and 1 if one is not.
A missing GPU is no failure.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			d := doctor{out: cmd.OutOrStdout()}
			d.line("shoal", "%s", build())
			d.line("memory", "%s", memory.Available())
			d.examineCPU()
			d.examineGPU()
			if d.faulty {
				return failure{errors.New("an executor failed its check; do not trust its results")}
			}
			return nil
		},
	}
}

type doctor struct {
	out    io.Writer
	faulty bool
}

func (d *doctor) line(label, format string, args ...any) {
	fmt.Fprintf(d.out, "%-8s %s\n", label, fmt.Sprintf(format, args...))
}

func (d *doctor) examineCPU() {
	var found []string
	for _, f := range []struct {
		name string
		has  bool
	}{
		{"AVX2", features.X86.HasAVX2},
		{"FMA", features.X86.HasFMA},
		{"AVX-512", features.X86.HasAVX512F},
		{"NEON", features.ARM64.HasASIMD},
	} {
		if f.has {
			found = append(found, f.name)
		}
	}
	executors := cpu.All(0)
	fmt.Fprintln(d.out)
	d.line("cpu", "%s; %s", count(executors[0].Workers(), "core"), cmp.Or(strings.Join(found, ", "), "no vector features"))
	d.line("uses", "%s", executors[0].Name())
	if len(executors) == 1 {
		d.line("missing", "vector kernels for this processor; plain Go is right, but many times slower")
		d.line("remedy", "use an x86-64 processor with AVX2 and FMA, an arm64 one, or a GPU")
	}
	for _, e := range executors {
		d.check(e)
	}
}

func (d *doctor) examineGPU() {
	found := cuda.Diagnose()
	fmt.Fprintln(d.out)
	if !cuda.Built {
		d.line("gpu", "not in this build")
	} else {
		d.line("driver", "%s", ifFound(found.Driver, "for CUDA up to "+found.Driver))
		d.line("nvrtc", "%s", ifFound(found.NVRTC, found.NVRTC+" at "+found.NVRTCPath))
	}
	for i, card := range found.Cards {
		d.line(fmt.Sprint("card ", i), "%s, sm_%d, %d MB, %d KB of shared memory for a block",
			card.Name, card.Arch, card.Memory>>20, card.SharedPerBlock>>10)
	}
	for _, p := range found.Problems {
		d.line("missing", "%s", p.Reason)
		d.line("remedy", "%s", p.Remedy)
	}
	if len(found.Problems) > 0 {
		return
	}
	d.examineCards(graph.Float32)
	if slices.ContainsFunc(found.Cards, cuda.HasTensorCores) {
		d.examineCards(graph.TF32)
	}
}

// examineCards finds fault only with a card that computes wrongly, and not with one that is busy or full.
func (d *doctor) examineCards(precision graph.Precision) {
	gpu, err := cuda.OpenAt(precision)
	passedOver := []error{err}
	if err == nil {
		d.check(gpu)
		passedOver = gpu.PassedOver
		if err := gpu.Close(); err != nil {
			d.fault("cuda", err)
		}
	}
	for _, why := range passedOver {
		if errors.Is(why, cuda.ErrSelfCheck) {
			d.fault("cuda at "+string(precision), why)
		} else {
			d.line("unused", "at %s, %v", precision, why)
		}
	}
}

func ifFound(version, description string) string {
	if version == "" {
		return "none found"
	}
	return description
}

func (d *doctor) check(e graph.Executor) {
	for _, c := range conformance.Quick() {
		if err := c.Check(e); err != nil {
			d.fault(e.Name(), fmt.Errorf("%s: %w", c.Name, err))
			return
		}
	}
	d.line("check", "%s agrees with the reference", e.Name())
}

func (d *doctor) fault(name string, err error) {
	d.faulty = true
	d.line("check", "%s FAILED: %v", name, err)
	d.line("remedy", "choose another --device, and report this output as a bug")
}
