package study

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
)

// A Target says where a finished run's policies are to act.
type Target struct {
	// File and Hedge are price files, from the working directory. Without them the
	// market is the run's own, as Overrides change it.
	File, Hedge string
	// Features replaces the files of features that the run read, in order.
	Features  []string
	Overrides []Override // of keys under env
	// Market chooses among those of a grid. It may be −1 if there is just one.
	Market int
}

// setting returns a number among the keys of the training market, or 0 if it has no such key.
func (u *Use) setting(key string) float64 {
	value, _ := strconv.ParseFloat(u.trained.values()["env."+key], 64)
	return value
}

// decode makes the target of the training market's keys. One of another kind keeps
// its window, and a simulated one keeps a history's delay too.
func (u *Use) decode(t Target) (envs.Env, error) {
	base, overrides := u.trained.Env, t.Overrides
	if p := u.trained.Prices(); p != nil {
		p = settings.Clone(p)
		if err := u.renewFeatures(p, t.Features); err != nil {
			return nil, err
		}
		if base = p; t.File != "" {
			p.From, p.Until = "", ""
			p.RenewReader()
		}
	} else if len(t.Features) > 0 {
		return nil, errors.New("--feature: the policies were trained with no features; leave it out")
	}
	if t.File != "" {
		overrides = slices.Concat(overrides, []Override{
			{Key: "env.kind", Value: "prices", Flag: "FILE"}, {Key: "env.file", Value: t.File, Flag: "FILE"}, {Key: "env.hedge", Value: t.Hedge, Flag: "HEDGE"},
		})
	}
	carried := "{}"
	toPrices := slices.ContainsFunc(overrides, func(o Override) bool { return strings.EqualFold(o.Key, "env.kind") && o.Value == "prices" })
	if u.trained.Prices() != nil {
		carried = fmt.Sprintf("{window: %g, delay: %g}", u.setting("window"), u.setting("delay"))
	} else if toPrices {
		carried = fmt.Sprintf("{window: %g}", u.setting("window"))
	}
	source, err := settings.Read("the run", strings.NewReader("env: "+carried), overrides)
	if err != nil {
		return nil, err
	}
	source = source.Sealed()
	root, err := source.Root()
	if err != nil {
		return nil, err
	}
	env, err := decodeEnv(root, base)
	if err != nil {
		return nil, err
	}
	return env, source.Unused()
}

// checkDelay refuses a simulated target on which no order is filled, unless the run itself had such episodes.
func (u *Use) checkDelay(steps int) error {
	if own := u.trained.Env.Spec(); own.Limit > 0 && own.Delay >= own.Limit {
		return nil
	}
	return checkDelay("env", u.Env, "--steps", steps)
}

// renewFeatures points at the user's own files of features. The folder's copies end where the training did.
func (u *Use) renewFeatures(p *history.Prices, files []string) error {
	copies := p.FeatureFiles()
	if len(files) > 0 && len(files) != len(copies) {
		return fmt.Errorf("--feature is given %d times, and the policies were trained with %d files of features; give one for each, in the config's order", len(files), len(copies))
	}
	p.MoveFeatures(func(file string) string {
		if len(files) == 0 {
			return u.saved.keys.originals[file]
		}
		return files[slices.Index(copies, file)]
	})
	return nil
}

func (u *Use) readHistory() error {
	h, err := u.prices.Read()
	if err != nil {
		return fmt.Errorf("env.%w", err)
	}
	spec := u.trained.Env.Spec()
	calibration := history.Calibration{
		Ratio: u.prices.HedgeRatio, Centre: u.setting("mean"), Sizes: envs.Sizes{Spread: spec.Features[envs.Spread].Scale, Change: cmp.Or(spec.RewardScale, 1)},
	}
	own := u.trained.Prices()
	u.known = make([]bool, h.Len())
	switch pair := h.Hedge != nil; {
	case !spec.Market:
		return errors.New("the policies were not trained on a market, so they cannot trade a price file")
	case own == nil && pair && calibration.Ratio == 0:
		return errors.New("the policies were trained on a simulated spread, and know no hedge ratio; give one with --set env.hedge_ratio=RATIO")
	case own == nil:
		u.Notes = append(u.Notes, "The policies were trained on a simulated market. If its keys were fitted to these dates, no score here is out of sample; train_on: fitted avoids that.")
	case pair && own.Hedge == "":
		return errors.New("the policies were trained on one file, and cannot trade a pair; leave out the hedge")
	case !pair && own.Hedge != "":
		return fmt.Errorf("the policies were trained on a pair; give the hedge too, as %s was", filepath.Base(own.Hedge))
	case u.prices.HedgeRatio != own.HedgeRatio:
		return errors.New("env.hedge_ratio: the policies keep the ratio that they were trained with; leave it out")
	default:
		calibration = own.Calibrate(own.History().Len())
		if err := h.CheckShares(own.History()); err != nil {
			return err
		}
		if err := u.recognise(h, own.History()); err != nil {
			return err
		}
		u.compareCalendars(h, own)
	}
	if found := u.prices.Fit(h, 1).Features; featureNames(found) != featureNames(calibration.Features) {
		return fmt.Errorf("env.features: they are %s here, and were %s in training; allowed: the same columns, in the same order",
			cmp.Or(featureNames(found), "none"), cmp.Or(featureNames(calibration.Features), "none"))
	}
	u.view = u.prices.Market(calibration, h.Len())
	u.Notes = append(u.Notes, u.strangeness()...)
	return nil
}

// compareCalendars keeps the run's bars_per_year from annualising bars of another length.
func (u *Use) compareCalendars(h *history.History, own *history.Prices) {
	here, there := h.Price.Calendar(), own.History().Price.Calendar()
	if max(here.BarsAYear, there.BarsAYear) < 1.2*min(here.BarsAYear, there.BarsAYear) {
		return
	}
	if u.prices.BarsPerYear == own.BarsPerYear {
		u.prices.BarsPerYear = 0
	}
	u.Notes = append(u.Notes, fmt.Sprintf("This file has %s, and the policies were trained on %s.", here, there))
}
