package study

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/internal/settings"
	"github.com/shoal-rl/shoal/study/internal/protocol"
	"github.com/shoal-rl/shoal/study/internal/store"
	"github.com/shoal-rl/shoal/study/internal/training"
)

// This file fetches the policies that agents go on from: out of the run that made them, or out of the
// copy that the new run's folder keeps.

// useOrigins gives each agent that goes on from a run the origin that a folder has for it, if that has the study's seeds.
func (c *Config) useOrigins(known []*protocol.Origin) {
	for a := range c.starting {
		fits := func(o *protocol.Origin) bool { return o.IsFor(a.Start) && o.Covers(c.FirstSeed, c.Seeds) }
		if i := slices.IndexFunc(known, fits); i >= 0 {
			a.Start.Origin = known[i]
		}
	}
}

// findOrigins reads the runs of the agents that have no origin yet.
func (c *Config) findOrigins() error {
	var found []*protocol.Origin
	for a := range c.starting {
		if a.Start.Origin != nil && a.Start.Origin.IsFor(a.Start) {
			continue
		}
		if i := slices.IndexFunc(found, func(o *protocol.Origin) bool { return o.IsFor(a.Start) }); i >= 0 {
			a.Start.Origin = found[i]
			continue
		}
		origin, err := readOrigin(a.Start.Run, a.Start.Agent, a.Start.Market, true)
		if err != nil {
			return fmt.Errorf("agents.%s.%s: %w", a.Name, startKey, err)
		}
		a.Start.Origin = origin
		found = append(found, origin)
	}
	return nil
}

// origins lists those of a valid study, each once.
func (c *Config) origins() (all []*protocol.Origin) {
	for a := range c.starting {
		if !slices.Contains(all, a.Start.Origin) {
			all = append(all, a.Start.Origin)
		}
	}
	return all
}

// readOrigin describes an agent of a finished run, at the point that was chosen for it.
func readOrigin(dir, name string, market int, withPolicies bool) (*protocol.Origin, error) {
	final, err := OpenFinalPolicies(dir, market)
	if err != nil {
		return nil, fmt.Errorf("%s", strings.Replace(err.Error(), "--market", "start_market", 1))
	}
	saved, c := final.Saved, final.Saved.Config
	agent := slices.Index(c.agentNames(), name)
	if agent < 0 {
		return nil, fmt.Errorf("%s has no agent %q; allowed under start_agent: %s", dir, name, strings.Join(c.agentNames(), ", "))
	}
	chosen := final.Run.PointOf(name, final.Market)
	o := &protocol.Origin{Run: dir, Agent: name, Market: market, FirstSeed: c.FirstSeed, Seeds: c.Seeds}
	for _, t := range c.At(chosen).trainings() {
		point := chosen
		if staged, ok := c.protocol().(protocol.Staged); ok {
			point = staged.Chosen(final.Run, name, final.Market, t.Label)
		}
		a := c.At(point).Agents[agent].For(t.Label)
		env := a.View(c.At(point).Env)
		module := a.Algorithm.Plan(env).Training
		if module == nil {
			return nil, fmt.Errorf("%s is a baseline, which has no weights; allowed: an agent that learns", o.Place())
		}
		stage := &protocol.Stage{
			Key: training.Key(c.study(), saved.keys, agent, point, t.Label), Until: t.Until,
			Kind: a.Kind(), Keys: settings.Values(a.Algorithm), Interface: protocol.InterfaceOf(env),
			Weights: slices.Concat(training.WeightFields(module), training.CriticFields(module)),
		}
		o.Steps = module.Steps
		if a.Start != nil { // It knows all that its own start knew.
			o.Steps += a.Start.Origin.Steps
			o.Depth = a.Start.Origin.Depth + 1
			if earlier := a.Start.Origin.StageFor(t); earlier != nil && earlier.Until.After(stage.Until) {
				stage.Until = earlier.Until
			}
		}
		if withPolicies {
			if stage.Policies, err = saved.read(name, point, t.Label, saved.AllSeeds(), true); err != nil {
				return nil, err
			}
		}
		o.Stages = append(o.Stages, stage)
	}
	return o, nil
}

// changedOrigins has a sentence for each run that holds other policies than the folder's copy of them.
func (c *Config) changedOrigins() (sentences []string) {
	for _, o := range c.origins() {
		if o.Final().Policies != nil { // It was read from the run just now.
			continue
		}
		if now, err := readOrigin(o.Run, o.Agent, o.Market, false); err == nil && now.Final().Key != o.Final().Key {
			sentences = append(sentences, fmt.Sprintf("%s has changed, so the study goes on from the folder's own copy of its policies; "+
				"to start from the new ones, %s", o.Place(), chooseAnother))
		}
	}
	return sentences
}

// keepOrigin loads an origin's policies, and sees to it that the folder has an intact copy of them.
func keepOrigin(dir *store.Dir, o *protocol.Origin) error {
	for i, stage := range o.Stages {
		table := copyTable(dir, o, stage)
		kept := make([]algos.Trained, o.Seeds)
		err := table.Scan(func(seed int) bool { return seed >= 0 && seed < o.Seeds }, func(row store.Row) bool {
			kept[row.Seed] = algos.Trained{Seed: o.FirstSeed + row.Seed, Finite: row.Status == 0, Weights: row.Words}
			return true
		})
		if err != nil {
			return err
		}
		var missing []store.Row
		for seed := range kept {
			if kept[seed].Weights != nil {
				continue
			}
			if stage.Policies == nil {
				if err := reload(o, i); err != nil {
					return fmt.Errorf("%s lacks its copy of the policies that it starts from, and %w; restore either", dir.Path, err)
				}
			}
			kept[seed] = stage.Policies[seed]
			missing = append(missing, training.RowOf(seed, kept[seed]))
		}
		stage.Policies = kept
		if err := table.Add(missing); err != nil {
			return err
		}
		if err := table.Flush(0); err != nil {
			return err
		}
	}
	return nil
}

// reload reads one stage's policies from their run again.
func reload(o *protocol.Origin, stage int) error {
	now, err := readOrigin(o.Run, o.Agent, o.Market, true)
	if err != nil {
		return err
	}
	if len(now.Stages) != len(o.Stages) || now.Stages[stage].Key != o.Stages[stage].Key || !now.Covers(o.FirstSeed, o.Seeds) {
		return fmt.Errorf("%s has changed", o.Place())
	}
	o.Stages[stage].Policies = now.Stages[stage].Policies[o.FirstSeed-now.FirstSeed:][:o.Seeds]
	return nil
}

// withOrigins adds a study's origins to those of its folder, which finished results may still name.
func withOrigins(old []*protocol.Origin, c *Config) []*protocol.Origin {
	all := c.origins()
	for _, o := range old {
		replaced := func(now *protocol.Origin) bool {
			return now.Run == o.Run && now.Agent == o.Agent && now.Market == o.Market
		}
		if !slices.ContainsFunc(all, replaced) {
			all = append(all, o)
		}
	}
	return all
}

// checkOrigins has the folder verify its copies of the policies, so that it knows which are damaged.
func checkOrigins(dir *store.Dir, c *Config) error {
	for _, o := range c.origins() {
		for _, stage := range o.Stages {
			if err := copyTable(dir, o, stage).Scan(func(int) bool { return true }, func(store.Row) bool { return true }); err != nil {
				return err
			}
		}
	}
	return nil
}

// copyTable is the folder's copy of a stage's policies.
func copyTable(dir *store.Dir, o *protocol.Origin, stage *protocol.Stage) *store.Table {
	return dir.From(o.FirstSeed).Table(store.Schema{Folder: store.Starts, Key: stage.Key, Fields: stage.Weights})
}
