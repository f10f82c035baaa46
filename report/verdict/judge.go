package verdict

import (
	"fmt"
	"slices"

	"github.com/shoal-rl/shoal/internal/stats"
	"github.com/shoal-rl/shoal/study/results"
)

// A Design is what a verdict needs to know of a study, beside its scores.
type Design struct {
	// Protocol words the verdicts. Nil stands for [Simulated].
	Protocol Protocol
	// Entries has every agent at every point.
	Entries map[string][]Entry
	// Baselines are compared with every other agent, and each with those before it.
	Baselines []string
	// Pairs are further comparisons: an agent, and what it is compared with.
	Pairs [][2]string
	// Profit is the metric that must be above 0 for an edge, if there is one.
	Profit string
	// Sharpe is the metric that holds a Sharpe ratio, if there is one.
	Sharpe string
	// Validations describes the validation paths of a study with a Sharpe ratio, by point.
	Validations []Path
	// Leaks are the features of a price history that were likely made from later prices.
	Leaks []results.Leak
	// History is nil unless agents trade a price history.
	History *History
}

// A Protocol gives the verdicts of one kind of study, from its statistics and comparisons.
type Protocol func(*judge)

// The protocols of a study.
var (
	Simulated   Protocol = (*judge).judgeAgents     // a verdict on each agent in each market and test
	WalkForward Protocol = (*judge).judgeHistory    // on each agent's edge out of sample; it needs Design.History
	DataCurves  Protocol = (*judge).judgeDataCurves // on each learner's R² against the number of examples
)

// A Path is what one seed trades.
type Path struct {
	Steps      int
	Annualiser float64 // what the Sharpe ratio of one step was multiplied by
}

// An Entry is one agent at one point.
type Entry struct {
	Objective   string // the metric that it trained for
	Conditional bool   // on one training path that all seeds share
	Parameters  int
	Steps       int // of training in an environment
	// Validation is the objective on each seed's validation path, NaN where the
	// seed failed. Only agents that are tuned have it.
	Validation []float64
	// ValidationSharpe is the Sharpe ratio on the same paths, if the market is simulated.
	ValidationSharpe []float64
	// Panels has each score in the first test, if all seeds met one history there.
	// Vote has the same for the vote of the seeds.
	Panels, Vote map[string]stats.Panel
	// Timing has each seed on a price history, or nil where it failed. VoteTiming has the vote alone.
	Timing, VoteTiming []*Timing
}

type judge struct {
	Design
	run     *results.Run
	record  *results.Record
	summary *results.Summary

	agents map[string]int // the place of each in the record
	first  []int          // each market's first point

	edgeTests int // on a price history, of agents and votes
}

// Summarise fills in run.Summary.
func Summarise(run *results.Run, design Design) {
	run.Summary = results.Summary{Name: run.Record.Name, Seeds: run.Record.Seeds, Confidence: stats.Confidence, Comparisons: []results.Comparison{}}
	j := &judge{Design: design, run: run, record: &run.Record, summary: &run.Summary, agents: map[string]int{}}
	for i, agent := range j.record.Agents {
		j.agents[agent.Name] = i
	}
	for i, point := range j.record.Points {
		if point.Market == len(j.first) {
			j.first = append(j.first, i)
		}
	}

	j.summary.SharedHistory = j.Entries[j.record.Agents[0].Name][0].Panels != nil
	j.summary.Leaks = j.Leaks
	if j.History != nil {
		j.summary.Walks = j.History.Walks
	}

	j.describe()
	j.choose()
	j.compare()
	if j.Protocol == nil {
		j.Protocol = Simulated
	}
	j.Protocol(j)
	j.noteLeaks()
	j.note()
}

// index is the place of a cell, and of its scores.
func (j *judge) index(agent string, point int, test string) int {
	return (j.agents[agent]*len(j.record.Points)+point)*len(j.record.Tests) + slices.Index(j.record.Tests, test)
}

func (j *judge) values(agent string, point int, test, metric string) []float64 {
	return j.run.Scores[j.index(agent, point, test)].Values[metric]
}

func (j *judge) cell(agent string, point int, test string) *results.Cell {
	return &j.summary.Cells[j.index(agent, point, test)]
}

func (j *judge) note() {
	add := func(format string, args ...any) {
		j.summary.Notes = append(j.summary.Notes, fmt.Sprintf(format, args...))
	}
	shared := j.summary.SharedHistory
	if shared {
		add("All seeds share one history, so intervals come from resampling blocks of time as well as seeds.")
	}
	if j.History != nil {
		add("An edge means more P&L out of sample than both never trading and a passive holding of the agent's mean position, and still so without the price's jumps.")
	}
	if j.edgeTests > 1 {
		add("Edges are Holm-corrected over the study's %d agents and votes.", j.edgeTests)
	}
	if j.record.Seeds == 1 && shared {
		add("One seed says nothing of the luck of training; run more with --seeds.")
	} else if j.record.Seeds == 1 {
		add("One seed gives no interval and supports no verdict; run more with --seeds.")
		return
	}
	claims := 0
	for _, c := range j.summary.Comparisons {
		if j.family(c) == onObjective && c.P.Known() {
			claims++
		}
	}
	if claims > 1 && j.History != nil {
		add("Comparisons between agents have a Holm correction of their own. Each interval is a 95%% interval on its own.")
	} else if claims > 1 {
		add("Verdicts are Holm-corrected over the study's %d comparisons. Each interval is a 95%% interval on its own.", claims)
	}
	if j.run.Failed() > 0 {
		add("Means leave out failed seeds. In quantiles, win counts, verdicts and selection they rank worst.")
	}
}
