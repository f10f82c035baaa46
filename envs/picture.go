package envs

import (
	"fmt"
	"slices"

	"github.com/shoal-rl/shoal/figure"
	"github.com/shoal-rl/shoal/graph"
)

// A Picture is a part of the report, with a figure for each agent. It has either OfPolicy or OfPaths.
type Picture struct {
	Title, Caption string

	// OfPolicy draws one seed's policy. The report overlays the first few seeds.
	OfPolicy func(Query) figure.Figure

	// OfPaths draws the first Steps steps of the first Paths paths of one seed's first test.
	OfPaths      func([]Path) figure.Figure
	Paths, Steps int
	// Force, unless nil, gives OfPaths paths of its own, for each of the first few seeds, which are drawn with their mean. It returns
	// the action that is carried out in place of the chosen one, at a step that counts from 0. See [ForcedMove].
	Force func(step, chosen graph.Expr) graph.Expr
}

// A Query asks one seed's final policy what it would do. A policy with a memory, or
// one that acts at random, cannot be asked. It has no exact scores, and no picture OfPolicy.
type Query struct {
	// Ask takes observations, one after another and each with all its [Columns], and returns their actions likewise.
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
	Bound      bool               // whether Value is only an upper bound, which no policy need reach
	Policy     string             // the policy that reaches it, in a few words; may be empty
	Parameters map[string]float64 // of that policy, if it has a few
}

// A Path is what happened in a test, with a value in each slice for every step. When an episode
// ends, the next begins. A row of numbers goes by the names name-1, name-2 and so on.
type Path struct {
	Obs, Action, Info map[string][]float32 // the observation is the one that was acted on
	Reward            []float32
	Ended             []float32 // 1 at an episode's last step
	Terminated        []float32 // 1 where that is a real ending, and no time limit
}

// Steps numbers the path's steps from 0, for the horizontal axis of a figure.
func (p Path) Steps() []float32 {
	steps := make([]float32, len(p.Reward))
	for i := range steps {
		steps[i] = float32(i)
	}
	return steps
}

// First returns the path's first steps, or all if it has fewer.
func (p Path) First(steps int) Path { return p.Slice(0, min(steps, len(p.Reward))) }

// Slice returns the path's steps from one up to another.
func (p Path) Slice(from, to int) Path {
	cut := func(series map[string][]float32) map[string][]float32 {
		part := map[string][]float32{}
		for name, values := range series {
			part[name] = values[from:to]
		}
		return part
	}
	return Path{
		Obs: cut(p.Obs), Action: cut(p.Action), Info: cut(p.Info),
		Reward: p.Reward[from:to], Ended: p.Ended[from:to], Terminated: p.Terminated[from:to],
	}
}

// AllPictures lists the declared pictures after those that Market stands for.
func (s Spec) AllPictures() []Picture {
	if s.Market {
		return slices.Concat(marketPictures(s), s.Pictures)
	}
	return s.Pictures
}

// maxPictureSteps is the most steps, over all paths, that an environment's pictures are drawn from.
const maxPictureSteps = 1 << 22

// PictureSize returns the paths and the steps that it takes to draw all the pictures.
func (s Spec) PictureSize() (paths, steps int) {
	for _, p := range s.AllPictures() {
		paths, steps = max(paths, p.Paths), max(steps, p.Steps)
	}
	return paths, steps
}

func (s Spec) checkPictures() error {
	for _, p := range s.Pictures {
		if p.Title == "" || (p.OfPolicy == nil) == (p.OfPaths == nil) || p.OfPaths != nil && min(p.Paths, p.Steps) < 1 {
			return fmt.Errorf("the picture %q needs a Title, and either OfPolicy or else OfPaths with Paths and Steps", p.Title)
		}
	}
	if paths, steps := s.PictureSize(); paths*steps > maxPictureSteps {
		return fmt.Errorf("its pictures take %d Paths and %d Steps; allowed: a product of up to %d", paths, steps, maxPictureSteps)
	}
	return nil
}
