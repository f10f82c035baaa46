package study

import (
	"context"
	"slices"
	"strings"

	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/verdict"
	"github.com/shoal-rl/shoal/study/internal/work"
	"github.com/shoal-rl/shoal/study/results"
)

// Progress is told what share of an agent's work is done, from 0 to 1. It is
// told 1 once for each agent, when its last test has ended. Calls do not overlap.
type Progress func(agent int, done float64)

// A plan is the jobs of one kind of study. Points that are the same to an agent
// share a job, so nothing is trained twice.
type plan interface {
	// add plans one agent at one point, and returns its job unless an earlier
	// point has it. A tuned agent is also scored in validation.
	add(agent, point int, tuned bool) work.Job
	// collect puts what the finished jobs found into the run, and returns what a
	// verdict needs beside that.
	collect(run *results.Run) verdict.Design
}

// Run trains and tests every agent on every seed at every point, and judges the
// scores. A seed that fails is marked in the results, and is no error. Cancelling
// the context ends the run promptly. Progress may be nil.
func Run(ctx context.Context, c *Config, executor graph.Executor, progress Progress) (*results.Run, error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	var config strings.Builder
	if err := c.WriteYAML(&config); err != nil {
		return nil, err
	}
	run := &results.Run{Record: c.layout(), Config: config.String()}
	run.Record.Device, run.Record.Workers = executor.Name(), executor.Workers()

	newPlan := newTradingPlan
	if c.Data != nil {
		newPlan = newSupervisedPlan
	}
	p := newPlan(c)
	agents := make([]work.Agent, len(c.Agents))
	for i, a := range c.Agents {
		agents[i].Name = a.Name
		for point := range c.points() {
			if job := p.add(i, point, run.Record.Tuned(a.Name)); job != nil {
				agents[i].Jobs = append(agents[i].Jobs, job)
			}
		}
	}
	costs, err := work.Run(ctx, executor, agents, c.Seeds, c.Place.Cores(), progress)
	if err != nil {
		return nil, err
	}
	for i, cost := range costs {
		a := &run.Record.Agents[i]
		a.CompileSeconds, a.TrainSeconds, a.TestSeconds = cost.Compiling.Seconds(), cost.Training.Seconds(), cost.Testing.Seconds()
	}

	design := p.collect(run)
	design.Pairs = c.Compare
	verdict.Summarise(run, design)
	run.Portraits = slices.DeleteFunc(run.Portraits, func(p results.Portrait) bool { return p.Point != run.PointOf(p.Agent, p.Market) })
	slices.SortStableFunc(run.Portraits, func(a, b results.Portrait) int { return a.Market - b.Market })
	return run, nil
}

// OpenFolder finds out, before any work, whether dir can take the study's results.
func OpenFolder(dir string, c *Config) (*results.Folder, error) {
	return results.OpenFolder(dir, c.identity(), c.Seeds)
}
