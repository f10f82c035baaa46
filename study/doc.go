// Package study turns a config into seeds, runs and a run folder.
//
// [Load] reads and checks a [Config]. [Run] trains every agent on every seed,
// tests the policies on paths that none of them trained on, and returns the
// [Results]. [OpenFolder] finds out, before any work, whether a folder can take
// them, and [Folder.Save] puts them there.
//
// A seed's rows depend on the seed, the agent's settings, the market, the test
// and the executor's kernels. They do not depend on the number of seeds or
// workers, on the other agents, or on the agent's name.
package study
