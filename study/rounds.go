package study

import (
	"context"
	"fmt"
	"slices"

	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/study/internal/protocol"
	"github.com/shoal-rl/shoal/study/internal/search"
	"github.com/shoal-rl/shoal/study/internal/work"
	"github.com/shoal-rl/shoal/study/results"
)

// A search keeps no state of its own on disk. Its points follow from the config, and each round's
// survivors from the saved scores of the round before. So every command works it out from the start.

// A round is one round of all a study's searches.
type round struct {
	*runner
	number           int // from 0
	seeds, firstSeed int
	searches         []*results.Search
	studies          [][]*Config            // of each point, by search and then rank
	candidates       [][]protocol.Candidate // likewise, as they were last planned
}

// search plays each round in turn, and leaves the runner with the winners. Play reports whether all
// of a round's jobs, as it last planned them, have taken all their rows. If not, search stops and returns false.
func (r *runner) search(play func(*round) (bool, error)) (finished bool, err error) {
	if r.config.Search == nil {
		return true, nil
	}
	searches := r.config.searches()
	for number := range r.config.Search.Rounds {
		next, err := r.newRound(number, searches)
		if err != nil {
			return false, err
		}
		if finished, err := play(next); err != nil || !finished {
			return false, err
		}
		next.end()
	}
	r.run.Record.Searches = nil
	for _, s := range searches {
		r.run.Record.Searches = append(r.run.Record.Searches, *s)
	}
	r.confirming, err = r.config.withWinners(r.run.Record.Searches)
	return err == nil, err
}

func (r *runner) newRound(number int, searches []*results.Search) (*round, error) {
	size := searches[0].Rounds[number]
	next := &round{runner: r, number: number, seeds: size.Seeds, firstSeed: size.FirstSeed, searches: searches}
	for _, s := range searches {
		var studies []*Config
		for _, drawn := range s.Ranking[:s.Rounds[number].Points] {
			candidate, err := r.config.candidate(s, drawn, size.Share)
			if err != nil {
				return nil, err
			}
			studies = append(studies, candidate)
		}
		next.studies = append(next.studies, studies)
	}
	return next, nil
}

// plan returns fresh jobs for the round.
func (r *round) plan() []work.Agent {
	names := r.config.agentNames()
	agents := make([]work.Agent, len(names))
	planned := map[string]protocol.Candidate{}
	r.candidates = make([][]protocol.Candidate, len(r.searches))
	for i, s := range r.searches {
		agent := slices.Index(names, s.Agent)
		agents[agent].Name = s.Agent
		training := r.config.trainingOf(s)
		for rank, candidate := range r.studies[i] {
			study := candidate.study()
			study.Seeds, study.FirstSeed = r.seeds, r.firstSeed
			study.Curves, study.Extras = Curves{}, Extras{}
			v := candidate.protocol().(protocol.Searchable).Candidate(study, r.keys, agent, training)
			if _, known := planned[v.Key]; !known {
				planned[v.Key] = v
				agents[agent].Jobs = append(agents[agent].Jobs, v.Job)
				round := fmt.Sprintf("round %d of %d", r.number+1, len(s.Rounds))
				label := results.JoinLabels(round, r.run.Record.SearchLabel(s), s.Describe(s.Ranking[rank]))
				agents[agent].Labels = append(agents[agent].Labels, label)
			}
			r.candidates[i] = append(r.candidates[i], planned[v.Key])
		}
	}
	return agents
}

// end ranks the round's points.
func (r *round) end() {
	for i, s := range r.searches {
		var scores []results.RoundScore
		for _, v := range r.candidates[i] {
			s.Objective = v.Objective
			scores = append(scores, search.Score(v.Result()))
		}
		search.EndRound(s, scores)
	}
}

// train computes a shard's seeds of the round.
func (r *round) train(ctx context.Context, executor graph.Executor, shard Shard, progress Progress) error {
	options := r.options(executor, r.config.inStage(r.number, progress))
	options.Seeds, options.FirstSeed = r.seeds, r.firstSeed
	options.Shard = shard
	_, err := r.work(ctx, r.plan(), options)
	return err
}

// read hands the round's jobs all that the folder has of them, and says what so many shards have left.
func (r *round) read(ctx context.Context, shards int) (work.Status, error) {
	r.dir.Refresh()
	return work.ReadStatus(ctx, r.plan(), r.dir.From(r.firstSeed), r.seeds, shards, r.config.Place.Cores())
}

// rounds counts those of the search, if there is one.
func (c *Config) rounds() int {
	if c.Search == nil {
		return 0
	}
	return c.Search.Rounds
}

// readStatus counts the seeds of the search's rounds and of the study itself. While a round is
// unfinished, all that follows it counts as left, and every shard as unfinished.
func (r *runner) readStatus(ctx context.Context, shards int) (work.Status, error) {
	c := r.config
	counts := make([]Count, len(c.Agents))
	var found []results.Interim // in the round that is under way
	add := func(more []Count) {
		for i, count := range more {
			counts[i] = counts[i].Plus(count)
		}
	}
	finished, err := r.search(func(next *round) (bool, error) {
		saved, err := next.read(ctx, shards)
		add(saved.Agents)
		if !slices.Contains(saved.Unfinished, true) {
			return true, err
		}
		found = saved.Found
		for _, s := range next.searches {
			for _, later := range s.Rounds[next.number+1:] {
				counts[slices.Index(c.agentNames(), s.Agent)].Left += later.Points * later.Seeds
			}
		}
		return false, err
	})
	if err != nil {
		return work.Status{}, err
	}
	_, agents := r.plan()
	if !finished {
		for i, a := range agents {
			counts[i].Left += len(a.Jobs) * c.Seeds
		}
		return work.Status{Agents: counts, Unfinished: slices.Repeat([]bool{true}, max(1, shards)), Found: found}, nil
	}
	saved, err := work.ReadStatus(ctx, agents, r.dir.From(c.FirstSeed), c.Seeds, shards, c.Place.Cores())
	add(saved.Agents)
	saved.Agents = counts
	return saved, err
}
