package study

import (
	"io"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/internal/settings"
)

// WriteYAML writes the study with every key spelt out, so that it means the
// same after a default has changed. [Load] reads it back.
func (c *Config) WriteYAML(w io.Writer) error {
	root := newMapping().keys(c)
	root.add(c.subject().path, newMapping().section(c.subject()).Node)
	root.add("agents", c.agentsNode())
	if len(c.Tests) > 0 {
		root.add("tests", c.testsNode())
		root.add("curves", newMapping().keys(&c.Curves).Node)
		root.add("validation", newMapping().keys(&c.Validation).Node)
	}
	if c.Env != nil {
		root.keys(&c.Extras)
	}
	if len(c.Compare) > 0 {
		root.add("compare", sequence(c.Compare, 0, func(pair [2]string) *yaml.Node {
			return sequence(pair[:], yaml.FlowStyle, settings.Text)
		}))
	}
	if len(c.Grid) > 0 {
		root.add("grid", sequence(c.Grid, 0, func(a Axis) *yaml.Node {
			return newMapping().text("key", a.Key).add("values", sequence(a.Values, yaml.FlowStyle, settings.Node)).Node
		}))
	}
	if c.Search != nil {
		root.add("search", searchNode(c.Search))
	}

	encoder := yaml.NewEncoder(w)
	encoder.SetIndent(2)
	if err := encoder.Encode(root.Node); err != nil {
		return err
	}
	return encoder.Close()
}

func (c *Config) agentsNode() *yaml.Node {
	agents := &yaml.Node{Kind: yaml.SequenceNode}
	for i, a := range c.Agents {
		entry, own := newMapping().text("name", a.Name), agentSection(a)
		if c.sweeps(own.path + ".kind") {
			entry.text("kind", own.kind).add(perKind, c.kindsNode(i))
		} else {
			entry.section(own)
		}
		if a.Start != nil {
			entry.keys(a.Start)
		}
		entry.keys(a.Keys)
		if rivals := c.rivalsNode(i); len(rivals.Content) > 0 {
			entry.add(rivalsKey, rivals)
		}
		agents.Content = append(agents.Content, entry.Node)
	}
	return agents
}

// kindsNode has the keys of each kind that an agent takes in the grid.
func (c *Config) kindsNode(agent int) *yaml.Node {
	var kinds []section
	for _, point := range c.points() {
		own := agentSection(point.Agents[agent])
		if !slices.ContainsFunc(kinds, func(s section) bool { return s.kind == own.kind }) {
			kinds = append(kinds, own)
		}
	}
	return sequence(kinds, 0, func(s section) *yaml.Node { return newMapping().section(s).Node })
}

func (c *Config) testsNode() *yaml.Node {
	tests := &yaml.Node{Kind: yaml.SequenceNode}
	for i, t := range c.Tests {
		entry := newMapping().text("name", t.Name).keys(&t)
		if changes := c.envChanges(i); len(changes.Content) > 0 {
			entry.add("env", changes.Node)
		}
		tests.Content = append(tests.Content, entry.Node)
	}
	return tests
}

// envChanges holds what a test changes at some point of the grid and no more, so
// that the test still follows the training environment when that is edited or swept.
func (c *Config) envChanges(test int) mapping {
	env := c.Tests[test].Env
	if envs.Kinds.NameOf(c.Env) != envs.Kinds.NameOf(env) {
		return newMapping().section(envSection("env", env))
	}
	changes := newMapping()
	for i, k := range settings.Keys(env) {
		differs := func(p *Config) bool {
			return settings.Keys(p.Env)[i].Value() != settings.Keys(p.Tests[test].Env)[i].Value()
		}
		if slices.ContainsFunc(c.points(), differs) {
			changes.add(k.Name, k.Node())
		}
	}
	return changes
}

func sequence[T any](list []T, style yaml.Style, node func(T) *yaml.Node) *yaml.Node {
	s := &yaml.Node{Kind: yaml.SequenceNode, Style: style}
	for _, entry := range list {
		s.Content = append(s.Content, node(entry))
	}
	return s
}

// A mapping is a YAML mapping that keeps its order.
type mapping struct{ *yaml.Node }

func newMapping() mapping { return mapping{&yaml.Node{Kind: yaml.MappingNode}} }

func (m mapping) add(key string, value *yaml.Node) mapping {
	m.Content = append(m.Content, settings.Text(key), value)
	return m
}

func (m mapping) text(key, value string) mapping { return m.add(key, settings.Text(value)) }

func (m mapping) keys(s any) mapping {
	for _, k := range settings.Keys(s) {
		m.add(k.Name, k.Node())
	}
	return m
}

func (m mapping) section(s section) mapping { return m.text("kind", s.kind).keys(s.settings) }
