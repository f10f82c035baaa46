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

	final    *study.FinalPolicies
	own      *history.Prices   // what the policies were trained on; nil if that was simulated
	features map[string]string // the file to read for each of the folder's copies of a file of features

	drawn bool // Env is simulated, and a path of it is traded as a history

	// The rest is set if Env is a price history, or a path has been drawn.
	prices   *history.Prices
	known    map[*history.History][]bool // for each asset and bar, whether the policies trained on these very prices
	inSample history.Fold                // the known bars, and all within the training dates
	venues   map[string]walkforward.Venue
}

// Open reads a run and the target's files. Its errors are bad input.
func Open(dir string, target Target) (*Backtest, error) {
	final, err := study.OpenFinalPolicies(dir, target.Market)
	if err != nil {
		return nil, err
	}
	b := &Backtest{final: final, venues: map[string]walkforward.Venue{}}
	b.own, _ = final.Trained.Env.(*history.Prices)
	if b.Env, err = b.decode(target); err != nil {
		return nil, err
	}
	b.prices, _ = b.Env.(*history.Prices)
	if b.prices != nil {
		return b, b.readHistory()
	}
	if err := envs.Validate("env", b.Env); err != nil {
		return nil, err
	}
	err = final.CheckEnv(b.Env)
	b.drawn = err != nil && b.own != nil && b.Env.Spec().Market
	if b.drawn {
		err = b.checkDrawn()
	}
	return b, err
}

// Eval loads every agent's policies. On a simulated market, the test's name and steps choose
// the paths. On a history, the bars that are in sample are scored apart. Its errors are bad input.
func (b *Backtest) Eval(test string, steps int) (*study.Eval, error) {
	if b.drawn {
		if err := b.draw(test, steps); err != nil {
			return nil, err
		}
	}
	if b.prices == nil {
		return b.final.Eval(study.Test{Name: test, Steps: steps, Env: b.Env})
	}
	p := &walkforward.Backtest{Venue: b.venue, InSample: b.inSample, Notes: b.Notes}
	if b.own != nil {
		p.TrainBars = b.own.TrainingPart(b.own.Panel().Len()).Len()
	}
	return b.final.EvalBy(p, b.prices)
}
