package envs_test

import (
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
)

// A ladder shows its rung and pays a random number. Action 1 ends an episode, and
// action 2 makes one more draw.
type ladder struct {
	envs.Plain
	open atomic.Int32
}

type climber struct {
	*ladder
	seen []float32 // used again and again
}

func (l *ladder) Spec() envs.Spec {
	spec := envs.Spec{Features: []envs.Feature{{Name: "rung", Scale: 1}}, Actions: 3, Terminates: true, Limit: 3}
	return l.Simulate(spec, func() envs.Simulator {
		l.open.Add(1)
		return climber{l, make([]float32, 1)}
	})
}

func (c climber) Reset(*rand.Rand, envs.Use) ([]float32, error) {
	c.seen[0] = 0
	return c.seen, nil
}

func (c climber) Step(action int, random *rand.Rand) (envs.Outcome, error) {
	c.seen[0]++
	o := envs.Outcome{Seen: c.seen, Reward: random.Float64(), Terminated: action == 1}
	if action == 2 {
		random.Float64()
	}
	return o, nil
}

func (c climber) Close() error {
	c.open.Add(-1)
	return nil
}

type climb struct{ before, after, terminated, truncated, reward []float32 }

// climbs takes the actions in one episode after another, for each of the seeds.
func climbs(t *testing.T, executor graph.Executor, name string, seeds []int, actions ...float32) []climb {
	t.Helper()
	m, env := graph.NewModule(), new(ladder)
	world, record := envs.NewVector(m, name, env, 1, envs.Training), m.Float("record", len(actions), 5)
	p := m.Program("climb", func(s *graph.Steps) {
		s.Block(world.Reset)
		s.Loop(len(actions), func(i *graph.Buffer) {
			s.Block(func(b *graph.Block) {
				before, step := world.Observe(b), world.Step(b, b.Const(actions, len(actions), 1).At(b.Get(i)).Int())
				b.SetAt(record, b.Get(i), graph.Concat(0, before[0], step.Next[0], step.Terminated, step.Truncated, step.Reward))
			})
		})
	})
	session, err := testutil.Load(t, executor, m).Start(0, seeds)
	if err != nil {
		t.Fatal(err)
	}
	if err := session.Run(p, 1); err != nil {
		t.Fatal(err)
	}
	words, err := session.Read(record)
	if err != nil || session.Close() != nil || env.open.Load() != 0 {
		t.Fatalf("got %v, and %d simulators are still open", err, env.open.Load())
	}
	all := make([]climb, len(seeds))
	for i, x := range graph.Floats(words) {
		c := &all[i/record.Size()]
		column := []*[]float32{&c.before, &c.after, &c.terminated, &c.truncated, &c.reward}[i%5]
		*column = append(*column, x)
	}
	return all
}

func TestPlainGoEndsAndRestartsAlikeOnEveryExecutor(t *testing.T) {
	for _, executor := range []graph.Executor{graph.Reference(1), cpu.New(1)} {
		c := climbs(t, executor, "path", []int{0}, 0, 1, 0, 0, 0, 0, 0, 1)[0]
		testutil.Near(t, "the rung before", c.before, 0, 0, 1, 0, 1, 2, 0, 1, 2)
		testutil.Near(t, "the rung after", c.after, 0, 1, 2, 1, 2, 3, 1, 2, 3)
		testutil.Near(t, "terminated", c.terminated, 0, 0, 1, 0, 0, 0, 0, 0, 1)
		testutil.Near(t, "truncated", c.truncated, 0, 0, 0, 0, 0, 1, 0, 0, 0)
	}
}

func TestPlainGoDrawsDependOnTheSeedTheNameAndTheEpisodeAlone(t *testing.T) {
	rewards := func(name string, seeds []int, actions ...float32) []float32 {
		return climbs(t, cpu.New(1), name, seeds, actions...)[len(seeds)-1].reward
	}
	usual := rewards("path", []int{7}, 0, 0, 0, 0)
	if got := rewards("path", []int{3, 7}, 2, 2, 2, 2); !slices.Equal(got, usual) {
		t.Errorf("beside another seed, and with more draws, rewards are %v; want %v", got, usual)
	}
	if got := rewards("path", []int{7}, 1, 0); got[1] != usual[3] {
		t.Errorf("after a shorter episode the next pays %v; want %v", got[1], usual[3])
	}
	if rewards("path", []int{8}, 0)[0] == usual[0] || rewards("other", []int{7}, 0)[0] == usual[0] || usual[3] == usual[0] {
		t.Error("another seed, name or episode has the same draws")
	}
}
