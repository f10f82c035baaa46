package walkforward

import (
	"encoding/json"
	"slices"
	"strconv"

	"github.com/shoal-rl/shoal/algos"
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
	fresh     []work.Job               // those that the latest call of Jobs has made
}

// A candidate is one agent at one point of the grid.
type candidate struct {
	final  *training.Job // on the whole history
	market *history.Market
	curves []labelled // the final training, and then those of the folds
	folds  []*ensemble
	// validations has one for each fold, and then one for the whole history, if the agent is tuned.
	validations []*ensemble
}

// A labelled job is one of an agent's trainings at a point.
type labelled struct {
	*training.Job
	label string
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
func (p *plan) Jobs(agent, point int, tuned bool) []work.Job {
	p.fresh = nil
	trainings := Protocol{}.Trainings(p.study.Points[point])
	final := p.stage(agent, point, trainings[len(trainings)-1])
	c := candidate{market: final.prices.Final()}
	validate := func(s stage, part history.Fold) {
		if tuned {
			_, e := s.validate(s.Label+protocol.InValidation, part)
			c.validations = append(c.validations, e)
		}
	}
	for i, fold := range final.prices.Walk() {
		s := p.stage(agent, point, trainings[i])
		part := s.prices.TrainingPart(fold.Start)
		job, e := s.testOn(s.Label, part, fold)
		c.folds = append(c.folds, e)
		c.curves = append(c.curves, labelled{job, s.Label})
		validate(s, part)
	}
	validate(final, c.market.Part)
	c.final = final.trainOn(allData, c.market)
	c.curves = slices.Insert(c.curves, 0, labelled{c.final, allData})
	if !slices.Contains(final.prices.Benchmarks(), final.settings.Kind()) {
		c.final.Drawn = p.study.Extras.DrawnSeeds
	}
	p.candidates[agent] = append(p.candidates[agent], c)
	return p.fresh
}

// A stage is one agent at one point, with the settings that it has in one fold or in the final training.
type stage struct {
	*plan
	protocol.Training
	agent, point int
	settings     protocol.Agent
	prices       *history.Prices // as the agent sees them
}

func (p *plan) stage(agent, point int, t protocol.Training) stage {
	a := p.study.Points[point].Agents[agent].For(t.Label)
	prices, _ := pricesOf(p.study.Points[point]).For(a.Viewer()) // validation has reported any error
	return stage{plan: p, Training: t, agent: agent, point: point, settings: a, prices: prices}
}

func (s stage) trainOn(label string, m *history.Market) *training.Job {
	key := training.Key(s.study, s.keys, s.agent, s.point, label)
	if s.jobs[key] == nil {
		s.jobs[key] = s.newJob(key, s.settings, s.prices, m)
		s.jobs[key].Start = training.StartOf(s.study, s.settings, s.Training)
		s.fresh = append(s.fresh, s.jobs[key])
	}
	return s.jobs[key]
}

func (s stage) testOn(label string, trained, tested history.Fold) (*training.Job, *ensemble) {
	m := s.prices.Fitted(trained)
	job := s.trainOn(label, m)
	if s.ensembles[job.Key] == nil {
		market := m.Over(history.Fold{Start: trained.Start, End: tested.End}, 1)
		e := newEnsemble(market, s.study.Seeds, trained.Len(), []history.Fold{trained}, []history.Fold{tested})
		job.Trials = e.trial(s.keys.Of(job.Key, tested.End), label, e.add)
		s.ensembles[job.Key] = e
	}
	return job, s.ensembles[job.Key]
}

// validate trains on the start of a training part, and tests on the rest of it.
func (s stage) validate(label string, part history.Fold) (*training.Job, *ensemble) {
	later := s.prices.Validated(part)
	return s.testOn(label, history.Fold{Start: part.Start, End: later.Start}, later)
}

// The most steps on which a policy is scored at a stop. Only the held-out score decides anything.
const (
	trainScored   = 1 << 14
	heldOutScored = 1 << 16
)

// newJob trains an agent on a market's bars.
func (p *plan) newJob(key string, a protocol.Agent, prices *history.Prices, m *history.Market) *training.Job {
	t := prices.Training(m)
	job := &training.Job{Key: key, Metadata: trainedOn(m), Algorithm: a.Algorithm, Env: t.Env, Seeds: p.study.Seeds, Scoring: p.scoring}
	if t.HeldOut == nil {
		return job
	}
	stopping := &training.EarlyStopping{Score: envs.MeanPnL, Patience: prices.Patience, Shown: shownIn(m)}
	if algos.UtilityOf(a.Algorithm).Averse() {
		stopping.Score = envs.SharpeRatio
	}
	stopping.Train.Env, stopping.Train.Steps = t.Trained.Scored(trainScored)
	stopping.HeldOut.Env, stopping.HeldOut.Steps = t.HeldOut.Scored(heldOutScored)
	job.Stopping, job.CurvePoints = stopping, prices.Stops
	return job
}

// trainedOn is what a file of policies says of the bars that they were fitted to.
func trainedOn(m *history.Market) map[string]string {
	c := m.Calibration
	centres := make([]results.Number, len(c.Features))
	for i, f := range c.Features {
		centres[i] = results.Number(f.Centre)
	}
	list, _ := json.Marshal(centres) // numbers cannot fail
	return map[string]string{
		"trained_from": m.Date(m.Part.Start), "trained_to": m.Date(m.Part.End - 1), "feature_centres": string(list),
		"hedge_ratio": strconv.FormatFloat(c.Ratio, 'g', -1, 64), "spread_centre": strconv.FormatFloat(c.Centre, 'g', -1, 64),
	}
}

// Judge implements [protocol.Plan].
func (p *plan) Judge(run *results.Run) {
	record := &run.Record
	record.Tests = []string{results.WalkForward, results.InSample}
	if slices.ContainsFunc(record.Agents, func(a results.Agent) bool { return record.Tuned(a.Name) }) {
		record.Tests = append(record.Tests, results.FixedPoint)
	}
	found := newCollector(p.study, run, p.candidates[0][0].market)
	record.CurveMetrics = p.curveMetrics(record)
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
			found.addOwnLeaks(agent, point, c.market)
			addCurves(run, a.Name, point, c.curves)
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
	found.summarise()
}

// choose picks an agent's point for each fold of the market that starts at a point. It goes by the
// fold's own validation, which ends before the fold starts.
func (p *plan) choose(found *collector, agent, first int) *choice {
	record, candidates := &found.run.Record, p.candidates[agent]
	name := record.Agents[agent].Name
	chosen := &choice{}
	for fold := range candidates[first].folds {
		var tried []results.Candidate
		for point, c := range candidates {
			if c.validations != nil && record.Points[point].Market == record.Points[first].Market {
				tried = append(tried, verdict.Candidate(point, found.validation(agent, point, c.validations[fold])))
			}
		}
		best := first
		if tried != nil {
			best = verdict.Best(tried)
		}
		chosen.ensembles = append(chosen.ensembles, candidates[best].folds[fold])
		chosen.labels = append(chosen.labels, results.JoinLabels(record.Label(best, name), searchedIn(record, name, best, fold)))
	}
	return chosen
}
