package study_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/study"
	"github.com/shoal-rl/shoal/study/results"
)

// gambleStudy is a study of the probe with a safe and a risky action, with a PPO agent for each reward.
func gambleStudy(t *testing.T, probe *envs.GambleProbe, steps int, rewards ...string) *study.Config {
	const keys = "kind: ppo, envs: 32, epochs: 1, gamma: 0, hidden: [4], rate: 0.02"
	agents := []string{"{kind: random}"}
	for _, reward := range rewards {
		agents = append(agents, fmt.Sprintf("{name: %s, reward: %[1]s, steps: %d, %s}", reward, steps, keys))
	}
	// A config cannot name a probe, so it names another environment that is no market.
	c := parse(t, "{seeds: 3, env: {kind: cartpole}, tests: [{name: same, steps: 20000}], agents: ["+strings.Join(agents, ", ")+"]}")
	c.Env, c.Tests[0].Env = probe, probe
	return c
}

func TestRiskAverseAgentsTakeTheSafeActionOutsideAMarket(t *testing.T) {
	for _, probe := range []*envs.GambleProbe{{}, {Real: true}} {
		r := run(t, gambleStudy(t, probe, 300_000, "pnl", "mean-variance", "sharpe"), 2)
		for _, want := range []struct {
			agent, objective string
			score, deviation float64
		}{
			{"pnl", "mean_reward", 2, 8},
			{"mean-variance", "mean_variance_0.05", 1 - 0.05*(1+1), 1},
			{"sharpe", "reward_sharpe", 1, 1},
		} {
			score := float64(distribution(r, want.agent, want.objective).Mean)
			deviation := float64(distribution(r, want.agent, "reward_deviation").Mean)
			// That is four standard errors of the mean reward.
			tolerance := 4 * want.deviation / math.Sqrt(3*20000)
			if !(math.Abs(score-want.score) < tolerance && math.Abs(deviation-want.deviation) < tolerance) {
				t.Errorf("on %+v %s scores %v, with a deviation of %v; want %+v", probe, want.agent, score, deviation, want)
			}
			verdict := verdictOn(r, want.agent)
			if verdict.Objective != want.objective || !strings.Contains(verdict.Sentence, "beats random") {
				t.Errorf("on %+v the verdict is %+v", probe, verdict)
			}
		}
	}
}

// The new agents bring metrics that the folder's finished tests did not measure.
func TestRiskAverseAgentsJoinAFinishedFolder(t *testing.T) {
	dir, probe := t.TempDir(), &envs.GambleProbe{}
	finish(t, gambleStudy(t, probe, 2000, "pnl"), dir, cpu.New(2))
	finish(t, gambleStudy(t, probe, 2000, "pnl", "sharpe"), dir, cpu.New(2))
	all := gambleStudy(t, probe, 2000, "pnl", "sharpe", "mean-variance")
	finish(t, all, dir, cpu.New(2))
	same(t, dir, run(t, all, 2))
	if _, err := results.Read(dir); err != nil {
		t.Error(err)
	}
}
