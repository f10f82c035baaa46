package study_test

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/agenttest"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
	"github.com/shoal-rl/shoal/study"
	"github.com/shoal-rl/shoal/study/evaluation"
	"github.com/shoal-rl/shoal/study/results"
)

// retest returns the mean P&L that a saved policy earns in the run's first test.
func retest(t *testing.T, saved *study.Saved, agent, point, seed int) float64 {
	t.Helper()
	c := saved.Config.At(point)
	wave, err := saved.Policies(c.Agents[agent].Name, point, "", []int{seed})
	if err != nil {
		t.Fatal(err)
	}
	policy := agenttest.Agent{Policy: c.Agents[agent].Algorithm.Plan(c.Env).Policy, Trained: wave[0]}
	test := evaluation.NewTest(policy.Policy, c.Tests[0].Env, []envs.Metric{{}}, c.Tests[0].Name, c.Tests[0].Steps)
	means, err := test.Run(t.Context(), policy.Wave(t, test.Module))
	if err != nil {
		t.Fatal(err)
	}
	return means[0][0]
}

func open(t *testing.T, dir string) *study.Saved {
	t.Helper()
	saved, err := study.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	return saved
}

func TestSavedPoliciesAreThoseThatWereScored(t *testing.T) {
	dir := t.TempDir()
	r := finish(t, parse(t, pair, "seeds=2", "grid=[{key: env.phi, values: [0.5, 0.9]}]"), dir, cpu.New(2))
	// A study that has been begun since does not change what the results stand for.
	interrupt(t, parse(t, pair, "seeds=3", "grid=[{key: env.phi, values: [0.1, 0.5, 0.9]}]"), dir, meddle(1), 1)
	t.Chdir(t.TempDir())
	saved := open(t, dir)
	for i, s := range r.Scores {
		if got := results.Round(retest(t, saved, i/2, s.Point, 1)); got != s.Values["mean_pnl"][1] {
			t.Errorf("%s at point %d earns %v, and was scored %v", s.Agent, s.Point, got, s.Values["mean_pnl"][1])
		}
	}
	if _, err := saved.Policies("dqn", 0, "", []int{2}); err == nil || !strings.Contains(err.Error(), "no seed 2; allowed: 0 to 1") {
		t.Errorf("got %v", err)
	}
	for _, piece := range files(t, dir, "policies", "dqn-*") {
		write(t, piece, read(t, piece)+" ")
	}
	if _, err := saved.Policies("dqn", 0, "", []int{1}); err == nil || !strings.Contains(err.Error(), ".safetensors is damaged") {
		t.Errorf("got %v", err)
	}
}

func TestPythonReadsTheWeightsAndTheScaling(t *testing.T) {
	python, dir := testutil.Python(t, "safetensors", "numpy"), t.TempDir()
	c := parse(t, pair, "seeds=3", "agents=[{kind: dqn, steps: 100, hidden: [5]}]", "env={phi: 0.6, shock: 0.8, mean: 2}")
	finish(t, c, dir, cpu.New(2))
	const script = "import json, sys, safetensors.numpy as s; print(json.dumps({k: v.ravel().tolist() for k, v in s.load_file(sys.argv[1]).items()}))"
	text, err := exec.CommandContext(t.Context(), python, "-c", script, files(t, dir, "policies", "*")[0]).Output()
	var tensors map[string][]float32
	if err != nil || json.Unmarshal(text, &tensors) != nil {
		t.Fatal(err, string(text))
	}
	testutil.Near(t, "the seeds", tensors["seed"], 0, 0, 1, 2)
	testutil.Near(t, "the scales", tensors["input.scale"], 1e-6, 1, 1) // 0.8 / √(1 − 0.6²)
	testutil.Near(t, "the centres", tensors["input.centre"], 0, c.Env.Spec().Features[0].Centre, 0)
	wave, err := open(t, dir).Policies("dqn", 0, "", []int{0, 1, 2})
	if err != nil {
		t.Fatal(err)
	}
	for i, buffer := range c.Agents[0].Algorithm.Plan(c.Env).Training.Weights {
		if want := graph.Floats(slices.Concat(wave[0].Weights[i], wave[1].Weights[i], wave[2].Weights[i])); !slices.Equal(tensors["weights."+buffer.Name], want) {
			t.Errorf("Python reads %s as %v; want %v", buffer.Name, tensors["weights."+buffer.Name], want)
		}
	}
}

// The folder was written by the first release, with a third seed begun. Never write it again:
// a change that fails this test would strand users' runs.
func TestAFolderOfFormat1StillOpens(t *testing.T) {
	dir := copyOf(t, filepath.Join("testdata", "format-1"))
	old, err := results.Read(dir)
	if err != nil {
		t.Fatal(err)
	}
	saved := open(t, dir)
	for agent, s := range old.Scores {
		testutil.Near(t, s.Agent+"'s P&L", []float32{float32(retest(t, saved, agent, 0, 1))}, 1e-6, s.Values["mean_pnl"][1])
	}
	begun := status(t, dir)
	if begun.Agents[0].Done != 3 || begun.Agents[1].Done != 2 || begun.Agents[2].Done != 2 || begun.Damaged != nil {
		t.Errorf("the status is %+v", begun)
	}

	e := meddle(1)
	extended := finish(t, begun.Config, dir, e)
	if e.iterations.Load() > 200+10 {
		t.Errorf("the third seed took %d iterations", e.iterations.Load())
	}
	for i, s := range old.Scores {
		if got := extended.Scores[i].Values["sharpe"]; !slices.Equal(got[:2], s.Values["sharpe"]) {
			t.Errorf("%s had %v, and now has %v", s.Agent, s.Values["sharpe"], got)
		}
	}
}
