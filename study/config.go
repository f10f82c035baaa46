package study

import (
	"cmp"
	"fmt"
	"path/filepath"
	"runtime"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/filename"
	"github.com/shoal-rl/shoal/internal/settings"
	"github.com/shoal-rl/shoal/supervised"
)

// A Config is a study with every default filled in. It has either Env and Tests,
// or Data. With a grid, its own settings are those of the first point.
type Config struct {
	Name  string `key:"name" help:"Name of the study. The default is the file's name without its extension."`
	Seeds int    `key:"seeds" default:"20" range:"[1, 1e6]" help:"Number of independent repeats, with seeds from 0 up."`
	// Precision is float32 if it is empty.
	Precision string `key:"precision" default:"float32" oneof:"float32 tf32" help:"How matrix products are computed: tf32 rounds their factors to 10 bits and runs them on the tensor cores, which needs a GPU from sm_80 on."`

	Agents  []Agent
	Compare [][2]string // beside the baselines: an agent, and what it is compared with

	Env        envs.Env // the market that agents train on
	Tests      []Test
	Curves     Curves
	Validation Validation
	Extras     Extras

	Data supervised.Task

	Grid   []Axis
	Points []*Config // one for each combination of the grid's values, the last axis running fastest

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

// An Agent is a way to learn, with its settings, under a name.
type Agent struct {
	Name      string
	Algorithm algos.Algorithm  // in a study with Env
	Model     supervised.Model // in a study with Data
}

// A Test is one path for each seed, which every agent trades greedily. The
// path's random numbers depend on the seed and the test's name alone.
type Test struct {
	Name  string
	Steps int `key:"steps" default:"10000" range:"[1, 1e8]" unit:"steps" help:"Length of the test path. Where episodes have a time limit, it plays as many whole episodes as there are limits in this."`
	Env   envs.Env
}

// Curves says how often learners are scored in training, and on how long a path.
type Curves struct {
	Points int `key:"points" default:"10" range:"[0, 1000]" help:"Stops at which each seed's policy is scored, closer together early in training; 0 records no curves."`
	Steps  int `key:"steps" default:"0" range:"[0, 1e8]" unit:"steps" help:"Length of the path; 0 gives all stops together a quarter of the training's steps, but each from 1,000 to 10,000."`
}

// Validation is the path, one for each seed, on which a grid's points are chosen.
type Validation struct {
	Steps int `key:"steps" default:"10000" range:"[1, 1e8]" unit:"steps" help:"Length of the path."`
}

// Extras are what a trading study finds out beside its tests.
type Extras struct {
	Exact      bool `key:"exact" default:"true" help:"Score policies exactly, and against the best possible, where the market allows it."`
	DrawnSeeds int  `key:"drawn_seeds" default:"8" range:"[0, 64]" help:"How many of the first seeds have their policies drawn in the report."`
}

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

// points has the config itself where there is no grid.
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
	var all []section
	if c.Data != nil {
		all = append(all, c.dataSection())
	} else {
		all = append(all, envSection("env", c.Env), section{"curves", "", &c.Curves}, section{"validation", "", &c.Validation})
	}
	for _, a := range c.Agents {
		all = append(all, a.section())
	}
	for i, t := range c.Tests {
		all = append(all, section{"tests." + t.Name, "", &c.Tests[i]}, envSection("tests."+t.Name+".env", t.Env))
	}
	return all
}

func envSection(path string, env envs.Env) section { return section{path, envs.Kinds.NameOf(env), env} }

func (c *Config) dataSection() section {
	return section{"data", supervised.Tasks.NameOf(c.Data), c.Data}
}

func (a Agent) section() section {
	if a.Model != nil {
		return section{"agents." + a.Name, supervised.Models.NameOf(a.Model), a.Model}
	}
	return section{"agents." + a.Name, algos.Kinds.NameOf(a.Algorithm), a.Algorithm}
}

// values has every full key of the sections.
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
	return values
}
