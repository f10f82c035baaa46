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

	"github.com/shoal-rl/shoal/internal/testing/standin"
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

func quirky(q standin.Quirk) standin.Card {
	card := standin.Large
	card.Quirk = q
	return card
}

// shoal runs the binary, which shares the stand-in's kernels but no other test's self-check.
func shoal(t *testing.T, env []string, args ...string) (output string, err error) {
	t.Helper()
	cmd := exec.Command(gpuBinary, args...)
	// A pass is remembered for the cards that this variable shows.
	cmd.Env = slices.Concat(os.Environ(), []string{"CUDA_VISIBLE_DEVICES=" + t.Name()}, env)
	text, err := cmd.CombinedOutput()
	return string(text), err
}

func tinyStudy(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "study.yaml")
	check(t, os.WriteFile(path, []byte("{seeds: 2, agents: [{kind: rule}], tests: [{name: same, steps: 50}]}"), 0o600))
	return path
}

func TestBinaryPassesOverCardsThatItCannotUse(t *testing.T) {
	old := standin.Card{Arch: 61, SharedKB: 48, MemoryMB: 512}
	env := standIn(t).Env(quirky(standin.Full), quirky(standin.Exclusive), quirky(standin.Faulty), old, standin.Small)
	output, err := shoal(t, env, "run", tinyStudy(t), "--out", t.TempDir())
	check(t, err)
	for _, want := range []string{
		"device: cuda (stand-in sm_75), 1 worker",
		"card 0 (stand-in sm_90) is passed over: it is full, with 16 of 1024 MB free",
		"card 1 (stand-in sm_90) is passed over: another program has exclusive use",
		"card 2 (stand-in sm_90) is passed over: it failed its self-check",
		"card 3 (stand-in sm_61) is passed over",
	} {
		if !strings.Contains(output, want) {
			t.Errorf("want %q in:\n%s", want, output)
		}
	}
	if output, err := shoal(t, env, "doctor"); err == nil || !strings.Contains(output, "FAILED: card 2") {
		t.Errorf("doctor gave %v:\n%s", err, output)
	}
}

func TestBinaryChecksACardOnce(t *testing.T) {
	launches := func() int {
		return during(t, func() {
			_, err := shoal(t, standIn(t).Env(standin.Large), "run", tinyStudy(t), "--out", t.TempDir())
			check(t, err)
		})["launch 0"]
	}
	// Each case of the self-check takes two launches or more, and the study's vary a little.
	if first, second := launches(), launches(); first < second+8 {
		t.Errorf("%d launches in the first run, and %d in the second", first, second)
	}
}

func TestBinaryNeverMixesPrecisions(t *testing.T) {
	config, out := tinyStudy(t), t.TempDir()
	run := func(precision string, cards ...standin.Card) (string, error) {
		return shoal(t, standIn(t).Env(cards...), "run", config, "--out", out, "--set", "precision="+precision)
	}
	if output, err := run("tf32", standin.Small); err == nil || !strings.Contains(output, "tf32 needs sm_80") {
		t.Errorf("on an old card: %v\n%s", err, output)
	}
	_, err := run("tf32", standin.Small, standin.Large)
	check(t, err)
	if record := string(must(os.ReadFile(filepath.Join(out, "run.json")))); !strings.Contains(record, "cuda (stand-in sm_90, tf32)") {
		t.Errorf("the precision is not in the record:\n%s", record)
	}
	if output, err := run("float32", standin.Large); err == nil || !strings.Contains(output, "precision is tf32 there and float32 here") {
		t.Errorf("at another precision: %v\n%s", err, output)
	}
	if output, err := shoal(t, standIn(t).Env(), "report", out); err != nil {
		t.Errorf("a report with no card: %v\n%s", err, output)
	}
}

func TestBinaryChoosesItsDevice(t *testing.T) {
	dir, config := t.TempDir(), tinyStudy(t)
	// A driver that cannot be loaded hides any real one.
	check(t, os.WriteFile(filepath.Join(dir, "libcuda.so.1"), nil, 0o600))

	for _, c := range []struct {
		name    string
		env     []string
		problem string
	}{
		{"two cards", standIn(t).Env(standin.Large, standin.Large), ""},
		{"no driver", []string{"LD_LIBRARY_PATH=" + dir}, "no NVIDIA driver was found"},
		{"no card", standIn(t).Env(), "the NVIDIA driver sees no GPU (CUDA_ERROR_NO_DEVICE)"},
		{"hidden cards", append(standIn(t).Env(), "CUDA_VISIBLE_DEVICES="), `check CUDA_VISIBLE_DEVICES, which is ""`},
		{"no NVRTC", []string{"SHOAL_NVRTC=" + filepath.Join(dir, "absent.so")}, "no usable NVRTC library was found"},
		{"a full card", standIn(t).Env(quirky(standin.Full)), "it is full"},
		{"a card in exclusive use", standIn(t).Env(quirky(standin.Exclusive)), "exclusive use"},
		{"a faulty card", standIn(t).Env(quirky(standin.Faulty)), "failed its self-check"},
		{"an old card", standIn(t).Env(standin.Card{Arch: 61, SharedKB: 48, MemoryMB: 64}), "has dropped the stand-in sm_61"},
	} {
		for _, device := range []string{"auto", "cuda"} {
			t.Run(c.name+" "+device, func(t *testing.T) {
				out := filepath.Join(t.TempDir(), "out")
				output, failure := shoal(t, c.env, "run", config, "--device", device, "--out", out)
				_, missing := os.Stat(filepath.Join(out, "results.csv"))

				want, fails := "device: cuda (2 × stand-in sm_90)", c.problem != "" && device == "cuda"
				if fails {
					want = "--device cuda"
				} else if c.problem != "" {
					want = "device: cpu"
				}
				said := slices.ContainsFunc(strings.Split(output, "\n"), func(line string) bool {
					return strings.Contains(line, want) && strings.Contains(line, c.problem)
				})
				if !said || (failure != nil) != fails || (missing != nil) != fails {
					t.Errorf("want a line with %q and %q; got %v, results %v:\n%s", want, c.problem, failure, missing, output)
				}
			})
		}
	}
}
