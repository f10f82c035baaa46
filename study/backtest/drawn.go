package backtest

import (
	"context"
	"errors"
	"fmt"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/internal/settings"
	"github.com/shoal-rl/shoal/study/evaluation"
)

// This file lets policies from price files meet a simulated market that cannot show them
// their inputs, such as a trailing z-score. One path of its prices is drawn, and traded as a file is.

// checkDrawn reports why the policies cannot trade a path of the simulated market.
func (b *Backtest) checkDrawn() error {
	switch {
	case len(b.features) > 0 || len(b.own.Panel().Assets[0].Features) > 0:
		return errors.New("env: the policies were trained on features that a simulated market lacks; allowed: a price file")
	case b.own.Trade == history.Allocate:
		return errors.New("env: the policies allocate among many assets, and a simulated market has one; allowed: price files")
	case setting(b.Env, "impact") > 0 || setting(b.Env, "episode") > 0:
		return errors.New("env: policies from price files trade one unbroken path, with no impact; leave out impact and episode")
	}
	return nil
}

// draw makes a history of the prices that the first seed meets in a test.
func (b *Backtest) draw(test string, steps int) error {
	if steps < history.MinTested || steps > history.MaxDrawn {
		return fmt.Errorf("--steps: it is %d; allowed for these policies: from %d to %d", steps, history.MinTested, history.MaxDrawn)
	}
	flat, err := algos.New(history.Flat, b.Env)
	if err != nil {
		return err
	}
	recording := evaluation.NewRecording(flat.Plan(b.Env).Policy, b.Env, test, 1, steps)
	machine, err := cpu.New(1).Load(recording.Module)
	if err != nil {
		return err
	}
	paths, err := recording.Run(context.Background(), evaluation.Wave{Machine: machine, Seeds: algos.Untrained([]int{0})})
	if err := errors.Join(err, machine.Close()); err != nil {
		return err
	}

	p := settings.Clone(b.own)
	p.Cost, p.Borrow = 10_000*setting(b.Env, "proportional_cost"), 0
	p.Delay, p.BarsPerYear = b.Env.Spec().Delay, b.Env.Spec().BarsPerYear
	note := "A simulated market does not show what these policies see, so all seeds trade one path of its prices, with made-up dates."
	if b.own.InReturns() && (p.VolatilityTarget > 0 || p.StopLoss > 0) {
		p.VolatilityTarget, p.StopLoss = 0, 0
		note += " The volatility target and the stop-loss are left out, since the path is in price units."
	}
	b.prices = p
	b.Notes = append(b.Notes, note)
	return p.OpenPath(paths[0].Info["price"], setting(b.Env, "cost"))
}
