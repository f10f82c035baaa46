package study

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/shoal-rl/shoal/internal/settings"
	"github.com/shoal-rl/shoal/study/internal/protocol"
	"github.com/shoal-rl/shoal/study/results"
)

// This file turns a search's points into agents. rounds.go trains them.

// searches draws the points of each agent that has ranges, once for all points of the grid that are the same to it.
// On a history, each fold has a search of its own among the same points.
func (c *Config) searches() (all []*results.Search) {
	if c.Search == nil {
		return nil
	}
	for agent, name := range c.agentNames() {
		shared := map[string][]*results.Search{}
		for i, point := range c.points() {
			ranges, keys := rangesOf(c.Search, point.Agents[agent])
			if ranges == nil {
				break
			}
			key := point.describeTraining("agents." + name)
			if shared[key] == nil {
				trainings := point.trainings()
				for n, t := range trainings {
					s := c.Search.Begin(name, ranges, keys)
					if n < len(trainings)-1 {
						s.Fold = t.Label
					}
					shared[key] = append(shared[key], s)
				}
				all = append(all, shared[key]...)
			}
			for _, s := range shared[key] {
				s.GridPoints = append(s.GridPoints, i)
			}
		}
	}
	return all
}

// finalSearches leaves out the searches of folds, and so has each drawn point once.
func (c *Config) finalSearches() []*results.Search {
	return slices.DeleteFunc(c.searches(), func(s *results.Search) bool { return s.Fold != "" })
}

// trainingOf returns the training that a search is for.
func (c *Config) trainingOf(s *results.Search) protocol.Training {
	trainings := c.At(s.GridPoints[0]).trainings()
	if i := slices.IndexFunc(trainings, func(t protocol.Training) bool { return t.Label == s.Fold }); i >= 0 {
		return trainings[i]
	}
	return trainings[len(trainings)-1]
}

// describeTraining is the same for two points at which an agent, given by its path, trains in the same way.
func (c *Config) describeTraining(agent string) string {
	values := c.values()
	maps.DeleteFunc(values, func(key, _ string) bool {
		return !strings.HasPrefix(key, agent+".") && !strings.HasPrefix(key, c.subject().path+".")
	})
	return fmt.Sprintf("%q", values)
}

// ownSettings lists the structs that hold an agent's keys: its kind's, and any that the environment gives it.
func ownSettings(a Agent) []any {
	if a.Keys == nil {
		return []any{agentSection(a).settings}
	}
	return []any{agentSection(a).settings, a.Keys}
}

// scratchKeys returns copies of an agent's keys, which may be overwritten.
func scratchKeys(a Agent) (keys []Key) {
	for _, own := range ownSettings(a) {
		keys = append(keys, settings.Keys(settings.Clone(own))...)
	}
	return keys
}

// rangesOf returns an agent's ranges, each with a copy of its key.
func rangesOf(s *Search, a Agent) (ranges []Range, keys []Key) {
	own := scratchKeys(a)
	for _, r := range s.Ranges {
		if i := slices.IndexFunc(own, func(k Key) bool { return agentSection(a).path+"."+k.Name == r.Key }); i >= 0 {
			ranges = append(ranges, r)
			keys = append(keys, own[i])
		}
	}
	return ranges, keys
}

// valuesOf returns a drawn point's values by their keys.
func valuesOf(s *results.Search, drawn results.Drawn) map[string]string {
	values := map[string]string{}
	for i, key := range s.Keys {
		values[key.Name] = drawn.Values[i]
	}
	return values
}

// withValues returns a copy of one point of a grid, in which an agent has other values for some keys.
func (c *Config) withValues(agent int, values map[string]string) (*Config, error) {
	own := ownSettings(c.Agents[agent])
	point := *c
	point.Grid, point.Points, point.Search = nil, nil, nil
	return point.edit(func(s any, key Key) string {
		if value, ok := values[key.Name]; ok && slices.Contains(own, s) {
			return value
		}
		return key.Value()
	})
}

// candidate returns the study of one drawn point, in which the agent trains for a share of its steps.
// Where so few steps would not be valid, it trains for more.
func (c *Config) candidate(s *results.Search, drawn results.Drawn, share float64) (*Config, error) {
	agent := slices.Index(c.agentNames(), s.Agent)
	full, err := c.At(s.GridPoints[0]).withValues(agent, valuesOf(s, drawn))
	if err != nil {
		return nil, err
	}
	key, length := lengthOf(full.Agents[agent])
	for ; key != "" && share < 1; share *= 2 {
		short, err := full.withValues(agent, map[string]string{key: strconv.Itoa(int(math.Ceil(share * length)))})
		if err == nil && c.protocol().Validate(short.study(), 0) == nil {
			return short, nil
		}
	}
	return full, nil
}

// lengthOf returns the key that says how long an agent trains, and its value. The key is empty if there is none.
func lengthOf(a Agent) (key string, length float64) {
	values := settings.Values(agentSection(a).settings)
	for _, key := range []string{"steps", "epochs"} {
		if length, err := strconv.ParseFloat(values[key], 64); err == nil {
			return key, length
		}
	}
	return "", 0
}

// Drawn lists the points that a valid study's search may train, each as a study with no grid and no search.
func (c *Config) Drawn() (all []*Config) {
	for _, s := range c.finalSearches() {
		for _, drawn := range s.Ranking {
			if point, err := c.candidate(s, drawn, 1); err == nil {
				all = append(all, point)
			}
		}
	}
	return all
}

// validateSearch checks every point that is drawn, in a study whose grid is valid.
func (c *Config) validateSearch(readOnly bool) error {
	if c.Search == nil {
		return nil
	}
	if _, ok := c.protocol().(protocol.Searchable); !ok {
		return errors.New("search: this kind of study cannot be searched; allowed: a grid")
	}
	if err := cmp.Or(settings.Check("search", c.Search), c.checkSearchSize()); err != nil {
		return err
	}
	for _, r := range c.Search.Ranges {
		if err := c.checkRange(r); err != nil {
			return fmt.Errorf("search.ranges.%s.%w", r.Key, err)
		}
	}
	if readOnly {
		return nil
	}
	for _, s := range c.finalSearches() {
		for _, drawn := range s.Ranking {
			if err := c.validateDrawn(s, drawn); err != nil {
				return fmt.Errorf("at the search's point %s: %w", s.Describe(drawn), err)
			}
		}
	}
	return nil
}

func (c *Config) validateDrawn(s *results.Search, drawn results.Drawn) error {
	point, err := c.candidate(s, drawn, 1)
	if err != nil {
		return err
	}
	if !slices.Equal(point.files(), c.At(s.GridPoints[0]).files()) {
		return errors.New("it changes which files are read; allowed: such values in a grid")
	}
	if err := c.protocol().Validate(point.study(), 0); err != nil {
		return err
	}
	return point.checkStarts()
}

func (c *Config) checkSearchSize() error {
	searched := slices.DeleteFunc(slices.Clone(c.Agents), func(a Agent) bool {
		ranges, _ := rangesOf(c.Search, a)
		return ranges == nil
	})
	searches := len(searched) * len(c.points()) * len(c.trainings())
	if all := c.Search.Points * searches; all > MaxCells {
		return fmt.Errorf("search.points: %d in each of %d searches, one for each agent, fold and point of the grid, make %d; "+
			"allowed: up to %d", c.Search.Points, searches, all, MaxCells)
	}
	return nil
}

// withWinners returns the study that confirms a search: it has each winner's values, and no search.
func (c *Config) withWinners(searches []results.Search) (*Config, error) {
	winners := map[any]map[string]string{} // by the agent's settings
	for _, s := range searches {
		if s.Fold != "" {
			continue
		}
		agent := slices.Index(c.agentNames(), s.Agent)
		for _, point := range s.GridPoints {
			structs := ownSettings(c.At(point).Agents[agent])
			if point == 0 { // whose settings the config has too
				structs = append(structs, ownSettings(c.Agents[agent])...)
			}
			for _, own := range structs {
				winners[own] = valuesOf(&s, s.Winner())
			}
		}
	}
	confirming, err := c.edit(func(s any, key Key) string {
		if value, ok := winners[s][key.Name]; ok {
			return value
		}
		return key.Value()
	})
	if err != nil {
		return nil, err
	}
	confirming.Search = nil
	for _, s := range searches {
		if err := confirming.addFoldWinner(&s); err != nil {
			return nil, err
		}
	}
	return confirming, nil
}

// addFoldWinner gives an agent the settings that a search chose, if that was for one fold.
func (c *Config) addFoldWinner(s *results.Search) error {
	if s.Fold == "" {
		return nil
	}
	agent := slices.Index(c.agentNames(), s.Agent)
	for _, point := range s.GridPoints {
		winner, err := c.At(point).withValues(agent, valuesOf(s, s.Winner()))
		if err != nil {
			return err
		}
		a, inFold := &c.At(point).Agents[agent], winner.Agents[agent]
		inFold.ByTraining = nil
		if a.ByTraining == nil {
			a.ByTraining = map[string]Agent{}
		}
		a.ByTraining[s.Fold] = inFold
	}
	return nil
}
