//go:build gpu

package cuda

import (
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/internal/standin"
)

// gpuBinary is what `make gpu` built.
const gpuBinary = "../bin/shoal"

func TestBinaryNeedsNoLibraryOfNVIDIAsToStart(t *testing.T) {
	file, err := elf.Open(gpuBinary)
	check(t, err)
	libraries := must(file.ImportedLibraries())
	check(t, file.Close())
	if !slices.Contains(libraries, "libc.so.6") || slices.ContainsFunc(libraries, func(name string) bool {
		return strings.HasPrefix(name, "libcu") || strings.HasPrefix(name, "libnv")
	}) {
		t.Errorf("it needs %v", libraries)
	}
}

func TestBinaryChoosesItsDevice(t *testing.T) {
	dir := t.TempDir()
	config := filepath.Join(dir, "study.yaml")
	check(t, os.WriteFile(config, []byte("{seeds: 2, agents: [{kind: rule}], tests: [{name: same, steps: 50}]}"), 0o600))
	// A driver that cannot be loaded hides any real one.
	check(t, os.WriteFile(filepath.Join(dir, "libcuda.so.1"), nil, 0o600))

	for _, c := range []struct {
		name    string
		env     []string
		problem string
	}{
		{"two cards", rig(t).Env(standin.Large, standin.Large), ""},
		{"no driver", []string{"LD_LIBRARY_PATH=" + dir}, "no NVIDIA driver was found"},
		{"no card", rig(t).Env(), "the NVIDIA driver sees no GPU (CUDA_ERROR_NO_DEVICE)"},
		{"hidden cards", append(rig(t).Env(), "CUDA_VISIBLE_DEVICES="), `check CUDA_VISIBLE_DEVICES, which is ""`},
		{"no NVRTC", []string{"SHOAL_NVRTC=" + filepath.Join(dir, "absent.so")}, "no usable NVRTC library was found"},
		{"an old card", rig(t).Env(standin.Card{Arch: 61, SharedKB: 48, MemoryMB: 64}), "has dropped the stand-in sm_61"},
	} {
		for _, device := range []string{"auto", "cuda"} {
			t.Run(c.name+" "+device, func(t *testing.T) {
				out := filepath.Join(t.TempDir(), "out")
				cmd := exec.Command(gpuBinary, "run", config, "--device", device, "--out", out)
				cmd.Env = append(os.Environ(), c.env...)
				var stderr strings.Builder
				cmd.Stderr = &stderr
				failure := cmd.Run()
				_, missing := os.Stat(filepath.Join(out, "results.csv"))

				want, fails := "device: cuda (2 × stand-in sm_90)", c.problem != "" && device == "cuda"
				if fails {
					want = "--device cuda"
				} else if c.problem != "" {
					want = "device: cpu"
				}
				said := slices.ContainsFunc(strings.Split(stderr.String(), "\n"), func(line string) bool {
					return strings.Contains(line, want) && strings.Contains(line, c.problem)
				})
				if !said || (failure != nil) != fails || (missing != nil) != fails {
					t.Errorf("want a line with %q and %q; got %v, results %v:\n%s", want, c.problem, failure, missing, &stderr)
				}
			})
		}
	}
}
