package study

import (
	"io"

	"go.yaml.in/yaml/v3"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/internal/settings"
)

// WriteYAML writes the study with every key spelt out, so that it means the
// same after a default has changed. [Load] reads it back.
func (c *Config) WriteYAML(w io.Writer) error {
	agents := &yaml.Node{Kind: yaml.SequenceNode}
	for _, a := range c.Agents {
		entry := newMapping().text("name", a.Name).text("kind", algos.Kinds.NameOf(a.Algorithm)).keys(a.Algorithm)
		agents.Content = append(agents.Content, entry.Node)
	}
	tests := &yaml.Node{Kind: yaml.SequenceNode}
	for _, t := range c.Tests {
		entry := newMapping().text("name", t.Name).keys(&t)
		if changes := envChanges(c.Env, t.Env); len(changes.Content) > 0 {
			entry.add("env", changes.Node)
		}
		tests.Content = append(tests.Content, entry.Node)
	}
	root := newMapping().keys(c).add("env", wholeEnv(c.Env).Node).add("agents", agents).add("tests", tests)

	encoder := yaml.NewEncoder(w)
	encoder.SetIndent(2)
	if err := encoder.Encode(root.Node); err != nil {
		return err
	}
	return encoder.Close()
}

func wholeEnv(env envs.Env) mapping {
	return newMapping().text("kind", envs.Kinds.NameOf(env)).keys(env)
}

// envChanges holds what a test changes and no more, so that the test still
// follows the training market when that is edited.
func envChanges(training, test envs.Env) mapping {
	if envs.Kinds.NameOf(training) != envs.Kinds.NameOf(test) {
		return wholeEnv(test)
	}
	changes, before := newMapping(), settings.Keys(training)
	for i, k := range settings.Keys(test) {
		if k.Value() != before[i].Value() {
			changes.add(k.Name, k.Node())
		}
	}
	return changes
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

// identity is what makes two studies the same: every full key with its value,
// apart from the number of seeds.
func (c *Config) identity() map[string]string {
	values := map[string]string{"name": c.Name}
	add := func(path, kind string, s any) {
		if kind != "" {
			values[path+".kind"] = kind
		}
		for _, k := range settings.Keys(s) {
			values[path+"."+k.Name] = k.Value()
		}
	}
	add("env", envs.Kinds.NameOf(c.Env), c.Env)
	for _, a := range c.Agents {
		add("agents."+a.Name, algos.Kinds.NameOf(a.Algorithm), a.Algorithm)
	}
	for _, t := range c.Tests {
		add("tests."+t.Name, "", &t)
		add("tests."+t.Name+".env", envs.Kinds.NameOf(t.Env), t.Env)
	}
	return values
}
