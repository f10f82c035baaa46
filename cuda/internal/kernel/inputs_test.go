package kernel

import (
	"fmt"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/agenttest"
	"github.com/shoal-rl/shoal/study"
	"github.com/shoal-rl/shoal/study/evaluation"
)

// In these studies every number that is written with "0." stands for one that a grid might sweep.
var swept = []string{
	`{env: {kind: ou, phi: 0.9, shock: 0.5, noise: 0.1, mean: 0.3, cost: 0.1, proportional_cost: 0.01, impact: 0.02}, agents: [
	  {kind: optimal},
	  {kind: tabular, alpha: 0.2, gamma: 0.9, lambda: 0.5, epsilon: 0.5, epsilon_end: 0.1, epsilon_decay: 0.5, reward: mean-variance, risk_aversion: 0.1},
	  {kind: dqn, hidden: [4], rate: 0.01, gamma: 0.9, n_step: 2, epsilon_start: 0.9, epsilon_end: 0.1, epsilon_decay: 0.5, weight_decay: 0.1, dropout: 0.1},
	  {kind: ppo, hidden: [4], rate: 0.01, gamma: 0.9, lambda: 0.8, entropy: 0.1, clip: 0.1, value_weight: 0.3, max_grad_norm: 0.4, adam_epsilon: 0.001},
	  {kind: a2c, hidden: [4], value_weight: 0.3, entropy: 0.1, risk_entropy: 0.2, reward: sharpe},
	  {kind: trpo, hidden: [4], max_kl: 0.02, cg_damping: 0.2}]}`,
	`{env: {kind: sine, window: 2, k: 0.01, amplitude: 0.5, damping: 0.1, momentum_noise: 0.1, price_noise: 0.2}, agents: [
	  {kind: optimal}, {kind: reinforce, hidden: [4], gamma: 0.9, entropy: 0.1}]}`,
	`{env: {kind: pendulum}, agents: [
	  {kind: sac, hidden: [4], gamma: 0.9, tau: 0.1, temperature: 0.5, target_entropy: 0.5},
	  {kind: td3, hidden: [4], tau: 0.1, warmup: 0.1, noise: 0.3, target_noise: 0.2, target_noise_clip: 0.4}]}`,
	`{env: {kind: tictactoe}, agents: [{kind: value-table, alpha: 0.1, gamma: 0.9, lambda: 0.5, epsilon: 0.3, epsilon_end: 0.1}]}`,
}

func TestNumbersThatLeaveShapesAloneLeaveKernelsAlone(t *testing.T) {
	sources := func(text string) map[string]string {
		c, err := study.Parse("swept.yaml", strings.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		all := map[string]string{}
		for _, agent := range c.Agents {
			plan := agent.Algorithm.Plan(c.Env)
			modules := []*graph.Module{evaluation.NewTest(plan.Policy, c.Env, agenttest.Metrics(c.Env), "test", 10).Module}
			if plan.Training != nil {
				modules = append(modules, plan.Training.Module)
			}
			for i, m := range modules {
				for j, k := range generate(t, m, 227<<10) {
					all[fmt.Sprintf("%s, module %d, program %d", agent.Name, i, j)] = k.Source
				}
			}
		}
		return all
	}
	for _, text := range swept {
		others := sources(strings.ReplaceAll(text, " 0.", " 0.0"))
		for name, source := range sources(text) {
			if others[name] != source {
				t.Errorf("%s: the kernel changes with the numbers", name)
			}
		}
	}
}
