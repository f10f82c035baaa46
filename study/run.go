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
	keys, err := newKeyring(c, nil)
	if err != nil {
		return nil, err
	}
	var s sitting
	if err := s.lay(c, keys); err != nil {
		return nil, err
	}
	return s.work(ctx, executor, progress)
}

// A sitting is one command's work on a study.
type sitting struct {
	dir    *store.Dir // nil keeps nothing
	shard  Shard
	notice func(string) // may be nil

	config *Config
	keys   *keyring
	run    *results.Run // what is known of it before any work
	failed int
}

func (s *sitting) lay(c *Config, keys *keyring) error {
	// The saved config names the user's files, and not the folder's copies.
	saved, err := c.moveFiles(keys.originals)
	if err != nil {
		return err
	}
	var config strings.Builder
	err = saved.WriteYAML(&config)
	s.config, s.keys, s.run = c, keys, &results.Run{Record: c.layout(), Config: config.String()}
	s.run.Record.Settings = keys.identity(c)
	return err
}

func (s *sitting) plan() (protocol.Plan, []work.Agent) {
	p := s.config.protocol().Plan(s.config.study(), s.keys)
	return p, jobsOf(p, &s.run.Record)
}

// jobsOf plans every agent at every point.
func jobsOf(p protocol.Plan, record *results.Record) []work.Agent {
	agents := make([]work.Agent, len(record.Agents))
	for i, a := range record.Agents {
		agents[i].Name = a.Name
		for point := range record.Points {
			agents[i].Jobs = append(agents[i].Jobs, p.Jobs(i, point, record.Tuned(a.Name))...)
		}
	}
	return agents
}

// work returns no results for a shard.
func (s *sitting) work(ctx context.Context, executor graph.Executor, progress Progress) (*results.Run, error) {
	var log []entry
	p, agents := s.plan()
	if s.dir != nil {
		var err error
		if log, err = store.ReadLog[entry](s.dir); err != nil {
			return nil, err
		}
		s.dir.About = s.keys.about
	}
	c := s.config
	outcomes, err := work.Run(ctx, agents, work.Options{
		Executor: executor, Version: Version(), Cores: c.Place.Cores(), Seeds: c.Seeds, Shard: s.shard, Dir: s.dir, Progress: progress, Notice: s.notice,
	})
	if e := s.newEntry(executor, outcomes); len(e.Agents) > 0 {
		if log = append(log, e); s.dir != nil && s.dir.HasWork() {
			err = cmp.Or(err, s.dir.Log(e))
		}
	}
	for _, o := range outcomes {
		s.failed += o.Failed
	}
	if err != nil || !s.shard.Whole() {
		return nil, err
	}

	run := s.run
	credit(&run.Record, outcomes, log)
	p.Judge(run)
	run.Pictures = slices.DeleteFunc(run.Pictures, func(p results.AgentPictures) bool { return p.Point != run.PointOf(p.Agent, p.Market) })
	slices.SortStableFunc(run.Pictures, func(a, b results.AgentPictures) int { return a.Market - b.Market })
	return run, nil
}
