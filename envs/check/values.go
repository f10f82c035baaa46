package check

import (
	"fmt"
	"math"
	"slices"

	"github.com/shoal-rl/shoal/envs"
)

// checkValues reports the earliest value that its Spec does not allow.
func checkValues(features []envs.Feature, paths []path) error {
	for at := range paths[0] {
		for _, p := range paths {
			if err := checkStep(features, p[at]); err != nil {
				return fmt.Errorf("at step %d, %w", at+1, err)
			}
		}
	}
	return nil
}

func checkStep(features []envs.Feature, s step) error {
	if err := checkObservation(features, s.before); err != nil {
		return err
	}
	for column, name := range s.names {
		x := float64(s.values[column])
		if !finite(x) {
			return fmt.Errorf("%s is %g; %s", name, x, envs.FiniteRemedy)
		}
		if (column == terminated || column == truncated) && x != 0 && x != 1 {
			return fmt.Errorf("%s is %g; allowed: 0 or 1, as a comparison gives", name, x)
		}
	}
	return checkObservation(features, s.after)
}

func checkObservation(features []envs.Feature, obs []float32) error {
	for i, f := range features {
		x := float64(obs[i])
		if !finite(x) {
			return fmt.Errorf("feature %d (%s) is %g; %s", i, f.Name, x, envs.FiniteRemedy)
		}
		highest := f.Lowest + f.Levels - 1
		if f.Levels > 0 && (x != math.Floor(x) || x < float64(f.Lowest) || x > float64(highest)) {
			return fmt.Errorf("feature %d (%s) is %g, but its Lowest and Levels allow whole numbers from %d to %d, "+
				"in a final observation too",
				i, f.Name, x, f.Lowest, highest)
		}
	}
	return nil
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// doubtScales names the features that a network would see as huge or as next to nothing.
func doubtScales(features []envs.Feature, paths []path) (doubts []string) {
	const tolerated = 30
	steps := slices.Concat(paths...)
	for i, f := range features {
		size := rms(steps, func(s step) float64 { return float64(s.before[i]) - f.Centre })
		if f.Levels == 0 && f.Lag == 0 && size > 0 && (size > tolerated*f.Scale || size < f.Scale/tolerated) {
			doubts = append(doubts, fmt.Sprintf("feature %d (%s) typically lies %.3g from its Centre in random play, "+
				"but its Scale is %.3g; learners divide by that", i, f.Name, size, f.Scale))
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
