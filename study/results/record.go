package results

import (
	"cmp"
	"strings"
)

// Format is the version of the run folder's layout.
const Format = 3

// The values of [Record.Task]. They label a run for its reader; nothing that is drawn depends on them.
const (
	Trading    = "trading"
	Game       = "game"       // any environment that is no market
	Supervised = "supervised" // has one test, and its points always give signal and examples
)

// The columns of the axes that every supervised study has.
const (
	SignalColumn   = "signal"
	ExamplesColumn = "examples"
)

// A Record is run.json: the layout of the other files, and what computed them.
type Record struct {
	Program string `json:"program"`
	Format  int    `json:"format"`
	Version string `json:"version"`
	Device  string `json:"device"` // the executors that computed, with their sets of kernels
	Workers int    `json:"workers"`

	Name  string `json:"name"`
	Task  string `json:"task"`
	Seeds int    `json:"seeds"`
	// FirstSeed is the number of the seed that comes first in every list by seed.
	FirstSeed int      `json:"first_seed,omitempty"`
	Agents    []Agent  `json:"agents"`
	Tests     []string `json:"tests"`

	Metrics      []Metric     `json:"metrics"`       // the columns of results.csv
	CurveMetrics []Metric     `json:"curve_metrics"` // those of curves.csv
	Curves       []CurveShape `json:"curves"`

	Axes    []Axis   `json:"axes"`    // empty without a grid
	Points  []Point  `json:"points"`  // every combination, the last axis running fastest
	Markets []Market `json:"markets"` // the groups of points within which agents are tuned and compared
	// Searches says how the settings were chosen that the scores are of.
	Searches []Search `json:"searches,omitempty"`

	// Settings has every full key that a row depends on, but seeds.
	Settings map[string]Values `json:"settings"`
}

// Values are those that a key has at the points of a grid, each once. A file's
// name is followed by its checksum.
type Values []string

func (v Values) String() string {
	switch len(v) {
	case 0:
		return "absent"
	case 1:
		return cmp.Or(v[0], "empty")
	}
	return "[" + strings.Join(v, ", ") + "]"
}

// A Metric is one value that each seed has.
type Metric struct {
	Name     string `json:"name"`           // its column, such as episode_return
	Label    string `json:"label"`          // for people, such as "mean return"
	Unit     string `json:"unit,omitempty"` // such as "nats"; empty if it has none, or the label gives it
	Decimals int    `json:"decimals"`       // how many are worth showing
	Role     Role   `json:"role"`
	Of       string `json:"of,omitempty"` // the score that an exact value or a share belongs to
	// Utility defines a score that follows from two others, and has no column.
	Utility *Utility `json:"utility,omitempty"`
	// Scale, unless 0, is what stored values are multiplied by to be in Unit. Only [Walk.Yearly] sets it.
	Scale float64 `json:"-"`
}

// Heading is the metric's label, with its unit if it has one.
func (m Metric) Heading() string {
	if m.Unit == "" {
		return m.Label
	}
	return m.Label + " (" + m.Unit + ")"
}

// A Utility is the mean of r − RiskAversion·r², from the metrics that hold the
// mean and the deviation of r.
type Utility struct {
	Mean         string  `json:"mean"`
	Deviation    string  `json:"deviation"`
	RiskAversion float64 `json:"risk_aversion"`
}

// A CurveShape says which rows and values of curves.csv one [Curve] has.
type CurveShape struct {
	Agent   string   `json:"agent"`
	Point   int      `json:"point"`
	Fold    string   `json:"fold,omitempty"`
	Steps   []int    `json:"steps"`
	Metrics []string `json:"metrics"`
}

// A Role says what a metric is for.
type Role string

// The roles of a metric.
const (
	Score     Role = "score"     // more is better, and it can be an agent's objective
	Exact     Role = "exact"     // a score with no path noise
	Share     Role = "share"     // an exact score over the best possible; 1 is the optimum
	Conduct   Role = "conduct"   // how the agent behaves; neither more nor less is better
	Diagnosis Role = "diagnosis" // how training went, such as a loss
)

// An Agent is one agent of the study.
type Agent struct {
	Name       string `json:"name"`
	Kind       string `json:"kind"`                   // at the first point
	Parameters int    `json:"parameters"`             // in one seed's policy, at the first point
	Steps      int    `json:"steps"`                  // for each seed, at the first point; 0 if it does not learn
	Start      *Start `json:"started_from,omitempty"` // at the first point
	Times
	ComputedBy []Source `json:"computed_by"`
}

// A Start says whose policies an agent went on from.
type Start struct {
	Run   string `json:"run"`
	Agent string `json:"agent"`
	Key   string `json:"key"`   // of their training; it ends in a hash of all that they depend on
	Steps int    `json:"steps"` // that each had been trained for, in all runs before
}

// Learns is false for a baseline, which takes no steps of training and has no weights to fit.
func (a Agent) Learns() bool { return a.Steps > 0 || a.Parameters > 0 }

// Times are what an agent cost over all points, on the worker that spent longest,
// summed over the commands that worked on it. So without a grid
// seeds × Steps / TrainSeconds is the speed of the whole device.
type Times struct {
	CompileSeconds    float64 `json:"compile_seconds"`
	TrainSeconds      float64 `json:"train_seconds"`
	CheckpointSeconds float64 `json:"checkpoint_seconds"` // which are part of training
	TestSeconds       float64 `json:"test_seconds"`
}

// A Source is a set of kernels and a version, with the seeds that they
// computed. Both are named, as in "cpu (avx2), then cpu (go)", where one went on from
// another's checkpoint.
type Source struct {
	Device  string `json:"device"`
	Version string `json:"version"`
	Seeds   string `json:"seeds"` // such as "0-9, 12"
}

// An Axis is one swept key.
type Axis struct {
	Key    string   `json:"key"`             // the full key, such as env.cost
	Values []string `json:"values"`          // as a config would give them
	Agent  string   `json:"agent,omitempty"` // the agent that is tuned over it; empty if its values make markets
	// Column is set for an axis that is part of the task, such as a supervised
	// study's examples. Other axes go by their key.
	Column string `json:"column,omitempty"`
}

// A Point is one combination of the swept keys' values.
type Point struct {
	Values []string `json:"values"` // one for each axis
	Market int      `json:"market"`
}

// A Market is one combination of the swept keys that no agent is tuned over.
type Market struct {
	Label string `json:"label"` // such as "env.cost 0.2"; empty if no such key is swept
	// Optima are the best scores in the training environment, where they are known.
	Optima []Optimum `json:"optima,omitempty"`
}

// LastSeed is the number of the last seed.
func (r *Record) LastSeed() int { return r.FirstSeed + r.Seeds - 1 }

// Metric returns the metric of results.csv or curves.csv that has the name.
func (r *Record) Metric(name string) Metric {
	for _, list := range [][]Metric{r.Metrics, r.CurveMetrics} {
		if m := find(list, func(m Metric) bool { return m.Name == name }); m != nil {
			return *m
		}
	}
	return Metric{Name: name, Label: name}
}

// MetricsIn returns the metrics of results.csv that have a role.
func (r *Record) MetricsIn(role Role) []Metric {
	var metrics []Metric
	for _, m := range r.Metrics {
		if m.Role == role {
			metrics = append(metrics, m)
		}
	}
	return metrics
}

// Label describes a point by the axes that agent is tuned over, as in "alpha 0.1,
// bands 7". With no agent it describes the point's market.
func (r *Record) Label(point int, agent string) string {
	var parts []string
	for i, axis := range r.Axes {
		if axis.Agent == agent {
			name := cmp.Or(axis.Column, strings.TrimPrefix(axis.Key, "agents."+agent+"."))
			parts = append(parts, name+" "+r.Points[point].Values[i])
		}
	}
	return strings.Join(parts, ", ")
}

// Tuned reports whether the best of several points is chosen for an agent.
func (r *Record) Tuned(agent string) bool {
	return find(r.Axes, func(a Axis) bool { return a.Agent == agent }) != nil
}
