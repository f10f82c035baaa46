// Package kernel turns a lowered module into CUDA C. It is plain Go and needs no
// GPU.
//
// A program becomes one kernel, with all its loops inside. A block of threads
// runs one seed, so seeds never wait for each other and the only synchronisation
// is __syncthreads. A small one-row module gives each seed a single thread
// instead, and interleaves the memory of the 32 seeds of a warp.
//
// A stage runs a tile of rows at a time, as a few passes. A pass is one parallel
// loop, within which values stay in registers:
//
//   - A row pass gives each row a thread, for values of a few features: an
//     environment's step, a softmax, a loss, an optimiser.
//   - An element pass gives each element of a wider value a thread.
//   - A product pass gives each thread a small rectangle of a matrix product, and
//     applies the element-wise functions that follow it.
//   - A sum pass adds a tile's share of a weight or bias gradient to sums that
//     stay in registers from tile to tile, if there is room.
//
// Under TF32 a product or a sum whose sides are multiples of 16 runs on the tensor
// cores instead. Weights too large for shared memory pass through it in panels.
//
// A value that passes from one pass to another has a slot in memory, as has
// every buffer. The program is written twice. The first time only records how
// often and when each slot is used, so that the busiest can be given the shared
// memory. The second records the same uses at their final addresses, and a
// barrier goes wherever two passes would otherwise race.
//
// Threads, tiles and the order of every sum follow from the shapes alone. A card's
// shared memory decides where values are kept, and never what they are.
package kernel
