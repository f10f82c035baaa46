package history

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/internal/prices"
)

// AgentKeys are the keys that an agent has on prices, beside those of its kind.
type AgentKeys struct {
	Features     []string `key:"features" default:"[]" length:"[0, 64]" help:"Features that only this agent sees, written as under env. One that starts late is at its centre until then, so that all agents trade the same bars."`
	KnownAtStamp []string `key:"known_at_stamp" default:"[]" length:"[0, 64]" help:"As under env, for those features."`
	Lookback     int      `key:"lookback" default:"0" range:"[0, 100000]" unit:"bars" help:"Length of this agent's trailing z-score; 0 takes that under env."`

	source *Source // which has read the features
}

// NewAgentKeys implements [envs.Personal].
func (p *Prices) NewAgentKeys() any { return new(AgentKeys) }

// Files lists the files of features.
func (k *AgentKeys) Files() []string { return (&Source{Features: k.Features}).FeatureFiles() }

// Locate makes relative paths start from a folder.
func (k *AgentKeys) Locate(folder string) {
	s := Source{Features: k.Features}
	s.Locate(folder)
	k.Features = s.Features
}

// MoveFeatures changes the path of each of [AgentKeys.Files].
func (k *AgentKeys) MoveFeatures(move func(file string) string) {
	s := Source{Features: k.Features}
	s.MoveFeatures(move)
	k.Features = s.Features
}

// ForAgent implements [envs.Personal].
func (p *Prices) ForAgent(a envs.Viewer) (envs.Env, error) {
	own, err := p.For(a)
	if err != nil {
		return nil, err
	}
	return own, own.prepareFinal()
}

// For returns the prices as one agent sees and trades them. They must have been opened.
func (p *Prices) For(a envs.Viewer) (*Prices, error) {
	own := *p
	keys, _ := a.Keys.(*AgentKeys)
	keys = cmp.Or(keys, new(AgentKeys))
	switch {
	case a.IsBaseline && len(keys.Features) > 0:
		return nil, fmt.Errorf("features: %s looks at none; give them to a learner", a.Kind)
	case keys.Lookback == 1:
		return nil, errors.New("lookback: one bar has no deviation; allowed: 0, or at least 2")
	case keys.Lookback > 0 && p.Centre == FixedCentre:
		return nil, errors.New("lookback: the centre is fixed; set env.centre to trailing, or leave it out")
	}
	own.Lookback = cmp.Or(keys.Lookback, p.Lookback)
	own.Features = slices.Concat(p.Features, keys.Features)
	if a.Kind == "tabular" || a.IsBaseline {
		own.Horizons = nil
	}
	if slices.Contains(p.Benchmarks(), a.Kind) {
		own.Controls = Controls{}
	}
	if a.Kind == InverseVolatility {
		own.weighting = byInverseVolatility
	}
	if momentum, ok := a.OfKind.(*momentumKeys); ok { // it takes the side of the last feature
		own.Horizons, own.Features = []int{momentum.Horizon}, nil
		own.panel = p.panel.withFeatures(func(*History) []Feature { return nil })
	}
	var err error
	if own.indicators, err = indicatorsOf(own.Horizons, own.Features); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(keys.Features, func(entry string) bool { return !isIndicator(entry) }) {
		own.panel, err = keys.addFeatures(p)
	}
	return &own, err
}

func isIndicator(entry string) bool {
	_, is := parseIndicator(entry)
	return is
}

// indicatorsOf lists the returns over some horizons, and the indicators among some entries of features.
func indicatorsOf(horizons []int, features []string) (all []Indicator, err error) {
	for _, bars := range horizons {
		all = append(all, Indicator{Return, bars})
	}
	for _, entry := range features {
		if n, ok := parseIndicator(entry); ok {
			if err := n.check(); err != nil {
				return nil, fmt.Errorf("features: %w", err)
			}
			all = append(all, n)
		}
	}
	return all, nil
}

// addFeatures reads the agent's own features, and puts them on the bars that all agents trade.
func (k *AgentKeys) addFeatures(p *Prices) (*Panel, error) {
	source := p.keys()
	source.Features = slices.DeleteFunc(slices.Clone(k.Features), isIndicator)
	source.KnownAtStamp = k.KnownAtStamp
	if k.source != nil {
		source.ShareFiles(k.source)
	}
	read, err := source.ReadAssets()
	if err != nil {
		return nil, err
	}
	k.source = &source
	for _, file := range k.Files() {
		if ticker := prices.TickerOf(filepath.Base(file)); p.Many() && p.panel.IndexOf(ticker) >= 0 && read.IndexOf(ticker) < 0 {
			return nil, fmt.Errorf("features: the folder's %s would be traded as an asset too; "+
				"move it out of the folder, or list the tickers in env.assets", filepath.Base(file))
		}
	}
	for _, f := range read.Assets[0].Features {
		if slices.ContainsFunc(p.panel.Assets[0].Features, func(shared Feature) bool { return shared.Name == f.Name }) {
			return nil, fmt.Errorf("features: env.features shows %s to every agent already; leave it out of one of the two", f.Name)
		}
	}
	panel := p.panel.withFeatures(func(h *History) []Feature { return slices.Concat(h.Features, read.featuresOn(h)) })
	for _, note := range read.Notes {
		if !slices.Contains(panel.Notes, note) {
			panel.Notes = append(slices.Clip(panel.Notes), note)
		}
	}
	return panel, nil
}

// featuresOn puts the features of the panel's asset of the same name on a history's bars. They are NaN where it has none.
func (p *Panel) featuresOn(h *History) (features []Feature) {
	for _, f := range p.Assets[0].Features {
		features = append(features, Feature{f.Name, slices.Repeat([]float64{math.NaN()}, h.Len())})
	}
	asset := p.IndexOf(h.Price.Name)
	if asset < 0 {
		return features
	}
	from := p.Assets[asset]
	for bar, time := range h.Price.Times {
		if at, found := slices.BinarySearch(from.Price.Times, time); found {
			for place, f := range from.Features {
				features[place].Values[bar] = f.Values[at]
			}
		}
	}
	return features
}

// withFeatures is the panel with other features for each asset.
func (p *Panel) withFeatures(features func(*History) []Feature) *Panel {
	other := *p
	other.Assets = nil
	for _, h := range p.Assets {
		own := *h
		own.Features = features(h)
		other.Assets = append(other.Assets, &own)
	}
	return &other
}
