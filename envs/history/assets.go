package history

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/shoal-rl/shoal/internal/prices"
)

// A Panel is many assets, each on its own dates.
type Panel struct {
	Assets  []*History // Price.Name is each one's ticker
	Times   []int64    // at which any asset has a bar, in rising order; daily bars are matched by date
	Bars    [][]int32  // for each asset, the index in Times of each of its bars
	Account []string   // says how the files were read
	Notes   []string   // has a sentence for each thing that was dropped, adjusted or left out

	dates *prices.Series // on Times
	picks *sync.Map      // what BestPairs has found
}

// Len is the number of times.
func (p *Panel) Len() int { return len(p.Times) }

// Date is one of the times in ISO form.
func (p *Panel) Date(bar int) string { return p.dates.Date(bar) }

// Calendar infers the bars a year from the times.
func (p *Panel) Calendar() prices.Calendar { return p.dates.Calendar() }

// An asset counts as trading if it has a bar at one of so many latest times. It may have missed the others for its holidays.
const recentBars = 5

// EndsEarly reports whether an instrument has stopped trading before the panel's end.
func (p *Panel) EndsEarly(i *Instrument) bool { return int(i.Bars[i.Len()-1]) < p.Len()-recentBars }

func panelOfOne(h *History) *Panel {
	bars := make([]int32, h.Len())
	for bar := range bars {
		bars[bar] = int32(bar)
	}
	return &Panel{Assets: []*History{h}, Times: h.Price.Times, Bars: [][]int32{bars}, Account: h.Account, Notes: h.Notes, dates: h.Price}
}

// Many reports whether the keys ask for many assets, and not for one price or a pair.
func (s *Source) Many() bool { return len(s.Assets) > 0 || prices.IsFolder(s.File) }

// ReadAssets is like [Source.Read], for many assets. One price, or a pair, makes a panel of one.
func (s *Source) ReadAssets() (*Panel, error) {
	switch {
	case s.isRead():
	case s.Many():
		panel, err := s.readPanel()
		if err != nil {
			return nil, err
		}
		s.latest = &reading{keys: s.keys(), panel: panel}
	default:
		if _, err := s.Read(); err != nil {
			return nil, err
		}
	}
	return s.latest.panel, nil
}

// selection says what the keys ask of the files.
func (s *Source) selection() (want prices.Selection, err error) {
	switch {
	case s.File == "":
		return want, errors.New("file: no value is given; allowed: the path of a price file, or of a folder of them")
	case s.Hedge != "":
		return want, errors.New("hedge: many assets take no hedge; allowed: one file and a hedge, or assets and no hedge")
	case s.Ticker != "":
		return want, errors.New("ticker: it chooses one asset, and many are read; allowed: a list of tickers in assets, and no ticker")
	}
	want.Tickers = s.Assets
	if len(s.Assets) == 1 && s.Assets[0] == "all" { // ALL is a ticker
		want.Tickers = nil
	}
	for _, entry := range s.Features {
		if column := s.ownColumn(entry); column != "" {
			want.Features = append(want.Features, column)
		}
	}
	for _, file := range s.FeatureFiles() {
		want.NoAssets = append(want.NoAssets, filepath.Base(file))
	}
	return want, nil
}

func (s *Source) readPanel() (*Panel, error) {
	want, err := s.selection()
	if err != nil {
		return nil, err
	}
	read, err := prices.ReadAssets(s.File, s.priceLayout(), want)
	if err != nil {
		return nil, fmt.Errorf("file: %w", err)
	}
	if err := keepUsable(read, s.cutAndDropBadPrices); err != nil {
		return nil, err
	}
	if err := s.HandleSplits(pricesOf(read)...); err != nil {
		return nil, fmt.Errorf("file: %w", err)
	}

	p := &Panel{picks: new(sync.Map)}
	shared := map[string][]*prices.Series{}
	err = keepUsable(read, func(a *prices.Asset) error {
		h, err := s.historyOfAsset(a, want.Features, shared)
		if err != nil {
			return fmt.Errorf("features: %w", err)
		}
		a.Price = h.Price
		p.Assets = append(p.Assets, h)
		return nil
	})
	if err != nil {
		return nil, err
	}
	if len(p.Assets) == 0 {
		return nil, fmt.Errorf("file: %s has no asset that can be used; %s", s.File, strings.Join(firstFew(read.LeftOut, 3), "; "))
	}
	if p.dates, p.Bars, err = prices.Union(pricesOf(read)); err != nil {
		return nil, fmt.Errorf("file: %w", err)
	}
	p.Times = p.dates.Times
	if p.Len() > MaxBars {
		return nil, fmt.Errorf("file: the assets of %s have bars at %d times; allowed: up to %d, so list fewer in assets, or keep a shorter period",
			s.File, p.Len(), MaxBars)
	}
	p.describe(s.File, read)
	return p, nil
}

func pricesOf(assets *prices.Assets) (all []*prices.Series) {
	for _, a := range assets.All {
		all = append(all, a.Price)
	}
	return all
}

// keepUsable takes a step with each asset, and leaves out those that it finds too short.
func keepUsable(assets *prices.Assets, step func(*prices.Asset) error) error {
	var kept []prices.Asset
	for _, a := range assets.All {
		switch err := step(&a); {
		case prices.IsTooFew(err):
			assets.LeftOut = append(assets.LeftOut, fmt.Sprintf("%s: %v", a.Price.Name, err))
		case err != nil:
			return err
		default:
			kept = append(kept, a)
		}
	}
	assets.All = kept
	return nil
}

func (s *Source) cutAndDropBadPrices(a *prices.Asset) error {
	part, err := s.usablePart("file", s.File, a.Price)
	if err != nil {
		return err
	}
	a.Price = part
	return s.DropBadPrices(part)
}

// historyOfAsset adds an asset's own columns, which have some names, and the files of features. Shared keeps those files, by entry.
func (s *Source) historyOfAsset(a *prices.Asset, names []string, shared map[string][]*prices.Series) (*History, error) {
	h := historyOf(a.Price)
	s.nameGaps(h)
	return s.withFeatures(h, func(entry string) (columns []*prices.Series, err error) {
		if own := slices.Index(names, s.ownColumn(entry)); own >= 0 {
			return a.Features[own : own+1], nil
		}
		if shared[entry] == nil {
			shared[entry], err = s.readFeature(entry)
		}
		return shared[entry], err
	})
}

// mostNotes is how many sentences about single assets a panel has. Each asset's history has all its own.
const mostNotes = 20

// describe writes the account and the notes.
func (p *Panel) describe(file string, read *prices.Assets) {
	bars := 0
	var notes []string
	for _, h := range p.Assets {
		bars += h.Len()
		for _, note := range h.Notes {
			if strings.HasPrefix(note, gapsNote) {
				note = h.Price.Name + strings.TrimPrefix(note, "The history")
			}
			if !slices.Contains(notes, note) {
				notes = append(notes, note)
			}
		}
	}
	for _, why := range read.LeftOut {
		p.Notes = append(p.Notes, "Left out "+why+".")
	}
	p.Notes = slices.Concat(firstFew(p.Notes, 5*mostNotes), firstFew(notes, mostNotes))
	p.Account = []string{fmt.Sprintf("%s: %s, with %s; %s bars from %s to %s",
		file, english.Plural(len(p.Assets), "asset", ""), read.Layout, humanize.Comma(int64(bars)), p.Date(0), p.Date(p.Len()-1))}
	for _, line := range slices.Concat([]string{"the first is " + p.Assets[0].Account[0]}, p.Assets[0].Account[1:], p.Notes) {
		p.Account = append(p.Account, "  "+line)
	}
}

func firstFew(sentences []string, most int) []string {
	if len(sentences) <= most {
		return sentences
	}
	return append(sentences[:most:most], fmt.Sprintf("There are %d more like these.", len(sentences)-most))
}
