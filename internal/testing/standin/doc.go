// Package standin lets tests run CUDA code on a machine with no GPU.
//
// It builds two libraries. Its stand-in for NVRTC compiles CUDA C with g++, and
// its libcuda.so.1 runs the result on the CPU, one fiber for each CUDA thread. A
// process with [Install.Env] in its environment loads them in place of NVIDIA's, so
// everything down to the calls of gorgonia.org/cu is the code that ships.
//
// The stand-in is stricter than a card. It reports a call from a thread with no
// context, an access past the end of an allocation, a local array or shared
// memory, a misaligned vector, a barrier that some threads never reach, and a
// kernel that asks for too much shared memory. Fresh memory holds NaNs, and
// threads run from barrier to barrier in an order that keeps changing, so that a
// missing barrier changes the result. What is put in a stream happens only when
// that stream is waited for, and a card runs one launch at a time.
//
// It shows nothing about speed, or about the rounding of NVIDIA's mathematical
// functions and tensor cores. Only tests may import it.
package standin
