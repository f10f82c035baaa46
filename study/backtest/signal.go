package backtest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/study"
	"github.com/shoal-rl/shoal/study/internal/walkforward"
	"github.com/shoal-rl/shoal/study/internal/work"
)

// Vote stands for the vote of all seeds, where one seed may be asked for.
const Vote = -1

// A Signal is one final policy, on a history.
type Signal struct {
	Agent  string
	Voters int             // the seeds that have a say
	Market *history.Market // the history, with the hedge ratio of the training
	// InTraining tells for each bar whether the policy trained on these very prices.
	InTraining []bool
	// Verdict is what the run found of the agent.
	Verdict string

	protocol *walkforward.Backtest
	agent    study.Agent
	policies []algos.Trained
}

// Signal loads one seed of an agent, or its [Vote]. With no name it takes the run's only
// learner, or else its rule. Its errors are bad input.
func (b *Backtest) Signal(agent string, seed int) (*Signal, error) {
	if b.market == nil {
		return nil, errors.New("a signal needs a price file")
	}
	agent, err := b.chooseAgent(agent)
	if err != nil {
		return nil, err
	}
	seeds := []int{seed}
	if seed == Vote {
		seeds = b.final.Saved.AllSeeds()
	}
	s := &Signal{Agent: agent, Market: b.market, InTraining: b.known, protocol: b.protocol()}
	if s.agent, s.policies, err = b.final.Agent(agent, seeds); err != nil {
		return nil, err
	}
	s.policies = slices.DeleteFunc(s.policies, func(t algos.Trained) bool { return !t.Finite })
	s.Voters = len(s.policies)
	if s.Voters == 0 {
		return nil, fmt.Errorf("%s diverged in training, in every seed that was asked for; choose another with --seed or --agent", agent)
	}
	for _, v := range b.final.Run.Summary.Verdicts {
		if v.Agent == agent && v.Market == b.final.Market {
			s.Verdict = cmp.Or(s.Verdict, v.Sentence) // that of the first test
		}
	}
	return s, nil
}

func (b *Backtest) chooseAgent(asked string) (string, error) {
	if asked != "" {
		return asked, nil
	}
	var all, learners, rules []string
	for _, a := range b.final.Run.Record.Agents {
		all = append(all, a.Name)
		if a.Steps > 0 {
			learners = append(learners, a.Name)
		}
		if a.Kind == "rule" {
			rules = append(rules, a.Name)
		}
	}
	switch {
	case len(learners) == 1:
		return learners[0], nil
	case learners == nil && rules != nil:
		return rules[0], nil
	}
	return "", fmt.Errorf("--agent must say which agent is meant; allowed: %s", strings.Join(all, ", "))
}

// Run follows the policy from flat at the first bar, and leaves its last position open.
func (s *Signal) Run(ctx context.Context, executor graph.Executor) (iter.Seq2[int, history.Entry], error) {
	options := work.Options{Executor: executor, Version: study.Version(), Cores: executor.Workers(), Seeds: s.Voters}
	return s.protocol.Vote(ctx, s.agent, s.policies, options)
}
