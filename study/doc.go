// Package study turns a config into seeds, runs and a run folder.
//
// [Load] reads and checks a [Config]. [Run] trains every agent on every seed at
// every point of the grid, tests it on what it did not train on, and returns the
// scores with their verdicts. [OpenFolder] finds out, before any work, whether a
// folder can take them. Package results has their types, and reads a folder back.
//
// A seed's rows depend on the seed, the agent's settings, the market, the test
// and the executor's kernels. They do not depend on the number of seeds or
// workers, on the other agents and points, or on the agent's name.
package study
