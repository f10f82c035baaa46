package history

import (
	"cmp"
	"errors"
	"fmt"
)

// A Schedule holds the keys that cut a history into folds.
//
// Unless Folds is set, where a fold starts does not depend on how many bars follow. So
// a file that grows keeps every policy and position of its record so far.
type Schedule struct {
	TrainBars   int     `key:"train_bars" default:"125" range:"[20, 2e9]" unit:"bars" help:"Length of the first fold's training part. Each later fold trains on all the bars before it, or on train_window."`
	TrainWindow int     `key:"train_window" default:"0" range:"[0, 2e9]" unit:"bars" help:"Unless 0, each fold and the final policy train on at most so many of the latest bars."`
	TestBars    int     `key:"test_bars" default:"0" range:"[0, 2e9]" unit:"bars" help:"Length of each fold's test part; with 0 it is as long as the fold's training part."`
	Folds       int     `key:"folds" default:"0" range:"[0, 200]" help:"In place of test_bars, cut the file into this many test parts of one length, after a first training part that is at least as long."`
	Validation  float64 `key:"validation_share" default:"0.25" range:"[0.05, 0.5]" help:"Share of each training part, at its end, on which training stops early and a grid's points are chosen."`
}

// MaxFolds is the most folds of a history.
const MaxFolds = 200

// MinTested is the fewest out-of-sample bars that a verdict is given on.
const MinTested = 30

// A Fold is the bars from Start up to End. Those of a walk are tested, after training on the bars before them.
type Fold struct{ Start, End int }

// Len is the number of bars from Start up to End.
func (f Fold) Len() int { return f.End - f.Start }

// Cut returns the folds of so many bars, in time order. Last bars that are too few to
// hold a position in are left out.
func (s Schedule) Cut(bars, delay int) []Fold {
	var folds []Fold
	if s.Folds > 0 {
		first := max(s.TrainBars, bars/(s.Folds+1))
		for i := range s.Folds {
			folds = append(folds, Fold{first + i*(bars-first)/s.Folds, first + (i+1)*(bars-first)/s.Folds})
		}
		return folds
	}
	start := s.TrainBars
	for bars-start >= shortest(delay) && len(folds) <= MaxFolds {
		end := min(start+cmp.Or(s.TestBars, start), bars)
		folds = append(folds, Fold{start, end})
		start = end
	}
	return folds
}

// shortest is the fewest bars in which an order can be filled, held and closed.
func shortest(delay int) int { return delay + 2 }

// TrainingPart is what a policy trains on that is to trade from a bar on.
func (s Schedule) TrainingPart(until int) Fold {
	return Fold{max(0, until-cmp.Or(s.TrainWindow, until)), until}
}

// Validated is the end of a training part, on which policies are compared.
func (s Schedule) Validated(part Fold) Fold {
	return Fold{part.End - int(s.Validation*float64(part.Len())), part.End}
}

// shortestTraining is the least that train_bars allows.
const shortestTraining = 20

func (s Schedule) checkFolds(bars, delay int) error {
	if s.Folds > 0 && s.TestBars > 0 {
		return errors.New("folds: test_bars cuts the history too; allowed: one of the two")
	}
	if s.TrainWindow > 0 && s.TrainWindow < shortestTraining {
		return fmt.Errorf("train_window: so few bars teach nothing; allowed: 0, or at least %d", shortestTraining)
	}
	if tested := max(MinTested, shortest(delay)); bars < s.TrainBars+tested {
		return fmt.Errorf("train_bars: the history has %d bars, too few to train on %d and test on %d; "+
			"allowed: a longer file, or a lower train_bars", bars, s.TrainBars, tested)
	}
	folds := s.Cut(bars, delay)
	first := folds[0]
	training := s.TrainingPart(first.Start)
	switch {
	case len(folds) > MaxFolds:
		return fmt.Errorf("test_bars: it cuts %d bars into more than %d folds; allowed: at least %d",
			bars, MaxFolds, (bars-s.TrainBars-1)/MaxFolds+1)
	case s.Validated(training).Start-training.Start < shortest(delay):
		return fmt.Errorf("delay: %d bars leave nothing to learn from in the first training part; "+
			"allowed: a shorter delay, or a higher train_bars", delay)
	case first.Len() < shortest(delay):
		return fmt.Errorf("delay: no order is filled in a test part of %d bars; "+
			"allowed: a shorter delay, fewer folds or a higher test_bars", first.Len())
	}
	return nil
}
