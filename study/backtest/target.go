package backtest

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/internal/settings"
	"github.com/shoal-rl/shoal/study"
)

// A Target says where a finished run's policies are to act.
type Target struct {
	// File and Hedge are price files, from the working directory. Without them the
	// market is the run's own, as Overrides change it.
	File, Hedge string
	// Features replaces the files of features that the run read, in order.
	Features  []string
	Overrides []study.Override // of keys under env
	// Market chooses among those of a grid. It may be −1 if there is just one.
	Market int
}

// setting returns a number among the keys of the training market, or 0 if it has no such key.
func (b *Backtest) setting(name string) float64 {
	value, _ := strconv.ParseFloat(settings.Values(b.final.Trained.Env)[name], 64)
	return value
}

// decode makes the target's environment from the keys of the training market. A history keeps the
// window of a simulated market. A simulated market keeps the window and the delay of a history.
func (b *Backtest) decode(t Target) (envs.Env, error) {
	overrides := t.Overrides
	if t.File != "" {
		overrides = slices.Concat(overrides, []study.Override{
			{Key: "env.kind", Value: "prices", Flag: "FILE"},
			{Key: "env.file", Value: t.File, Flag: "FILE"},
			{Key: "env.hedge", Value: t.Hedge, Flag: "HEDGE"},
		})
	}
	if b.own == nil {
		if len(t.Features) > 0 {
			return nil, errors.New("--feature: the policies were trained with no features; leave it out")
		}
		kept := "{}"
		if slices.ContainsFunc(overrides, asksForPrices) {
			kept = fmt.Sprintf("{window: %g}", b.setting("window"))
		}
		return study.ChangeEnv(b.final.Trained.Env, kept, overrides)
	}

	base := settings.Clone(b.own)
	if err := b.renewFeatures(base, t.Features); err != nil {
		return nil, err
	}
	if t.File != "" {
		base.From, base.Until = "", ""
		base.RenewReader()
	}
	return study.ChangeEnv(base, fmt.Sprintf("{window: %d, delay: %d}", base.Window, base.Delay), overrides)
}

func asksForPrices(o study.Override) bool {
	return strings.EqualFold(o.Key, "env.kind") && o.Value == "prices"
}

// renewFeatures has p read the user's own files of features. The folder's copies end where the training did.
func (b *Backtest) renewFeatures(p *history.Prices, files []string) error {
	copies := p.FeatureFiles()
	if len(files) > 0 && len(files) != len(copies) {
		return fmt.Errorf("--feature is given %d times, and the policies were trained with %d files of features; "+
			"give one for each, in the config's order", len(files), len(copies))
	}
	p.MoveFeatures(func(file string) string {
		if len(files) == 0 {
			return b.final.Saved.Original(file)
		}
		return files[slices.Index(copies, file)]
	})
	return nil
}

// readHistory reads the target's files, and checks that the policies can trade them.
func (b *Backtest) readHistory() error {
	h, err := b.prices.Read()
	if err != nil {
		return fmt.Errorf("env.%w", err)
	}
	spec := b.final.Trained.Env.Spec()
	calibration := history.Calibration{
		Ratio: b.prices.HedgeRatio, Centre: b.setting("mean"),
		Sizes: envs.Sizes{Spread: spec.Features[envs.Spread].Scale, Change: cmp.Or(spec.RewardScale, 1)},
	}
	own := b.own
	b.known = make([]bool, h.Len())
	pair := h.Hedge != nil
	switch {
	case !spec.Market:
		return errors.New("the policies were not trained on a market, so they cannot trade a price file")
	case own == nil && pair && calibration.Ratio == 0:
		return errors.New("the policies were trained on a simulated spread, and know no hedge ratio; " +
			"give one with --set env.hedge_ratio=RATIO")
	case own == nil:
		b.Notes = append(b.Notes, "The policies were trained on a simulated market. "+
			"If its keys were fitted to these dates, no score here is out of sample; train_on: fitted avoids that.")
	case pair && own.Hedge == "":
		return errors.New("the policies were trained on one file, and cannot trade a pair; leave out the hedge")
	case !pair && own.Hedge != "":
		return fmt.Errorf("the policies were trained on a pair; give the hedge too, as %s was", filepath.Base(own.Hedge))
	case b.prices.HedgeRatio != own.HedgeRatio:
		return errors.New("env.hedge_ratio: the policies keep the ratio that they were trained with; leave it out")
	default:
		calibration = own.Calibrate(own.History().Len())
		if err := h.CheckShares(own.History()); err != nil {
			return err
		}
		if err := b.recognise(h, own.History()); err != nil {
			return err
		}
		b.compareCalendars(h, own)
	}
	here, there := featureNames(b.prices.Fit(h, 1)), featureNames(calibration)
	if here != there {
		return fmt.Errorf("env.features: they are %s here, and were %s in training; allowed: the same columns, in the same order",
			here, there)
	}
	b.market = b.prices.Market(calibration, h.Len())
	b.Notes = append(b.Notes, b.outOfRange()...)
	return nil
}

// compareCalendars keeps the run's bars_per_year from annualising bars of another length.
func (b *Backtest) compareCalendars(h *history.History, own *history.Prices) {
	here, there := h.Price.Calendar(), own.History().Price.Calendar()
	if max(here.BarsAYear, there.BarsAYear) < 1.2*min(here.BarsAYear, there.BarsAYear) {
		return
	}
	if b.prices.BarsPerYear == own.BarsPerYear {
		b.prices.BarsPerYear = 0
	}
	b.Notes = append(b.Notes, fmt.Sprintf("This file has %s, and the policies were trained on %s.", here, there))
}

func featureNames(c history.Calibration) string {
	var names []string
	for _, f := range c.Features {
		names = append(names, f.Name)
	}
	return cmp.Or(strings.Join(names, ", "), "none")
}
