package study

import (
	"strings"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/internal/settings"
	"github.com/shoal-rl/shoal/study/internal/protocol"
	"github.com/shoal-rl/shoal/study/results"
)

// newRecord returns the part of the record that is known before any work.
func (c *Config) newRecord() results.Record {
	r := results.Record{
		Program: results.Program, Format: results.Format, Version: Version(),
		Name: c.Name, Seeds: c.Seeds, FirstSeed: c.FirstSeed,
	}
	for _, a := range c.Agents {
		r.Agents = append(r.Agents, results.Agent{Name: a.Name, Kind: a.Kind(), Start: startRecord(a)})
	}
	for _, axis := range c.Grid {
		r.Axes = append(r.Axes, results.Axis{Key: axis.Key, Values: c.withShortPaths(axis.Values), Agent: c.tunedOver(axis.Key)})
	}
	s := c.study()
	editor, edits := c.protocol().(protocol.AxisEditor)
	if edits {
		r.Axes = editor.EditAxes(s, r.Axes)
	}

	markets := map[string]int{}
	for i := range c.points() {
		var point results.Point
		for axis, index := range indexes(i, r.Axes, func(a results.Axis) int { return len(a.Values) }) {
			value := r.Axes[axis].Values[index]
			if edits {
				value = editor.EditValue(s.Points[i], r.Axes[axis], value)
			}
			point.Values = append(point.Values, value)
		}
		r.Points = append(r.Points, point)
		label := r.Label(i, "")
		if _, ok := markets[label]; !ok {
			markets[label] = len(r.Markets)
			r.Markets = append(r.Markets, results.Market{Label: label})
		}
		r.Points[i].Market = markets[label]
	}
	return r
}

// tunedOver returns the agent whose key it is, if any. Scores on different
// objectives cannot be ranked, so the keys that set one make markets instead.
// So do those of an agent whose rivals learn, since they change what it plays against.
func (c *Config) tunedOver(key string) string {
	for _, a := range c.Agents {
		if algos.RivalsLearn(a.Algorithm) {
			continue
		}
		s := agentSection(a)
		name, within := strings.CutPrefix(key, s.path+".")
		_, isOwn := settings.Values(s.settings)[name]
		_, isGiven := settings.Values(a.Keys)[name]
		if within && (isOwn || isGiven || name == "kind") && !setsObjective(name) {
			return a.Name
		}
	}
	return ""
}

// setsObjective reports whether an agent's key says what it trains for.
func setsObjective(key string) bool {
	_, ok := settings.Values(&envs.Utility{})[key]
	return ok
}
