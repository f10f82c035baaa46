package algos

import (
	"reflect"
	"testing"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/envs"
	_ "github.com/shoal-rl/shoal/envs/builtin"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/settings"
)

func TestEarlierPoliciesReachTargetsAndCriticsAndAreHeld(t *testing.T) {
	env, err := envs.Kinds.New("pendulum")
	if err != nil {
		t.Fatal(err)
	}
	td3 := &TD3{}
	settings.SetDefaults(td3)
	td3.Steps, td3.Batch, td3.Hidden = 8, 4, []int{4}
	training := td3.Plan(env).Training
	machine, err := cpu.New(1).Load(training.Module)
	if err != nil {
		t.Fatal(err)
	}
	defer machine.Close() //nolint:errcheck // the test is over
	before, err := training.Run(t.Context(), machine, 0, []int{0}, nil)
	if err != nil {
		t.Fatal(err)
	}
	from := &Earlier{Policies: before, Hold: 0.5, Shift: 9}

	session, err := machine.Start(0, []int{1})
	if err != nil || training.begin(session, from) != nil {
		t.Fatal(err)
	}
	read := func(buffers []*graph.Buffer) (all [][]uint32) {
		for _, buffer := range buffers {
			words, _ := session.Read(buffer)
			all = append(all, words)
		}
		return all
	}
	if !reflect.DeepEqual(read(training.targets), before[0].Weights) || !reflect.DeepEqual(read(training.Critics), before[0].Critics) {
		t.Error("the target actor or the critics start afresh")
	}
	if err := session.Close(); err != nil {
		t.Fatal(err)
	}

	var held []bool
	see := func(_ int, wave []Trained) error {
		held = append(held, reflect.DeepEqual(wave[0].Weights, before[0].Weights))
		return nil
	}
	if _, err := training.WatchFrom(t.Context(), machine, 0, []int{0}, from, Watcher{Points: 4, See: see}); err != nil {
		t.Fatal(err)
	}
	if want := []bool{true, true, false, false}; !reflect.DeepEqual(held, want) {
		t.Errorf("after each iteration the policy is unchanged: %v, want %v", held, want)
	}

	before[0].Finite = false
	if after, err := training.WatchFrom(t.Context(), machine, 0, []int{0}, from, Watcher{}); err != nil || after[0].Finite {
		t.Errorf("a seed that had diverged is sound again, or %v", err)
	}
}
