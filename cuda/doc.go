// Package cuda is the executor for NVIDIA GPUs.
package cuda
