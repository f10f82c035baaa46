package training

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/shoal-rl/shoal/algos"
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
	// A forced picture has a recorder to itself, and shows all the drawn seeds. The others show one.
	pictures []envs.Picture
	seeds    int
}

// drawsPolicies reports whether the job has pictures that ask its policies.
func (j *Job) drawsPolicies() bool {
	asks := func(p envs.Picture) bool { return p.OfPolicy != nil }
	return j.Drawn > 0 && j.askable && slices.ContainsFunc(j.Env.Spec().AllPictures(), asks)
}

func (j *Job) loadRecorders(l *work.Loader) {
	for _, t := range j.Trials {
		if !t.Drawn || j.Drawn == 0 {
			continue
		}
		add := func(env envs.Env, paths, steps, seeds int, pictures ...envs.Picture) {
			r := evaluation.NewRecording(j.plan.Policy, env, t.Path, paths, steps)
			j.recorders = append(j.recorders, recorder{r, l.Load(r.Module), t, pictures, seeds})
		}
		var free []envs.Picture
		for _, p := range t.Env.Spec().AllPictures() {
			switch {
			case p.OfPaths == nil:
			case p.Force != nil:
				add(p.Forced(t.Env), p.Paths, p.Steps, j.Drawn, p)
			default:
				free = append(free, p)
			}
		}
		if free != nil {
			paths, steps := t.Env.Spec().PictureSize()
			add(t.Env, paths, min(t.Steps, steps), 1, free...)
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
	var seeds []int
	var recorded [][]envs.Path
	for place, policy := range j.drawn {
		if len(seeds) == r.seeds || r.trial.Scores.Status[place] != results.OK {
			continue
		}
		paths, err := r.Run(ctx, evaluation.Wave{Machine: r.machine, Worker: worker, Seeds: []algos.Trained{policy}})
		if err != nil {
			return err
		}
		seeds = append(seeds, policy.Seed)
		recorded = append(recorded, paths)
	}
	if seeds == nil {
		return nil
	}
	for _, picture := range r.pictures {
		drawn := results.Picture{Title: picture.Title, Caption: picture.Caption, Test: r.trial.Path, Seeds: seeds}
		var fault error
		for _, paths := range recorded {
			f, err := evaluation.DrawPaths(picture, paths)
			drawn.Figures = append(drawn.Figures, f)
			fault = cmp.Or(fault, err)
		}
		if err := cmp.Or(fault, figure.Check(drawn.Figures...)); err != nil {
			j.Undrawn = append(j.Undrawn, Undrawn{picture.Title, err})
			continue
		}
		figure.AddMean(drawn.Figures, "mean of these seeds")
		r.trial.Pictures = append(r.trial.Pictures, drawn)
	}
	return nil
}
