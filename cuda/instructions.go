package cuda

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"

	"github.com/shoal-rl/shoal/cuda/internal/kernel"
	"github.com/shoal-rl/shoal/cuda/internal/sass"
)

// Instructions counts what the warps of one seed issue, by opcode.
type Instructions = sass.Counts

// CountInstructions counts the machine instructions of one trip of the kernel's
// costliest loop: for a learner, one update. It needs the path of NVIDIA's nvdisasm.
func (r Report) CountInstructions(nvdisasm string) (counts Instructions, err error) {
	image, _, err := r.compiler.Compile(r.Source, r.arch, append(slices.Clone(kernel.Options), "--generate-line-info"))
	if err != nil {
		return nil, err
	}
	file, err := os.CreateTemp("", "shoal-*.cubin")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.Remove(file.Name())) }()
	_, err = file.Write(image)
	if err := errors.Join(err, file.Close()); err != nil {
		return nil, err
	}
	listing, err := exec.Command(nvdisasm, "--print-code", "--print-line-info-inline", file.Name()).Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", nvdisasm, err)
	}
	return sass.CountCostliestLoop(string(listing), r.Source, (r.Threads+31)/32), nil
}
