package check

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/shoal-rl/shoal/envs"
)

// checkValues reports the earliest value that its Spec does not allow.
func checkValues(spec envs.Spec, paths []path) error {
	for at := range paths[0] {
		for _, p := range paths {
			if err := checkStep(spec, p[at]); err != nil {
				return fmt.Errorf("at step %d, %w", at+1, err)
			}
		}
	}
	return nil
}

func checkStep(spec envs.Spec, s step) error {
	if err := checkObservation(spec, s.before()); err != nil {
		return err
	}
	for column, name := range columnNames {
		x := float64(s[column])
		if math.IsNaN(x) || math.IsInf(x, 0) {
			return fmt.Errorf("%s is %g; %s", name, x, envs.FiniteRemedy)
		}
		if (column == terminated || column == truncated) && x != 0 && x != 1 {
			return fmt.Errorf("%s is %g; allowed: 0 or 1, as a comparison gives", name, x)
		}
	}
	return checkObservation(spec, s.after())
}

func checkObservation(spec envs.Spec, seen []float32) error {
	for i, f := range spec.Features {
		x := float64(seen[i])
		if math.IsNaN(x) || math.IsInf(x, 0) {
			return fmt.Errorf("feature %d (%s) is %g; %s", i, f.Name, x, envs.FiniteRemedy)
		}
		if highest := f.Lowest + f.Levels - 1; f.Levels > 0 && (x != math.Floor(x) || x < float64(f.Lowest) || x > float64(highest)) {
			return fmt.Errorf("feature %d (%s) is %g, but its Lowest and Levels allow whole numbers from %d to %d, in a final observation too", i, f.Name, x, f.Lowest, highest)
		}
	}
	return nil
}

// checkTrades finds a market that changes its position, and would report no turnover or no time in the market.
func checkTrades(spec envs.Spec, paths []path) error {
	steps := slices.Concat(paths...)
	if !spec.Market || !slices.ContainsFunc(steps, func(s step) bool { return s.after()[envs.Position] != 0 }) {
		return nil
	}
	for _, column := range []int{position, traded} {
		if !slices.ContainsFunc(steps, func(s step) bool { return s[column] != 0 }) {
			return fmt.Errorf("%s is always 0, though the position changes; set Price, Position, Traded and Cost in each step of a market", columnNames[column])
		}
	}
	return nil
}

// doubtClosing finds a market that charges for trades, but not for the one that ends a test's episode.
func doubtClosing(paths []path) []string {
	steps := slices.Concat(paths...)
	ever := func(column int) bool { return slices.ContainsFunc(steps, func(s step) bool { return s[column] > 0 }) }
	if !ever(cost) || ever(closing) {
		return nil
	}
	return []string{"trades cost something, while a test closes its last position for free, which flatters short episodes; " +
		"unless that is meant, set Trade.Closing and leave free_close off"}
}

// doubtScales names the features that a network would see as huge or as next to nothing.
func doubtScales(spec envs.Spec, paths []path) (doubts []string) {
	const tolerated = 30
	steps := slices.Concat(paths...)
	for i, f := range spec.Features {
		size := rms(steps, func(s step) float64 { return float64(s.before()[i]) - f.Centre })
		if f.Levels == 0 && f.Lag == 0 && size > 0 && (size > tolerated*f.Scale || size < f.Scale/tolerated) {
			doubts = append(doubts, fmt.Sprintf("feature %d (%s) typically lies %.3g from its Centre in random play, but its Scale is %.3g; learners divide by that", i, f.Name, size, f.Scale))
		}
	}
	return doubts
}

func rms(steps []step, of func(step) float64) float64 {
	sum := 0.0
	for _, s := range steps {
		sum += of(s) * of(s)
	}
	return math.Sqrt(sum / float64(len(steps)))
}

// endings parts the steps that end an episode from the rest, which show what is usual.
type endings struct {
	last, rest []step
	first      [][]float32 // the observation that followed each of last
}

func sortSteps(paths []path) (e endings) {
	for _, p := range paths {
		for i, s := range p[:len(p)-1] {
			if s.ended() {
				e.last, e.first = append(e.last, s), append(e.first, p[i+1].before())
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

func stale(s step) bool { return slices.Equal(s.before(), s.after()) }

func (e endings) check(spec envs.Spec) error {
	// A discrete state may well come to rest, and what follows a real ending is never valued.
	continuous := slices.ContainsFunc(spec.Features, func(f envs.Feature) bool { return f.Levels == 0 })
	if continuous && e.always(stale) && slices.ContainsFunc(e.last, func(s step) bool { return s[truncated] != 0 }) {
		return errors.New("the final observation is missing: it always repeats the one before; " + finalRemedy)
	}
	restarted := slices.EqualFunc(e.last, e.first, func(s step, first []float32) bool { return slices.Equal(s.after(), first) })
	if restarted && e.always(func(s step) bool { return slices.Equal(s.after(), e.first[0]) }) {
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
	for i, f := range spec.Features {
		change := func(s step) float64 { return float64(s.after()[i] - s.before()[i]) }
		if usual, last := rms(e.rest, change), rms(e.last, change); usual > 0 && last > tolerated*usual && (e.likeStarts() || e.allAlike()) {
			return []string{fmt.Sprintf("feature %d (%s) moves %.0f times as far in an episode's last step as in others; if that is a reset or a stand-in for the final observation, %s", i, f.Name, last/usual, finalRemedy)}
		}
	}
	return nil
}

// likeStarts reports whether final observations lie about as near to first ones as those do to each other.
func (e endings) likeStarts() bool {
	for feature := range e.first[0] {
		var toFinal, toOther float64
		for i, first := range e.first[1:] {
			toFinal += math.Abs(float64(first[feature] - e.last[i].after()[feature]))
			toOther += math.Abs(float64(first[feature] - e.first[i][feature]))
		}
		if toFinal > 2*toOther {
			return false
		}
	}
	return true
}

func (e endings) allAlike() bool {
	return !slices.ContainsFunc(e.last, func(s step) bool { return !slices.Equal(s.after(), e.last[0].after()) })
}
