package study

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/builtin"
	"github.com/shoal-rl/shoal/internal/settings"
	"github.com/shoal-rl/shoal/supervised"
)

const (
	defaultTask  = "regression"
	defaultTests = "[{name: same}]"
)

// An Override sets one key from the command line. Key is the full key, with
// list entries by name, as in agents.ppo.steps. Flag names it in errors.
type Override = settings.Override

// Load reads a study from a YAML file. A key takes its value from an override,
// a SHOAL_* variable, the file or its default, whichever comes first. An error
// names the key, where its value came from, and what is allowed.
func Load(path string, overrides ...Override) (*Config, error) {
	return validated(Decode(path, overrides...))
}

// Decode is [Load] without [Config.Validate], and so reads none of the files that the study
// names. That suits [OpenFolder], which may read its own copies of them, and validates.
func Decode(path string, overrides ...Override) (*Config, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // only read
	return decode(path, file, overrides)
}

// Parse is [Load] for a config that is not on disk. The file name serves in
// errors, and as the default name of the study.
func Parse(file string, r io.Reader, overrides ...Override) (*Config, error) {
	return validated(decode(file, r, overrides))
}

func decode(file string, r io.Reader, overrides []Override) (*Config, error) {
	source, err := settings.Read(file, r, overrides)
	if err != nil {
		return nil, err
	}
	c, err := decodeStudy(source, strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)))
	if err != nil {
		return nil, err
	}
	return c, c.addDeclaredBaselines()
}

func validated(c *Config, err error) (*Config, error) {
	if err != nil {
		return nil, err
	}
	if err := c.Validate(); err != nil {
		return nil, err
	}
	return c, nil
}

// decodePoint reads all of a config but its grid.
func decodePoint(root *settings.Section, name string) (c *Config, err error) {
	c = &Config{Name: name}
	if root.Has("data") {
		err = c.decodeWithData(root)
	} else {
		err = c.decodeWithEnv(root)
	}
	if err != nil {
		return nil, err
	}
	c.Compare, err = decodePairs(root)
	return c, err
}

// decodeTop reads the keys at the top of a config, beside which these children may stand.
func (c *Config) decodeTop(root *settings.Section, children []string, extras ...any) error {
	structs := slices.Concat([]any{c}, extras, []any{&c.Place})
	settings.SetDefaults(structs...)
	return root.Decode(append(children, "compare", "grid", "search"), structs...)
}

func (c *Config) decodeWithEnv(root *settings.Section) (err error) {
	if err := c.decodeTop(root, []string{"env", "agents", "tests", "curves", "validation"}, &c.Extras); err != nil {
		return err
	}
	if err := root.Refuse("data", "a study has either env or data, and this one has env"); err != nil {
		return err
	}
	if c.Env, err = decodeEnv(root, nil); err != nil {
		return err
	}
	if c.Agents, err = decodeAgents(root, c.newAgent); err != nil {
		return err
	}
	if err := c.addProtocolBaselines(); err != nil {
		return err
	}
	if refused := c.protocol().Rules().Refused; refused != nil {
		for _, key := range []string{"tests", "validation", "curves"} {
			if err := root.Refuse(key, refused[key]); err != nil {
				return err
			}
		}
		settings.SetDefaults(&c.Validation) // a run folder records the key, though it is of no use
		return nil
	}
	if c.Tests, err = decodeTests(root, c.Env); err != nil {
		return err
	}
	settings.SetDefaults(&c.Curves, &c.Validation)
	c.Validation.Steps = cmp.Or(envs.DefaultsOf(c.Env).TestSteps, c.Validation.Steps)
	return cmp.Or(decodeChild(root, "curves", &c.Curves), decodeChild(root, "validation", &c.Validation))
}

func (c *Config) decodeWithData(root *settings.Section) error {
	if err := c.decodeTop(root, []string{"data", "agents"}); err != nil {
		return err
	}
	section, err := root.Child("data")
	if err != nil {
		return err
	}
	kind, err := section.Word("kind", defaultTask)
	if err != nil {
		return err
	}
	if c.Data, err = supervised.Tasks.New(kind); err != nil {
		return section.Errorf("kind", "%w", err)
	}
	if err := decodeLocated(section, c.Data); err != nil {
		return err
	}
	c.Agents, err = decodeAgents(root, newModel)
	return err
}

func decodeChild(parent *settings.Section, key string, into any) error {
	section, err := parent.Child(key)
	if err != nil {
		return err
	}
	return section.Decode(nil, into)
}

func decodePairs(root *settings.Section) ([][2]string, error) {
	const example = "[[ppo, dqn], [ppo, optimal]]"
	if !root.Has("compare") {
		return nil, nil
	}
	items, err := root.Items("compare", MaxPairs, example)
	if err != nil {
		return nil, err
	}
	pairs := make([][2]string, len(items))
	for i, item := range items {
		if len(item.Parts) != 2 {
			return nil, fmt.Errorf("%s: compare: %q is not a pair; allowed: pairs of agents, as in %s", item.Origin, item.Text, example)
		}
		pairs[i] = [2]string(item.Parts)
	}
	return pairs, nil
}

// decodeEnv reads parent's key env. Keys that it leaves out come from base, if
// that is of the same kind, and otherwise from the defaults.
func decodeEnv(parent *settings.Section, base envs.Env) (envs.Env, error) {
	section, err := parent.Child("env")
	if err != nil {
		return nil, err
	}
	baseKind := builtin.Default
	if base != nil {
		baseKind = envs.Kinds.NameOf(base)
	}
	kind, err := section.Word("kind", baseKind)
	if err != nil {
		return nil, err
	}
	env, err := envs.Kinds.New(kind)
	if err != nil {
		return nil, section.Errorf("kind", "%w", err)
	}
	if base != nil && kind == baseKind {
		env = settings.Clone(base)
	}
	return env, decodeLocated(section, env)
}

func (c *Config) newAgent(kind string) (a Agent, err error) {
	if _, other := supervised.Models.New(kind); other == nil {
		return a, fmt.Errorf("%s learns from examples and does not trade; "+
			"give the study data in place of env, as in data: {signal: 1}", kind)
	}
	if a.Algorithm, err = algos.New(kind, c.Env); err != nil {
		return a, err
	}
	a.Keys = newAgentKeys(c.Env, a.Algorithm)
	if !algos.IsBaseline(a.Algorithm) {
		err = setDefault(a.Algorithm, "gamma", envs.DefaultsOf(c.Env).Gamma)
	}
	if _, ok := c.Env.(envs.Game); ok {
		a.Algorithm = &algos.Lineup{Agent: a.Algorithm}
	}
	return a, err
}

func newModel(kind string) (a Agent, err error) {
	if a.Model, err = supervised.Models.New(kind); err != nil {
		err = fmt.Errorf("in a study with data, %w", err)
	}
	return a, err
}

func decodeAgents(root *settings.Section, newAgent func(kind string) (Agent, error)) ([]Agent, error) {
	entries, err := root.List("agents", "", MaxAgents, "name", "kind")
	if err != nil {
		return nil, err
	}
	agents := make([]Agent, len(entries))
	for i, entry := range entries {
		if agents[i], err = decodeKind(entry, newAgent); err != nil {
			return nil, err
		}
		if err := decodeStart(entry, &agents[i]); err != nil {
			return nil, err
		}
		decodeOwn := func(children ...string) error {
			if entry.Has(perKind) {
				children = append(children, perKind)
				if err := decodePerKind(entry, agents[i], newAgent); err != nil {
					return err
				}
			}
			return entry.Decode(children, agentSection(agents[i]).settings, agents[i].Keys)
		}
		if err := decodeWithRivals(entry, agents[i], newAgent, decodeOwn); err != nil {
			return nil, err
		}
		if err := locate(entry, agents[i].Keys); err != nil {
			return nil, err
		}
	}
	return agents, nil
}

// decodeKind returns the agent that an entry names, with its defaults.
func decodeKind(entry *settings.Section, newAgent func(kind string) (Agent, error)) (Agent, error) {
	kind, err := entry.Word("kind", "")
	if err != nil {
		return Agent{}, err
	}
	a, err := newAgent(kind)
	if err != nil {
		return a, entry.Errorf("kind", "%w", err)
	}
	a.Name, err = decodeName(entry, kind)
	return a, err
}

// perKind lists, for an agent whose kind is swept, the keys that hold for one kind alone.
const perKind = "per_kind"

// decodePerKind gives an agent the keys that are listed for its kind, and checks those of the others.
func decodePerKind(agent *settings.Section, into Agent, newAgent func(kind string) (Agent, error)) error {
	entries, err := agent.List(perKind, "", MaxAgents, "kind")
	if err != nil {
		return err
	}
	for _, entry := range entries {
		kind, err := entry.Word("kind", "")
		if err != nil {
			return err
		}
		a, err := newAgent(kind)
		if err != nil {
			return entry.Errorf("kind", "%w", err)
		}
		if kind == into.Kind() {
			a = into
		}
		if err := entry.Decode(nil, agentSection(a).settings); err != nil {
			return err
		}
	}
	return nil
}

func decodeTests(root *settings.Section, training envs.Env) ([]Test, error) {
	entries, err := root.List("tests", defaultTests, MaxTests, "name")
	if err != nil {
		return nil, err
	}
	tests := make([]Test, len(entries))
	for i, entry := range entries {
		t := &tests[i]
		settings.SetDefaults(t)
		t.Steps = cmp.Or(envs.DefaultsOf(training).TestSteps, t.Steps)
		if t.Name, err = decodeName(entry, ""); err != nil {
			return nil, err
		}
		if err := entry.Decode([]string{"env"}, t); err != nil {
			return nil, err
		}
		if t.Env, err = decodeEnv(entry, training); err != nil {
			return nil, err
		}
	}
	return tests, nil
}

func decodeName(entry *settings.Section, fallback string) (string, error) {
	name, err := entry.Word("name", fallback)
	if err != nil {
		return "", err
	}
	if err := checkName(name); err != nil {
		return "", entry.Errorf("name", "%w", err)
	}
	return name, nil
}

// setDefault gives a key the value that an environment asks for, unless that is 0 or there is no such key.
func setDefault(keys any, name string, value float64) error {
	for _, key := range settings.Keys(keys) {
		if key.Name == name && value != 0 {
			return key.Set(fmt.Sprint(value))
		}
	}
	return nil
}

// newAgentKeys returns the keys that an environment gives an agent, or nil. A user's algorithm keeps any of their names for itself.
func newAgentKeys(env envs.Env, a algos.Algorithm) any {
	personal, ok := env.(envs.Personal)
	if !ok {
		return nil
	}
	keys := personal.NewAgentKeys()
	for name := range settings.Values(keys) {
		if _, taken := settings.Values(a)[name]; taken {
			return nil
		}
	}
	settings.SetDefaults(keys)
	return keys
}
