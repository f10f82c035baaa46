package study

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"
	"go.yaml.in/yaml/v3"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/internal/settings"
	"github.com/shoal-rl/shoal/study/internal/search"
	"github.com/shoal-rl/shoal/study/results"
)

// This file reads and writes the section search of a config.

type (
	// A Search draws so many Points from its Ranges for each agent that has any, and finds the best in Rounds.
	Search = search.Search
	// A Range is what an agent's Key is drawn from: its Values, or else the numbers From one To another on a Scale.
	Range = search.Range
)

// decodeSearch returns nil if there is no search. A key that a flag or a variable sets is not searched.
func decodeSearch(source *settings.Source) (*Search, map[string]*settings.Section, error) {
	root, err := source.Root()
	if err != nil || !root.Has("search") {
		return nil, nil, err
	}
	section, err := root.Child("search")
	if err != nil {
		return nil, nil, err
	}
	s := &Search{}
	settings.SetDefaults(s)
	if err := section.Decode([]string{"ranges"}, s); err != nil {
		return nil, nil, err
	}
	list, err := section.List("ranges", "", MaxRanges, "key")
	if err != nil {
		return nil, nil, err
	}
	entries := map[string]*settings.Section{}
	for _, entry := range list {
		r, err := decodeRange(entry)
		if err != nil {
			return nil, nil, err
		}
		if !source.Overridden(r.Key) {
			s.Ranges = append(s.Ranges, r)
			entries[r.Key] = entry
		}
	}
	if s.Ranges == nil {
		return nil, nil, nil
	}
	return s, entries, nil
}

func decodeRange(entry *settings.Section) (r Range, err error) {
	const allowed = "allowed: from and to, with a scale if it is not uniform, or else values"
	if r.Key, err = entry.Word("key", ""); err != nil {
		return r, err
	}
	settings.SetDefaults(&r.Bounds)
	if err := entry.Decode([]string{"values"}, &r.Bounds); err != nil {
		return r, err
	}
	if r.Key == "" {
		return r, entry.Errorf("key", "no value is given; allowed: a full key, such as agents.ppo.rate")
	}
	if !entry.Has("values") {
		for _, end := range []string{"from", "to"} {
			if !entry.Has(end) {
				return r, entry.Errorf(end, "no value is given; %s", allowed)
			}
		}
		return r, nil
	}
	if entry.Has("from") || entry.Has("to") || entry.Has("scale") {
		return r, entry.Errorf("values", "the key has a range of numbers too; %s", allowed)
	}
	items, err := entry.Items("values", MaxPoints, "[tanh, relu]")
	for _, item := range items {
		r.Values = append(r.Values, item.Text)
	}
	return r, err
}

// decodeStudy reads all of a config: each point of its grid, and its search.
func decodeStudy(source *settings.Source, name string) (*Config, error) {
	s, entries, err := decodeSearch(source)
	if err != nil {
		return nil, err
	}
	c, err := decodeGrid(source, name)
	if err != nil || s == nil {
		return c, err
	}
	c.Search = s
	for _, r := range s.Ranges {
		if err := c.checkRange(r); err != nil {
			key, problem, _ := strings.Cut(err.Error(), ": ")
			return nil, entries[r.Key].Errorf(key, "%s", problem)
		}
	}
	return c, nil
}

// checkRange checks a range at every point of the grid. Its error starts with a key of the range.
func (c *Config) checkRange(r Range) error {
	if c.sweeps(r.Key) {
		return fmt.Errorf("key: the grid sweeps %s too; keep one of the two", r.Key)
	}
	if c.leadsLearners(r.Key) {
		return fmt.Errorf("key: %s cannot be searched, since the agent's rivals learn and take keys from it; allowed: a grid", r.Key)
	}
	for _, point := range c.points() {
		key, err := point.searchable(r.Key)
		if err != nil {
			return fmt.Errorf("key: %w", err)
		}
		if err := r.Check(key); err != nil {
			return err
		}
	}
	return nil
}

// searchable returns a copy of the agent's key that a full key names, if a search may draw it.
func (c *Config) searchable(fullKey string) (Key, error) {
	unknown := fmt.Errorf("%s is no key of an agent; allowed: agents.NAME.KEY, where NAME is %s (a grid sweeps the keys of env and data)",
		fullKey, english.WordSeries(c.agentNames(), "or"))
	for _, a := range c.Agents {
		own := agentSection(a)
		name, within := strings.CutPrefix(fullKey, own.path+".")
		if !within {
			continue
		}
		if name == "kind" || setsObjective(name) {
			return Key{}, fmt.Errorf("%s cannot be drawn; sweep it in the grid, and each of its values gets a search of its own", fullKey)
		}
		if algos.RivalsLearn(a.Algorithm) {
			return Key{}, fmt.Errorf("the rivals of %s learn, so its keys change what it plays against, and no point is the best; "+
				"allowed: rivals that are baselines, or a grid", a.Name)
		}
		var allowed []string
		for _, key := range scratchKeys(a) {
			if key.Name == name {
				return key, nil
			}
			allowed = append(allowed, key.Name)
		}
		unknown = fmt.Errorf("%s is an %s", fullKey, settings.UnknownKey(own.path, name, allowed))
	}
	return Key{}, unknown
}

func searchNode(s *Search) *yaml.Node {
	return newMapping().keys(s).add("ranges", sequence(s.Ranges, 0, func(r Range) *yaml.Node {
		entry := newMapping().text("key", r.Key)
		entry.Style = yaml.FlowStyle
		if r.Values != nil {
			return entry.add("values", sequence(r.Values, yaml.FlowStyle, settings.Node)).Node
		}
		return entry.keys(&r.Bounds).Node
	})).Node
}

// addSearch puts a search among a study's settings. A searched key has its range for a value.
func addSearch(all map[string]results.Values, s *Search) {
	for name, value := range settings.Values(s) {
		all["search."+name] = results.Values{value}
	}
	for _, r := range s.Ranges {
		all[r.Key] = results.Values{"searched (" + r.String() + ")"}
	}
}
