package study

import (
	"cmp"
	"context"
	"fmt"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/settings"
	"github.com/shoal-rl/shoal/study/internal/protocol"
	"github.com/shoal-rl/shoal/study/internal/simulated"
	"github.com/shoal-rl/shoal/study/internal/training"
	"github.com/shoal-rl/shoal/study/internal/work"
	"github.com/shoal-rl/shoal/study/results"
)

// An Eval tests the final policies of every agent and seed.
type Eval struct {
	config   *Config // of one point
	protocol protocol.Protocol
	policies map[string][]algos.Trained // by agent; none for a baseline that the run lacked
}

// Eval loads the policies for a test on a simulated environment, which [FinalPolicies.CheckEnv] has passed.
// The test's name and steps choose its paths. Its errors are bad input.
func (f *FinalPolicies) Eval(test Test) (*Eval, error) {
	e, err := f.newEval(f.Trained.Env, simulated.Protocol{})
	if err != nil {
		return nil, err
	}
	e.config.Tests = []Test{test}
	if err := checkName(test.Name); err != nil {
		return nil, fmt.Errorf("--test: %w", err)
	}
	if err := settings.Check("", &test); err != nil {
		return nil, err
	}
	if err := training.CheckUtilities(e.config.point().Agents, test.Env); err != nil {
		return nil, err
	}
	if simulated.CheckLength("env", f.Trained.Env, "", 0) != nil {
		return e, nil //nolint:nilerr // the run's own episodes were too short, and can be tested as they were
	}
	return e, simulated.CheckLength("env", test.Env, "--steps", test.Steps)
}

// DefaultTestSteps is the length of a test on an environment, unless a config or a flag says otherwise.
func DefaultTestSteps(env envs.Env) int {
	var test Test
	settings.SetDefaults(&test)
	return cmp.Or(envs.DefaultsOf(env).TestSteps, test.Steps)
}

// EvalBy is [FinalPolicies.Eval] for the packages below this one that bring a protocol of their own.
func (f *FinalPolicies) EvalBy(p protocol.Protocol, env envs.Env) (*Eval, error) {
	e, err := f.newEval(env, p)
	if err != nil {
		return nil, err
	}
	c := e.config
	return e, cmp.Or(c.addProtocolBaselines(), p.Validate(c.study(), 0), c.checkAgentNames())
}

func (f *FinalPolicies) newEval(env envs.Env, p protocol.Protocol) (*Eval, error) {
	own := f.Trained
	c := &Config{Name: own.Name, Seeds: f.Saved.Config.Seeds, Env: env, Compare: own.Compare, Extras: Extras{Exact: own.Extras.Exact}}
	c.FirstSeed = f.Saved.Config.FirstSeed
	e := &Eval{config: c, protocol: p, policies: map[string][]algos.Trained{}}
	for _, name := range own.agentNames() {
		agent, policies, err := f.Agent(name, f.Saved.AllSeeds())
		if err != nil {
			return nil, err
		}
		agent.Start = nil // since nothing is trained
		c.Agents = append(c.Agents, agent)
		e.policies[name] = policies
	}
	return e, nil
}

// Run scores and judges the policies.
func (e *Eval) Run(ctx context.Context, executor graph.Executor) (*results.Run, error) {
	keys, err := newJobKeys(e.config, nil)
	if err != nil {
		return nil, err
	}
	run := &results.Run{Record: e.config.newRecord()}
	plan := e.protocol.Plan(e.config.study(), keys)
	agents := jobsOf(plan, &run.Record)
	for _, a := range agents {
		a.Jobs[0].(*training.Job).Given = e.policies[a.Name]
	}
	options := work.Options{Executor: executor, Version: Version(), Cores: executor.Workers(), Seeds: e.config.Seeds}
	options.FirstSeed = e.config.FirstSeed
	if _, err := work.Run(ctx, agents, options); err != nil {
		return nil, err
	}
	plan.Judge(run)
	return run, nil
}
