package verdict

import (
	"fmt"
	"path/filepath"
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
	// Gap, unless nil, has each verdict say how near the agent came to the optimum.
	Gap *Gap
	// Game, unless nil, has each verdict place the outcome between competition and the cartel.
	Game *Game
	// Validations describes the validation paths of a study with a Sharpe ratio, by point.
	Validations []Path
	// Leaks are the features of a price history that were likely made from later prices.
	Leaks []results.Leak
	// Margins has the verdicts on data curves give each comparison's size, the ceiling and the AUC.
	Margins bool
	// History is nil unless agents trade a price history.
	History *History
}

// A Protocol gives the verdicts of one kind of study, from its statistics and comparisons.
type Protocol func(*analysis)

// The protocols of a study.
var (
	Simulated   Protocol = (*analysis).agentVerdicts // a verdict on each agent in each market and test
	WalkForward Protocol = (*analysis).walkVerdicts  // on each agent's edge out of sample; it needs Design.History
	DataCurves  Protocol = (*analysis).curveVerdicts // on each learner's R² against the number of examples
)

// A Path is the stretch of an environment that one seed is scored on.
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

// An analysis fills in the summary of one run.
type analysis struct {
	Design
	run     *results.Run
	record  *results.Record
	summary *results.Summary

	agents map[string]int // each agent's index in the record
	first  []int          // each market's first point
}

// Summarise fills in run.Summary.
func Summarise(run *results.Run, design Design) {
	run.Summary = results.Summary{
		Name: run.Record.Name, Seeds: run.Record.Seeds, Confidence: stats.Confidence,
		Comparisons: []results.Comparison{}, Leaks: design.Leaks,
	}
	a := &analysis{Design: design, run: run, record: &run.Record, summary: &run.Summary, agents: map[string]int{}}
	for i, agent := range a.record.Agents {
		a.agents[agent.Name] = i
	}
	for i, point := range a.record.Points {
		if point.Market == len(a.first) {
			a.first = append(a.first, i)
		}
	}

	a.summary.SharedHistory = a.Entries[a.record.Agents[0].Name][0].Panels != nil
	if a.History != nil {
		a.summary.Walks = a.History.Walks
	}

	a.describe()
	a.choose()
	a.compare()
	if a.Protocol == nil {
		a.Protocol = Simulated
	}
	a.noteLeaks()
	for _, agent := range a.record.Agents {
		if s := agent.Start; s != nil {
			a.note("%s went on from the policies of %s in the run %s, which had %s steps behind them.",
				agent.Name, s.Agent, filepath.Base(s.Run), comma(s.Steps))
		}
	}
	if a.summary.SharedHistory {
		a.note("All seeds share one history, so intervals come from resampling blocks of time as well as seeds.")
	}
	a.Protocol(a)
	a.noteUncertainty()
}

// index is the place of a cell, and of its scores.
func (a *analysis) index(agent string, point int, test string) int {
	return (a.agents[agent]*len(a.record.Points)+point)*len(a.record.Tests) + slices.Index(a.record.Tests, test)
}

func (a *analysis) values(agent string, point int, test, metric string) []float64 {
	return a.run.Scores[a.index(agent, point, test)].Values[metric]
}

func (a *analysis) cell(agent string, point int, test string) *results.Cell {
	return &a.summary.Cells[a.index(agent, point, test)]
}

func (a *analysis) note(format string, args ...any) {
	a.summary.Notes = append(a.summary.Notes, fmt.Sprintf(format, args...))
}

// noteUncertainty says what the seeds can support, and how the comparisons were corrected.
func (a *analysis) noteUncertainty() {
	if a.record.Seeds == 1 && a.summary.SharedHistory {
		a.note("One seed says nothing of the luck of training; run more with --seeds.")
	} else if a.record.Seeds == 1 {
		a.note("One seed gives no interval and supports no verdict; run more with --seeds.")
		return
	}
	claims := 0
	for _, c := range a.summary.Comparisons {
		if a.family(c) == onObjective && c.P.Known() {
			claims++
		}
	}
	if claims > 1 && a.History != nil {
		a.note("Comparisons between agents have a Holm correction of their own. Each interval is a 95%% interval on its own.")
	} else if claims > 1 {
		a.note("Verdicts are Holm-corrected over the study's %d comparisons. Each interval is a 95%% interval on its own.", claims)
	}
	if a.run.Failed() > 0 {
		a.note("Means leave out failed seeds. In quantiles, win counts, verdicts and selection they rank worst.")
	}
}
