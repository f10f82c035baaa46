// Package protocol is the contract between package study, which reads a config and schedules
// its jobs, and the protocols, which say what is trained, what it is tested on, and how it is judged.
package protocol

import (
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/study/internal/work"
	"github.com/shoal-rl/shoal/study/results"
)

// A Protocol is one way to train, test and judge agents.
type Protocol interface {
	// Suits reports whether the protocol is meant for an environment or a supervised task.
	Suits(subject any) bool
	// Rules says how the protocol's configs and folders differ from the plainest.
	Rules() Rules
	// Validate reports what would stop one point of a study from running. Each key is known to be in its range.
	Validate(s *Study, point int) error
	// Size describes a point that is valid.
	Size(p Point) Size
	// Plan starts the plan of a study that is valid.
	Plan(s *Study, keys Keys) Plan
}

// A Plan is the jobs of one study. Points of a grid that are the same to an agent share a job,
// so nothing is trained twice.
type Plan interface {
	// Jobs plans one agent at one point, and returns those of its jobs that no earlier point has.
	// Calls go by agent, then point. A tuned agent is also scored in validation.
	Jobs(agent, point int, tuned bool) []work.Job
	// Judge puts the scores of the finished jobs into the run, with their verdicts.
	Judge(run *results.Run)
}

// An AxisEditor is a protocol whose results have other columns than the axes of the grid.
type AxisEditor interface {
	EditAxes(s *Study, axes []results.Axis) []results.Axis
	// EditValue returns what the results show for an axis's value at one point.
	EditValue(p Point, axis results.Axis, value string) string
}

// Rules are what a protocol asks of a config, and how it labels its policies.
type Rules struct {
	// Refused, unless nil, says that the protocol makes its own tests. It has the
	// reason for leaving out each of the keys tests, validation and curves.
	Refused map[string]string
	// Baselines, unless nil, lists the kinds of agent that are added to a study that lacks them.
	Baselines func(envs.Env) []string
	// FinalLabel labels the final policy, if an agent is trained several times at a point.
	FinalLabel string
}

// A Size is what one seed of an agent goes through at one point.
type Size struct {
	Tests int // rows of results.csv
	Folds int // trainings beside the final one
	Stops int // of its curves, if the protocol sets them
	Steps int // of a test, for each of which the actions are kept in memory
}

// Keys name work by all that it depends on, so that a run folder can tell what it already holds.
// The parts of a key are texts, numbers and pointers to structs of settings.
type Keys interface {
	// Job returns the key of a training. The label tells apart an agent's trainings at one point, such as folds.
	Job(agent, label string, parts ...any) string
	// Of returns the key of any other work.
	Of(parts ...any) string
}
