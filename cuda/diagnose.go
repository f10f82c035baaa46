package cuda

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/shoal-rl/shoal/cuda/internal/driver"
)

// A Diagnosis is what this binary finds of CUDA on this machine.
type Diagnosis struct {
	// Driver is the newest CUDA that the driver runs, such as "13.0", or empty.
	Driver string
	// NVRTC is the compiler's version and NVRTCPath its library, or both are empty.
	NVRTC, NVRTCPath string
	// Cards are the visible GPUs.
	Cards []Card
	// Problems is empty when [OpenAt] has cards to try.
	Problems []*Problem
}

// Built reports whether the binary has GPU support. Without it, [Diagnose] looks for nothing.
const Built = driver.Built

// A Card describes one GPU.
type Card = driver.Card

// A Problem is a reason why there is no GPU to use. It is the error of [OpenAt].
type Problem struct {
	Reason, Remedy string
	causes         []error
}

// Unwrap lists why each card was passed over, if that is the reason.
func (p *Problem) Unwrap() []error { return p.causes }

func noCardLeft(causes []error) *Problem {
	var reasons []string
	for _, err := range causes {
		reasons = append(reasons, err.Error())
	}
	return &Problem{Reason: strings.Join(reasons, "; "), Remedy: "check the GPUs with nvidia-smi and shoal doctor", causes: causes}
}

func (p *Problem) Error() string { return p.Reason + "; " + p.Remedy }

// Diagnose looks for everything that [OpenAt] needs, and goes on past what is missing.
func Diagnose() Diagnosis {
	d, err := driver.Load()
	found := Diagnosis{Cards: d.Cards}
	if err != nil {
		found.Problems = append(found.Problems, explain(err))
	}
	if !Built {
		return found
	}
	if d.Version.Major != 0 {
		found.Driver = d.Version.String()
	}
	if compiler, err := driver.FindCompiler(d); err != nil {
		found.Problems = append(found.Problems, explain(err))
	} else {
		found.NVRTC = compiler.Version.String()
		found.NVRTCPath = compiler.Path
	}
	return found
}

// driverFiles show that there is an NVIDIA driver, even to a build that cannot load it: on Linux,
// in a container, and under WSL.
var driverFiles = []string{"/proc/driver/nvidia/version", "/dev/nvidiactl", "/usr/lib/wsl/lib/libcuda.so.1"}

func driverInstalled() bool {
	for _, path := range driverFiles {
		// A device file outlives its driver, but then it cannot be opened.
		if file, err := os.Open(path); err == nil {
			return file.Close() == nil
		}
	}
	return false
}

// explain gives an error of the driver package its remedy.
func explain(err error) *Problem {
	p := &Problem{Reason: err.Error(), Remedy: "check the GPU with nvidia-smi"}
	visible, restricted := os.LookupEnv("CUDA_VISIBLE_DEVICES")
	switch {
	case errors.Is(err, driver.ErrNotBuilt) && driverInstalled():
		p.Reason = "this machine has an NVIDIA driver, but " + p.Reason
		p.Remedy = "run `make gpu` in a clone and use bin/shoal"
	case errors.Is(err, driver.ErrNotBuilt):
		p.Reason += " and " + driver.ErrNoDriver.Error()
		p.Remedy = "on a machine with a GPU, build with `make gpu`"
	case errors.Is(err, driver.ErrNoDriver):
		p.Remedy = "install the driver, or start the container with --gpus all"
	case errors.Is(err, driver.ErrNoCard) && restricted:
		p.Remedy = fmt.Sprintf("check CUDA_VISIBLE_DEVICES, which is %q, against nvidia-smi", visible)
	case errors.Is(err, driver.ErrNoCompiler):
		p.Remedy = "install a CUDA 12 or 13 toolkit no newer than the driver, or `pip install nvidia-cuda-nvrtc-cu12`, or set " +
			driver.CompilerVariable + " to the path of libnvrtc.so"
	}
	return p
}
