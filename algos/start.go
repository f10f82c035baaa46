package algos

import (
	"context"
	"math"
	"slices"

	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/pacing"
)

// Earlier is the policies that a wave's training goes on from, in place of random weights.
type Earlier struct {
	Policies []Trained // one for each seed of the wave
	// Hold is the share of the iterations, at the start, in which the policies are kept as they are. Meanwhile
	// all that was not saved with them catches up: a value network, a replay, and the optimiser's moments.
	Hold float64
	// Shift is added to each seed, so that it does not meet the random numbers of its earlier training again.
	Shift int
}

// ContinuingDefaults has the values that some keys take, unless they are given, in a learner
// that goes on from a trained policy. They leave out the random play with which a fresh one starts.
var ContinuingDefaults = map[string]map[string]string{
	"dqn": {"epsilon_start": "0.2"},
	"td3": {"warmup": "0"},
}

// seeds returns those that the executor is given. With no earlier policies they are the wave's own.
func (e *Earlier) seeds(wave []int) []int {
	if e == nil {
		return wave
	}
	shifted := make([]int, len(wave))
	for i, seed := range wave {
		shifted[i] = seed + e.Shift
	}
	return shifted
}

// write puts the policies into buffers that match the weights, and then any critics.
// One that diverged becomes NaN, so that its seed fails again.
func (e *Earlier) write(session graph.Session, buffers []*graph.Buffer) error {
	for i, buffer := range buffers {
		if buffer == nil {
			continue
		}
		var words []uint32
		for _, policy := range e.Policies {
			if policy.Finite {
				words = append(words, slices.Concat(policy.Weights, policy.Critics)[i]...)
			} else {
				words = append(words, slices.Repeat([]uint32{math.Float32bits(float32(math.NaN()))}, buffer.Size())...)
			}
		}
		if err := session.Write(buffer, words); err != nil {
			return err
		}
	}
	return nil
}

// begin runs the program Start. Any earlier policies then replace the weights, the critics and the target network.
func (t *Training) begin(session graph.Session, from *Earlier) error {
	if err := session.Run(t.Start, 1); err != nil || from == nil {
		return err
	}
	if err := from.write(session, t.Saved()); err != nil {
		return err
	}
	return from.write(session, t.targets)
}

// iterate runs some more iterations. While earlier policies are held, it undoes each iteration's change to them.
func (t *Training) iterate(ctx context.Context, session graph.Session, pace *pacing.Loop, times int, from *Earlier) error {
	held := 0
	if from != nil && len(t.Learnt) > len(t.Weights) { // A table learns nothing beside its policy.
		held = min(int(math.Ceil(from.Hold*float64(t.Iterations))), t.Iterations-1)
	}
	for ; times > 0 && pace.Done < held; times-- {
		if err := pace.Repeat(ctx, session, t.Iterate, 1); err != nil {
			return err
		}
		if err := from.write(session, t.Weights); err != nil {
			return err
		}
	}
	return pace.Repeat(ctx, session, t.Iterate, times)
}
