package study

import (
	"encoding/csv"
	"io"
	"iter"
	"strconv"
	"strings"
	"time"
)

// A Status says whether a row has figures, and if not, why.
type Status uint8

// The statuses of a row.
const (
	OK            Status = iota
	Diverged             // the agent's numbers stopped being finite in training
	TestNotFinite        // the test's own figures are not finite
)

func (s Status) String() string {
	return [...]string{"ok", "failed: not finite in training", "failed: not finite in the test"}[s]
}

// A Score is how one agent did with one seed in one test. Unless the status is
// OK, the figures mean nothing.
type Score struct {
	Status  Status
	MeanPnL float64 // for each day
	Sharpe  float64 // annualised
}

// A Row is one line of results.csv.
type Row struct {
	Agent string
	Seed  int
	Test  string
	Score
}

// Work is what one agent cost, over all seeds. The times are those of the worker
// that spent longest on that part, so seeds × Steps / Training is the speed of
// the whole device.
type Work struct {
	Steps      int // environment steps for each seed, after rounding to whole iterations
	Parameters int // numbers in one seed's policy

	Compiling, Training, Testing time.Duration
}

// Results hold a finished study.
type Results struct {
	Config  *Config
	Device  string // the executor and its set of kernels
	Workers int
	Work    []Work // for each agent

	scores []Score // by agent, then seed, then test
}

func newResults(c *Config) *Results {
	return &Results{
		Config: c,
		Work:   make([]Work, len(c.Agents)),
		scores: make([]Score, len(c.Agents)*c.Seeds*len(c.Tests)),
	}
}

func (r *Results) at(agent, seed, test int) *Score {
	return &r.scores[(agent*r.Config.Seeds+seed)*len(r.Config.Tests)+test]
}

// Score returns one score. Agents and tests count in the config's order.
func (r *Results) Score(agent, seed, test int) Score { return *r.at(agent, seed, test) }

// Rows yields every row, by agent, then seed, then test.
func (r *Results) Rows() iter.Seq[Row] {
	return func(yield func(Row) bool) {
		for a, agent := range r.Config.Agents {
			for seed := range r.Config.Seeds {
				for t, test := range r.Config.Tests {
					if !yield(Row{agent.Name, seed, test.Name, r.Score(a, seed, t)}) {
						return
					}
				}
			}
		}
	}
}

// Failed counts the rows that have no figures.
func (r *Results) Failed() int {
	failed := 0
	for _, s := range r.scores {
		if s.Status != OK {
			failed++
		}
	}
	return failed
}

// WriteCSV writes results.csv.
func (r *Results) WriteCSV(w io.Writer) error {
	out := csv.NewWriter(w)
	if err := out.Write([]string{"agent", "seed", "test", "status", "mean_pnl", "sharpe"}); err != nil {
		return err
	}
	for row := range r.Rows() {
		record := []string{asText(row.Agent), strconv.Itoa(row.Seed), asText(row.Test), row.Status.String(), "", ""}
		if row.Status == OK {
			record[4], record[5] = figure(row.MeanPnL), figure(row.Sharpe)
		}
		if err := out.Write(record); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

// asText keeps a spreadsheet from running a name as a formula.
func asText(name string) string {
	if strings.IndexAny(name, "=+-@'") == 0 {
		return "'" + name
	}
	return name
}

// figure prints the digits that float32 arithmetic can vouch for.
func figure(x float64) string {
	if x == 0 {
		return "0" // never -0
	}
	return strconv.FormatFloat(x, 'f', -1, 32)
}
