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
	"github.com/shoal-rl/shoal/envs/spread"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/study"
	"github.com/shoal-rl/shoal/study/results"
)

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

// rows returns the lines of results.csv, and then those of curves.csv.
func rows(t *testing.T, c *study.Config, workers int) []string {
	t.Helper()
	r := run(t, c, workers)
	return append(linesOf(t, r.WriteScores), linesOf(t, r.WriteCurves)...)
}

func TestASeedsRowsDependOnNothingElse(t *testing.T) {
	all := rows(t, parse(t, small), 2)
	if all[1+5*20*2] != "agent,seed,step,mean_pnl,sharpe,loss,value_loss,entropy,kl,value,epsilon,risk_aversion" ||
		!strings.HasPrefix(all[0], "agent,seed,test,status,mean_pnl,sharpe,exact_pnl,exact_sharpe,") || !strings.HasPrefix(all[2], "rule,0,weak,ok,") {
		t.Fatalf("%d lines, starting %q", len(all), all[:3])
	}
	if !slices.Equal(all, rows(t, parse(t, small), 1)) {
		t.Error("one worker and two gave different files")
	}
	for name, c := range map[string]*study.Config{
		"3 seeds":   parse(t, small, "seeds=3"),
		"one agent": parse(t, small, "seeds=2", "agents=[{kind: ppo, steps: 6000}]"),
		"one test":  parse(t, small, "seeds=2", "tests=[{name: weak, steps: 300, env: {phi: 0.995}}]"),
		"no curves": parse(t, small, "seeds=2", "curves.points=0"),
	} {
		for _, line := range rows(t, c, 2) {
			if !slices.Contains(all, line) {
				t.Errorf("with %s, the row %s is not among those of the whole study", name, line)
			}
		}
	}
}

func TestAgentsMeetTheSamePathsWhateverTheirNames(t *testing.T) {
	r := run(t, parse(t, "{seeds: 2, agents: [{name: a, kind: dqn, steps: 3000}, {name: b, kind: dqn, steps: 3000}]}"), 2)
	if a, b := r.Scores[0].Values["mean_pnl"], r.Scores[1].Values["mean_pnl"]; !slices.Equal(a, b) || a[0] == a[1] {
		t.Errorf("got %v and %v", a, b)
	}
}

func TestAStopOfACurveIsThePolicyAfterSoManySteps(t *testing.T) {
	const text = "{seeds: 40, exact: false, agents: [{kind: tabular}], tests: [{name: a, steps: 1000}]}"
	long := run(t, parse(t, text, "agents.tabular.steps=16000", "curves.points=4", "curves.steps=1000"), 2).Curves[0]
	short := run(t, parse(t, text, "agents.tabular.steps=1000", "curves.points=1"), 2)
	first := long.Values["sharpe"][0]
	if !slices.Equal(long.Steps, []int{1000, 4000, 9000, 16000}) || !slices.Equal(first, short.Curves[0].Values["sharpe"][0]) {
		t.Errorf("the stops are %v, and the first has %v", long.Steps, first)
	}
	if slices.Equal(first, long.Values["sharpe"][3]) || slices.Equal(first, short.Scores[0].Values["sharpe"]) {
		t.Error("the curve does not move, or follows the test's path")
	}
}

func TestTheDrawnEpisodeIsTheTestsPath(t *testing.T) {
	r := run(t, parse(t, "{seeds: 3, agents: [{kind: rule}], tests: [{name: a, steps: 400}]}"), 2)
	policies, episode := r.Pictures[0].Pictures[0], r.Pictures[0].Pictures[1]
	if got, want := float64(episode.Figures[0].Panes[2].Lines[0].Y[399]), 400*r.Scores[0].Values["mean_pnl"][0]; math.Abs(got-want) > 1e-3 {
		t.Errorf("the episode earns %v, and the test %v", got, want)
	}
	// From flat, the rule buys below one deviation, which is a third of the way along the map.
	if flat := policies.Figures[2].Map.Rows[1].Choices; flat[79] != 2 || flat[80] != 1 || flat[159] != 1 || flat[160] != 0 {
		t.Errorf("the map is %v", flat)
	}
}

// unlucky is a market that pays NaN in about half the seeds.
type unlucky struct{ spread.OU }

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
	return envs.Transition{Next: append(step.Next, s[2]), Reward: step.Reward.Add(s[2]), Trade: step.Trade}
}

func (u *unlucky) Observe(s envs.State) envs.Observation { return u.OU.Observe(s[:2]) }

func TestFailedSeedsAreReportedAndDisturbNoOther(t *testing.T) {
	const text = "agents: [{kind: tabular, steps: 500}, {kind: dqn, steps: 200, envs: 1}, {kind: ppo, steps: 200, envs: 1}]\ntests: [{name: a, steps: 200}]"
	healthy := run(t, parse(t, text), 2)
	for status, spoil := range map[results.Status]func(*study.Config, envs.Env){
		results.Diverged:      func(c *study.Config, env envs.Env) { c.Env = env },
		results.TestNotFinite: func(c *study.Config, env envs.Env) { c.Tests[0].Env = env },
	} {
		c := parse(t, text)
		spoil(c, &unlucky{*c.Env.(*spread.OU)})
		r := run(t, c, 2)
		for i, s := range r.Scores {
			for seed, got := range s.Values["sharpe"] {
				if s.Status[seed] != status && got != healthy.Scores[i].Values["sharpe"][seed] {
					t.Errorf("%s, seed %d: %v is neither %q nor as in a healthy run", s.Agent, seed, got, status)
				}
			}
			cell := r.Summary.Cells[i]
			if sharpe := cell.Metrics["sharpe"]; cell.OK == 0 || cell.Failed == 0 || cell.OK+cell.Failed != 20 || !sharpe.Mean.Known() || sharpe.Min.Known() {
				t.Errorf("the summary is %+v", cell)
			}
		}
		if empty := strings.Count(strings.Join(linesOf(t, r.WriteScores), "\n"), status.String()+",,,,"); empty != r.Failed() {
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
	if got := rows(t, c, 1)[1]; got != `"'=SUM(1,2)",0,'-1,ok,0,0,,,,,0,0,0,0,0` {
		t.Errorf("got %s", got)
	}
}

func TestAStudyRunsOnlyAtItsOwnPrecision(t *testing.T) {
	c := parse(t, "{precision: tf32, agents: [{kind: rule}]}")
	if _, err := study.Run(t.Context(), c, cpu.New(1), nil); err == nil || !strings.Contains(err.Error(), "precision: the study asks for tf32") {
		t.Errorf("on the CPU it gave %v", err)
	}
}
