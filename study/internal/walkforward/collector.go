package walkforward

import (
	"fmt"
	"slices"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/report/verdict"
	"github.com/shoal-rl/shoal/study/internal/protocol"
	"github.com/shoal-rl/shoal/study/internal/training"
	"github.com/shoal-rl/shoal/study/results"
)

// A collector puts agents' track records into a run, and gathers what their verdicts need.
type collector struct {
	study   *protocol.Study
	run     *results.Run
	design  verdict.Design
	scoring training.Scoring

	scored map[string]seedScores // by the addresses of the ensembles, which points may share
	listed []listing
}

// A listing is one agent's rows of bars.csv.
type listing struct {
	*trackRecord
	agent, test string
	point       int
}

// newCollector is for a run whose tests are named. The calibration sets the decimals of its metrics.
func newCollector(s *protocol.Study, run *results.Run, calibration history.Calibration) *collector {
	first, record := s.Points[0], &run.Record
	scorer := newScorer(0)
	c := &collector{study: s, run: run, scoring: scorer.declared, scored: map[string]seedScores{}}
	c.design = verdict.Design{
		Protocol: verdict.WalkForward, Profit: envs.MeanPnL, Sharpe: envs.SharpeRatio,
		Entries: map[string][]verdict.Entry{}, Baselines: first.FirstOf(baselines...), Pairs: s.Compare,
		History: &verdict.History{Benchmarks: first.FirstOf(benchmarks...)}, Leaks: Leaks(s, record),
	}
	record.Task = results.Trading
	record.Metrics = scorer.columns(calibration.Sizes.Change)
	for _, point := range s.Points {
		for _, a := range point.Agents {
			objective := c.scoring.Objective(a.Algorithm)
			objective.Decimals = record.Metric(envs.MeanPnL).Decimals // only a utility is new, and it is in price units
			record.Metrics = training.WithMetric(record.Metrics, objective)
		}
	}
	run.Bars = c.bars
	return c
}

// bars yields the rows of bars.csv.
func (c *collector) bars(yield func(results.Bar) bool) {
	for _, l := range c.listed {
		for row := range l.rows {
			row.Agent, row.Point, row.Test = l.agent, l.point, l.test
			if !yield(row) {
				return
			}
		}
	}
}

func (c *collector) trackRecord(point int, ensembles ...*ensemble) *trackRecord {
	barsPerYear, _ := pricesOf(c.study.Points[point]).Year()
	return newTrackRecord(barsPerYear, c.run.Record.Metrics, ensembles...)
}

func (c *collector) score(point int, ensembles ...*ensemble) seedScores {
	key := fmt.Sprint(ensembles)
	if _, ok := c.scored[key]; !ok {
		c.scored[key] = c.trackRecord(point, ensembles...).score()
	}
	return c.scored[key]
}

func (c *collector) objective(agent, point int) string {
	return c.scoring.Objective(c.study.Points[point].Agents[agent].Algorithm).Name
}

// validation is each seed's objective on an ensemble's unseen bars.
func (c *collector) validation(agent, point int, e *ensemble) []float64 {
	return c.score(point, e).unseen.Values[c.objective(agent, point)]
}

// A choice is the ensemble that stands for an agent in each fold of a market.
type choice struct {
	ensembles []*ensemble
	labels    []string      // each fold's values of the grid, if the agent is tuned
	evidence  verdict.Entry // the vote and the timings, which addToMarket fills in
}

// addToMarket adds an agent's folds, equity, vote and bars. It is called at the first point of each market.
func (c *collector) addToMarket(agent, point int, chosen *choice) {
	a := c.run.Record.Agents[agent]
	market := c.run.Record.Points[point].Market
	track := c.trackRecord(point, chosen.ensembles...)
	h := c.design.History
	if market == len(h.Walks) {
		h.Walks = append(h.Walks, track.describe(market, pricesOf(c.study.Points[point])))
	}

	found := results.WalkAgent{Agent: a.Name, Folds: track.foldScores(), Equity: c.score(point, chosen.ensembles...).equity}
	for fold, label := range chosen.labels {
		found.Folds[fold].Chosen = label
	}
	if a.Steps > 0 && c.study.Seeds > 1 && len(found.Equity.Median) > 0 {
		found.Vote, chosen.evidence.Vote = track.scoreVote()
		chosen.evidence.VoteTiming = track.voteTiming()
	}
	if !slices.Contains(h.Benchmarks, a.Name) {
		chosen.evidence.Timing = track.seedTimings()
	}
	h.Walks[market].Agents = append(h.Walks[market].Agents, found)
	c.listed = append(c.listed, listing{track, a.Name, c.run.Record.Tests[0], point})
}

// addPoint adds an agent's scores at a point, whose own folds may differ from the chosen ones.
// It returns the point's entry. Calls go by agent, then point.
func (c *collector) addPoint(agent, point int, chosen *choice, own []*ensemble) *verdict.Entry {
	name := c.run.Record.Agents[agent].Name
	scores := c.score(point, chosen.ensembles...)
	byTest := []results.Scores{scores.unseen, scores.inSample, c.score(point, own...).unseen}
	for i, test := range c.run.Record.Tests {
		s := byTest[i]
		s.Agent, s.Point, s.Test = name, point, test
		c.run.Scores = append(c.run.Scores, s)
	}
	entry := chosen.evidence
	entry.Objective = c.objective(agent, point)
	entry.Panels = scores.panels
	c.design.Entries[name] = append(c.design.Entries[name], entry)
	return &c.design.Entries[name][point]
}
