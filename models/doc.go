// Package models holds networks and optimisers, as graphs for one seed.
//
// A network declares its parameters as buffers of a module, adds the steps that
// initialise them to a program, and maps rows of inputs to rows of outputs within
// a block. A [Descent] turns a loss into new parameters. Gradients come from
// [graph.Block.Grad]; nothing here has a backward pass of its own.
//
// A kind of network is one function, its forward pass, which [Register] makes
// available to every learner's network key. Its parameters, its size and its
// mistakes are found by calling it once on a single row.
//
// Initial weights are a function of the seed and of the parameters' names.
package models
