package backtest

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/internal/settings"
	"github.com/shoal-rl/shoal/study"
	"github.com/shoal-rl/shoal/study/internal/walkforward"
)

// readHistory reads the target's files, and checks that the policies can trade them.
func (b *Backtest) readHistory() error {
	if b.own != nil {
		if err := b.checkKept(); err != nil {
			return err
		}
	}
	if err := b.prices.Open(); err != nil {
		return fmt.Errorf("env.%w", err)
	}
	panel, own := b.prices.Panel(), b.own
	pair := b.prices.Hedge != ""
	switch {
	case !b.final.Trained.Env.Spec().Market:
		return errors.New("the policies were not trained on a market, so they cannot trade a price file")
	case own == nil && pair && b.prices.HedgeRatio == 0:
		return errors.New("the policies were trained on a simulated spread, and know no hedge ratio; " +
			"give one with --set env.hedge_ratio=RATIO")
	case own == nil:
		b.Notes = append(b.Notes, "The policies were trained on a simulated market. "+
			"If its keys were fitted to these dates, no score here is out of sample; train_on: fitted avoids that.")
	default:
		if err := b.recognise(panel, own.Panel()); err != nil {
			return err
		}
		b.compareCalendars(panel, own)
	}
	shared, err := b.venue(study.Agent{})
	if err != nil {
		return err
	}
	b.Notes = append(b.Notes, b.outOfRange(shared)...)
	return nil
}

// checkKept refuses a change to what the policies see and order.
func (b *Backtest) checkKept() error {
	own, pair := b.own, b.prices.Hedge != ""
	switch {
	case pair && own.Trade == history.Pairs:
		return errors.New("the policies trade the pairs that they picked among many assets; give one folder or file with those assets")
	case pair && own.Hedge == "":
		return errors.New("the policies were trained with no hedge file, and cannot trade such a pair; leave out the hedge")
	case !pair && own.Hedge != "":
		return fmt.Errorf("the policies were trained on a pair; give the hedge too, as %s was", filepath.Base(own.Hedge))
	case b.prices.HedgeRatio != own.HedgeRatio:
		return errors.New("env.hedge_ratio: the policies keep the ratio that they were trained with; leave it out")
	}
	here, there := settings.Values(b.prices), settings.Values(own)
	kept := []string{"hedge_lookback", "trade"}
	for _, key := range settings.Keys(&own.Inputs, &own.Sizing) {
		kept = append(kept, key.Name)
	}
	for _, key := range kept {
		if here[key] != there[key] {
			return fmt.Errorf("env.%s: the policies were trained on %s, and keep that; leave it out", key, there[key])
		}
	}
	return nil
}

// venue sets an agent before the target's files. The zero Agent stands for one that sees what env shows to all.
func (b *Backtest) venue(a study.Agent) (v walkforward.Venue, err error) {
	if v, known := b.venues[a.Name]; known {
		return v, nil
	}
	calibration, err := b.calibration(a, &v)
	if err != nil {
		return v, fmt.Errorf("agents.%s.%w", a.Name, err)
	}
	viewer := a.Viewer()
	if keys, ok := a.Keys.(*history.AgentKeys); ok {
		keys = settings.Clone(keys)
		keys.MoveFeatures(b.renewed)
		viewer.Keys = keys
	}
	target, err := b.prices.For(viewer)
	if err != nil {
		return v, fmt.Errorf("agents.%s.%w", a.Name, err)
	}
	var here, there []string
	for _, f := range target.Panel().Assets[0].Features {
		here = append(here, f.Name)
	}
	for _, f := range calibration.Features {
		there = append(there, f.Name)
	}
	if list(here) != list(there) {
		return v, fmt.Errorf("env.features: they are %s here, and were %s in training; allowed: the same columns, in the same order",
			list(here), list(there))
	}
	whole := history.Fold{End: target.Panel().Len()}
	v.Market = target.Market(calibration, whole).Over(whole, 1)
	if len(v.Market.Instruments) < max(1, len(calibration.Pairs)) {
		return v, fmt.Errorf("env.file: it lacks an asset of the pairs that the policies trade; allowed: prices for %s", pairNames(calibration))
	}
	if err := study.CheckEnv(v.Market, v.TrainedOn); err != nil {
		return v, err
	}
	b.venues[a.Name] = v
	return v, nil
}

// calibration is that of an agent's final training, whose environment it puts in the venue.
func (b *Backtest) calibration(a study.Agent, v *walkforward.Venue) (history.Calibration, error) {
	if b.own == nil {
		v.TrainedOn = b.final.Trained.Env
		spec := v.TrainedOn.Spec()
		sizes := envs.Sizes{Spread: spec.Features[envs.Spread].Scale, Change: cmp.Or(spec.RewardScale, 1)}
		return history.Calibration{Ratio: b.prices.HedgeRatio, Centre: setting(b.final.Trained.Env, "mean"), Sizes: sizes}, nil
	}
	own, err := b.own.For(a.Viewer())
	if err != nil {
		return history.Calibration{}, err
	}
	final := own.Final()
	v.TrainedOn = own.Training(final).Env
	c := final.Calibration
	if b.drawn {
		c.Ratio, c.Centre, c.Pairs, c.Returns = 0, setting(b.Env, "mean"), nil, false
	}
	return c, nil
}

func list(names []string) string { return cmp.Or(strings.Join(names, ", "), "none") }

func pairNames(c history.Calibration) string {
	var names []string
	for _, pair := range c.Pairs {
		names = append(names, pair.Price, pair.Hedge)
	}
	return list(names)
}

// compareCalendars keeps the run's bars_per_year from annualising bars of another length.
func (b *Backtest) compareCalendars(panel *history.Panel, own *history.Prices) {
	here, there := panel.Calendar(), own.Panel().Calendar()
	if max(here.BarsAYear, there.BarsAYear) < 1.2*min(here.BarsAYear, there.BarsAYear) {
		return
	}
	if b.prices.BarsPerYear == own.BarsPerYear {
		b.prices.BarsPerYear = 0
	}
	b.Notes = append(b.Notes, fmt.Sprintf("This file has %s, and the policies were trained on %s.", here, there))
}
