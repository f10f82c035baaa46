//go:build !gpu

package driver

// Built reports whether this binary has GPU support.
const Built = false

// Load fails in a build without GPU support.
func Load() (Driver, error) { return Driver{}, ErrNotBuilt }

// OpenDevice fails in a build without GPU support.
func OpenDevice(int) (Device, error) { return nil, ErrNotBuilt }

// OpenCompiler fails in a build without GPU support.
func OpenCompiler(string) (*Compiler, error) { return nil, ErrNotBuilt }
