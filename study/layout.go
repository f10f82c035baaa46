package study

import (
	"runtime/debug"
	"slices"
	"strconv"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/internal/settings"
	"github.com/shoal-rl/shoal/study/results"
)

const modulePath = "github.com/shoal-rl/shoal"

// Version is the version of shoal in this binary, as the Go tool recorded it.
// It is "(devel)" after go run, which records none.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == modulePath && m.Version != "" {
				return m.Version
			}
		}
	}
	return "(devel)"
}

// layout is the part of the record that is known before any work.
func (c *Config) layout() results.Record {
	r := results.Record{
		Program: results.Program, Format: results.Format, Version: Version(),
		Name: c.Name, Seeds: c.Seeds,
	}
	for _, a := range c.Agents {
		r.Agents = append(r.Agents, results.Agent{Name: a.Name, Kind: a.section().kind})
	}
	for _, axis := range c.Grid {
		r.Axes = append(r.Axes, results.Axis{Key: axis.Key, Values: c.withShortPaths(axis.Values), Agent: c.tunedOver(axis.Key)})
	}
	if c.Data != nil {
		r.Axes = c.withDataAxes(r.Axes)
	}

	markets := map[string]int{}
	for i := range c.points() {
		var point results.Point
		for axis, place := range places(i, r.Axes, func(a results.Axis) int { return len(a.Values) }) {
			point.Values = append(point.Values, r.Axes[axis].Values[place])
		}
		r.Points = append(r.Points, point)
		label := r.Label(i, "")
		if _, ok := markets[label]; !ok {
			markets[label], r.Markets = len(r.Markets), append(r.Markets, results.Market{Label: label})
		}
		r.Points[i].Market = markets[label]
	}
	return r
}

// tunedOver returns the agent whose key it is, if any. Scores on different
// objectives cannot be ranked, so the keys that set one make markets instead.
func (c *Config) tunedOver(key string) string {
	for _, a := range c.Agents {
		s := a.section()
		has := func(settingsOf any) bool {
			return slices.ContainsFunc(settings.Keys(settingsOf), func(k Key) bool { return s.path+"."+k.Name == key })
		}
		if has(s.settings) && !has(&algos.Objective{}) {
			return a.Name
		}
	}
	return ""
}

// withDataAxes gives signal and examples their columns, swept or not.
func (c *Config) withDataAxes(axes []results.Axis) []results.Axis {
	values := c.values()
	for _, column := range []string{results.ExamplesColumn, results.SignalColumn} {
		key := "data." + column
		if i := slices.IndexFunc(axes, func(a results.Axis) bool { return a.Key == key }); i >= 0 {
			axes[i].Column = column
		} else if value, ok := values[key]; ok {
			axes = slices.Insert(axes, 0, results.Axis{Key: key, Values: []string{value}, Column: column})
		}
	}
	examples := &axes[slices.IndexFunc(axes, func(a results.Axis) bool { return a.Column == results.ExamplesColumn })]
	if all := slices.Index(examples.Values, "0"); all >= 0 { // which stands for all that a history has
		point := slices.IndexFunc(c.points(), func(p *Config) bool { return p.values()[examples.Key] == "0" })
		examples.Values = slices.Clone(examples.Values)
		examples.Values[all] = strconv.Itoa(c.At(point).Data.Spec().Examples)
	}
	return axes
}

// firstOf names the first agent of each kind, where there is one.
func (c *Config) firstOf(kinds ...string) []string {
	var agents []string
	for _, kind := range kinds {
		if i := slices.IndexFunc(c.Agents, func(a Agent) bool { return a.section().kind == kind }); i >= 0 {
			agents = append(agents, c.Agents[i].Name)
		}
	}
	return agents
}
