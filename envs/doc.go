// Package envs is the contract of markets and games, which are graphs that run on
// every executor. Each family of them is a package below this one.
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
// An environment also declares what is measured, compared and drawn: see [Metric],
// [Baseline] and [Picture]. No other package needs to know of it.
//
// A [Game] has several players, and is a [Player] to each of them.
//
// A new environment is a struct whose tagged fields are its keys, the four
// methods of Env, and one entry in [Kinds].
// The probes are small environments
// with exact answers, for testing algorithms.
package envs
