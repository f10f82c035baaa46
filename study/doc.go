// Package study turns a config into seeds, runs and a run folder.
//
// [Load] reads and checks a [Config]. [Run] trains every agent on every seed at
// every point of the grid, tests it on what it did not train on, and returns the
// scores with their verdicts. Package results has their types, and reads them back.
//
// [OpenFolder] does the same into a run folder, where the work can be resumed,
// extended and shared. [Inspect] says where such a folder stands, [Merge] joins
// its shards, and [Open] returns its policies.
//
// What is trained, tested and judged is up to a protocol: simulated, walk-forward or supervised.
// Each is a package under internal, behind the one interface of internal/protocol.
//
// A seed's rows depend on the seed, the agent's settings, the environment, the test
// and the executor's kernels. They do not depend on the number of seeds or
// workers, on the other agents and points, or on the agent's name.
package study
