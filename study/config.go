package study

import (
	"cmp"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/filename"
	"github.com/shoal-rl/shoal/internal/settings"
	"github.com/shoal-rl/shoal/study/internal/protocol"
	"github.com/shoal-rl/shoal/supervised"
)

// A Config is a study with every default filled in. It has either Env and Tests,
// or Data. With a grid, its own settings are those of the first point.
type Config struct {
	Name  string `key:"name" help:"Name of the study. The default is the file's name without its extension."`
	Seeds int    `key:"seeds" default:"20" range:"[1, 1e6]" help:"Number of independent repeats, with seeds from first_seed up."`
	// FirstSeed stays below the seeds that searches and validations use.
	FirstSeed int `key:"first_seed" default:"0" range:"[0, 5e8]" help:"Number of the first seed. A seed gives the same results wherever the study starts."`
	// Precision is float32 if it is empty.
	Precision string `key:"precision" default:"float32" oneof:"float32 tf32" help:"How matrix products are computed: tf32 rounds their factors to 10 bits and runs them on the tensor cores, which needs a GPU from sm_80 on."`

	Agents  []Agent
	Compare [][2]string // beside the baselines: an agent, and what it is compared with

	Env        envs.Env // what agents train on
	Tests      []Test
	Curves     Curves
	Validation Validation
	Extras     Extras

	Data supervised.Task

	Grid   []Axis
	Points []*Config // one for each combination of the grid's values, the last axis running fastest
	// Search is nil unless some agents' keys are drawn from ranges. The points of a grid have none of their own.
	Search *Search

	Place Place
	// Variables are the SHOAL_* variables that gave a key its value, or would have.
	Variables []string
}

// A Place says where a study runs and is saved. It is no part of what the study
// is, so the saved config leaves it out.
type Place struct {
	Out     string `key:"out" help:"Folder for the results, relative to the working directory. The default is runs/NAME."`
	Device  string `key:"device" default:"auto" oneof:"auto cpu cuda gorgonia" help:"What computes: auto takes a GPU if it can and the CPU if not; gorgonia is the slow reference."`
	Workers int    `key:"workers" default:"0" range:"[0, 4096]" help:"CPU cores to use; 0 means all."`
}

// Cores is the number of CPU cores to use.
func (p Place) Cores() int { return cmp.Or(p.Workers, runtime.GOMAXPROCS(0)) }

// The parts of a config. docs/configuration.md describes their keys.
type (
	// An Agent is a way to learn under a Name: an Algorithm in a study with Env, or a Model in one with Data.
	Agent = protocol.Agent
	// A Test has a Name, and is one path of so many Steps on an Env for each seed.
	Test = protocol.Test
	// Curves says at how many Points in training learners are scored, and on a path of how many Steps.
	Curves = protocol.Curves
	// Validation has the Steps of the path on which a grid's points are chosen.
	Validation = protocol.Validation
	// Extras are what a study finds out beside its tests: Exact scores, and the pictures of DrawnSeeds.
	Extras = protocol.Extras
)

// checkExecutor reports an executor that does not compute at the study's precision.
func (c *Config) checkExecutor(e graph.Executor) error {
	if has := graph.PrecisionOf(e); has != c.precision() {
		return fmt.Errorf("precision: the study asks for %s, and %s computes in %s", c.precision(), e.Name(), has)
	}
	return nil
}

func (c *Config) precision() graph.Precision {
	return cmp.Or(graph.Precision(c.Precision), graph.Float32)
}

// Dir is the folder that the results go to.
func (c *Config) Dir() string {
	if c.Place.Out != "" {
		return c.Place.Out
	}
	return filepath.Join("runs", filename.Fit(c.Name, ""))
}

func (c *Config) agentNames() (names []string) {
	for _, a := range c.Agents {
		names = append(names, a.Name)
	}
	return names
}

// At returns the config at a point of the grid. With no grid, point 0 is the config itself.
func (c *Config) At(point int) *Config { return c.points()[point] }

// points lists the grid's points. With no grid, the config itself is the only one.
func (c *Config) points() []*Config {
	if len(c.Points) == 0 {
		return []*Config{c}
	}
	return c.Points
}

// A section is one struct of settings, with its place in a config.
type section struct {
	path, kind string
	settings   any
}

// sections lists all that can differ between the points of a grid.
func (c *Config) sections() []section {
	all := []section{c.subject()}
	if c.Env != nil {
		all = append(all, section{"curves", "", &c.Curves}, section{"validation", "", &c.Validation})
	}
	for _, a := range c.Agents {
		all = append(all, agentSection(a))
		if a.Start != nil {
			all = append(all, section{agentSection(a).path, "", a.Start})
		}
		if a.Keys != nil {
			all = append(all, section{agentSection(a).path, "", a.Keys})
		}
		all = append(all, rivalSections(a)...)
	}
	for i, t := range c.Tests {
		all = append(all, section{"tests." + t.Name, "", &c.Tests[i]}, envSection("tests."+t.Name+".env", t.Env))
	}
	return all
}

// allSections yields the sections of every point.
func (c *Config) allSections(yield func(section) bool) {
	for _, point := range c.points() {
		for _, s := range point.sections() {
			if !yield(s) {
				return
			}
		}
	}
}

func envSection(path string, env envs.Env) section { return section{path, envs.Kinds.NameOf(env), env} }

// subject is what agents learn from: the environment, or else the supervised task.
func (c *Config) subject() section {
	if c.Data != nil {
		return section{"data", supervised.Tasks.NameOf(c.Data), c.Data}
	}
	return envSection("env", c.Env)
}

func agentSection(a Agent) section {
	return section{"agents." + a.Name, a.Kind(), cmp.Or[any](a.Algorithm, a.Model)}
}

// sweeps reports whether the grid has an axis for a full key.
func (c *Config) sweeps(key string) bool {
	return slices.ContainsFunc(c.Grid, func(a Axis) bool { return a.Key == key })
}

// values has the value of each key of the sections, by its full key.
func (c *Config) values() map[string]string {
	values := map[string]string{}
	for _, s := range c.sections() {
		if s.kind != "" {
			values[s.path+".kind"] = s.kind
		}
		for _, k := range settings.Keys(s.settings) {
			values[s.path+"."+k.Name] = k.Value()
		}
	}
	for _, a := range c.Agents {
		addRivals(values, a)
	}
	return values
}
