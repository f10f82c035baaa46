package results

import (
	"slices"
)

// A Run is a finished study.
type Run struct {
	Dir      string // where it was read from, or is saved to
	Record   Record
	Config   string          // the text of config.yaml
	Scores   []Scores        // by agent, then point, then test
	Curves   []Curve         // by agent, then point; none for agents that do not learn
	Summary  Summary         // the statistics and the verdicts
	Pictures []AgentPictures // by market, then agent
	// Undrawn has a sentence for each picture whose code failed. [Read] finds them only among the summary's notes.
	Undrawn []string
	// Ledger is nil unless agents traded a price history. [Read] leaves it in its files.
	Ledger *Ledger
}

// A Status says whether a row has values, and if not, why.
type Status uint8

// The statuses of a row.
const (
	OK            Status = iota
	Diverged             // the agent's numbers stopped being finite in training
	TestNotFinite        // the test's own values are not finite
)

var statusNames = []string{"ok", "failed: not finite in training", "failed: not finite in the test"}

func (s Status) String() string { return statusNames[s] }

// Scores are the rows of results.csv for one agent at one point in one test.
// Points that differ in nothing that the agent depends on may share slices.
type Scores struct {
	Agent  string
	Point  int
	Test   string
	Status []Status             // by seed
	Values map[string][]float64 // by metric, then seed
	// Validation has each seed's objective in validation. It is nil unless the agent is tuned.
	Validation []float64
}

// A Curve is the rows of curves.csv for one agent at one point.
type Curve struct {
	Agent  string
	Point  int
	Fold   string                 // of an agent that is trained several times at a point; the final training comes first
	Steps  []int                  // of training so far, rising
	Values map[string][][]float64 // by curve metric, then step, then seed; only metrics that the agent has
}

// ScoresOf returns one agent's scores, or nil if there are none.
func (r *Run) ScoresOf(agent string, point int, test string) *Scores {
	return find(r.Scores, func(s Scores) bool { return s.Point == point && s.Agent == agent && s.Test == test })
}

// CurveOf returns one agent's learning curve, or nil if it has none.
func (r *Run) CurveOf(agent string, point int) *Curve {
	return find(r.Curves, func(c Curve) bool { return c.Point == point && c.Agent == agent })
}

// Failed counts the rows that have no values.
func (r *Run) Failed() int {
	failed := 0
	for _, s := range r.Scores {
		failed += s.Failed()
	}
	return failed
}

// Failed counts the seeds that have no values.
func (s *Scores) Failed() int {
	failed := 0
	for _, status := range s.Status {
		if status != OK {
			failed++
		}
	}
	return failed
}

func find[T any](list []T, match func(T) bool) *T {
	if i := slices.IndexFunc(list, match); i >= 0 {
		return &list[i]
	}
	return nil
}
