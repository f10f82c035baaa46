package memory

import "github.com/shoal-rl/shoal/study"

// What a run holds for its results, in bytes. It keeps every figure until the end, since
// verdicts compare all seeds. A shard sets as much aside.
const (
	rowBytes      = 104 // a row of results.csv: its status, and a float64 for each of up to 12 figures
	curveRowBytes = 56  // a row of curves.csv, with up to 7 figures
	barBytes      = 2   // a seed's orders at a bar of a history, in its own fold and in the later ones
	foldBytes     = 256 // a seed's tallies of one fold, and its place in that fold's pieces

	// While a job is loaded, it also knows where each of its rows and policies is stored.
	placeBytes = 88
	loadedJobs = 32
)

// resultRows counts the rows of results.csv.
func resultRows(c *study.Config) int64 { return int64(c.Seeds) * jobs(c) * tests(c) }

func jobs(c *study.Config) int64 { return int64(len(c.Agents) * max(1, len(c.Points))) }

func tests(c *study.Config) int64 { return int64(c.Size().Tests) }

// resultBytes is the memory that a study takes whatever its workers.
func resultBytes(c *study.Config) int64 {
	seeds := int64(c.Seeds)
	bytes := resultRows(c)*rowBytes + seeds*min(jobs(c), loadedJobs)*(tests(c)+1)*placeBytes
	size := c.Size()
	bytes += seeds * jobs(c) * int64(size.Steps*barBytes+size.Folds*foldBytes)
	return bytes + seeds*learners(c)*int64(max(1, len(c.Points))*(c.Curves.Points+size.Stops))*curveRowBytes
}

// learners counts the agents that have a learning curve.
func learners(c *study.Config) (n int64) {
	for _, a := range c.Agents {
		if a.Algorithm != nil && a.Algorithm.Plan(a.View(c.Env)).Training != nil {
			n++
		}
	}
	return n
}
