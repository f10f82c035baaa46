package training

import (
	"slices"
	"strings"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/study/internal/store"
	"github.com/shoal-rl/shoal/study/results"
)

// Interim implements [work.Watched].
func (j *Job) Interim() (found results.Interim) {
	score := j.Scoring.Objective(j.Algorithm)
	if !slices.Contains(j.Scoring.OnCurves().names(), score.Name) {
		score = j.Scoring.inRole(envs.Score).Metrics()[0]
	}
	found.Score = score.Name
	if j.Stopping != nil {
		found.Score = results.HeldOutPrefix + j.Stopping.Score
	}
	if j.Curve != nil {
		found.Curve = j.Curve.Bands(j.describeCurve(), j.reached)
	}
	for _, t := range j.Trials {
		if t.Follow != nil {
			found.Label = t.Path
		} else if test, ok := t.Scores.SoFar(strings.TrimSpace(t.Path), score); ok {
			found.Tests = append(found.Tests, test)
		}
	}
	return found
}

// describeCurve describes each of the job's CurveMetrics.
func (j *Job) describeCurve() (metrics []results.Metric) {
	known := j.Scoring.CurveMetrics()
	for _, m := range j.Scoring.OnCurves().Metrics() {
		if j.Stopping != nil {
			m = j.Stopping.Shown(m)
		}
		train, heldOut := m, m
		train.Name, train.Label = results.TrainPrefix+m.Name, m.Label+" in training"
		heldOut.Name, heldOut.Label = results.HeldOutPrefix+m.Name, "held-out "+m.Label
		known = append(known, train, heldOut)
	}
	for _, name := range j.CurveMetrics {
		known = WithMetric(known, Diagnosis(name, name))
		metrics = append(metrics, known[slices.IndexFunc(known, func(m results.Metric) bool { return m.Name == name })])
	}
	return metrics
}

// Begun implements [work.Resumer].
func (j *Job) Begun(seeds []int, notes []uint32, mark store.Mark) {
	if j.Curve == nil {
		return
	}
	passed, _ := slices.BinarySearch(j.Curve.Steps, mark.Iterations*(j.Steps/j.plan.Training.Iterations)+1)
	j.showCurves(seeds, notes, passed-j.waitingIn(mark.Backlog, len(seeds)))
}

// showCurves copies the first stops of some seeds under way into the job's curve, where Trained replaces them.
func (j *Job) showCurves(seeds []int, notes []uint32, stops int) {
	for place, seed := range seeds {
		j.reached[seed] = stops
		for i, name := range j.CurveMetrics {
			for stop, word := range notes[place*j.noteWords()+i*len(j.Curve.Steps):][:stops] {
				j.Curve.Values[name][stop][seed] = store.Figure(word)
			}
		}
	}
}
