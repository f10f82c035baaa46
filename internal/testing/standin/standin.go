package standin

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

//go:embed native
var native embed.FS

// A Card is a pretended GPU.
type Card struct {
	Arch     int // compute capability, such as 90
	SharedKB int // the most shared memory for one block
	MemoryMB int
	Quirk    Quirk
}

// A Quirk sets a card apart from an idle, sound one in a server.
type Quirk int

// The quirks, in the order of driver.c.
const (
	None      Quirk = iota
	Display         // it has a watchdog
	Exclusive       // another process has it to itself
	Full            // another process has all its memory but 16 MB
	Faulty          // its shuffles and tensor cores give wrong numbers
)

// Cards with the shared memory of an H100 and of a T4.
var (
	Large = Card{Arch: 90, SharedKB: 227, MemoryMB: 1024}
	Small = Card{Arch: 75, SharedKB: 64, MemoryMB: 512}
)

// An Install is a folder that holds the built libraries.
type Install struct{ Dir string }

// Build compiles the libraries into dir. It needs gcc, and CGO_CFLAGS as
// scripts/with-cuda sets it, to find cuda.h.
func Build(dir string) (Install, error) {
	if err := os.CopyFS(dir, native); err != nil {
		return Install{}, err
	}
	const script = `set -e
		eval "gcc $CGO_CFLAGS -O2 -U_FORTIFY_SOURCE -Wall -Werror -shared -fPIC -o libcuda.so.1 native/driver.c native/fibers.c"
		gcc -O2 -Wall -Werror -shared -fPIC -o nvrtc.so native/nvrtc.c`
	cmd := exec.Command("sh", "-c", script)
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		return Install{}, fmt.Errorf("building the stand-in driver (run `make test-gpu`): %w\n%s", err, output)
	}
	return Install{dir}, nil
}

// Env is what to add to the environment of a process that should see these cards.
func (in Install) Env(cards ...Card) []string {
	var list []string
	for _, c := range cards {
		list = append(list, fmt.Sprintf("%d:%d:%d:%d", c.Arch, c.SharedKB, c.MemoryMB, c.Quirk))
	}
	return []string{
		"LD_LIBRARY_PATH=" + in.Dir,
		"SHOAL_NVRTC=" + filepath.Join(in.Dir, "nvrtc.so"),
		"SHOAL_CACHE=" + filepath.Join(in.Dir, "cache"),
		"STANDIN_DIR=" + in.Dir,
		"STANDIN_CARDS=" + strings.Join(list, " "),
	}
}

// Active returns the install whose environment this process has, if any.
func Active() (Install, bool) {
	dir, ok := os.LookupEnv("STANDIN_DIR")
	return Install{dir}, ok
}

// Counts says how often each event has happened, in all processes of an install. The
// events are "compile", and "launch", "overlap", "upload", "download", "alloc" and
// "free" followed by a space and the card's index. An overlap is a launch that came
// while another had not ended.
type Counts map[string]int

// Counts reads the install's log.
func (in Install) Counts() (Counts, error) {
	log, err := os.ReadFile(filepath.Join(in.Dir, "events"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	counts := Counts{}
	for line := range strings.Lines(string(log)) {
		counts[strings.TrimSpace(line)]++
	}
	return counts, nil
}

// Since returns the events that were not yet in the earlier counts.
func (c Counts) Since(earlier Counts) Counts {
	fresh := Counts{}
	for event, n := range c {
		if n > earlier[event] {
			fresh[event] = n - earlier[event]
		}
	}
	return fresh
}
