package report

import (
	"cmp"
	"fmt"
	"image/color"
	"path/filepath"
	"slices"

	"gonum.org/v1/plot/vg"

	"github.com/shoal-rl/shoal/report/internal/chart"
	"github.com/shoal-rl/shoal/study/results"
)

// A view arranges runs as the sections need them, so that these draw one run and
// several alike.
type view struct {
	runs     []*run
	markets  []*market
	datasets []*market // the markets of supervised studies, which are drawn as points of data curves
}

type run struct {
	*results.Run
	label  string                 // empty if it is the only one
	colors map[string]color.NRGBA // by agent
	dashes []vg.Length
	cells  map[cellKey]*results.Cell
}

type cellKey struct {
	agent string
	point int
	test  string
}

// cellsOf indexes a run's cells, which a large grid has too many of to search.
func cellsOf(r *results.Run) map[cellKey]*results.Cell {
	cells := map[cellKey]*results.Cell{}
	for i, c := range r.Summary.Cells {
		cells[cellKey{c.Agent, c.Point, c.Test}] = &r.Summary.Cells[i]
	}
	return cells
}

// A market has the agents of every run that has a market of its label, in the same units.
type market struct {
	label   string
	units   units
	tests   []string
	entries []entry
}

// Runs whose units differ share no chart or table.
type units struct {
	inReturns bool
	scale     float64 // by which a mean return is shown
}

// An entry is one agent of one run, at the point that stands for it in a market.
type entry struct {
	run           *run
	agent         results.Agent
	market, point int
}

func newView(runs []*results.Run) *view {
	v := &view{}
	colors, names := agentColors(runs)
	for i, label := range labels(runs) {
		r := &run{withYearlyMetrics(runs[i]), label, colors, nth(runDashes, i), cellsOf(runs[i])}
		v.runs = append(v.runs, r)
		for index := range r.Record.Markets {
			if r.hasDataCurves() {
				v.datasets = join(v.datasets, r, index)
			} else {
				v.markets = join(v.markets, r, index)
			}
		}
	}
	for _, m := range v.markets {
		slices.SortStableFunc(m.entries, func(a, b entry) int {
			return slices.Index(names, a.agent.Name) - slices.Index(names, b.agent.Name)
		})
	}
	return v
}

// join adds one market of a run to the market of the same label.
func join(markets []*market, r *run, index int) []*market {
	label := r.Record.Markets[index].Label
	own := units{r.Summary.InReturns(), r.Record.Metric(results.ProfitMetric).Scale}
	at := slices.IndexFunc(markets, func(m *market) bool { return m.label == label && m.units == own })
	if at < 0 {
		at = len(markets)
		markets = append(markets, &market{label: label, units: own})
	}
	m := markets[at]
	m.tests = union(m.tests, r.JudgedTests()...)
	for _, agent := range r.Record.Agents {
		m.entries = append(m.entries, entry{r, agent, index, r.PointOf(agent.Name, index)})
	}
	return markets
}

// labels name runs by their folders, with as much of the path as tells them apart.
func labels(runs []*results.Run) []string {
	if len(runs) == 1 {
		return []string{""}
	}
	var short, long []string
	for _, r := range runs {
		short = append(short, filepath.Base(r.Dir))
		long = append(long, filepath.Clean(r.Dir))
	}
	if len(union(nil, short...)) == len(runs) {
		return short
	}
	return long
}

// union adds to a list the items that it lacks.
func union[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// filter returns a new list of the items to keep.
func filter[T any](list []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return !keep(item) })
}

// firstFew returns as many agents as one block can show, and a note if there are more.
func firstFew[T any](entries []T) ([]T, []string) {
	if len(entries) <= maxEntries {
		return entries, nil
	}
	return entries[:maxEntries], []string{
		fmt.Sprintf("The first %d of %d agents are drawn. The run folder's files have them all.", maxEntries, len(entries)),
	}
}

// metrics returns the metrics of results.csv that any entry has in some roles.
func metrics(entries []entry, roles ...results.Role) []results.Metric {
	var all []results.Metric
	for _, role := range roles {
		for _, e := range entries {
			all = withMetrics(all, e.run.metricsIn(role))
		}
	}
	return all
}

// withMetrics adds to a list the metrics whose names it lacks.
func withMetrics(list, more []results.Metric) []results.Metric {
	for _, m := range more {
		if !hasMetric(list, m) {
			list = append(list, m)
		}
	}
	return list
}

func hasMetric(list []results.Metric, m results.Metric) bool {
	return slices.ContainsFunc(list, func(other results.Metric) bool { return other.Name == m.Name })
}

func (e entry) name() string       { return joined(e.agent.Name, e.run.label) }
func (e entry) style() chart.Style { return e.run.style(e.agent.Name) }
func (e entry) key() *legendKey    { return dotKey(e.name(), e.style()) }

func (e entry) cell(test string) *results.Cell {
	return e.run.cells[cellKey{e.agent.Name, e.point, test}]
}

// statistics are NaN, and ok is false, if the entry has no such test or metric.
func (e entry) statistics(test string, m results.Metric) (s results.Statistics, ok bool) {
	cell := cmp.Or(e.cell(test), &results.Cell{})
	_, ok = cell.Metrics[m.Name]
	return cell.Spread(m.Name), ok
}

// objective names the metric that the entry is judged on.
func (e entry) objective() string {
	for _, v := range e.run.Summary.Verdicts {
		if v.Agent == e.agent.Name && v.Market == e.market {
			return v.Objective
		}
	}
	return e.run.Record.Metrics[0].Name
}

// metricsIn returns the metrics in a role, but only the first few scores: a sweep
// of risk aversions has one for each.
func (r *run) metricsIn(role results.Role) []results.Metric {
	all := r.Record.MetricsIn(role)
	if role == results.Score {
		return all[:min(len(all), maxScores)]
	}
	return all
}

// confidence is the level of the intervals, such as "95%".
func (v *view) confidence() string { return fmt.Sprintf("%.4g%%", 100*v.runs[0].Summary.Confidence) }
