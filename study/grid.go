package study

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shoal-rl/shoal/internal/settings"
)

// An Axis is one swept key, with its values as a config would give them.
type Axis struct {
	Key    string
	Values []string
}

// A sweep is an axis as it was written.
type sweep struct {
	key    string
	entry  *settings.Section
	values []settings.Item
	pinned bool // by a flag or a variable, which wins over the file's grid
}

// decodeGrid reads the config once for each point, with the point's values as
// overrides. So a swept key means just what it would in --set.
func decodeGrid(source *settings.Source, name string) (*Config, error) {
	sweeps, count, err := decodeSweeps(source)
	if err != nil {
		return nil, err
	}
	at := func(point int) (*Config, error) { return decodeAt(source, name, sweeps, point) }
	c, err := at(0)
	if err != nil || len(sweeps) == 0 {
		return c, err
	}
	if err := c.checkSize(count); err != nil {
		return nil, err
	}
	for _, s := range sweeps {
		key, ok := c.sweepable(s.key)
		if !ok {
			return nil, s.entry.Errorf("key", "%s cannot be swept; allowed: a key within env, data, an agent or a test, "+
				"but no name, and only the kind of an agent that has a name", s.key)
		}
		if strings.HasSuffix(key, ".kind") && c.leadsLearners(key) {
			return nil, s.entry.Errorf("key", "%s cannot be swept, since its rivals learn and take keys from it; "+
				"allowed: one agent for each kind", key)
		}
		c.Grid = append(c.Grid, Axis{key, make([]string, len(s.values))})
	}
	c.Points = make([]*Config, count)
	for point := range c.Points {
		if c.Points[point], err = at(point); err != nil {
			return nil, err
		}
		if names := c.Points[point].agentNames(); !slices.Equal(names, c.agentNames()) {
			return nil, fmt.Errorf("grid: the agents are %s at one point and %s at another; give a name to each agent whose kind is swept, "+
				"and list the study's baselines apart from it", strings.Join(c.agentNames(), ", "), strings.Join(names, ", "))
		}
		if err := c.fillAxes(point, sweeps); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// fillAxes puts a point's values into the grid's axes, in the form in which their keys print them.
func (c *Config) fillAxes(point int, sweeps []sweep) error {
	if point == 0 {
		c.Env, c.Data = c.Points[0].Env, c.Points[0].Data // shared, so that validating the point reads their files too
	}
	values := c.Points[point].values()
	for i, index := range c.indexes(point) {
		axis := c.Grid[i]
		if _, has := values[axis.Key]; !has {
			return sweeps[i].entry.Errorf("key", "%s is not a key of every kind that the grid sweeps; "+
				"allowed: a key that they share, or one agent for each kind", axis.Key)
		}
		axis.Values[index] = values[axis.Key]
		if slices.Contains(axis.Values[:index], values[axis.Key]) {
			return sweeps[i].entry.Errorf("values", "%s is given twice; keep one", values[axis.Key])
		}
	}
	return nil
}

// decodeSweeps reads the grid, and counts its points.
func decodeSweeps(source *settings.Source) (sweeps []sweep, points int, err error) {
	root, err := source.Root()
	if err != nil || !root.Has("grid") {
		return nil, 1, err
	}
	entries, err := root.List("grid", "", MaxAxes, "key")
	if err != nil {
		return nil, 0, err
	}
	points = 1
	for _, entry := range entries {
		s, err := decodeSweep(entry)
		if err != nil {
			return nil, 0, err
		}
		s.pinned = source.Overridden(s.key)
		if s.pinned {
			s.values = s.values[:1]
		}
		points *= len(s.values)
		if points > MaxPoints {
			return nil, 0, root.Errorf("grid", "it has %d points or more; allowed: up to %d", points, MaxPoints)
		}
		sweeps = append(sweeps, s)
	}
	return sweeps, points, nil
}

func decodeSweep(entry *settings.Section) (s sweep, err error) {
	s.entry = entry
	if s.key, err = entry.Word("key", ""); err != nil {
		return s, err
	}
	if err := entry.Decode([]string{"values"}); err != nil {
		return s, err
	}
	if s.key == "" {
		return s, entry.Errorf("key", "no value is given; allowed: a full key, such as env.cost or agents.ppo.rate")
	}
	s.values, err = entry.Items("values", MaxPoints, "[0.05, 0.2]")
	return s, err
}

func decodeAt(source *settings.Source, name string, sweeps []sweep, point int) (*Config, error) {
	var overrides []Override
	for i, index := range indexes(point, sweeps, func(s sweep) int { return len(s.values) }) {
		if s := sweeps[i]; !s.pinned {
			overrides = append(overrides, Override{Key: s.key, Value: s.values[index].Text, Flag: s.values[index].Origin + ": grid"})
		}
	}
	layered := source.With(overrides...)
	root, err := layered.Root()
	if err != nil {
		return nil, err
	}
	c, err := decodePoint(root, name)
	if err != nil || point > 0 {
		return c, err
	}
	err = layered.Unused(source)
	c.Variables = layered.Variables()
	return c, err
}

// indexes returns a point's index along each axis.
func indexes[T any](point int, axes []T, size func(T) int) []int {
	list := make([]int, len(axes))
	for i, axis := range slices.Backward(axes) {
		list[i] = point % size(axis)
		point /= size(axis)
	}
	return list
}

func (c *Config) indexes(point int) []int {
	return indexes(point, c.Grid, func(a Axis) int { return len(a.Values) })
}

// sweepable returns a full key in its proper case, if a grid may sweep it.
func (c *Config) sweepable(key string) (string, bool) {
	for _, a := range c.Agents {
		if full := agentSection(a).path + ".kind"; strings.EqualFold(full, key) {
			return full, true
		}
	}
	for _, s := range c.sections() {
		if s.path == "curves" || s.path == "validation" { // all points must be measured alike
			continue
		}
		for _, k := range settings.Keys(s.settings) {
			if full := s.path + "." + k.Name; strings.EqualFold(full, key) {
				return full, true
			}
		}
	}
	return "", false
}

func (c *Config) describePoint(point int) string {
	var parts []string
	for i, index := range c.indexes(point) {
		parts = append(parts, fmt.Sprintf("%s=%s", c.Grid[i].Key, c.Grid[i].Values[index]))
	}
	return strings.Join(parts, ", ")
}
