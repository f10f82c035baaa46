// Package backtest has a finished run's final policies trade price files, or another market
// than they were trained on. It gives their scores, and their next order.
package backtest

import (
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/study"
	"github.com/shoal-rl/shoal/study/internal/walkforward"
)

// A Backtest is a run's final policies and the market that they are to trade.
type Backtest struct {
	Env   envs.Env
	Notes []string // what a reader of the results should know

	final *study.FinalPolicies
	own   *history.Prices // what the policies were trained on; nil if that was simulated

	// The rest is set if Env is a price history.
	prices   *history.Prices
	market   *history.Market // the history, under the training's calibration
	known    []bool          // by bar, whether the policies trained on these very prices
	inSample history.Fold    // the known bars, and all within the training dates
}

// Open reads a run and the target's files. Its errors are bad input.
func Open(dir string, target Target) (*Backtest, error) {
	final, err := study.OpenFinalPolicies(dir, target.Market)
	if err != nil {
		return nil, err
	}
	b := &Backtest{final: final}
	b.own, _ = final.Trained.Env.(*history.Prices)
	if b.Env, err = b.decode(target); err != nil {
		return nil, err
	}
	b.prices, _ = b.Env.(*history.Prices)
	traded := b.Env
	if b.prices == nil {
		err = envs.Validate("env", b.Env)
	} else {
		err = b.readHistory()
		traded = b.market
	}
	if err != nil {
		return nil, err
	}
	return b, final.CheckEnv(traded)
}

// Eval loads every agent's policies. On a simulated market, the test's name and steps choose
// the paths. On a history, the bars that are in sample are scored apart. Its errors are bad input.
func (b *Backtest) Eval(test string, steps int) (*study.Eval, error) {
	if b.prices == nil {
		return b.final.Eval(study.Test{Name: test, Steps: steps, Env: b.Env})
	}
	return b.final.EvalBy(b.protocol(), b.prices)
}

func (b *Backtest) protocol() *walkforward.Backtest {
	return &walkforward.Backtest{Market: b.market, InSample: b.inSample, TrainedOn: b.final.Trained.Env, Notes: b.Notes}
}
