package holdout

import "github.com/shoal-rl/shoal/study/results"

// Interim implements [work.Watched].
func (j *job) Interim() (found results.Interim) {
	if test, ok := j.scores.SoFar("held-out", metricsOf(j.task)[0]); ok && !j.validating {
		found.Tests = append(found.Tests, test)
	}
	return found
}
