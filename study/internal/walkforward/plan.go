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
	study   *protocol.Study
	keys    protocol.Keys
	scoring training.Scoring
	walkers [][]walker // by agent, then point

	jobs  map[string]*training.Job // by key, as are the parts
	parts map[string]*Part
}

// A walker is one agent at one point.
type walker struct {
	use   *training.Job
	folds []*Part
	// validations has one for each fold, and then one for the whole history, if the agent is tuned.
	validations []*Part
}

// Plan implements [protocol.Protocol].
func (Protocol) Plan(s *protocol.Study, keys protocol.Keys) protocol.Plan {
	c := s.Points[0]
	return &plan{
		study: s, keys: keys, scoring: c.Env.Spec().AllMetrics(false), walkers: make([][]walker, len(c.Agents)),
		jobs: map[string]*training.Job{}, parts: map[string]*Part{},
	}
}

// Jobs implements [protocol.Plan].
func (p *plan) Jobs(agent, point int, tuned bool) (fresh []work.Job) {
	c, seeds := p.study.Points[point], p.study.Seeds
	prices := pricesOf(c)
	job := func(label string, bars int) *training.Job {
		key := training.Key(p.study, p.keys, agent, point, label)
		if p.jobs[key] == nil {
			p.jobs[key] = &training.Job{
				Key: key, Metadata: trainedOn(prices, bars), Algorithm: c.Agents[agent].Algorithm, Env: prices.Training(bars), Seeds: seeds, Scoring: p.scoring,
			}
			fresh = append(fresh, p.jobs[key])
		}
		return p.jobs[key]
	}
	part := func(label string, fold history.Fold) *Part {
		j := job(label, fold.Start)
		if p.parts[j.Key] == nil {
			market := prices.Market(prices.Calibrate(fold.Start), fold.End)
			p.parts[j.Key] = NewPart(market, seeds, fold.Start, []history.Fold{{End: fold.Start}}, []history.Fold{fold})
			j.Trials = []*training.Trial{{Key: p.keys.Of(j.Key, fold.End), Path: label, Env: market, Steps: fold.End, Follow: p.parts[j.Key].Follow, Varied: envs.Position}}
		}
		return p.parts[j.Key]
	}

	var w walker
	validate := func(label string, bars int) {
		if tuned {
			w.validations = append(w.validations, part(label+" validation", prices.Validated(bars)))
		}
	}
	bars := prices.History().Len()
	for i, fold := range prices.Walk() {
		label := fmt.Sprint("fold ", i+1)
		w.folds = append(w.folds, part(label, fold))
		validate(label, fold.Start)
	}
	validate(AllData, bars)
	w.use = job(AllData, bars)
	if !slices.Contains(benchmarks, c.Agents[agent].Kind()) {
		w.use.Drawn = p.study.Extras.DrawnSeeds
	}
	p.walkers[agent] = append(p.walkers[agent], w)
	return fresh
}

// trainedOn is what a file of policies says of the bars that they were fitted to.
func trainedOn(prices *history.Prices, bars int) map[string]string {
	c, h := prices.Calibrate(bars), prices.History()
	centres := make([]float64, len(c.Features))
	for i, f := range c.Features {
		centres[i] = f.Centre
	}
	list, _ := json.Marshal(centres) // which are finite
	return map[string]string{
		"trained_from": h.Date(0), "trained_to": h.Date(bars - 1), "feature_centres": string(list),
		"hedge_ratio": strconv.FormatFloat(c.Ratio, 'g', -1, 64), "spread_centre": strconv.FormatFloat(c.Centre, 'g', -1, 64),
	}
}

// Judge implements [protocol.Plan].
func (p *plan) Judge(run *results.Run) {
	record := &run.Record
	record.Tests, record.CurveMetrics = []string{results.WalkForward, results.InSample}, p.scoring.CurveMetrics()
	for _, a := range record.Agents {
		if record.Tuned(a.Name) {
			record.Tests = append(record.Tests[:2], results.FixedPoint)
		}
	}
	book := newWalkBook(p.study, run, pricesOf(p.study.Points[0]).Calibrate(pricesOf(p.study.Points[0]).History().Len()))
	for agent, walkers := range p.walkers {
		name := record.Agents[agent].Name
		record.Agents[agent].Parameters, record.Agents[agent].Steps = walkers[0].use.Parameters, walkers[0].use.Steps
		chosen := make([]choice, len(record.Markets))
		for point, w := range walkers {
			market := record.Points[point].Market
			if chosen[market].parts == nil {
				chosen[market] = p.choose(book, agent, market)
			}
			entry := book.enter(agent, point, chosen[market], w.folds)
			if w.validations != nil {
				entry.Validation = book.validation(agent, point, w.validations[len(w.folds)])
			}
			entry.Parameters, entry.Steps = w.use.Parameters, w.use.Steps
			if maps := w.use.Pictures; maps != nil {
				run.Pictures = append(run.Pictures, results.AgentPictures{Agent: name, Market: market, Point: point, Pictures: maps})
			}
		}
	}
	verdict.Summarise(run, book.design)
}

// A choice is the part that stands for an agent in each fold, with its values of the grid if it is tuned.
type choice struct {
	parts  []*Part
	labels []string
}

// choose goes by each fold's own validation, which ends before the fold starts.
func (p *plan) choose(book *walkBook, agent, market int) (c choice) {
	record, walkers := &book.run.Record, p.walkers[agent]
	var points []int
	for point := range walkers {
		if record.Points[point].Market == market {
			points = append(points, point)
		}
	}
	if walkers[points[0]].validations == nil {
		return choice{parts: walkers[points[0]].folds}
	}
	for fold := range walkers[points[0]].folds {
		candidates := make([]results.Candidate, len(points))
		for i, point := range points {
			candidates[i] = verdict.Candidate(point, book.validation(agent, point, walkers[point].validations[fold]))
		}
		best := verdict.Best(candidates)
		c.parts, c.labels = append(c.parts, walkers[best].folds[fold]), append(c.labels, record.Label(best, record.Agents[agent].Name))
	}
	return c
}
