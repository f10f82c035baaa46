// Package cpu is the executor for processors, with kernels in AVX-512, AVX2,
// NEON and plain Go.
//
// It compiles each stage to a list of kernel calls with every address filled in,
// and runs that list once for each tile of rows, so activations stay in the
// nearest cache and nothing is allocated while a program runs.
//
// A session of a module with rows holds one seed, whose rows fill the vector
// lanes, or its features if the rows are few. A session of a one-row module holds
// up to 256 seeds, one to a lane. Lanes never mix across seeds, so neither
// grouping changes a result.
package cpu
