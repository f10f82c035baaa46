// Package algos holds the learners and the baselines.
//
// An [Algorithm] is a struct of settings. For an environment it makes a [Plan]:
// a [Policy], which is some buffers and a function from observations to greedy
// actions, and a [Training], whose programs fill those buffers. An [Evaluation]
// takes the buffers' contents to another module, and follows the policy along a
// test path. All of it is written for one seed, and runs on any executor.
//
// A new algorithm is one file and one entry in [Kinds]; a2c.go is the
// shortest to read first.
package algos
