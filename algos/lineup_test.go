package algos

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/settings"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
)

// chase is a game with noise, real endings and a time limit. The first seat is paid for choosing as the second does.
type chase struct{ envs.FullyObserved }

func (*chase) Spec() envs.Spec {
	return envs.Spec{
		State: []string{"first", "second"}, Features: []envs.Feature{{Name: "first", Levels: 3}, {Name: "second", Levels: 3}},
		Choices: []int{3, 3}, Terminates: true, Limit: 7,
	}
}

func (*chase) Seats() []envs.Seat {
	return []envs.Seat{{Sees: []string{"first", "second"}, Reward: "caught"}, {Sees: []string{"second", "first"}, Reward: "free"}}
}

func (*chase) Reset(b *graph.Block, noise envs.Noise, _ envs.Use) envs.State {
	return envs.State{noise.Uniform("first").Mul(3).Floor(), b.Float(0)}
}

func (*chase) Step(_ envs.State, action graph.Expr, noise envs.Noise) envs.Transition {
	first, second := action.Column(0).Float(), action.Column(1).Float()
	caught := first.Eq(second).Add(noise.Normal("luck"))
	return envs.Transition{
		Next: envs.State{first, second}, Reward: caught, Terminated: noise.Uniform("end").Lt(0.1),
		Info: envs.Info{"caught": caught, "free": caught.Neg()},
	}
}

func flee(obs envs.Observation) graph.Expr { return obs[1].Int().Add(1).Mod(3) }

func (*chase) Baselines() []envs.Baseline {
	return []envs.Baseline{{Name: "flee", Act: flee, Seats: []int{2}}}
}

// chaseAlone is chase against flee, written for one player.
type chaseAlone struct{ envs.FullyObserved }

func (*chaseAlone) Spec() envs.Spec {
	spec := new(chase).Spec()
	spec.Actions, spec.Choices = 3, nil
	return spec
}

func (*chaseAlone) Reset(b *graph.Block, noise envs.Noise, use envs.Use) envs.State {
	return new(chase).Reset(b, noise, use)
}

func (*chaseAlone) Step(s envs.State, action graph.Expr, noise envs.Noise) envs.Transition {
	return new(chase).Step(s, graph.Stack(action, s[0].Int().Add(1).Mod(3)), noise)
}

// A stubborn learner flees whatever happens, in iterations of some turns. It steps its vector in so many blocks.
type stubborn struct{ episodes, turns, steps, blocks int }

func (*stubborn) Check(envs.Env) error { return nil }

func (a *stubborn) Plan(env envs.Env) Plan {
	m := graph.NewModule()
	vector := envs.NewVector(m, "mine", env, a.episodes, envs.Training)
	step := func(b *graph.Block) { vector.Step(b, flee(vector.Observe(b))) }
	return Plan{func(*graph.Module) Actor { return Actor{Act: flee} }, NewTraining(m, Learner{
		Start: func(s *graph.Steps) { s.Block(vector.Reset) },
		Iterate: func(s *graph.Steps) {
			for range a.blocks {
				s.Loop(a.turns, func(*graph.Buffer) { s.Block(step) })
			}
		},
		Iterations: a.steps / (a.episodes * a.turns), Stride: a.episodes * a.turns,
	})}
}

// agentWith makes an agent of its kind and then its keys, as in "dqn envs=2".
func agentWith(t *testing.T, words string) Algorithm {
	t.Helper()
	fields := strings.Fields(words)
	a, err := New(fields[0], new(chase))
	testutil.Must(t, err)
	keys := settings.Keys(a)
	for _, pair := range fields[1:] {
		name, value, _ := strings.Cut(pair, "=")
		testutil.Must(t, keys[slices.IndexFunc(keys, func(k settings.Key) bool { return k.Name == name })].Set(value))
	}
	return a
}

func against(agent, rival Algorithm) *Lineup { return &Lineup{agent, []Rival{{"rival", rival}}} }

func TestALearnerInAGameLearnsToTheBitWhatItDoesAlone(t *testing.T) {
	for words, rival := range map[string]*stubborn{
		"tabular steps=480 update=sarsa n_step=2":                      {1, 8, 480, 1},
		"dqn steps=480 envs=2 batch=8 n_step=2 hidden=[8]":             {2, 3, 480, 1},
		"ppo steps=480 envs=4 horizon=12 epochs=1 window=2 hidden=[8]": {4, 4, 480, 1},
	} {
		agent := agentWith(t, words)
		alone := agent.Plan(new(chaseAlone))
		want := learn(t, alone)
		wantReward := meanReward(t, alone.Policy, want, new(chaseAlone), 70)
		for _, lineup := range []*Lineup{against(agent, agentWith(t, "flee")), against(agent, rival)} {
			testutil.Must(t, lineup.Check(new(chase)))
			plan := lineup.Plan(new(chase))
			got := learn(t, plan)
			if !reflect.DeepEqual(got, want) || meanReward(t, plan.Policy, got, new(chase), 70) != wantReward {
				t.Errorf("%s learns or scores otherwise against %T", words, lineup.Rivals[0].Algorithm)
			}
		}
	}
}

func TestEachSeatDrawsNumbersOfItsOwnAndIsPaidItsOwnReward(t *testing.T) {
	plan := (&Lineup{Agent: agentWith(t, "tabular steps=20000 epsilon=1 gamma=0 alpha=0.002")}).Plan(new(chase))
	s := train(t, plan.Training)
	// Seats that explored alike would always choose alike, and not one time in three.
	sum := func(table string) (total float32) {
		for _, value := range s.Get(table) {
			total += value
		}
		return total
	}
	if first, second := sum("seat-1.q")/27, sum("seat-2.q")/27; !(0.2 < first && first < 0.3 && -0.3 < second && second < -0.2) {
		t.Errorf("the mean values are %v and %v; want about ±1/3 × 0.75, the share of the way that they have moved", first, second)
	}
}

func TestTheReferenceTrainsALineupAsTheCPUDoes(t *testing.T) {
	lineup := against(agentWith(t, "a2c steps=8 envs=1 horizon=4 hidden=[4]"), agentWith(t, "tabular steps=8"))
	training := lineup.Plan(new(chase)).Training
	agreesWithTheReference(t, "a2c against tabular", training, 2, training.Learnt)
}

func TestALineupThatCannotPlayIsRefusedWithTheReason(t *testing.T) {
	table := agentWith(t, "tabular steps=480")
	for want, lineup := range map[string]*Lineup{
		"there are 2, and the game has 2 seats":       {table, []Rival{{"a", table}, {"b", table}}},
		"flee plays only the seats [2]":               against(agentWith(t, "flee"), table),
		"rivals.rival.kind: sac chooses real numbers": against(table, agentWith(t, "sac")),
		"initial: this environment does not say":      {Agent: agentWith(t, "tabular initial=mean-reward")},
		"episodes side by side, and seat 2 steps 16":  against(table, agentWith(t, "dqn steps=480")),
		"trains for 480, and seat 2 for 481":          against(table, agentWith(t, "tabular steps=481")),
		"horizons that divide each other":             against(agentWith(t, "a2c steps=480 envs=1 horizon=6"), &stubborn{1, 4, 480, 1}),
		"calls Vector.Step in one block":              against(table, &stubborn{1, 1, 480, 2}),
	} {
		if err := lineup.Check(new(chase)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v; want %q", err, want)
		}
	}
}

// matching is a game in plain Go. The first seat is paid for the action 1, and the second for doing as the first does.
type matching struct{ envs.Plain }

func (m *matching) Spec() envs.Spec {
	spec := envs.Spec{Features: []envs.Feature{{Name: "nothing", Levels: 1}}, Choices: []int{2, 2}, Info: []string{"first", "second"}}
	return m.SimulateRows(spec, func() envs.RowSimulator { return matcher{} })
}

func (*matching) Seats() []envs.Seat {
	return []envs.Seat{{Sees: []string{"nothing"}, Reward: "first"}, {Sees: []string{"nothing"}, Reward: "second"}}
}

type matcher struct{}

func (matcher) Reset(*rand.Rand, envs.Use) ([]float32, error) { return []float32{0}, nil }

func (matcher) Step(action []float32, _ *rand.Rand) (envs.Outcome, error) {
	second := 1 - math.Abs(float64(action[0]-action[1]))
	return envs.Outcome{Seen: []float32{0}, Reward: second, Info: []float64{float64(action[0]), second}}, nil
}

func TestLearnersShareAGameInPlainGo(t *testing.T) {
	game := new(matching)
	testutil.Must(t, envs.Validate("env", game))
	lineup := against(agentWith(t, "tabular steps=400 gamma=0"), agentWith(t, "a2c steps=400 envs=1 gamma=0 rate=0.03 hidden=[4]"))
	testutil.Must(t, lineup.Check(game))
	plan := lineup.Plan(game)
	trained := learn(t, plan)
	if table := graph.Floats(trained.Weights[0]); table[0] != 0 || table[1] < 0.99 || meanReward(t, plan.Policy, trained, game, 5) != 1 {
		t.Errorf("the first seat's values are %v, or the second does not follow it", table)
	}
}
