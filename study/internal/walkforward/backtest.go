package walkforward

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/report/verdict"
	"github.com/shoal-rl/shoal/study/internal/protocol"
	"github.com/shoal-rl/shoal/study/internal/training"
	"github.com/shoal-rl/shoal/study/internal/work"
	"github.com/shoal-rl/shoal/study/results"
)

// A Backtest is the protocol for policies that are trained already, on one history. The bars
// that are in sample are scored apart, and count towards no verdict.
type Backtest struct {
	Protocol
	Market    *history.Market // the history, under the calibration that the policies were trained with
	InSample  history.Fold
	TrainedOn envs.Env
	Notes     []string // what a reader of the results should know
}

// Validate implements [protocol.Protocol].
func (b *Backtest) Validate(s *protocol.Study, point int) error {
	if bars := b.Market.Len(); bars < b.Market.Delay+2 {
		return fmt.Errorf("env.delay: no order is filled and held within the file's %d bars; "+
			"allowed: a longer file, or a delay of up to %d", bars, bars-2)
	}
	return checkSize(s, point)
}

// job asks an agent's policies for their responses at every bar.
func (b *Backtest) job(a protocol.Agent, seeds int, take func(seed int, responses []byte)) *training.Job {
	return &training.Job{
		Key: a.Name, Algorithm: a.Algorithm, Env: b.TrainedOn, Seeds: seeds,
		Trials: askEveryBar(a.Name, "", b.Market, take),
	}
}

// Vote trades the majority of some policies from flat at the first bar, and leaves its last position open.
func (b *Backtest) Vote(
	ctx context.Context, a protocol.Agent, voters []algos.Trained, o work.Options,
) (iter.Seq2[int, history.Entry], error) {
	whole := history.Fold{End: b.Market.Len()}
	e := newEnsemble(b.Market, len(voters), 0, nil, []history.Fold{whole})
	job := b.job(a, len(voters), e.add)
	job.Given = voters
	if _, err := work.Run(ctx, []work.Agent{{Name: a.Name, Jobs: []work.Job{job}}}, o); err != nil {
		return nil, err
	}
	return b.Market.Book(whole, e.strategy(vote), false), nil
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
	var inside []history.Fold
	outside := []history.Fold{{End: p.Market.Len()}}
	if p.InSample.Len() > 0 {
		inside = []history.Fold{p.InSample}
		outside = []history.Fold{{End: p.InSample.Start}, {Start: p.InSample.End, End: p.Market.Len()}}
		outside = slices.DeleteFunc(outside, func(f history.Fold) bool { return f.Len() == 0 })
	}
	trainBars := 0
	if own, ok := p.TrainedOn.(*history.Prices); ok {
		trainBars = own.History().Len()
	}
	unseen := newEnsemble(p.Market, p.study.Seeds, trainBars, inside, outside)
	seen := newEnsemble(p.Market, p.study.Seeds, trainBars, nil, inside)
	job := p.job(p.study.Points[0].Agents[agent], p.study.Seeds, func(seed int, responses []byte) {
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
	found := newCollector(p.study, run, p.Market.Calibration)
	for agent, job := range p.jobs {
		a := &run.Record.Agents[agent]
		a.Parameters, a.Steps = job.Parameters, job.Steps
		found.listed = append(found.listed, listing{found.trackRecord(0, p.seen[agent]), a.Name, results.InSample, 0})
		only := &choice{ensembles: []*ensemble{p.unseen[agent]}}
		found.addToMarket(agent, 0, only)
		entry := found.addPoint(agent, 0, only, only.ensembles)
		entry.Steps = job.Steps
	}
	walk := &found.design.History.Walks[0]
	walk.Terms = append(walk.Terms, p.describeInSample())
	verdict.Summarise(run, found.design)

	if unseen := p.Market.Len() - p.InSample.Len(); unseen < history.MinTested {
		run.Summary.Verdicts = nil
		run.Summary.Notes = []string{
			fmt.Sprintf("There is no verdict: %d bars lie outside the training dates, and it takes %d.", unseen, history.MinTested),
		}
	}
	run.Summary.Notes = append(run.Summary.Notes, p.Notes...)
}

func (b *Backtest) describeInSample() string {
	if b.InSample.Len() == 0 {
		return "None of these dates was in the training data."
	}
	return fmt.Sprintf("The dates from %s to %s were in the training data, so those %d bars are scored apart, as in sample.",
		b.Market.Date(b.InSample.Start), b.Market.Date(b.InSample.End-1), b.InSample.Len())
}
