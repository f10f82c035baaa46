package walkforward

import (
	"cmp"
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
	assets []results.AssetRow
}

// newCollector is for a run whose tests are named. The market sets the unit and the decimals of its metrics.
func newCollector(s *protocol.Study, run *results.Run, m *history.Market) *collector {
	first, record := s.Points[0], &run.Record
	benchmarks := m.Benchmarks()
	c := &collector{study: s, run: run, scored: map[string]seedScores{}}
	c.design = verdict.Design{
		Protocol: verdict.WalkForward, Profit: envs.MeanPnL, Sharpe: envs.SharpeRatio,
		Entries: map[string][]verdict.Entry{}, Pairs: slices.Concat(s.Compare, featurePairs(first)),
		Baselines: first.FirstOf(append(benchmarks, history.Rule, history.Momentum)...),
		History:   &verdict.History{Benchmarks: first.FirstOf(benchmarks...)}, Leaks: Leaks(s, record),
	}
	record.Task = results.Trading
	c.scoring, record.Metrics = metricsOf(s, m)
	return c
}

// metricsOf returns what is measured in a study, and its columns. The market sets their units and decimals.
func metricsOf(s *protocol.Study, m *history.Market) (training.Scoring, []results.Metric) {
	scorer := newScorer(0, m.InReturns)
	scoring := scorer.declared
	record := results.Record{Metrics: scorer.columns(cmp.Or(m.Calibration.Sizes.Reward, m.Calibration.Sizes.Change))}
	for _, point := range s.Points {
		for _, a := range point.Agents {
			objective := scoring.Objective(a.Algorithm)
			objective.Decimals = record.Metric(envs.MeanPnL).Decimals // only a utility is new, and it is in the unit of P&L
			record.Metrics = training.WithMetric(record.Metrics, objective)
		}
	}
	return scoring, record.Metrics
}

// summarise gives the verdicts, once every agent has been added.
func (c *collector) summarise() {
	c.run.Ledger = c.ledger()
	c.run.Ledger.Assets = c.assets
	verdict.Summarise(c.run, c.design)
}

func (c *collector) trackRecord(ensembles ...*ensemble) *trackRecord {
	return newTrackRecord(c.run.Record.Metrics, ensembles...)
}

func (c *collector) score(ensembles ...*ensemble) seedScores {
	key := ""
	for _, e := range ensembles {
		key += fmt.Sprintf("%p ", e)
	}
	if _, ok := c.scored[key]; !ok {
		c.scored[key] = c.trackRecord(ensembles...).score()
	}
	return c.scored[key]
}

// list puts an agent's bars and trades in the ledger.
func (c *collector) list(agent, point int, test string, track *trackRecord) {
	name := c.run.Record.Agents[agent].Name
	c.listed = append(c.listed, listing{track, name, test, point, slices.Contains(c.design.History.Benchmarks, name)})
}

func (c *collector) objective(agent, point int) string {
	return c.scoring.Objective(c.study.Points[point].Agents[agent].Algorithm).Name
}

// validation is each seed's objective on an ensemble's unseen bars.
func (c *collector) validation(agent, point int, e *ensemble) []float64 {
	return c.score(e).unseen.Values[c.objective(agent, point)]
}

// A choice is the ensemble that stands for an agent in each fold of a market.
type choice struct {
	ensembles []*ensemble
	labels    []string      // each fold's values of the grid and the search; empty unless the agent is tuned
	evidence  verdict.Entry // the vote and the timings, which addToMarket fills in
}

// addToMarket adds an agent's folds, equity, vote, diary and bars. It is called at the first point of each market.
func (c *collector) addToMarket(agent, point int, chosen *choice) {
	a := c.run.Record.Agents[agent]
	market := c.run.Record.Points[point].Market
	track := c.trackRecord(chosen.ensembles...)
	h := c.design.History
	if market == len(h.Walks) {
		w := track.describe(market, pricesOf(c.study.Points[point]))
		if !listsAssets(chosen.ensembles[len(chosen.ensembles)-1].market, len(c.run.Record.Agents)) {
			w.Terms = append(w.Terms, "With so many assets, "+results.BarsFile+" has each agent's total. For single ones, use shoal eval.")
		}
		h.Walks = append(h.Walks, w)
	}

	scores := c.score(chosen.ensembles...)
	found := results.WalkAgent{Agent: a.Name, Folds: slices.Clone(scores.folds), Equity: scores.equity}
	for fold, label := range chosen.labels {
		found.Folds[fold].Chosen = label
	}
	if a.Steps > 0 && c.study.Seeds > 1 && len(found.Equity.Median) > 0 {
		found.Vote, chosen.evidence.Vote = track.scoreVote()
		chosen.evidence.VoteTiming = track.voteTiming()
	}
	if !slices.Contains(h.Benchmarks, a.Name) {
		chosen.evidence.Timing = track.seedTimings()
		found.Blocks = storedBlocks(scores.panels, a.Learns())
	}
	found.Features, found.Without = ownFeatures(c.study.Points[point], agent)
	var assets []results.AssetScore
	found.Diary, assets = track.diary()
	for _, score := range assets {
		c.assets = append(c.assets, results.AssetRow{Agent: a.Name, Test: c.run.Record.Tests[0], Point: point, AssetScore: score})
	}
	h.Walks[market].Agents = append(h.Walks[market].Agents, found)
	c.list(agent, point, c.run.Record.Tests[0], track)
}

// addPoint adds an agent's scores at a point, whose own folds may differ from the chosen ones.
// It returns the point's entry. Calls go by agent, then point.
func (c *collector) addPoint(agent, point int, chosen *choice, own []*ensemble) *verdict.Entry {
	name := c.run.Record.Agents[agent].Name
	scores := c.score(chosen.ensembles...)
	byTest := []results.Scores{scores.unseen, scores.inSample, c.score(own...).unseen}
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
