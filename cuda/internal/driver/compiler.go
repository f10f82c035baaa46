package driver

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// CompilerVariable names the environment variable that, when set, is the path
// of the only NVRTC library to try.
const CompilerVariable = "SHOAL_NVRTC"

// ErrNoCompiler is wrapped by the error of a search for NVRTC that fails.
var ErrNoCompiler = errors.New("no usable NVRTC library was found")

// A Compiler is one NVRTC library.
type Compiler struct {
	Path    string
	Version Version
	// Archs lists the compute capabilities that it compiles for, ascending.
	Archs []int

	// compile returns a cubin, or PTX if asked, and the compiler's log.
	compile func(source string, options []string, ptx bool) ([]byte, string, error)
}

// Compile turns CUDA C into an image for cards of the given compute capability,
// and returns the compiler's log with it. It is safe for concurrent use.
//
// A card that this NVRTC does not know gets PTX for the newest earlier one,
// which the driver finishes.
func (c *Compiler) Compile(source string, arch int, options []string) (image []byte, log string, err error) {
	i, known := slices.BinarySearch(c.Archs, arch)
	if !known && i == 0 {
		return nil, "", fmt.Errorf("NVRTC %v cannot compile for sm_%d", c.Version, arch)
	}
	target := fmt.Sprintf("--gpu-architecture=sm_%d", arch)
	if !known {
		target = fmt.Sprintf("--gpu-architecture=compute_%d", c.Archs[i-1])
	}
	options = append([]string{target}, options...)
	// From 12.9 NVRTC loads the driver to share its cache, which would duplicate ours.
	if v := c.Version; v.Major > 12 || v.Major == 12 && v.Minor >= 9 {
		options = append(options, "--no-cache")
	}
	return c.compile(source, options, !known)
}

// FindCompiler returns the first NVRTC that the driver can run the output of, among
// those that compile for most of its cards. With the zero Driver, any NVRTC will do.
func FindCompiler(d Driver) (*Compiler, error) {
	if !Built {
		return nil, ErrNotBuilt
	}
	chosen := os.Getenv(CompilerVariable)
	candidates := []string{chosen}
	if chosen == "" {
		candidates = compilerPaths()
	}
	var best *Compiler
	reason, most := ErrNoCompiler, 0
	for _, path := range candidates {
		c, err := OpenCompiler(path)
		if err != nil && chosen == "" {
			continue // A guess that misses is not worth reporting.
		}
		served := 0
		if err == nil {
			served, err = c.serves(d)
		}
		if err == nil {
			return c, nil
		}
		if served > most {
			best, most = c, served
		}
		reason = fmt.Errorf("%w (%w)", ErrNoCompiler, err)
	}
	if best == nil {
		return nil, reason
	}
	return best, nil
}

// serves counts the driver's cards that can run the compiler's output. The error
// says why some cannot.
func (c *Compiler) serves(d Driver) (cards int, err error) {
	if d.Version.Major != 0 && c.Version.Major > d.Version.Major {
		return 0, fmt.Errorf("%s is for CUDA %v, and the driver only for %v", c.Path, c.Version, d.Version)
	}
	for _, card := range d.Cards {
		if dropped := c.Check(card); dropped != nil {
			err = dropped
		} else {
			cards++
		}
	}
	return cards, err
}

// Check reports a card that is too old for the compiler.
func (c *Compiler) Check(card Card) error {
	if card.Arch < c.Archs[0] {
		return fmt.Errorf("%s is for CUDA %v, which has dropped the %s", c.Path, c.Version, card.Name)
	}
	return nil
}

// compilerPaths lists the places to try: the loader's own path, toolkits, conda
// and pip environments, and the packages that `make gpu` fetched.
func compilerPaths() []string {
	names := []string{"libnvrtc.so.13", "libnvrtc.so.12"}
	prefixes := []string{os.Getenv("CUDA_HOME"), os.Getenv("CUDA_PATH"), os.Getenv("CONDA_PREFIX"), os.Getenv("VIRTUAL_ENV")}
	for _, tool := range []string{"nvcc", "python3"} {
		if path, err := exec.LookPath(tool); err == nil {
			prefixes = append(prefixes, filepath.Dir(filepath.Dir(path)))
		}
	}
	prefixes = append(prefixes, "/usr/local/cuda", "/usr/local/cuda-*", "/opt/cuda", "/usr/local")
	if home, err := os.UserHomeDir(); err == nil {
		prefixes = append(prefixes, filepath.Join(home, ".local"))
	}
	if self, err := os.Executable(); err == nil {
		prefixes = append(prefixes, filepath.Join(filepath.Dir(self), "..", ".cache", "cuda-*"))
	}

	paths := slices.Clone(names)
	for _, prefix := range slices.DeleteFunc(prefixes, func(p string) bool { return p == "" }) {
		for _, folder := range []string{"lib64", "lib", "lib/python3*/*-packages/nvidia/*/lib"} {
			for _, name := range names {
				found, _ := filepath.Glob(filepath.Join(prefix, folder, name)) // A malformed prefix matches nothing.
				paths = append(paths, found...)
			}
		}
	}
	return paths
}
