package protocol

import "github.com/shoal-rl/shoal/study/internal/work"

// A Searchable protocol can score an agent's settings with nothing that a test will see.
type Searchable interface {
	// Candidate plans that for an agent of a study that has one point, no curves and no extras.
	// On a history it uses only what the given training may know.
	Candidate(s *Study, keys Keys, agent int, t Training) Candidate
}

// A Candidate is one training, which is scored in validation and is not tested.
type Candidate struct {
	Key       string // the same for two that do the same work
	Job       work.Job
	Objective string // the metric that the agent trains for
	// Result is called once the job has taken all its rows. It returns each seed's objective,
	// or NaN where the seed failed, and the steps of one seed's training.
	Result func() (scores []float64, steps int)
}

// SearchLabel labels the trainings of a search.
const SearchLabel = "search"
