package study

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/study/internal/protocol"
	"github.com/shoal-rl/shoal/study/internal/store"
	"github.com/shoal-rl/shoal/study/internal/work"
	"github.com/shoal-rl/shoal/study/results"
)

// Progress is told what share of an agent's work is done, from 0 to 1. It is
// told 1 once for each agent, when its last test has ended. Calls do not overlap.
type Progress func(agent int, done float64)

// Run trains and tests every agent on every seed at every point, and judges the
// scores. It keeps nothing on disk; for that, see [OpenFolder]. A seed that fails is
// marked in the results, and is no error. Cancelling the context ends the run
// promptly. Progress may be nil.
func Run(ctx context.Context, c *Config, executor graph.Executor, progress Progress) (*results.Run, error) {
	if err := cmp.Or(c.Validate(), c.checkExecutor(executor)); err != nil {
		return nil, err
	}
	r, err := newRunner(c, nil, nil)
	if err != nil {
		return nil, err
	}
	return r.compute(ctx, executor, progress)
}

// A runner does one command's work on a study.
type runner struct {
	dir     *store.Dir // nil keeps nothing on disk
	shard   Shard
	notice  func(string) // may be nil, as may watch and solving
	watch   func(results.Interim)
	solving func(solved, all int)

	config    *Config
	keys      *jobKeys
	originals map[string]string // where each of the folder's copies that the study reads came from
	run       *results.Run      // what is known of the results before any work
	failed    int               // seeds, once for each training

	confirming *Config    // the study with the winners' values, once its search is over
	log        []logEntry // of this command and the earlier ones
}

// newRunner is for a valid study. Kinds and originals are those of its run folder, if it has one.
func newRunner(c *Config, kinds map[string][]string, originals map[string]string) (*runner, error) {
	keys, err := newJobKeys(c, kinds)
	if err != nil {
		return nil, err
	}
	// The saved config names the user's files, and not the folder's copies.
	saved, err := c.moveFiles(originals)
	if err != nil {
		return nil, err
	}
	var text strings.Builder
	err = saved.WriteYAML(&text)
	run := &results.Run{Record: c.newRecord(), Config: text.String()}
	run.Record.Settings = keys.settings(c)
	return &runner{config: c, keys: keys, originals: originals, run: run}, err
}

// inputs returns the checksum of each file that the study reads, by the path that the user gave.
func (r *runner) inputs() map[string]string {
	inputs := map[string]string{}
	for path, sum := range r.keys.sums {
		inputs[cmp.Or(r.originals[path], path)] = sum
	}
	return inputs
}

func (r *runner) plan() (protocol.Plan, []work.Agent) {
	c := cmp.Or(r.confirming, r.config)
	plan := c.protocol().Plan(c.study(), r.keys)
	return plan, jobsOf(plan, &r.run.Record)
}

// jobsOf plans every agent at every point.
func jobsOf(p protocol.Plan, record *results.Record) []work.Agent {
	agents := make([]work.Agent, len(record.Agents))
	for i, a := range record.Agents {
		agents[i].Name = a.Name
		for point := range record.Points {
			agents[i].Jobs = append(agents[i].Jobs, p.Jobs(i, point, record.Tuned(a.Name))...)
			for len(agents[i].Labels) < len(agents[i].Jobs) {
				agents[i].Labels = append(agents[i].Labels, record.TrainingLabel(point, a.Name))
			}
		}
	}
	return agents
}

func (r *runner) options(executor graph.Executor, progress Progress) work.Options {
	return work.Options{
		Executor: executor, Version: Version(), Cores: r.config.Place.Cores(), Seeds: r.config.Seeds, FirstSeed: r.config.FirstSeed,
		Shard: r.shard, Dir: r.dir, Progress: progress, Solving: r.solving, Watch: r.watch, Notice: r.notice,
	}
}

// work does what is left of some jobs, and logs the time that it took.
func (r *runner) work(ctx context.Context, agents []work.Agent, options work.Options) ([]work.Outcome, error) {
	if r.dir != nil && r.config.Search != nil {
		r.dir.Refresh() // An earlier round may have written to the same tables.
	}
	outcomes, err := work.Run(ctx, agents, options)
	if entry := r.newLogEntry(options.Executor, outcomes); len(entry.Agents) > 0 {
		r.log = append(r.log, entry)
		if r.dir != nil && r.dir.HasWork() {
			err = cmp.Or(err, r.dir.Log(entry))
		}
	}
	return outcomes, err
}

// compute runs the search and the jobs that are left, and judges the scores. It returns no results for a shard.
func (r *runner) compute(ctx context.Context, executor graph.Executor, progress Progress) (run *results.Run, err error) {
	if r.dir != nil {
		if r.log, err = store.ReadLog[logEntry](r.dir); err != nil {
			return nil, err
		}
		r.dir.About = r.keys.about
	}
	if _, err := r.search(func(next *round) (bool, error) { return true, next.finish(ctx, executor, progress) }); err != nil {
		return nil, err
	}
	plan, agents := r.plan()
	outcomes, err := r.work(ctx, agents, r.options(executor, r.config.inStage(r.config.rounds(), progress)))
	for _, o := range outcomes {
		r.failed += o.Failed
	}
	if err != nil || !r.shard.Whole() {
		return nil, err
	}

	run = r.run
	recordProvenance(&run.Record, outcomes, r.log)
	plan.Judge(run)
	// Of an agent that is tuned, only the chosen point is shown.
	run.Pictures = slices.DeleteFunc(run.Pictures, func(p results.AgentPictures) bool { return p.Point != run.PointOf(p.Agent, p.Market) })
	slices.SortStableFunc(run.Pictures, func(a, b results.AgentPictures) int { return a.Market - b.Market })
	numberSeeds(run)
	return run, nil
}

// numberSeeds gives the seeds of the pictures their own numbers, where jobs count them from 0.
func numberSeeds(run *results.Run) {
	for at := range run.Pictures {
		agent := &run.Pictures[at]
		agent.Pictures = slices.Clone(agent.Pictures) // which several markets may share
		for i, picture := range agent.Pictures {
			var seeds []int
			for _, seed := range picture.Seeds {
				seeds = append(seeds, run.Record.FirstSeed+seed)
			}
			agent.Pictures[i].Seeds = seeds
		}
	}
}
