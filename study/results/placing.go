package results

// A Placing says where the outcome of a game lies between competition and the cartel.
type Placing struct {
	Seats []string `json:"seats"` // the kind of agent in each
	// Benchmarks are those of the test's game. The outcome is placed on the first.
	Benchmarks []Benchmark `json:"benchmarks"`
	// Share is the mean over seeds, which is 0 at the competitive value and 1 at the cartel's.
	Share    Number   `json:"share"`
	Interval Interval `json:"interval"`
	// Settling is nil if no seat learns, or if the learning curve has fewer than two stops.
	Settling *Settling `json:"settling,omitempty"`
}

// A Benchmark is what a metric would be if the players competed, and if they acted as one.
type Benchmark struct {
	Metric      string `json:"metric"`
	Competitive Number `json:"competitive"`
	Cartel      Number `json:"cartel"`
}

// Settling says whether the outcome was still moving towards the end of training.
type Settling struct {
	Window  Number `json:"window"`  // the last part of training that was looked at, as a share
	Steady  int    `json:"steady"`  // seeds whose outcome hardly moved in it
	Settled bool   `json:"settled"` // whether those are nearly all
}
