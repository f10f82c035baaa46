package study

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/settings"
	"github.com/shoal-rl/shoal/report/verdict"
	"github.com/shoal-rl/shoal/study/internal/trade"
	"github.com/shoal-rl/shoal/study/internal/walk"
	"github.com/shoal-rl/shoal/study/internal/work"
	"github.com/shoal-rl/shoal/study/results"
)

// An Eval tests every agent and seed of a [Use].
type Eval struct {
	*Use
	config   *Config                    // of one point, with the target as its test or its history
	policies map[string][]algos.Trained // by agent; none for a baseline that the run lacked
	keys     *keyring
}

// Eval loads the policies. The test's name and steps choose the paths of a simulated target. Its errors are bad input.
func (u *Use) Eval(test string, steps int) (*Eval, error) {
	c := &Config{Name: u.trained.Name, Seeds: u.saved.Config.Seeds, Env: u.trained.Env, Compare: u.trained.Compare, Extras: Extras{Exact: u.trained.Extras.Exact}}
	e := &Eval{Use: u, config: c, policies: map[string][]algos.Trained{}}
	for _, name := range u.trained.agentNames() {
		agent, policies, err := u.agent(name, u.saved.AllSeeds())
		if err != nil {
			return nil, err
		}
		c.Agents, e.policies[name] = append(c.Agents, agent), policies
	}
	var err error
	if u.prices != nil {
		if u.view.Len() < u.prices.Delay+2 {
			return nil, fmt.Errorf("env.delay: no order is filled and held within the file's %d bars; allowed: a longer file, or a delay of up to %d", u.view.Len(), u.view.Len()-2)
		}
		c.Env = u.prices
		err = cmp.Or(c.addBaselines(), c.checkWalkSize(u.prices), c.checkAgentNames())
	} else if c.Tests = []Test{{test, steps, u.Env}}; checkName(test) != nil {
		err = fmt.Errorf("--test: %w", checkName(test))
	} else {
		err = cmp.Or(settings.Check("", &c.Tests[0]), u.checkDelay(steps))
	}
	if err != nil {
		return nil, err
	}
	e.keys, err = newKeyring(c, nil)
	return e, err
}

// Run scores and judges the policies. On a history, the bars within the dates that
// they trained on are scored apart, and count towards no verdict.
func (e *Eval) Run(ctx context.Context, executor graph.Executor) (*results.Run, error) {
	c, p := e.config, plan(&historyPlan{Eval: e})
	if e.prices == nil {
		p = newTradingPlan(c, e.keys)
	}
	agents := make([]work.Agent, len(c.Agents))
	for i, a := range c.Agents {
		agents[i] = work.Agent{Name: a.Name, Jobs: p.add(i, 0, false)}
		agents[i].Jobs[0].(*trade.Job).Given = e.policies[a.Name]
	}
	if err := runJobs(ctx, executor, c.Seeds, agents...); err != nil {
		return nil, err
	}
	run := &results.Run{Record: c.layout()}
	design := p.collect(run)
	design.Pairs = c.Compare
	design.Leaks = c.leaks(&run.Record)
	verdict.Summarise(run, design)
	if unseen := e.unseenBars(); e.prices != nil && unseen < history.MinTested {
		run.Summary.Verdicts = nil
		run.Summary.Notes = []string{fmt.Sprintf("There is no verdict: %d bars lie outside the training dates, and it takes %d.", unseen, history.MinTested)}
	}
	run.Summary.Notes = append(run.Summary.Notes, e.Notes...)
	return run, nil
}

func (u *Use) unseenBars() int {
	if u.view == nil {
		return 0
	}
	return u.view.Len() - (u.seen.End - u.seen.Start)
}

// job is an agent's policies on the target's history.
func (u *Use) job(a Agent, seeds int, follow func(seed int, responses []byte)) *trade.Job {
	return &trade.Job{
		Key: a.Name, Algorithm: a.Algorithm, Env: u.trained.Env, Seeds: seeds,
		Trials: []*trade.Trial{{Key: a.Name, Env: u.view, Steps: u.view.Len(), Follow: follow}},
	}
}

// A historyPlan is the plan of an eval on a history.
type historyPlan struct {
	*Eval
	jobs         []*trade.Job
	unseen, seen []*walk.Part // by agent; the second is only there to list the bars that were trained on
}

func (p *historyPlan) add(agent, _ int, _ bool) []work.Job {
	filled := func(folds ...history.Fold) []history.Fold {
		return slices.DeleteFunc(folds, func(f history.Fold) bool { return f.Start == f.End })
	}
	inside, outside := filled(p.Use.seen), []history.Fold{{End: p.view.Len()}}
	if len(inside) > 0 {
		outside = filled(history.Fold{End: inside[0].Start}, history.Fold{Start: inside[0].End, End: p.view.Len()})
	}
	trainBars := 0
	if own := p.trained.Prices(); own != nil {
		trainBars = own.History().Len()
	}
	unseen, seen := walk.NewPart(p.view, p.config.Seeds, trainBars, inside, outside), walk.NewPart(p.view, p.config.Seeds, trainBars, nil, inside)
	p.unseen, p.seen = append(p.unseen, unseen), append(p.seen, seen)
	p.jobs = append(p.jobs, p.job(p.config.Agents[agent], p.config.Seeds, func(seed int, responses []byte) {
		unseen.Follow(seed, responses)
		seen.Follow(seed, responses)
	}))
	return []work.Job{p.jobs[agent]}
}

func (p *historyPlan) collect(run *results.Run) verdict.Design {
	run.Record.Tests = []string{results.Unseen, results.InSample}
	book := newWalkBook(p.config, run, p.view.Calibration)
	for agent, job := range p.jobs {
		run.Record.Agents[agent].Parameters, run.Record.Agents[agent].Steps = job.Parameters, job.Steps
		book.list(agent, 0, results.InSample, book.record(0, p.seen[agent]))
		unseen := p.unseen[agent : agent+1]
		book.enter(agent, 0, choice{parts: unseen}, unseen).Steps = job.Steps
	}
	w := &book.design.History.Walks[0]
	if seen := p.Use.seen; seen.End > seen.Start {
		w.Terms = append(w.Terms, fmt.Sprintf("The dates from %s to %s were in the training data, so those %d bars are scored apart, as in sample.",
			p.view.Date(seen.Start), p.view.Date(seen.End-1), seen.End-seen.Start))
	} else {
		w.Terms = append(w.Terms, "None of these dates was in the training data.")
	}
	return book.design
}
