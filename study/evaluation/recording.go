package evaluation

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

// A Recording is the module that keeps every step of a policy's paths.
type Recording struct {
	rollout
	// Obs, Action and Info name the series of each [envs.Path], in the environment's order.
	Obs, Action, Info []string
	// rows is a ring, so that a long path takes little of a device's memory. Its shape is
	// [steps, paths, columns], and its columns are the reward, the two endings, and then those three.
	rows *graph.Buffer
}

// ringRows is about the number of steps, over all paths, that a recording keeps on the device.
const ringRows = 4096

// NewRecording records the first steps of the first paths that a [Test] of the same name follows.
func NewRecording(policy algos.Policy, env envs.Env, name string, paths, steps int) *Recording {
	spec := env.Spec()
	r := &Recording{
		rollout: newRollout(policy, env, name, paths, steps),
		Obs:     columnNames(spec.Features),
		Action:  Distinct(spec.ActionNames()),
	}
	r.onStep(func(obs envs.Observation, action graph.Expr, step envs.Step, _ graph.Expr) {
		b, info := step.Reward.Block(), step.Info()
		columns := append([]graph.Expr{step.Reward, step.Ended(), step.Terminated}, envs.Flatten(spec.Features, obs)...)
		parts := []graph.Expr{graph.Stack(columns...), spec.ActionRows(spec.Bounded(action)).Broadcast(paths, spec.ActionWidth())}
		var entries []envs.Feature
		for _, name := range slices.Sorted(maps.Keys(info)) {
			x, width := info[name], 0
			if len(x.Shape()) == 2 {
				width = x.Dim(1)
			}
			entries = append(entries, envs.Feature{Name: name, Width: width})
			parts = append(parts, x.Reshape(-1, max(1, width)).Broadcast(paths, max(1, width)))
		}
		r.Info = columnNames(entries)
		row := graph.Concat(1, parts...)
		ring := min(steps, max(1, ringRows/paths))
		r.rows = r.Module.Float("recording", ring, paths, row.Dim(1))
		b.SetAt(r.rows, r.vector.Clock(b).Mod(ring), row)
	})
	return r
}

func columnNames(features []envs.Feature) (names []string) {
	for _, f := range envs.Columns(features) {
		names = append(names, f.Name)
	}
	return Distinct(names)
}

// Distinct tells equal names apart: the second x becomes x#2, and so on.
func Distinct(names []string) (distinct []string) {
	taken := map[string]bool{}
	for _, name := range names {
		free := name
		for n := 2; taken[free]; n++ {
			free = fmt.Sprint(name, "#", n)
		}
		taken[free] = true
		distinct = append(distinct, free)
	}
	return distinct
}

// Run records a wave of one seed.
func (r *Recording) Run(ctx context.Context, wave Wave) ([]envs.Path, error) {
	return r.runFirst(ctx, wave, r.rows.Shape[1])
}

// runFirst plays all the paths, and returns the first few.
func (r *Recording) runFirst(ctx context.Context, wave Wave, kept int) (paths []envs.Path, err error) {
	ring, width := r.rows.Shape[0], r.rows.Shape[2]
	series := make([][]float32, kept*width) // path after path
	err = r.with(ctx, wave, func(s *session) {
		s.Run(r.start)
		for done := 0; done < r.steps && s.Err == nil; done += ring {
			steps := min(ring, r.steps-done)
			s.Repeat(r.step, steps, r.steps)
			for step, row := range slices.Collect(slices.Chunk(s.Floats(r.rows), r.rows.Size()/ring)) {
				for i := 0; step < steps && i < len(series); i++ {
					series[i] = append(series[i], row[i])
				}
			}
		}
	})
	if err != nil {
		return nil, err
	}
	for columns := range slices.Chunk(series, width) {
		paths = append(paths, r.path(columns))
	}
	return paths, nil
}

// path names one path's columns.
func (r *Recording) path(columns [][]float32) envs.Path {
	next := func() []float32 {
		values := columns[0]
		columns = columns[1:]
		return values
	}
	named := func(names []string) map[string][]float32 {
		series := map[string][]float32{}
		for _, name := range names {
			series[name] = next()
		}
		return series
	}
	return envs.Path{Reward: next(), Ended: next(), Terminated: next(), Obs: named(r.Obs), Action: named(r.Action), Info: named(r.Info)}
}
