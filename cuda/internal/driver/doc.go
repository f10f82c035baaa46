// Package driver reaches the NVIDIA driver, through gorgonia.org/cu, and the
// NVRTC compiler.
//
// Both libraries are opened at run time, so a binary starts on a machine that
// has neither. The code that needs cgo and cuda.h is behind the build tag gpu;
// without it [Load] and [OpenCompiler] return [ErrNotBuilt]. The tag is not
// called cuda because that one switches on Gorgonia's cuDNN code.
//
// A gpu build needs the folder shim ahead of the toolkit on the include and
// library paths. scripts/with-cuda arranges that.
package driver
