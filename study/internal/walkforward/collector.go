package walkforward

import (
	"fmt"
	"iter"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/report/verdict"
	"github.com/shoal-rl/shoal/study/internal/protocol"
	"github.com/shoal-rl/shoal/study/internal/training"
	"github.com/shoal-rl/shoal/study/results"
)

// A walkBook enters agents' records on a price history into a run, and into what its verdict needs.
type walkBook struct {
	study   *protocol.Study
	run     *results.Run
	design  verdict.Design
	scoring training.Scoring

	scored map[string]Seeds         // by the addresses of the parts, which points may share
	judged map[string]verdict.Entry // likewise; what a verdict needs of the parts that stand for an agent
	bars   []iter.Seq[results.Bar]
}

// newWalkBook is for a run whose tests are named. The calibration sets the decimals of its figures.
func newWalkBook(s *protocol.Study, run *results.Run, calibration history.Calibration) *walkBook {
	c := s.Points[0]
	b := &walkBook{
		study: s, run: run, scoring: pricesOf(c).Market(calibration, 1).Spec().AllMetrics(false),
		scored: map[string]Seeds{}, judged: map[string]verdict.Entry{},
		design: verdict.Design{
			Protocol: verdict.WalkForward,
			Entries:  map[string][]verdict.Entry{}, Baselines: c.FirstOf(baselines...), Profit: envs.MeanPnL, Sharpe: envs.SharpeRatio,
			History: &verdict.History{Benchmarks: c.FirstOf(benchmarks...)},
			Pairs:   s.Compare, Leaks: Leaks(s, &run.Record),
		},
	}
	run.Record.Task, run.Record.Metrics = results.Trading, Metrics(calibration.Sizes.Change)
	for _, point := range s.Points {
		for _, a := range point.Agents {
			objective := b.scoring.Objective(a.Algorithm)
			objective.Decimals = run.Record.Metric(envs.MeanPnL).Decimals // only a utility is new, and it is in price units
			run.Record.Metrics = training.WithMetric(run.Record.Metrics, objective)
		}
	}
	run.Bars = func(yield func(results.Bar) bool) {
		for _, bars := range b.bars {
			for bar := range bars {
				if !yield(bar) {
					return
				}
			}
		}
	}
	return b
}

func (b *walkBook) record(point int, parts ...*Part) Record {
	year, _ := pricesOf(b.study.Points[point]).Year()
	return Record{Scale: Scale{Metrics: b.run.Record.Metrics, BarsPerYear: year}, Parts: parts}
}

func (b *walkBook) score(point int, parts ...*Part) Seeds {
	key := fmt.Sprint(parts)
	if _, ok := b.scored[key]; !ok {
		b.scored[key] = b.record(point, parts...).Score()
	}
	return b.scored[key]
}

func (b *walkBook) objective(agent, point int) string {
	return b.scoring.Objective(b.study.Points[point].Agents[agent].Algorithm).Name
}

func (b *walkBook) validation(agent, point int, part *Part) []float64 {
	return b.score(point, part).Scores.Values[b.objective(agent, point)]
}

// enter adds one agent at one point; calls go by agent, then point. Own is the point's own folds.
func (b *walkBook) enter(agent, point int, chosen choice, own []*Part) *verdict.Entry {
	record := &b.run.Record
	name, seeds := record.Agents[agent].Name, b.score(point, chosen.parts...)
	for i, s := range []results.Scores{seeds.Scores, seeds.InSample, b.score(point, own...).Scores}[:len(record.Tests)] {
		s.Agent, s.Point, s.Test = name, point, record.Tests[i]
		b.run.Scores = append(b.run.Scores, s)
	}
	key := fmt.Sprint(chosen.parts)
	if market, walks := record.Points[point].Market, &b.design.History.Walks; market == len(*walks) || !hasWalker((*walks)[market], name) {
		b.judged[key] = b.addWalker(agent, point, chosen, seeds)
	}
	entry := b.judged[key]
	entry.Objective, entry.Panels = b.objective(agent, point), seeds.Panels
	b.design.Entries[name] = append(b.design.Entries[name], entry)
	return &b.design.Entries[name][point]
}

func hasWalker(w results.Walk, agent string) bool { return w.Agents[len(w.Agents)-1].Agent == agent }

// addWalker is called at an agent's first point in a market. It returns an entry with the timings and the vote.
func (b *walkBook) addWalker(agent, point int, chosen choice, seeds Seeds) (entry verdict.Entry) {
	record, h := b.record(point, chosen.parts...), b.design.History
	a, market := b.run.Record.Agents[agent], b.run.Record.Points[point].Market
	if market == len(h.Walks) {
		prices := pricesOf(b.study.Points[point])
		h.Walks = append(h.Walks, results.Walk{
			Market: market, BarsPerYear: record.BarsPerYear, Terms: terms(prices), Pair: prices.Hedge != "", Folds: record.Folds(), Years: record.Years(),
		})
	}
	walker := results.WalkAgent{Agent: a.Name, Folds: record.FoldScores(), Equity: seeds.Equity}
	for fold, label := range chosen.labels {
		walker.Folds[fold].Chosen = label
	}
	if a.Steps > 0 && b.study.Seeds > 1 && len(seeds.Equity.Median) > 0 {
		walker.Vote, entry.Vote = record.Vote()
		entry.VoteTiming = record.VoteTiming()
	}
	if !slices.Contains(h.Benchmarks, a.Name) {
		entry.Timing = record.Timing()
	}
	h.Walks[market].Agents = append(h.Walks[market].Agents, walker)
	b.list(agent, point, b.run.Record.Tests[0], record)
	return entry
}

// list adds a record to bars.csv.
func (b *walkBook) list(agent, point int, test string, record Record) {
	b.bars = append(b.bars, func(yield func(results.Bar) bool) {
		for bar := range record.Dated() {
			if bar.Agent, bar.Point, bar.Test = b.run.Record.Agents[agent].Name, point, test; !yield(bar) {
				return
			}
		}
	})
}

// terms says how a history is traded.
func terms(p *history.Prices) []string {
	h := p.History()
	_, year := p.Year()
	fill := fmt.Sprintf("Orders are filled %d bars after their signal.", p.Delay)
	switch p.Delay {
	case 0:
		fill = "Orders are filled at the very close that they were decided on, which flatters any result."
	case 1:
		fill = "Orders are filled one bar after their signal."
	}
	costs := fmt.Sprintf("A trade costs %g basis points of the value traded", p.Cost)
	if p.Borrow > 0 {
		costs += fmt.Sprintf(", and a short leg %.4g%% a year", 100*p.Borrow)
	}
	unit := "P&L is in price units, for one unit of the asset."
	if h.Hedge != nil {
		unit = "P&L is in price units, for one unit of the asset against its hedge."
	}
	lines := []string{
		fmt.Sprintf("The history has %s bars, from %s to %s. Figures are annualised at %s.", humanize.Comma(int64(h.Len())), h.Date(0), h.Date(h.Len()-1), year),
		fill + " " + costs + ". " + unit,
	}
	if p.TrainOn == history.Fitted {
		lines = append(lines, "Agents train on an ou market that is fitted to the training bars, and are scored on the history itself.")
	}
	return append(lines, h.Notes...)
}
