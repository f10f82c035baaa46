// Package graph defines programs for one seed as Gorgonia graphs, and lowers them
// for the executors that run them for many.
//
// A [Module] holds buffers and programs. A program is a sequence of loops and
// blocks. A [Block] is one Gorgonia graph: it reads buffers, computes [Expr]
// values, takes gradients with gorgonia.Grad, and commits its writes at its end.
// Random numbers are a function of the seed, a named purpose, a step and the
// element, so a seed's result depends on nothing else.
//
// What cannot be a graph can be a [Host]: Go code that a block calls. Modules that were
// built apart can take turns within one: see [Module.Adopt] and [Steps.Interleave].
//
// Building stops at the first mistake, which [Module.Err] and every executor's
// Load report with its file and line.
//
// Gorgonia is the language and the autodiff only. [Reference] walks the graphs
// and calls each operation's Do; the other executors compile the form in package
// ir. Plain Gorgonia operations mix freely with Expr through [Expr.Node] and
// [Block.Wrap]. Those that Gorgonia computes or differentiates wrongly, and those
// that no executor supports, are errors that name the operation and the remedy.
package graph
