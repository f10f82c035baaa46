package study

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/internal/settings"
	"github.com/shoal-rl/shoal/study/internal/protocol"
	"github.com/shoal-rl/shoal/study/results"
)

// This file reads and checks the keys by which an agent goes on from another run. origins.go fetches the policies.

// A Start names the Run, and the Agent in it, whose policies an agent goes on from.
type Start = protocol.Start

const startKey = "start_from"

// decodeStart reads an agent's start, if it has one. It comes before the agent's own keys, some of whose defaults it changes.
func decodeStart(entry *settings.Section, a *Agent) error {
	if a.Model != nil && entry.Has(startKey) {
		return entry.Errorf(startKey, "a supervised study keeps no weights; allowed: a learner in a study with env")
	}
	if _, learns := settings.Values(a.Algorithm)["steps"]; !learns && !entry.Has(startKey) {
		return nil
	}
	run, err := entry.Word(startKey, "")
	if err != nil {
		return err
	}
	if run == "" {
		return refuseStartOptions(entry)
	}
	if _, inGame := a.Algorithm.(*algos.Lineup); inGame {
		return entry.Errorf(startKey, "the seats of a game cannot go on from another run; leave it out, and raise steps")
	}
	a.Start = &Start{}
	settings.SetDefaults(a.Start)
	a.Start.Agent = a.Name
	if a.Start.Run, err = filepath.Abs(run); err != nil {
		return entry.Errorf(startKey, "%w", err)
	}
	for _, key := range settings.Keys(&a.Start.StartOptions) {
		text, err := entry.Word(key.Name, key.Value())
		if err != nil {
			return err
		}
		if key.Name == "start_agent" { // a name, which is not read as YAML
			a.Start.Agent = text
		} else if err := key.Set(text); err != nil {
			return entry.Errorf(key.Name, "%w", err)
		}
	}
	for _, key := range settings.Keys(a.Algorithm) {
		if value, ok := algos.ContinuingDefaults[a.Kind()][key.Name]; ok {
			_ = key.Set(value) // which is in its range
		}
	}
	return nil
}

// refuseStartOptions is for an agent that starts afresh.
func refuseStartOptions(entry *settings.Section) error {
	for _, key := range settings.Keys(new(protocol.StartOptions)) {
		if entry.Has(key.Name) {
			return entry.Errorf(key.Name, "it goes with %s, which is not given; add that, or leave this out", startKey)
		}
	}
	return nil
}

// starting yields each agent that goes on from a run, at every point.
func (c *Config) starting(yield func(Agent) bool) {
	for _, point := range append([]*Config{c}, c.Points...) {
		for _, a := range point.Agents {
			if a.Start != nil && !yield(a) {
				return
			}
		}
	}
}

// trainings lists those that each agent has at a point, the final one last.
func (c *Config) trainings() []protocol.Training {
	if staged, ok := c.protocol().(protocol.Staged); ok {
		return staged.Trainings(c.point())
	}
	return []protocol.Training{{}}
}

// checkStarts checks that each agent of one point fits the policies that it goes on from.
func (c *Config) checkStarts() error {
	for _, a := range c.Agents {
		if a.Start == nil {
			continue
		}
		if err := c.checkStart(a); err != nil {
			return fmt.Errorf("agents.%s.%s: %w", a.Name, startKey, err)
		}
	}
	return nil
}

func (c *Config) checkStart(a Agent) error {
	origin := a.Start.Origin
	var checked *protocol.Stage
	for _, t := range c.trainings() {
		stage := origin.StageFor(t)
		if stage == nil {
			return fmt.Errorf("even the earliest policies of %s know prices up to %s, and %s is tested from %s on, so its test would be "+
				"in sample; allowed: a first fold that starts later, as with a higher env.train_bars",
				origin.Place(), origin.Stages[0].Until.Format(time.DateTime), t.Label, t.Tested.Format(time.DateTime))
		}
		if stage == checked {
			continue
		}
		checked = stage
		err := origin.Check(stage, a, a.View(c.Env), c.FirstSeed, c.Seeds)
		if err != nil && !origin.StagesAlike() {
			return fmt.Errorf("the folds of %s chose different networks or inputs, so no one agent can go on from them all; "+
				"allowed: a run whose grid and search leave those alone", origin.Place())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// startRecord returns nil unless an agent goes on from a run.
func startRecord(a Agent) *results.Start {
	if a.Start == nil || a.Start.Origin == nil {
		return nil
	}
	o := a.Start.Origin
	return &results.Start{Run: o.Run, Agent: o.Agent, Key: o.Final().Key, Steps: o.Steps}
}

// droppedStarts lists the agents that went on from a run before, and are now to start afresh.
func droppedStarts(before, now map[string]results.Values) (list []string) {
	for key := range now {
		agent, isKind := strings.CutSuffix(key, ".kind")
		start := agent + "." + startKey
		if isKind && before[start] != nil && now[start] == nil {
			list = append(list, fmt.Sprintf("%s is %s there and absent here", start, before[start]))
		}
	}
	slices.Sort(list)
	return list
}
