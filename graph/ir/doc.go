// Package ir is the lowered form of a module: all that a compiling executor
// reads. It knows nothing of Gorgonia, and a planned [Module] is never changed,
// so goroutines may share it.
//
// A [Program] is a tree of loops and blocks. A [Block] is a list of stages, and a
// [Stage] is a list of nodes with one row count. Every value is a flat row-major
// array of 32-bit words; a stage of R rows reads a value of n elements as R rows
// of n/R features.
//
// An executor may run a stage a tile of rows at a time, from its first node to its
// last, because of these guarantees:
//
//   - An argument for which [Node.RowWise] holds is needed only in the rows being
//     computed. It is a leaf, a node of this stage, or a Kept node of an earlier one.
//   - Any other argument is a leaf or a Kept node of an earlier stage.
//   - A sum over rows ([Total], [Outer]) is used by later stages only.
//   - Writes come last in their stage, and may change their buffer at once: all that
//     reads the buffer has run, or reads only the same rows earlier in the stage.
//
// In a [Module] that is OneRow, each block is instead one stage of one row with
// no Kept node, to be run in order, and the executor spreads its lanes or threads
// over seeds.
package ir
