// Package cuda is the executor for NVIDIA GPUs.
//
// It generates one kernel for each program of a module, compiles it with NVRTC,
// and keeps the result on disk. A call of Session.Run is one launch for all the
// seeds of a wave, and no data is copied to or from the host except by Read and
// Write. Every usable card is a worker, and serves many sessions at once. Modules
// that differ only in their inputs and constant arrays have the same kernels, and
// their sessions share launches.
//
// The package compiles everywhere, but finds a GPU only in a binary built with
// the tag gpu, as `make gpu` does. Such a binary still starts on a machine with
// no driver. [OpenAt] says why there is no GPU to use, [Diagnose] lists what was
// found, and [Inspect] reports on kernels with no GPU at all.
//
// SHOAL_NVRTC names the NVRTC library to use, and SHOAL_CACHE the folder of
// compiled kernels.
package cuda
