package study

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/study/internal/walk"
	"github.com/shoal-rl/shoal/study/internal/work"
	"github.com/shoal-rl/shoal/study/results"
)

// Vote stands for the vote of all seeds, where one seed may be asked for.
const Vote = -1

// A Signal is one policy for use, on a history.
type Signal struct {
	Agent  string
	Voters int             // the seeds that have a say
	Market *history.Market // the history, with the hedge ratio of the training
	// InTraining tells for each bar whether the policy trained on these very prices.
	InTraining []bool
	// Verdict is what the run found of the agent.
	Verdict string

	use      *Use
	agent    Agent
	policies []algos.Trained
}

// Signal loads one seed of an agent, or its [Vote]. With no name it takes the run's only
// learner, or else its rule. Its errors are bad input.
func (u *Use) Signal(agent string, seed int) (*Signal, error) {
	if u.view == nil {
		return nil, errors.New("a signal needs a price file")
	}
	if agent == "" {
		var learners []string
		for _, a := range u.run.Record.Agents {
			if a.Steps > 0 {
				learners = append(learners, a.Name)
			}
		}
		if learners == nil {
			learners = u.trained.firstOf("rule")
		}
		if len(learners) != 1 {
			return nil, fmt.Errorf("--agent must say which agent is meant; allowed: %s", strings.Join(u.trained.agentNames(), ", "))
		}
		agent = learners[0]
	}
	seeds := []int{seed}
	if seed == Vote {
		seeds = u.saved.AllSeeds()
	}
	s := &Signal{Agent: agent, Market: u.view, InTraining: u.known, use: u}
	var err error
	if s.agent, s.policies, err = u.agent(agent, seeds); err != nil {
		return nil, err
	}
	s.policies = slices.DeleteFunc(s.policies, func(t algos.Trained) bool { return !t.Finite })
	if s.Voters = len(s.policies); s.Voters == 0 {
		return nil, fmt.Errorf("%s diverged in training, in every seed that was asked for; choose another with --seed or --agent", agent)
	}
	if i := slices.IndexFunc(u.run.Summary.Verdicts, func(v results.Verdict) bool { return v.Agent == agent && v.Market == u.market }); i >= 0 {
		s.Verdict = u.run.Summary.Verdicts[i].Sentence
	}
	return s, nil
}

// Run follows the policy from flat at the first bar, and leaves its last position open.
func (s *Signal) Run(ctx context.Context, executor graph.Executor) (iter.Seq2[int, history.Entry], error) {
	whole := history.Fold{End: s.Market.Len()}
	part := walk.NewPart(s.Market, s.Voters, 0, nil, []history.Fold{whole})
	job := s.use.job(s.agent, s.Voters, part.Follow)
	job.Given = s.policies
	if err := runJobs(ctx, executor, s.Voters, work.Agent{Name: s.Agent, Jobs: []work.Job{job}}); err != nil {
		return nil, err
	}
	return s.Market.Book(whole, walk.Majority(part), false), nil
}
