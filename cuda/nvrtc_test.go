//go:build gpu

package cuda

import (
	"testing"

	"github.com/shoal-rl/shoal/cuda/internal/driver"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/agenttest"
	"github.com/shoal-rl/shoal/internal/testing/conformance"
	"github.com/shoal-rl/shoal/study"
	"github.com/shoal-rl/shoal/study/evaluation"
)

// realCompiler is NVIDIA's NVRTC. The variable that names the stand-in is changed
// in a subtest, which leaves the caller free to run others in parallel.
func realCompiler(t *testing.T) (compiler *driver.Compiler) {
	t.Run("find NVRTC", func(t *testing.T) {
		t.Setenv(driver.CompilerVariable, "")
		var err error
		compiler, err = driver.FindCompiler(driver.Driver{})
		check(t, err)
	})
	if compiler == nil {
		t.FailNow()
	}
	return compiler
}

var setups = []struct {
	card      Card
	precision graph.Precision
}{{H100, graph.Float32}, {A100, graph.TF32}}

// compileForReal gives each kernel of a module, in each of the setups, to a check.
func compileForReal(t *testing.T, compiler *driver.Compiler, name string, m *graph.Module, fits func(Report) bool) {
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		for _, setup := range setups {
			card := setup.card
			reports, err := inspect(compiler, m, card, setup.precision)
			check(t, err)
			for _, r := range reports {
				if r.Source = ""; r.Registers <= 0 || r.SpillBytes < 0 || r.SharedBytes > card.SharedPerBlock || !fits(r) {
					t.Errorf("at %s on the %s: %+v", setup.precision, card.Name, r)
				}
			}
		}
	})
}

func TestNVRTCCompilesTheConformanceCases(t *testing.T) {
	compiler := realCompiler(t)
	for _, c := range conformance.Cases(*randomPrograms / 4) {
		compileForReal(t, compiler, c.Name, c.Build().Module, func(Report) bool { return true })
	}
}

// An array that is indexed by a variable leaves the registers silently, and only
// the size of the stack shows it. The studies are the benchmarks that the GPU bundle times,
// their narrow forms, and the default one.
func TestNVRTCKeepsTheAgentsInRegisters(t *testing.T) {
	compiler := realCompiler(t)
	fits := func(r Report) bool { return r.SpillBytes == 0 && r.StackBytes <= 1024 }
	studies := []string{
		"bench/dqn-16", "bench/dqn-64", "bench/pathwise-32", "bench/ppo-16", "bench/ppo-64", "bench/sac-64", "bench/tabular", "ou",
	}
	for _, example := range studies {
		c := must(study.Load("../configs/" + example + ".yaml"))
		for _, agent := range c.Agents {
			name, plan := example+" "+agent.Name, agent.Algorithm.Plan(c.Env)
			compileForReal(t, compiler, name+" test", evaluation.NewTest(plan.Policy, c.Env, agenttest.Metrics(c.Env), "same", 1).Module, fits)
			if plan.Training != nil {
				compileForReal(t, compiler, name+" training", plan.Training.Module, fits)
			}
		}
	}
}
