package envs

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/shoal-rl/shoal/graph"
)

// Plain makes an [Env] of Go code over slices. Embed it, and write just Spec, which
// returns the result of [Plain.Simulate], [Plain.SimulateRows] or [Plain.SimulateBatch].
//
// Every executor and algorithm can use such an environment, at the cost of a copy
// each way in every step. Its state is in no buffer, so it cannot be saved.
type Plain struct {
	FreeClose bool `key:"free_close" default:"false" help:"In a market, let a test drop its position at no cost where an episode or its path ends, which flatters short ones."`
}

// A Simulator plays episodes, one after another. One goroutine calls it, while
// other simulators run beside it. All its randomness must come
// from the source that it is handed, and nothing may outlast an episode. If it is
// an [io.Closer], it is closed after its last step.
//
// Slices that it returns are copied before its next call.
type Simulator interface {
	// Reset starts an episode, and returns its first observation.
	Reset(random *rand.Rand, use Use) ([]float32, error)
	// Step applies an action, from 0 to Spec.Actions−1. It does not start the next episode.
	Step(action int, random *rand.Rand) (Outcome, error)
}

// A RowSimulator is a [Simulator] whose action is a row of numbers.
type RowSimulator interface {
	Reset(random *rand.Rand, use Use) ([]float32, error)
	// Step gets a number for each of Spec.Controls, clipped as [Spec.Bounded] does, or a whole
	// number for each of Spec.Choices. The slice is valid until Step returns.
	Step(action []float32, random *rand.Rand) (Outcome, error)
}

// An Outcome is the result of one step of one episode.
type Outcome struct {
	// Seen has a number for each of the [Columns] of Spec.Features. At an ending it is the final observation.
	Seen   []float32
	Reward float64
	// Terminated is a real ending, and needs Spec.Terminates. Truncated cuts an episode
	// short before Spec.Limit, which it needs. Shoal applies that limit itself.
	Terminated, Truncated bool
	// Info has a number for each name in Spec.Info.
	Info []float64
	// The rest are for a market, and mean what they do in a [Trade].
	Price, Position, Traded, Cost float64
	// Closing, if left at 0, is taken to cost as much for each unit as the episode's latest trade did.
	Closing float64
}

// A Batch plays many episodes side by side, for simulators that are costly to call,
// such as those in another process. An episode depends on its seed and its actions
// alone. Slices that it returns are copied before its next call.
type Batch interface {
	// Reset starts an episode for each seed, and returns their first observations.
	Reset(seeds []uint64) ([][]float32, error)
	// Step makes a move in each episode, and starts the next wherever one ends.
	Step(moves []Move) ([]Result, error)
	Close() error
}

// A Move is one episode's part of a [Batch]'s step.
type Move struct {
	Action int       // where the Spec has Actions
	Last   bool      // the time limit ends the episode with this step
	Seed   uint64    // of the next episode, should this one end
	Row    []float32 // an action of any kind, as a [RowSimulator] gets it
}

// A Result is what came of a [Move].
type Result struct {
	Outcome
	First []float32 // the next episode's first observation, if this one ended
}

// plain is how a Spec carries its Go code, through any environments that wrap it.
type plain struct {
	spec      Spec // as the Go code declared it; a wrapper may change the features or the actions
	freeClose bool
	takesInt  bool // whether it is a Simulator, which cannot be given a row
	open      func(use Use) (Batch, error)
}

// Simulate completes a Spec, whose State it fills in, with a function that makes
// one simulator for each episode that runs side by side.
func (p Plain) Simulate(spec Spec, create func() Simulator) Spec {
	spec = p.SimulateRows(spec, func() RowSimulator { return singleAction{create()} })
	spec.plain.takesInt = true
	return spec
}

// SimulateRows is [Plain.Simulate] for a Spec with Choices or Controls.
func (p Plain) SimulateRows(spec Spec, create func() RowSimulator) Spec {
	return p.SimulateBatch(spec, func(use Use) (Batch, error) { return &simulators{create: create, use: use}, nil })
}

// SimulateBatch is [Plain.Simulate] with a function that opens a [Batch], for any kind of action.
func (p Plain) SimulateBatch(spec Spec, open func(use Use) (Batch, error)) Spec {
	spec.State = make([]string, len(spec.Features))
	spec.Widths = map[string]int{}
	for i, f := range spec.Features {
		spec.State[i] = fmt.Sprint("seen", i)
		if f.Width > 0 {
			spec.Widths[spec.State[i]] = f.Width
		}
	}
	spec.plain = &plain{spec: spec, freeClose: p.FreeClose, open: open}
	return spec
}

func (s Spec) checkPlain() error {
	switch {
	case s.plain == nil && s.Info != nil:
		return errors.New("only plain Go lists its Info in the Spec; in a graph, set Transition.Info alone")
	case slices.Contains(s.Info, "") || hasRepeats(s.Info):
		return fmt.Errorf("the Info has the names %q; give each entry a name of its own", s.Info)
	case s.plain != nil && s.plain.takesInt && s.plain.spec.Actions == 0:
		return errors.New("a Simulator takes one integer, and Choices and Controls are rows; write a RowSimulator, and call SimulateRows")
	}
	return nil
}

func (Plain) isPlain() {}

// Reset implements [Env].
func (Plain) Reset(b *graph.Block, n Noise, _ Use) State {
	return clientOf(b, n).reset(b, n.(noise).purpose)
}

// Step implements [Env].
func (Plain) Step(_ State, action graph.Expr, n Noise) Transition {
	return clientOf(action.Block(), n).step(action)
}

// Observe implements [Env]. On the device, the state is just the latest observation.
func (Plain) Observe(s State) Observation { return Observation(s) }
