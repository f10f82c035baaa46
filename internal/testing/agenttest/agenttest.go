// Package agenttest trains and measures agents on the CPU, and fails the test on any error.
package agenttest

import (
	"slices"
	"testing"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
	"github.com/shoal-rl/shoal/study/evaluation"
)

// An Agent is one seed's final policy.
type Agent struct {
	Policy  algos.Policy
	Trained algos.Trained
	Env     envs.Env // that it was planned for
}

// Train trains seed 0 of an algorithm, if it has anything to learn.
func Train(t testing.TB, a algos.Algorithm, env envs.Env) Agent {
	t.Helper()
	testutil.Must(t, a.Check(env))
	plan := a.Plan(env)
	if plan.Training == nil {
		return Agent{plan.Policy, algos.Trained{Finite: true}, env}
	}
	trained, err := plan.Training.Run(t.Context(), testutil.Load(t, cpu.New(1), plan.Training.Module), 0, []int{0}, nil)
	testutil.Must(t, err)
	return Agent{plan.Policy, trained[0], env}
}

// Of is Train for a kind of agent with its defaults.
func Of(t testing.TB, kind string, env envs.Env) Agent {
	t.Helper()
	a, err := algos.New(kind, env)
	testutil.Must(t, err)
	return Train(t, a, env)
}

// Fixed is the agent that acts by a function.
func Fixed(env envs.Env, act func(envs.Observation) graph.Expr) Agent {
	return Agent{Policy: func(*graph.Module) algos.Actor { return algos.Actor{Act: act} }, Env: env}
}

// Wave loads a module for the agent.
func (a Agent) Wave(t testing.TB, m *graph.Module) evaluation.Wave {
	t.Helper()
	return evaluation.Wave{Machine: testutil.Load(t, cpu.New(1), m), Seeds: []algos.Trained{a.Trained}}
}

// Measure tests the agent in an environment, and returns that environment's metrics by name.
func (a Agent) Measure(t testing.TB, env envs.Env, steps int) map[string]float64 {
	t.Helper()
	metrics := Metrics(env)
	test := evaluation.NewTest(a.Policy, env, metrics, "test", steps)
	values, err := test.Run(t.Context(), a.Wave(t, test.Module))
	testutil.Must(t, err)
	byName := map[string]float64{}
	for i, value := range values[0] {
		byName[metrics[i].Name] = value
	}
	return byName
}

// Record returns the first paths that Measure follows.
func (a Agent) Record(t testing.TB, env envs.Env, paths, steps int) []envs.Path {
	t.Helper()
	recording := evaluation.NewRecording(a.Policy, env, "test", paths, steps)
	recorded, err := recording.Run(t.Context(), a.Wave(t, recording.Module))
	testutil.Must(t, err)
	return recorded
}

// Query hands use a query of the agent.
func (a Agent) Query(t testing.TB, use func(envs.Query)) {
	t.Helper()
	queries := evaluation.NewQueries(a.Policy, a.Env)
	testutil.Must(t, queries.Run(t.Context(), a.Wave(t, queries.Module), func(_ int, q envs.Query) { use(q) }))
}

// Exact returns the agent's exact scores in an environment.
func (a Agent) Exact(t testing.TB, env envs.Env) (scores []float64) {
	t.Helper()
	a.Query(t, func(q envs.Query) { scores = env.Spec().Exact(q)() })
	return scores
}

// Metrics lists those that a test of an environment measures.
func Metrics(env envs.Env) []envs.Metric {
	return slices.DeleteFunc(env.Spec().AllMetrics(true), func(m envs.Metric) bool { return !m.OnPaths() })
}
