package walkforward

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/report/verdict"
	"github.com/shoal-rl/shoal/study/internal/protocol"
	"github.com/shoal-rl/shoal/study/internal/training"
	"github.com/shoal-rl/shoal/study/internal/work"
	"github.com/shoal-rl/shoal/study/results"
)

// A plan trains each agent once for each fold of a price history, and once on all of it.
type plan struct {
	study      *protocol.Study
	keys       protocol.Keys
	scoring    training.Scoring
	candidates [][]candidate // by agent, then point

	jobs      map[string]*training.Job // by key
	ensembles map[string]*ensemble     // by the key of their job
}

// A candidate is one agent at one point of the grid.
type candidate struct {
	final *training.Job // on the whole history
	folds []*ensemble
	// validations has one for each fold, and then one for the whole history, if the agent is tuned.
	validations []*ensemble
}

// Plan implements [protocol.Protocol].
func (Protocol) Plan(s *protocol.Study, keys protocol.Keys) protocol.Plan {
	first := s.Points[0]
	return &plan{
		study: s, keys: keys, scoring: first.Env.Spec().AllMetrics(false), candidates: make([][]candidate, len(first.Agents)),
		jobs: map[string]*training.Job{}, ensembles: map[string]*ensemble{},
	}
}

// Jobs implements [protocol.Plan].
func (p *plan) Jobs(agent, point int, tuned bool) (fresh []work.Job) {
	a := p.study.Points[point].Agents[agent]
	prices := pricesOf(p.study.Points[point])
	trainOn := func(label string, bars int) *training.Job {
		key := training.Key(p.study, p.keys, agent, point, label)
		if p.jobs[key] == nil {
			p.jobs[key] = &training.Job{
				Key: key, Metadata: trainedOn(prices, bars),
				Algorithm: a.Algorithm, Env: prices.Training(bars), Seeds: p.study.Seeds, Scoring: p.scoring,
			}
			fresh = append(fresh, p.jobs[key])
		}
		return p.jobs[key]
	}
	testOn := func(label string, fold history.Fold) *ensemble {
		job := trainOn(label, fold.Start)
		if p.ensembles[job.Key] == nil {
			market := prices.Market(prices.Calibrate(fold.Start), fold.End)
			e := newEnsemble(market, p.study.Seeds, fold.Start, []history.Fold{{End: fold.Start}}, []history.Fold{fold})
			job.Trials = askEveryBar(p.keys.Of(job.Key, fold.End), label, market, e.add)
			p.ensembles[job.Key] = e
		}
		return p.ensembles[job.Key]
	}

	var c candidate
	validate := func(label string, bars int) {
		if tuned {
			c.validations = append(c.validations, testOn(label+" validation", prices.Validated(bars)))
		}
	}
	for i, fold := range prices.Walk() {
		label := fmt.Sprint("fold ", i+1)
		c.folds = append(c.folds, testOn(label, fold))
		validate(label, fold.Start)
	}
	validate(allData, prices.History().Len())
	c.final = trainOn(allData, prices.History().Len())
	if !slices.Contains(benchmarks, a.Kind()) {
		c.final.Drawn = p.study.Extras.DrawnSeeds
	}
	p.candidates[agent] = append(p.candidates[agent], c)
	return fresh
}

// askEveryBar is the one trial of a job on a history. It hands over each seed's responses at every bar.
func askEveryBar(key, label string, m *history.Market, take func(seed int, responses []byte)) []*training.Trial {
	return []*training.Trial{{Key: key, Path: label, Env: m, Steps: m.Len(), Follow: take, Varied: envs.Position}}
}

// trainedOn is what a file of policies says of the bars that they were fitted to.
func trainedOn(prices *history.Prices, bars int) map[string]string {
	c, h := prices.Calibrate(bars), prices.History()
	centres := make([]float64, len(c.Features))
	for i, f := range c.Features {
		centres[i] = f.Centre
	}
	list, _ := json.Marshal(centres) // finite numbers cannot fail
	return map[string]string{
		"trained_from": h.Date(0), "trained_to": h.Date(bars - 1), "feature_centres": string(list),
		"hedge_ratio": strconv.FormatFloat(c.Ratio, 'g', -1, 64), "spread_centre": strconv.FormatFloat(c.Centre, 'g', -1, 64),
	}
}

// Judge implements [protocol.Plan].
func (p *plan) Judge(run *results.Run) {
	record := &run.Record
	record.CurveMetrics = p.scoring.CurveMetrics()
	record.Tests = []string{results.WalkForward, results.InSample}
	if slices.ContainsFunc(record.Agents, func(a results.Agent) bool { return record.Tuned(a.Name) }) {
		record.Tests = append(record.Tests, results.FixedPoint)
	}
	prices := pricesOf(p.study.Points[0])
	found := newCollector(p.study, run, prices.Calibrate(prices.History().Len()))
	for agent, candidates := range p.candidates {
		a := &record.Agents[agent]
		a.Parameters, a.Steps = candidates[0].final.Parameters, candidates[0].final.Steps
		chosen := make([]*choice, len(record.Markets))
		for point, c := range candidates {
			market := record.Points[point].Market
			if chosen[market] == nil {
				chosen[market] = p.choose(found, agent, point)
				found.addToMarket(agent, point, chosen[market])
			}
			entry := found.addPoint(agent, point, chosen[market], c.folds)
			entry.Parameters, entry.Steps = c.final.Parameters, c.final.Steps
			if c.validations != nil {
				entry.Validation = found.validation(agent, point, c.validations[len(c.folds)])
			}
			if pictures := c.final.Pictures; pictures != nil {
				run.Pictures = append(run.Pictures, results.AgentPictures{Agent: a.Name, Market: market, Point: point, Pictures: pictures})
			}
		}
	}
	verdict.Summarise(run, found.design)
}

// choose picks an agent's point for each fold of the market that starts at a point. It goes by the
// fold's own validation, which ends before the fold starts.
func (p *plan) choose(found *collector, agent, first int) *choice {
	record, candidates := &found.run.Record, p.candidates[agent]
	if candidates[first].validations == nil {
		return &choice{ensembles: candidates[first].folds}
	}
	chosen := &choice{}
	for fold := range candidates[first].folds {
		var tried []results.Candidate
		for point, c := range candidates {
			if record.Points[point].Market == record.Points[first].Market {
				tried = append(tried, verdict.Candidate(point, found.validation(agent, point, c.validations[fold])))
			}
		}
		best := verdict.Best(tried)
		chosen.ensembles = append(chosen.ensembles, candidates[best].folds[fold])
		chosen.labels = append(chosen.labels, record.Label(best, record.Agents[agent].Name))
	}
	return chosen
}
