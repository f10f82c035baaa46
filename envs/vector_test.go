package envs_test

import (
	"slices"
	"testing"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/spread"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
)

// trace takes action 1 in one episode. For each step it returns the first feature
// seen, the reward, the next such feature, and the flags terminated and truncated.
func trace(t *testing.T, env envs.Env, name string, use envs.Use, seed, steps int) [][]float32 {
	m := graph.NewModule()
	v := envs.NewVector(m, name, env, 1, use)
	reset := m.Program("reset", func(s *graph.Steps) { s.Block(v.Reset) })
	step := testutil.Output(m, "step", func(b *graph.Block) graph.Expr {
		s := v.Step(b, b.Int(1).Broadcast(1))
		return graph.Stack(v.Observe(b)[0], s.Reward, s.Next[0], s.Terminated, s.Truncated)
	})
	r := testutil.Start(t, graph.Reference(1), m, seed).Run(reset, 1)
	rows := make([][]float32, steps)
	for i := range rows {
		rows[i] = r.Run(step, 1).Get("step")
	}
	return rows
}

func equal(a, b [][]float32) bool { return slices.EqualFunc(a, b, slices.Equal) }

// limited puts a time limit on an environment.
type limited struct {
	envs.Env
	limit int
}

func (l limited) Spec() envs.Spec {
	spec := l.Env.Spec()
	spec.Limit = l.limit
	return spec
}

func TestEndings(t *testing.T) {
	for name, c := range map[string]struct {
		env  envs.Env
		want [][]float32
	}{
		"a time limit hands over the final observation": {
			&envs.LatchProbe{}, [][]float32{{0, 0, 1, 0, 0}, {1, 1, 1, 0, 1}, {0, 0, 1, 0, 0}, {1, 1, 1, 0, 1}},
		},
		"so does a real ending": {
			&envs.CountdownProbe{Length: 2}, [][]float32{{2, 1, 1, 0, 0}, {1, 1, 0, 1, 0}, {2, 1, 1, 0, 0}},
		},
		"an ending on the last allowed step is real": {
			limited{&envs.CountdownProbe{Length: 2}, 2}, [][]float32{{2, 1, 1, 0, 0}, {1, 1, 0, 1, 0}, {2, 1, 1, 0, 0}},
		},
		"a real ending restarts the time limit": {
			limited{&envs.CountdownProbe{Length: 2}, 3}, [][]float32{{2, 1, 1, 0, 0}, {1, 1, 0, 1, 0}, {2, 1, 1, 0, 0}},
		},
	} {
		if got := trace(t, c.env, "v", envs.Training, 0, len(c.want)); !equal(got, c.want) {
			t.Errorf("%s: got %v; want %v", name, got, c.want)
		}
	}
}

func TestEachEpisodeStartsFromAFreshDraw(t *testing.T) {
	var starts []float32
	for _, row := range trace(t, limited{spread.NewOU(0.9, 0), 1}, "v", envs.Training, 0, 20) {
		starts = append(starts, row[0])
	}
	slices.Sort(starts)
	if distinct := len(slices.Compact(starts)); distinct != 20 {
		t.Errorf("20 episodes had %d different starts", distinct)
	}
}

func TestShocksDependOnSeedAndName(t *testing.T) {
	path := func(name string, use envs.Use, seed int) [][]float32 {
		return trace(t, spread.NewOU(0.9, 0), name, use, seed, 5)
	}
	first := path("a", envs.Training, 0)
	if !equal(first, path("a", envs.Training, 0)) {
		t.Error("one seed and name gave two paths")
	}
	if equal(first, path("b", envs.Training, 0)) || equal(first, path("a", envs.Training, 1)) {
		t.Error("another name or seed gave the same path")
	}
	if !equal(path("a", envs.SharedTraining, 0), path("a", envs.SharedTraining, 1)) {
		t.Error("a shared path differs between seeds")
	}
}

func TestOnlyTheClosedEndsOfAControlClip(t *testing.T) {
	spec := envs.Spec{Controls: []envs.Control{{High: 1}, {High: 1, OpenBelow: true}, {High: 1, OpenAbove: true}}}
	got := testutil.Eval(t, func(b *graph.Block) graph.Expr {
		return spec.Bounded(b.Const([]float32{-5, -5, -5, 5, 5, 5}, 2, 3))
	})
	testutil.Near(t, "the actions", got, 0, 0, -5, 0, 1, 1, 5)
}
