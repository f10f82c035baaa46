// Package algos holds the learners.
//
// An [Algorithm] is a struct of settings. For an environment it makes a [Plan]:
// a [Policy], which is some buffers and a function from observations to greedy
// actions, and a [Training], whose programs fill those buffers. Package
// study/evaluation takes the buffers' contents to another module, and tests the policy
// there. All of it is written for one seed, and runs on any executor.
//
// A new algorithm is one file and one entry in [Kinds]; a2c.go is the
// shortest to read first.
package algos
