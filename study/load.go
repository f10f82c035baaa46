package study

import (
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/internal/settings"
)

const (
	defaultEnv   = "ou"
	defaultTests = "[{name: same}]"
)

// An Override sets one key from the command line. Key is the full key, with
// list entries by name, as in agents.ppo.steps. Flag names it in errors.
type Override = settings.Override

// Load reads a study from a YAML file. A key takes its value from an override,
// a SHOAL_* variable, the file or its default, whichever comes first. An error
// names the key, where its value came from, and what is allowed.
func Load(path string, overrides ...Override) (*Config, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // only read
	return Parse(path, file, overrides...)
}

// Parse is [Load] for a config that is not on disk. The file name serves in
// errors, and as the default name of the study.
func Parse(file string, r io.Reader, overrides ...Override) (*Config, error) {
	source, err := settings.Read(file, r, overrides)
	if err != nil {
		return nil, err
	}
	root, err := source.Root()
	if err != nil {
		return nil, err
	}
	c := &Config{Name: strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))}
	settings.SetDefaults(c, &c.Place)
	if err := root.Decode([]string{"env", "agents", "tests"}, c, &c.Place); err != nil {
		return nil, err
	}
	if c.Env, err = decodeEnv(root, nil); err != nil {
		return nil, err
	}
	if c.Agents, err = decodeAgents(root); err != nil {
		return nil, err
	}
	if c.Tests, err = decodeTests(root, c.Env); err != nil {
		return nil, err
	}
	if err := source.Unused(); err != nil {
		return nil, err
	}
	if err := c.Validate(); err != nil {
		return nil, err
	}
	return c, nil
}

// decodeEnv reads parent's key env. Keys that it leaves out come from base, if
// that is of the same kind, and otherwise from the defaults.
func decodeEnv(parent *settings.Section, base envs.Env) (envs.Env, error) {
	section, err := parent.Child("env")
	if err != nil {
		return nil, err
	}
	baseKind := defaultEnv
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
	return env, section.Decode(nil, env)
}

func decodeAgents(root *settings.Section) ([]Agent, error) {
	entries, err := root.List("agents", "", MaxAgents, "name", "kind")
	if err != nil {
		return nil, err
	}
	agents := make([]Agent, len(entries))
	for i, entry := range entries {
		a := &agents[i]
		kind, err := entry.Word("kind", "")
		if err != nil {
			return nil, err
		}
		if a.Algorithm, err = algos.Kinds.New(kind); err != nil {
			return nil, entry.Errorf("kind", "%w", err)
		}
		if a.Name, err = decodeName(entry, kind); err != nil {
			return nil, err
		}
		if err := entry.Decode(nil, a.Algorithm); err != nil {
			return nil, err
		}
	}
	return agents, nil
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
