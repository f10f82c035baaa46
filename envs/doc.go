// Package envs holds markets and games, as graphs that run on every executor.
//
// An [Env] only describes: how an episode starts, what one step does, and what
// the agent sees. It owns no buffers and counts no steps. A [Vector] turns it
// into many episodes that run side by side, with a time limit and automatic
// resets, and tells a real ending from a time limit.
//
// Observations are raw. The agent scales them or cuts them into bands, by the
// [Spec] of the environment that it trained on, and keeps that encoding in
// every test.
//
// A new environment is a struct whose tagged fields are its keys, the four
// methods of Env, and one entry in [Kinds]. The probes are small environments
// with exact answers, for testing algorithms.
package envs
