package walkforward

import (
	"fmt"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/study/internal/protocol"
	"github.com/shoal-rl/shoal/study/internal/training"
	"github.com/shoal-rl/shoal/study/internal/work"
	"github.com/shoal-rl/shoal/study/results"
)

// A Backtest is the protocol for policies that are trained already, on one history. The bars
// that are in sample are scored apart, and count towards no verdict.
type Backtest struct {
	Protocol
	// Venue says where an agent trained, and where it is to trade.
	Venue     func(protocol.Agent) (Venue, error)
	InSample  history.Fold
	TrainBars int      // of the history that the policies trained on, if it was one
	Notes     []string // what a reader of the results should know
}

// A Venue is what one agent trained on, and the history that it trades under that training's calibration.
type Venue struct {
	TrainedOn envs.Env
	Market    *history.Market
}

// Validate implements [protocol.Protocol].
func (b *Backtest) Validate(s *protocol.Study, point int) error {
	p := pricesOf(s.Points[point])
	if bars := p.Panel().Len(); bars < p.Delay+2 {
		return fmt.Errorf("env.delay: no order is filled and held within the file's %d bars; "+
			"allowed: a longer file, or a delay of up to %d", bars, bars-2)
	}
	for _, a := range s.Points[point].Agents {
		if _, err := b.Venue(a); err != nil {
			return err
		}
	}
	return checkSize(s, point)
}

// job asks an agent's policies for their responses at every bar.
func (v Venue) job(a protocol.Agent, e *ensemble, take func(seed int, responses []byte)) *training.Job {
	return &training.Job{Key: a.Name, Algorithm: a.Algorithm, Env: v.TrainedOn, Seeds: len(e.responses), Trials: e.trial(a.Name, "", take)}
}

// Plan implements [protocol.Protocol].
func (b *Backtest) Plan(s *protocol.Study, _ protocol.Keys) protocol.Plan {
	return &backtestPlan{Backtest: b, study: s}
}

type backtestPlan struct {
	*Backtest
	study        *protocol.Study
	jobs         []*training.Job
	unseen, seen []*ensemble // by agent; the second is only there to list the bars that were trained on
}

// Jobs implements [protocol.Plan].
func (p *backtestPlan) Jobs(agent, _ int, _ bool) []work.Job {
	a := p.study.Points[0].Agents[agent]
	venue, _ := p.Venue(a) // Validate has reported any error
	bars := venue.Market.Len()
	var inside, outside []history.Fold
	if p.InSample.Len() > 0 {
		inside = append(inside, p.InSample)
	}
	for _, part := range []history.Fold{{End: p.InSample.Start}, {Start: p.InSample.End, End: bars}} {
		if part.Len() > 0 {
			outside = append(outside, part)
		}
	}
	if inside == nil {
		outside = []history.Fold{{End: bars}}
	}
	unseen := newEnsemble(venue.Market, p.study.Seeds, p.TrainBars, inside, outside)
	seen := newEnsemble(venue.Market, p.study.Seeds, p.TrainBars, nil, inside)
	job := venue.job(a, unseen, func(seed int, responses []byte) {
		unseen.add(seed, responses)
		seen.add(seed, responses)
	})
	p.unseen = append(p.unseen, unseen)
	p.seen = append(p.seen, seen)
	p.jobs = append(p.jobs, job)
	return []work.Job{job}
}

// Judge implements [protocol.Plan].
func (p *backtestPlan) Judge(run *results.Run) {
	run.Record.Tests = []string{results.Unseen, results.InSample}
	market := p.unseen[0].market
	found := newCollector(p.study, run, market)
	for agent, job := range p.jobs {
		a := &run.Record.Agents[agent]
		a.Parameters, a.Steps = job.Parameters, job.Steps
		found.list(agent, 0, results.InSample, found.trackRecord(p.seen[agent]))
		only := &choice{ensembles: []*ensemble{p.unseen[agent]}}
		found.addToMarket(agent, 0, only)
		found.addOwnLeaks(agent, 0, p.unseen[agent].market)
		entry := found.addPoint(agent, 0, only, only.ensembles)
		entry.Steps = job.Steps
	}
	walk := &found.design.History.Walks[0]
	walk.Terms = append(walk.Terms, p.describeInSample(market))
	found.summarise()

	if unseen := market.Len() - p.InSample.Len(); unseen < history.MinTested {
		run.Summary.Verdicts = nil
		run.Summary.Notes = []string{
			fmt.Sprintf("There is no verdict: %d bars lie outside the training dates, and it takes %d.", unseen, history.MinTested),
		}
	}
	run.Summary.Notes = append(run.Summary.Notes, p.Notes...)
}

func (b *Backtest) describeInSample(m *history.Market) string {
	if b.InSample.Len() == 0 {
		return "None of these dates was in the training data."
	}
	return fmt.Sprintf("The dates from %s to %s were in the training data, so those %d bars are scored apart, as in sample.",
		m.Date(b.InSample.Start), m.Date(b.InSample.End-1), b.InSample.Len())
}
