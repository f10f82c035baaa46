package training

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/figure"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/study/evaluation"
	"github.com/shoal-rl/shoal/study/internal/work"
	"github.com/shoal-rl/shoal/study/results"
)

// A recorder plays the paths that the pictures of one trial are drawn from.
type recorder struct {
	*evaluation.Recording
	machine graph.Machine
	trial   *Trial
}

// drawsPolicies reports whether the job has pictures that ask its policies.
func (j *Job) drawsPolicies() bool {
	return j.Drawn > 0 && slices.ContainsFunc(j.Env.Spec().AllPictures(), func(p envs.Picture) bool { return p.OfPolicy != nil })
}

func (j *Job) loadRecorders(l *work.Loader) {
	for _, t := range j.Trials {
		paths, steps := t.Env.Spec().PictureSize()
		if t.Drawn && j.Drawn > 0 && paths > 0 {
			r := evaluation.NewRecording(j.plan.Policy, t.Env, t.Path, paths, min(t.Steps, steps))
			j.recorders = append(j.recorders, recorder{r, l.Load(r.Module), t})
		}
	}
}

// An Undrawn picture is one whose code panicked or gave a malformed figure. That costs no result.
type Undrawn struct {
	Title string
	Err   error
}

// drawPolicies draws each of the first few seeds that did not diverge.
func (j *Job) drawPolicies(ctx context.Context, worker int) error {
	for _, picture := range j.Env.Spec().AllPictures() {
		if picture.OfPolicy == nil || j.queries == nil || j.Drawn == 0 {
			continue
		}
		figures := map[int]figure.Figure{}
		var fault error
		err := j.ask(ctx, worker, j.drawn, func(seed int, q envs.Query) {
			q.Optima = j.Solver.solved()
			f, err := evaluation.DrawPolicy(picture, q)
			figures[seed] = f
			fault = cmp.Or(fault, err)
		})
		if err != nil || len(figures) == 0 {
			return err
		}
		drawn := results.Picture{Title: picture.Title, Caption: picture.Caption, Seeds: slices.Sorted(maps.Keys(figures))}
		for _, seed := range drawn.Seeds {
			drawn.Figures = append(drawn.Figures, figures[seed])
		}
		if err := cmp.Or(fault, figure.Check(drawn.Figures...)); err != nil {
			j.Undrawn = append(j.Undrawn, Undrawn{picture.Title, err})
			continue
		}
		j.Pictures = append(j.Pictures, drawn)
	}
	return nil
}

// drawPaths draws the first of the drawn seeds that did not fail in a recorder's trial.
func (j *Job) drawPaths(ctx context.Context, worker int, r recorder) error {
	t := r.trial
	seed := slices.Index(t.Scores.Status[:len(j.drawn)], results.OK)
	if seed < 0 {
		return nil
	}
	paths, err := r.Run(ctx, evaluation.Wave{Machine: r.machine, Worker: worker, Seeds: j.drawn[seed : seed+1]})
	if err != nil {
		return err
	}
	for _, picture := range t.Env.Spec().AllPictures() {
		if picture.OfPaths == nil {
			continue
		}
		f, err := evaluation.DrawPaths(picture, paths)
		if err != nil {
			j.Undrawn = append(j.Undrawn, Undrawn{picture.Title, err})
			continue
		}
		t.Pictures = append(t.Pictures, results.Picture{
			Title: picture.Title, Caption: picture.Caption, Test: t.Path, Seeds: []int{seed}, Figures: []figure.Figure{f},
		})
	}
	return nil
}
