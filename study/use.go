package study

import (
	"context"
	"fmt"
	"strings"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/study/internal/work"
	"github.com/shoal-rl/shoal/study/results"
)

// A Use is a finished run's policies for use, facing a target. They carry all that they
// were fitted with, and learn nothing more.
type Use struct {
	Env   envs.Env // the target
	Notes []string // what a reader of the results should know of it

	saved   *Saved
	run     *results.Run
	market  int
	trained *Config // at the market's first point

	// Where the target is a history, it is seen through the training's calibration.
	prices *history.Prices
	view   *history.Market
	known  []bool       // by bar, whether the policies trained on these very prices
	seen   history.Fold // the bars that are in sample: the known ones, and all within the training dates
}

// OpenUse reads a run and the target's files. Its errors are bad input.
func OpenUse(dir string, target Target) (*Use, error) {
	saved, err := Open(dir)
	if err != nil {
		return nil, err
	}
	if saved.Config.Data != nil {
		return nil, fmt.Errorf("%s holds a supervised study, which has no policies", dir)
	}
	u := &Use{saved: saved}
	if u.run, err = results.Read(dir); err != nil {
		return nil, err
	}
	if u.market, err = MarketAt(&u.run.Record, target.Market); err != nil {
		return nil, err
	}
	u.trained = saved.Config.At(u.run.PointOf("", u.market))
	if u.Env, err = u.decode(target); err != nil {
		return nil, err
	}
	shown := u.Env
	if u.prices, _ = u.Env.(*history.Prices); u.prices != nil {
		err = u.readHistory()
		shown = u.view
	} else {
		err = envs.Validate("env", u.Env)
	}
	if err != nil {
		return nil, err
	}
	if !shown.Spec().Matches(u.trained.Env.Spec()) {
		return nil, fmt.Errorf("env: it shows %s, and the policies were trained on %s; allowed: an environment that shows the same things, with the same actions",
			featureNames(shown.Spec().Features), featureNames(u.trained.Env.Spec().Features))
	}
	return u, nil
}

func featureNames(features []envs.Feature) string {
	var names []string
	for _, f := range features {
		names = append(names, f.Name)
	}
	return strings.Join(names, ", ")
}

// MarketAt checks a choice among a run's markets, which may be −1 if there is just one.
func MarketAt(record *results.Record, market int) (int, error) {
	if market >= 0 && market < len(record.Markets) || market == -1 && len(record.Markets) == 1 {
		return max(market, 0), nil
	}
	var choices []string
	for i, m := range record.Markets {
		choices = append(choices, strings.TrimSuffix(fmt.Sprintf("%d for %s", i, m.Label), " for "))
	}
	return 0, fmt.Errorf("--market must say which of the run's markets is meant; allowed: %s", listed(choices))
}

// agent returns one of the run's agents at the point that was chosen for it, with the policies of some seeds.
func (u *Use) agent(name string, seeds []int) (Agent, []algos.Trained, error) {
	return u.saved.ForUse(name, u.run.PointOf(name, u.market), seeds)
}

func runJobs(ctx context.Context, executor graph.Executor, seeds int, agents ...work.Agent) error {
	_, err := work.Run(ctx, agents, work.Options{Executor: executor, Version: Version(), Cores: executor.Workers(), Seeds: seeds})
	return err
}
