package backtest

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/internal/prices"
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

// setting returns a number among the keys of a market, or 0 if it has no such key.
func setting(env envs.Env, name string) float64 {
	value, _ := strconv.ParseFloat(settings.Values(env)[name], 64)
	return value
}

// decode makes the target's environment from the keys of the training market. A history keeps the
// window, the units and the fixed centre of a simulated market. A simulated market keeps the window and the delay of a history.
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
			kept = fmt.Sprintf("{window: %g, units: price, centre: fixed, horizons: []}", setting(b.final.Trained.Env, "window"))
		}
		return study.ChangeEnv(b.final.Trained.Env, kept, overrides)
	}

	base := settings.Clone(b.own)
	if err := b.renewFeatures(t.Features); err != nil {
		return nil, err
	}
	base.MoveFeatures(b.renewed)
	if !b.own.InReturns() {
		base.Units = history.PriceUnits
	}
	if t.File != "" {
		base.From, base.Until = "", ""
		base.RenewReader()
	}
	if b.own.Many() && len(base.Assets) == 0 && !holdsOneAsset(t.File, base.Layout) {
		base.Assets = []string{"all"} // as the run's folder implied
	}
	return study.ChangeEnv(base, fmt.Sprintf("{window: %d, delay: %d}", base.Window, base.Delay), overrides)
}

func holdsOneAsset(file string, l prices.Layout) bool {
	_, err := prices.Read(file, l)
	return err == nil
}

func asksForPrices(o study.Override) bool {
	return strings.EqualFold(o.Key, "env.kind") && o.Value == "prices"
}

// renewFeatures finds the user's own files of features, those under env and then the agents'. The folder's copies end where the training did.
func (b *Backtest) renewFeatures(files []string) error {
	copies := b.own.FeatureFiles()
	for point := range max(1, len(b.final.Saved.Config.Points)) {
		for _, a := range b.final.Saved.Config.At(point).Agents {
			if keys, ok := a.Keys.(*history.AgentKeys); ok {
				copies = append(copies, slices.DeleteFunc(keys.Files(), func(file string) bool { return slices.Contains(copies, file) })...)
			}
		}
	}
	if len(files) > 0 && len(files) != len(copies) {
		return fmt.Errorf("--feature is given %d times, and the policies were trained with %d files of features; "+
			"give one for each, in the config's order", len(files), len(copies))
	}
	b.features = map[string]string{}
	for i, file := range copies {
		b.features[file] = b.final.Saved.Original(file)
		if len(files) > 0 {
			b.features[file] = files[i]
		}
	}
	return nil
}

func (b *Backtest) renewed(file string) string { return b.features[file] }
