package evaluation_test

import (
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/spread"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/agenttest"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
	"github.com/shoal-rl/shoal/study/evaluation"
)

func TestResponsesGiveThePathThatAPolicyWalks(t *testing.T) {
	const steps = 4400 // more than the device keeps at once
	market := &spread.Sine{K: 0.9, Amplitude: 2, Trading: envs.Trading{Cost: 0.01}}
	for _, window := range []int{0, 3} {
		agent := agenttest.Train(t, testutil.With(func(p *algos.PPO) { p.Steps, p.Window = 30_000, window }), market)
		asked := evaluation.NewResponses(agent.Policy, evaluation.NewQuestionnaire(market, envs.Position, 1, steps))
		responses, err := asked.Run(t.Context(), agent.Wave(t, asked.Module))
		testutil.Must(t, err)
		last, trades := envs.Flat, 0
		for i, position := range agent.Record(t, market, 1, steps)[0].Info["position"] {
			next := asked.Answer(responses[0], i, 0, last)
			if float32(next-envs.Flat) != position {
				t.Fatalf("window %d, step %d: the response is %d, and the policy holds %v", window, i, next, position)
			}
			if next != last {
				last, trades = next, trades+1
			}
		}
		if trades < 10 {
			t.Errorf("window %d: %d trades are too few to tell", window, trades)
		}
	}
}

func TestAResponseThatIsNoActionIsAnError(t *testing.T) {
	agent := agenttest.Fixed(nil, func(obs envs.Observation) graph.Expr { return obs[envs.Position].Int() })
	asked := evaluation.NewResponses(agent.Policy, evaluation.NewQuestionnaire(&spread.Sine{K: 0.9, Amplitude: 2}, envs.Position, 1, 5))
	_, err := asked.Run(t.Context(), agent.Wave(t, asked.Module))
	if err == nil || !strings.Contains(err.Error(), "took the action -1") {
		t.Errorf("got %v", err)
	}
}
