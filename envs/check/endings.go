package check

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/shoal-rl/shoal/envs"
)

// endings parts the steps that end an episode from the rest, which show what is usual.
type endings struct {
	last, rest []step
	first      [][]float32 // the observation that followed each of last
}

func sortSteps(paths []path) (e endings) {
	for _, p := range paths {
		for i, s := range p[:len(p)-1] {
			if s.ended() {
				e.last = append(e.last, s)
				e.first = append(e.first, p[i+1].before)
			} else {
				e.rest = append(e.rest, s)
			}
		}
	}
	return e
}

// enough steps of each kind tell a rule from chance.
func (e endings) enough() bool { return min(len(e.last), len(e.rest)) >= paths }

// always reports whether something holds at every ending, and hardly ever elsewhere.
func (e endings) always(holds func(step) bool) bool {
	exceptions := func(steps []step) int { return len(slices.DeleteFunc(slices.Clone(steps), holds)) }
	return e.enough() && exceptions(e.last) == 0 && 5*exceptions(e.rest) > 4*len(e.rest)
}

const finalRemedy = "return what the last action led to, and leave the next episode to shoal"

func stale(s step) bool { return slices.Equal(s.before, s.after) }

func (e endings) check(spec envs.Spec) error {
	// A discrete state may well come to rest, and what follows a real ending is never valued.
	continuous := slices.ContainsFunc(spec.Features, func(f envs.Feature) bool { return f.Levels == 0 })
	if continuous && e.always(stale) && slices.ContainsFunc(e.last, func(s step) bool { return s.values[truncated] != 0 }) {
		return errors.New("the final observation is missing: it always repeats the one before; " + finalRemedy)
	}
	restarted := slices.EqualFunc(e.last, e.first, func(s step, first []float32) bool { return slices.Equal(s.after, first) })
	if restarted && e.always(func(s step) bool { return slices.Equal(s.after, e.first[0]) }) {
		return errors.New("the final observation is missing: it is always the next episode's first; " + finalRemedy)
	}
	return nil
}

func (e endings) doubts(spec envs.Spec) []string {
	if spec.Ends() && len(e.last) == 0 {
		return []string{"no episode ended, so final observations went unchecked; a shorter time limit would show them"}
	}
	if !e.enough() {
		return nil
	}
	if e.always(stale) {
		return []string{"the final observation always repeats the one before; unless the state has come to rest, " + finalRemedy}
	}
	// A start that is random cannot be recognised, but a leap to something like one can.
	const tolerated = 4
	for i, f := range envs.Columns(spec.Features) {
		change := func(s step) float64 { return float64(s.after[i] - s.before[i]) }
		usual, last := rms(e.rest, change), rms(e.last, change)
		if usual > 0 && last > tolerated*usual && (e.likeStarts() || e.allAlike()) {
			return []string{fmt.Sprintf("feature %d (%s) moves %.0f times as far in an episode's last step as in others; "+
				"if that is a reset or a stand-in for the final observation, %s", i, f.Name, last/usual, finalRemedy)}
		}
	}
	return nil
}

// likeStarts reports whether final observations lie about as near to first ones as those do to each other.
func (e endings) likeStarts() bool {
	for feature := range e.first[0] {
		var toFinal, toOther float64
		for i, first := range e.first[1:] {
			toFinal += math.Abs(float64(first[feature] - e.last[i].after[feature]))
			toOther += math.Abs(float64(first[feature] - e.first[i][feature]))
		}
		if toFinal > 2*toOther {
			return false
		}
	}
	return true
}

func (e endings) allAlike() bool {
	return !slices.ContainsFunc(e.last, func(s step) bool { return !slices.Equal(s.after, e.last[0].after) })
}
