package study_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/study"
)

func run(t *testing.T, c *study.Config, workers int) *study.Results {
	t.Helper()
	results, err := study.Run(t.Context(), c, cpu.New(workers), nil)
	if err != nil {
		t.Fatal(err)
	}
	return results
}

func lines(t *testing.T, r *study.Results) []string {
	t.Helper()
	var text strings.Builder
	if err := r.WriteCSV(&text); err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(text.String()), "\n")
}

const small = `
agents:
  - {kind: rule}
  - {kind: optimal}
  - {kind: tabular, steps: 2000}
  - {kind: dqn, steps: 3000}
  - {kind: ppo, steps: 6000}
tests:
  - {name: same, steps: 500}
  - {name: weak, steps: 300, env: {phi: 0.995}}
`

func TestASeedsRowsDependOnNothingElse(t *testing.T) {
	all := lines(t, run(t, parse(t, small), 2))
	if len(all) != 1+5*20*2 || all[0] != "agent,seed,test,status,mean_pnl,sharpe" || !strings.HasPrefix(all[2], "rule,0,weak,ok,") {
		t.Fatalf("%d lines, starting %q", len(all), all[:3])
	}
	if !slices.Equal(all, lines(t, run(t, parse(t, small), 1))) {
		t.Error("one worker and two gave different files")
	}
	for name, c := range map[string]*study.Config{
		"3 seeds":   parse(t, small, "seeds=3"),
		"one agent": parse(t, small, "seeds=2", "agents=[{kind: ppo, steps: 6000}]"),
		"one test":  parse(t, small, "seeds=2", "tests=[{name: weak, steps: 300, env: {phi: 0.995}}]"),
	} {
		for _, line := range lines(t, run(t, c, 2)) {
			if !slices.Contains(all, line) {
				t.Errorf("with %s, the row %s is not among those of the whole study", name, line)
			}
		}
	}
}

func TestAgentsMeetTheSamePathsWhateverTheirNames(t *testing.T) {
	r := run(t, parse(t, "{seeds: 2, agents: [{name: a, kind: dqn, steps: 3000}, {name: b, kind: dqn, steps: 3000}]}"), 2)
	if r.Score(0, 0, 0) != r.Score(1, 0, 0) || r.Score(0, 0, 0) == r.Score(0, 1, 0) {
		t.Errorf("got %q", lines(t, r))
	}
}

// unlucky is a market that pays NaN in about half the seeds.
type unlucky struct{ envs.OU }

func (u *unlucky) Spec() envs.Spec {
	spec := u.OU.Spec()
	spec.State = append(spec.State, "luck")
	return spec
}

func (u *unlucky) Reset(b *graph.Block, noise envs.Noise, use envs.Use) envs.State {
	return append(u.OU.Reset(b, noise, use), noise.Uniform("luck").Lt(0.5).Select(math.NaN(), 0))
}

func (u *unlucky) Step(s envs.State, action graph.Expr, noise envs.Noise) envs.Transition {
	step := u.OU.Step(s, action, noise)
	return envs.Transition{Next: append(step.Next, s[2]), Reward: step.Reward.Add(s[2])}
}

func (u *unlucky) Observe(s envs.State) envs.Observation { return u.OU.Observe(s[:2]) }

func TestFailedSeedsAreReportedAndDisturbNoOther(t *testing.T) {
	const text = "agents: [{kind: tabular, steps: 500}, {kind: dqn, steps: 200, envs: 1}, {kind: ppo, steps: 200, envs: 1}]\ntests: [{name: a, steps: 200}]"
	healthy := run(t, parse(t, text), 2)
	for status, spoil := range map[study.Status]func(*study.Config, envs.Env){
		study.Diverged:      func(c *study.Config, env envs.Env) { c.Env = env },
		study.TestNotFinite: func(c *study.Config, env envs.Env) { c.Tests[0].Env = env },
	} {
		c := parse(t, text)
		spoil(c, &unlucky{*c.Env.(*envs.OU)})
		r := run(t, c, 2)
		for agent := range c.Agents {
			for seed := range c.Seeds {
				if got := r.Score(agent, seed, 0); got.Status != status && got != healthy.Score(agent, seed, 0) {
					t.Errorf("agent %d, seed %d: %+v is neither %q nor as in a healthy run", agent, seed, got, status)
				}
			}
			if s := r.Summary(agent, 0); s.OK == 0 || s.Failed == 0 || s.OK+s.Failed != 20 || math.IsNaN(s.Sharpe.Mean) {
				t.Errorf("agent %d has the summary %+v", agent, s)
			}
		}
		if empty := strings.Count(strings.Join(lines(t, r), "\n"), status.String()+",,"); empty != r.Failed() {
			t.Errorf("%d rows failed, and the file shows %d", r.Failed(), empty)
		}
	}
}

func TestCancellingEndsTheRunPromptly(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	c := parse(t, "agents: [{kind: ppo, steps: 2e9}]") // hours of work
	time.AfterFunc(300*time.Millisecond, cancel)
	if _, err := study.Run(ctx, c, cpu.New(2), nil); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestProgressRisesAndEndsOnceForEachAgent(t *testing.T) {
	c := parse(t, small, "seeds=5")
	done := make([]float64, len(c.Agents))
	_, err := study.Run(t.Context(), c, cpu.New(2), func(agent int, share float64) {
		if share < done[agent] || done[agent] == 1 {
			t.Errorf("agent %d went from %v to %v", agent, done[agent], share)
		}
		done[agent] = share
	})
	if err != nil || slices.Min(done) != 1 {
		t.Errorf("progress ended at %v, with the error %v", done, err)
	}
}

func TestConfigsBuiltInGoAreCheckedToo(t *testing.T) {
	c := parse(t, small)
	c.Agents[2].Algorithm = &algos.Tabular{Steps: 10}
	if _, err := study.Run(t.Context(), c, cpu.New(1), nil); err == nil || !strings.HasPrefix(err.Error(), "agents.tabular.bands: 0 is out of range") {
		t.Errorf("got %v", err)
	}
}

func TestNamesStayTextInASpreadsheet(t *testing.T) {
	c := parse(t, `{seeds: 1, agents: [{name: "=SUM(1,2)", kind: optimal}], tests: [{name: "-1", steps: 5}], env: {phi: 1}}`)
	if got := lines(t, run(t, c, 1))[1]; got != `"'=SUM(1,2)",0,'-1,ok,0,0` {
		t.Errorf("got %s", got)
	}
}
