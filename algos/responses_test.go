package algos

import (
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/settings"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
)

func TestResponsesGiveThePathThatAPolicyWalks(t *testing.T) {
	const steps = answersKept + 300
	market, executor := &envs.Sine{K: 0.9, Amplitude: 2, Trading: envs.Trading{Cost: 0.01}}, cpu.New(1)
	for _, window := range []int{0, 3} {
		agent := new(PPO)
		settings.SetDefaults(agent)
		agent.Steps, agent.Window = 30_000, window
		plan := agent.Plan(market)
		wave, err := plan.Training.Run(t.Context(), testutil.Load(t, executor, plan.Training.Module), 0, []int{0}, nil)
		if err != nil {
			t.Fatal(err)
		}
		asked, walked := NewResponses(plan.Policy, market, steps), NewRecording(plan.Policy, market, "path", steps)
		responses, err := asked.Run(t.Context(), testutil.Load(t, executor, asked.Module), 0, wave, nil)
		if err != nil {
			t.Fatal(err)
		}
		days, err := walked.Run(t.Context(), testutil.Load(t, executor, walked.Module), 0, wave[0])
		if err != nil {
			t.Fatal(err)
		}
		position, trades := int8(0), 0
		for i, day := range days {
			next := Order(responses[0][i], position)
			if float32(next) != day.Position {
				t.Fatalf("window %d, step %d: the response is %d, and the policy takes %v", window, i, next, day.Position)
			}
			if next != position {
				position, trades = next, trades+1
			}
		}
		if trades < 10 {
			t.Errorf("window %d: %d trades are too few to tell", window, trades)
		}
	}
}

func TestAResponseThatIsNoOrderIsAnError(t *testing.T) {
	plan := fixed(func(seen envs.Observation) graph.Expr { return seen[envs.Position].Int() })
	asked := NewResponses(plan.Policy, &envs.Sine{K: 0.9, Amplitude: 2}, 5)
	_, err := asked.Run(t.Context(), testutil.Load(t, cpu.New(1), asked.Module), 0, Untrained([]int{0}), nil)
	if err == nil || !strings.Contains(err.Error(), "took the action -1") {
		t.Errorf("got %v", err)
	}
}

func TestNothingIsSolvedWithADelay(t *testing.T) {
	market := envs.NewOU(0.97, 0.05)
	market.Delay = 1
	optimal := new(Optimal)
	settings.SetDefaults(optimal)
	if NewScorer(market) != nil || optimal.Check(market) == nil {
		t.Error("a market with a delay is solved as if it had none")
	}
}
