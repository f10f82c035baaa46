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

// FindCompiler returns the first NVRTC whose output the driver and all its
// cards can run. With the zero Driver, any NVRTC will do.
func FindCompiler(d Driver) (*Compiler, error) {
	if !Built {
		return nil, ErrNotBuilt
	}
	chosen := os.Getenv(CompilerVariable)
	candidates := []string{chosen}
	if chosen == "" {
		candidates = compilerPaths()
	}
	reason := ErrNoCompiler
	for _, path := range candidates {
		c, err := OpenCompiler(path)
		if err == nil {
			if err = c.suits(d); err == nil {
				return c, nil
			}
		} else if chosen == "" {
			continue // A guess that misses is not worth reporting.
		}
		reason = fmt.Errorf("%w (%w)", ErrNoCompiler, err)
	}
	return nil, reason
}

func (c *Compiler) suits(d Driver) error {
	if d.Version.Major != 0 && c.Version.Major > d.Version.Major {
		return fmt.Errorf("%s is for CUDA %v, and the driver only for %v", c.Path, c.Version, d.Version)
	}
	for _, card := range d.Cards {
		if card.Arch < c.Archs[0] {
			return fmt.Errorf("%s is for CUDA %v, which has dropped the %s", c.Path, c.Version, card.Name)
		}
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
