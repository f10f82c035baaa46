package envs

import (
	"slices"

	"github.com/shoal-rl/shoal/figure"
)

// A Picture is a part of the report, with a figure for each agent. It has either OfPolicy or OfPaths.
type Picture struct {
	Title, Caption string

	// OfPolicy draws one seed's policy. The report overlays the first few seeds.
	OfPolicy func(Query) figure.Figure

	// OfPaths draws the first Steps steps of the first Paths paths of one seed's first test.
	OfPaths      func([]Path) figure.Figure
	Paths, Steps int
}

// A Query asks one seed's final policy what it would do. A policy with a memory, or
// one that acts at random, cannot be asked. It has no exact scores, and no picture OfPolicy.
type Query struct {
	// Ask takes observations, one after another, and returns their actions likewise.
	// It is much quicker to ask about many at once.
	Ask func(observations []float32) (actions []float32)
	// Trained is the Spec of the environment that the policy was trained in.
	Trained Spec
	// Optima are those of that environment, where they are known. Only pictures are given them.
	Optima []Optimum
}

// An Optimum is the best possible value of a score.
type Optimum struct {
	Metric     string
	Value      float64
	Policy     string             // the policy that reaches it, in a few words; may be empty
	Parameters map[string]float64 // of that policy, if it has a few
}

// A Path is what happened in a test, with a value in each slice for every step.
type Path struct {
	Reward []float32
	Info   map[string][]float32
}

// AllPictures lists the declared pictures after those that Market stands for.
func (s Spec) AllPictures() []Picture {
	if s.Market {
		return slices.Concat(marketPictures(s), s.Pictures)
	}
	return s.Pictures
}
