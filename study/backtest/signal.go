package backtest

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/report/verdict"
	"github.com/shoal-rl/shoal/study"
	"github.com/shoal-rl/shoal/study/internal/walkforward"
)

// Vote stands for the vote of all seeds, where one seed may be asked for.
const Vote = -1

// A Signal is one final policy, on a history.
type Signal struct {
	Agent  string
	Voters int             // the seeds that have a say
	Market *history.Market // the history, with the hedge ratio of the training
	// InTraining tells whether the policy trained on an instrument's very prices at a bar.
	InTraining func(i *history.Instrument, bar int) bool
	// Verdict is what the run found of the agent.
	Verdict string
	Notes   []string // on single assets

	venue    walkforward.Venue
	agent    study.Agent
	policies []algos.Trained
	first    int                // the first bar whose inputs are all known
	held     map[string]float64 // by instrument; nil unless the user has said
}

// Signal loads one seed of an agent, or its [Vote]. With no name it takes the run's only
// learner, or else its rule. Its errors are bad input.
func (b *Backtest) Signal(agent string, seed int) (*Signal, error) {
	if b.prices == nil {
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
	s := &Signal{Agent: agent, InTraining: b.trainedOn}
	if s.agent, s.policies, err = b.final.Agent(agent, seeds); err != nil {
		return nil, err
	}
	if s.venue, err = b.venue(s.agent); err != nil {
		return nil, err
	}
	s.Market = s.venue.Market
	if s.first, err = b.firstKnown(s); err != nil {
		return nil, err
	}
	s.policies = slices.DeleteFunc(s.policies, func(t algos.Trained) bool { return !t.Finite })
	s.Voters = len(s.policies)
	if s.Voters == 0 {
		return nil, fmt.Errorf("%s diverged in training, in every seed that was asked for; choose another with --seed or --agent", agent)
	}
	for _, v := range b.final.Run.Summary.Verdicts {
		if v.Agent == agent && v.Market == b.final.Market {
			s.Verdict = cmp.Or(s.Verdict, verdict.Brief(b.final.Run, v)) // that of the first test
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

// firstKnown is the first bar at which the file holds all that the policy's inputs depend on. A file that
// reaches back to the start of the run's has all that there was, and about a fixed centre the latest bar is enough.
func (b *Backtest) firstKnown(s *Signal) (int, error) {
	m := s.Market
	needed := m.Memory()
	if m.Centre == history.FixedCentre && needed == m.Window+1 {
		return 0, nil
	}
	if filter := s.agent.Algorithm.Plan(s.venue.TrainedOn).Policy(graph.NewModule()).Filter; filter != nil {
		needed += max(0, filter.Steps-1)
	}
	if m.Times[0] <= b.ownStart() && m.Len() >= m.Calibration.Longest {
		return 0, b.checkAssets(s, needed)
	}
	if m.Len() < needed {
		return 0, s.tooShort("the file", m.Len(), needed)
	}
	return needed - 1, b.checkAssets(s, needed)
}

func (s *Signal) tooShort(what string, bars, needed int) error {
	return fmt.Errorf("%s has %d bars, and what %s sees at a bar depends on the latest %d; allowed: a file of at least so many",
		what, bars, s.Agent, needed)
}

// checkAssets refuses one of many assets that lacks needed bars which the run had. It notes one that
// lacks the last bar, and a short one that the run did not have, which may have been listed only lately.
func (b *Backtest) checkAssets(s *Signal, needed int) error {
	m := s.Market
	if b.own == nil || !b.prices.Many() {
		return nil
	}
	starts := map[string]int64{}
	for _, i := range b.own.Market(m.Calibration, history.Fold{End: b.own.Panel().Len()}).Instruments {
		starts[i.Name] = i.Price.Times[0]
	}
	for _, i := range m.Instruments {
		start, met := starts[i.Name]
		switch {
		case m.EndsEarly(i):
			s.note("%q ends on %s, so it counts as sold, and has no share of the capital.", i.Name, i.Date(i.Len()-1))
		case int(i.Bars[i.Len()-1]) < m.Len()-1:
			s.note("%q has no bar after %s, so it has no order, and keeps its share of the capital.", i.Name, i.Date(i.Len()-1))
		case i.Len() >= needed:
		case !met:
			s.note("%q has %d bars, and its inputs take %d. If it has earlier prices, add them.", i.Name, i.Len(), needed)
		case start < i.Price.Times[0]:
			return s.tooShort(strconv.Quote(i.Name), i.Len(), needed)
		}
	}
	return nil
}

func (s *Signal) note(format string, values ...any) {
	s.Notes = append(s.Notes, fmt.Sprintf(format, values...))
}

// ownStart is the time of the first bar that the run had.
func (b *Backtest) ownStart() int64 {
	if b.own == nil {
		return math.MinInt64
	}
	return b.own.Panel().Times[0]
}

// Hold says which positions are held, or have been ordered, by the name of their instrument. That of a lone
// asset or pair may be empty. Any that is not listed is flat. Its errors are bad input.
func (s *Signal) Hold(positions map[string]float64) error {
	m := s.Market
	var names []string
	for _, i := range m.Instruments {
		names = append(names, i.Name)
	}
	if position, bare := positions[""]; bare && len(positions) == 1 && len(names) == 1 {
		positions = map[string]float64{names[0]: position}
	}
	for _, name := range slices.Sorted(maps.Keys(positions)) {
		position := positions[name]
		switch {
		case !slices.Contains(names, name) && names[0] == "":
			return fmt.Errorf("--position: there is no asset %q; allowed: one number, such as -1, 0 or 1", name)
		case name == "" && names[0] != "":
			return fmt.Errorf("--position: there are several assets; allowed: a name and a number for each, as in %s=1", names[0])
		case !slices.Contains(names, name):
			return fmt.Errorf("--position: there is no asset %q; allowed: a name and a number, as in %s=1", name, names[0])
		case !(position >= float64(m.Lowest()) && position <= 1):
			return fmt.Errorf("--position: %g is none that the policy takes; allowed: from %d to 1, as the column order has it, and not units",
				position, m.Lowest())
		}
	}
	s.held = positions
	return nil
}
