package protocol

import (
	"cmp"
	"slices"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/supervised"
)

// MaxCells is the most that a study may have of points × agents × tests.
const MaxCells = 50_000

// MaxCurveRows is the most rows of curves.csv.
const MaxCurveRows = 20_000_000

// A Study is what a protocol sees of a config.
type Study struct {
	Seeds      int
	FirstSeed  int     // the number of the seed that jobs know as 0
	Points     []Point // one, if there is no grid
	Curves     Curves
	Validation Validation
	Extras     Extras
	Compare    [][2]string
	// ReadOnly says that the study is opened from a run folder. Settings that are not
	// worth running, since nothing is learnt with them, can still be read.
	ReadOnly bool
}

// A Point is what can differ between the points of a grid. It has either Env or Data.
type Point struct {
	Env    envs.Env
	Data   supervised.Task
	Agents []Agent
	Tests  []Test
}

// Subject is what agents learn from: the environment, or else the supervised task.
func (p Point) Subject() any { return cmp.Or[any](p.Env, p.Data) }

// FirstOf names the first agent of each kind, where there is one.
func (p Point) FirstOf(kinds ...string) []string {
	var names []string
	for _, kind := range kinds {
		if i := slices.IndexFunc(p.Agents, func(a Agent) bool { return a.Kind() == kind }); i >= 0 {
			names = append(names, p.Agents[i].Name)
		}
	}
	return names
}

// An Agent is a way to learn, with its settings, under a name.
type Agent struct {
	Name      string
	Algorithm algos.Algorithm  // in a study with Env
	Model     supervised.Model // in a study with Data
	Keys      any              // those that an [envs.Personal] environment gives it, or nil
	Start     *Start           // nil unless it goes on from another run's policies
	// ByTraining has the settings that searches chose for the trainings before the final one, by label; see [Staged].
	ByTraining map[string]Agent
}

// Kind is the agent's kind, as a config names it.
func (a Agent) Kind() string {
	if a.Model != nil {
		return supervised.Models.NameOf(a.Model)
	}
	return algos.KindOf(a.Algorithm)
}

// A Test is one path for each seed, which every agent follows greedily. The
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

// Extras are what a study with an environment finds out beside its tests.
type Extras struct {
	Exact      bool `key:"exact" default:"true" help:"Score policies exactly, and against the best possible, where the market allows it."`
	DrawnSeeds int  `key:"drawn_seeds" default:"8" range:"[0, 64]" help:"How many of the first seeds have their policies drawn in the report."`
}
