package study

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/internal/settings"
)

// Limits of a study, beside the ranges of its keys.
const (
	MaxAgents     = 256
	MaxTests      = 64
	MaxRows       = 10_000_000 // seeds × agents × tests
	MaxNameLength = 100        // characters
)

// A Config is a study with every default filled in.
type Config struct {
	Name  string `key:"name" help:"Name of the study. The default is the file's name without its extension."`
	Seeds int    `key:"seeds" default:"20" range:"[1, 1e6]" help:"Number of independent repeats, with seeds from 0 up."`

	Env    envs.Env // the market that agents train on
	Agents []Agent
	Tests  []Test

	Place Place
}

// A Place says where a study runs and is saved. It is no part of what the study
// is, so the saved config leaves it out.
type Place struct {
	Out     string `key:"out" help:"Folder for the results, relative to the working directory. The default is runs/NAME."`
	Device  string `key:"device" default:"auto" oneof:"auto cpu cuda gorgonia" help:"What computes: auto takes a GPU if it can and the CPU if not; gorgonia is the slow reference."`
	Workers int    `key:"workers" default:"0" range:"[0, 4096]" help:"CPU cores to use; 0 means all."`
}

// An Agent is an algorithm with its settings, under a name.
type Agent struct {
	Name      string
	Algorithm algos.Algorithm
}

// A Test is one path for each seed, which every agent trades greedily. The
// path's random numbers depend on the seed and the test's name alone.
type Test struct {
	Name  string
	Steps int `key:"steps" default:"10000" range:"[1, 1e8]" unit:"days" help:"Length of the test path."`
	Env   envs.Env
}

// Dir is the folder that the results go to.
func (c *Config) Dir() string {
	if c.Place.Out != "" {
		return c.Place.Out
	}
	return filepath.Join("runs", c.Name)
}

// Validate reports the first thing that would stop the study from running.
// [Load] and [Run] call it.
func (c *Config) Validate() error {
	if err := checkName(c.Name); err != nil {
		return fmt.Errorf("name: %w", err)
	}
	if !filepath.IsLocal(c.Name) || strings.ContainsAny(c.Name, `/\`) || c.Name == "." {
		return fmt.Errorf("name: %q cannot name a folder; allowed: a name without slashes (--out chooses the folder)", c.Name)
	}
	if err := settings.Check("", c); err != nil {
		return err
	}
	if err := checkSettings("env", c.Env); err != nil {
		return err
	}
	if err := c.validateAgents(); err != nil {
		return err
	}
	if err := c.validateTests(); err != nil {
		return err
	}
	if rows := c.Seeds * len(c.Agents) * len(c.Tests); rows > MaxRows {
		return fmt.Errorf("seeds: %d seeds, %d agents and %d tests make %d rows; allowed: up to %d",
			c.Seeds, len(c.Agents), len(c.Tests), rows, MaxRows)
	}
	return nil
}

func (c *Config) validateAgents() error {
	if len(c.Agents) == 0 {
		return errors.New("agents: the list is empty; allowed: at least one agent")
	}
	taken := names{}
	for _, a := range c.Agents {
		if err := taken.add("agents", a.Name); err != nil {
			return err
		}
		if err := checkSettings("agents."+a.Name, a.Algorithm); err != nil {
			return err
		}
		if err := a.Algorithm.Check(c.Env); err != nil {
			return fmt.Errorf("agents.%s.%w", a.Name, err)
		}
	}
	return nil
}

func (c *Config) validateTests() error {
	if len(c.Tests) == 0 {
		return errors.New("tests: the list is empty; allowed: at least one test")
	}
	taken := names{}
	for _, t := range c.Tests {
		if err := taken.add("tests", t.Name); err != nil {
			return err
		}
		if err := settings.Check("tests."+t.Name, &t); err != nil {
			return err
		}
		if err := checkSettings("tests."+t.Name+".env", t.Env); err != nil {
			return err
		}
		if !t.Env.Spec().Matches(c.Env.Spec()) {
			return fmt.Errorf("tests.%s.env: its observations or actions differ from env's; allowed: a market that shows the same things", t.Name)
		}
	}
	return nil
}

func checkSettings(path string, s any) error {
	if s == nil {
		return fmt.Errorf("%s: no value is given", path)
	}
	return settings.Check(path, s)
}

// names are those that a list has used, in lower case.
type names map[string]bool

func (n names) add(list, name string) error {
	if err := checkName(name); err != nil {
		return fmt.Errorf("%s: name: %w", list, err)
	}
	if n[strings.ToLower(name)] {
		return fmt.Errorf("%s.%s: duplicate name; give each entry of %s a name of its own", list, name, list)
	}
	n[strings.ToLower(name)] = true
	return nil
}

func checkName(name string) error {
	allowed := fmt.Sprintf("allowed: 1 to %d printable characters, with no space at either end", MaxNameLength)
	switch length := utf8.RuneCountInString(name); {
	case length == 0:
		return fmt.Errorf("no value is given; %s", allowed)
	case length > MaxNameLength:
		return fmt.Errorf("it has %d characters; %s", length, allowed)
	case name != strings.TrimSpace(name) || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return fmt.Errorf("%q cannot be a name; %s", name, allowed)
	}
	return nil
}
