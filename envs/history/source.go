package history

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"sort"
	"time"

	"github.com/shoal-rl/shoal/internal/prices"
)

// A Source holds the keys that name a history's files.
type Source struct {
	File   string   `key:"file" help:"The price file, or a folder with a file for each asset. Relative paths start from the config's folder."`
	Assets []string `key:"assets" default:"[]" length:"[0, 2000]" bare:"true" help:"For many assets: all, or a list of tickers. The file has a column for each, or a column of tickers, or is a folder, which alone implies all."`
	prices.Layout
	prices.Cleaning

	Hedge            string `key:"hedge" help:"A second price file, for a pair. Only dates that both have are kept."`
	HedgeDateColumn  string `key:"hedge_date_column" help:"As date_column, for the hedge."`
	HedgePriceColumn string `key:"hedge_price_column" help:"As price_column, for the hedge."`
	HedgeBidColumn   string `key:"hedge_bid_column" help:"As bid_column, for the hedge."`
	HedgeAskColumn   string `key:"hedge_ask_column" help:"As ask_column, for the hedge."`
	HedgeDateFormat  string `key:"hedge_date_format" help:"As date_format, for the hedge."`
	HedgeDecimal     string `key:"hedge_decimal" help:"As decimal, for the hedge."`
	HedgeZone        string `key:"hedge_zone" help:"As zone, for the hedge."`
	HedgeTicker      string `key:"hedge_ticker" help:"As ticker, for the hedge."`
	HedgeSheet       string `key:"hedge_sheet" help:"As sheet, for the hedge."`
	HedgeEncoding    string `key:"hedge_encoding" help:"As encoding, for the hedge."`
	HedgeDuplicates  string `key:"hedge_duplicates" help:"As duplicates, for the hedge."`

	Features          []string `key:"features" default:"[]" length:"[0, 64]" help:"Further inputs: a column of the price file; FILE.csv, for all its columns of numbers; or FILE.csv:COLUMN. A bar sees each one's latest value that was known by then. Under env, zscore:N, return:N, trend:N, volatility:N and rsi:N are built in, over N bars."`
	KnownAtStamp      []string `key:"known_at_stamp" default:"[]" length:"[0, 64]" help:"Column names of the features whose stamps say when each value was published. Any other that comes at a regular pace, slower than the bars, counts from the end of the period that starts at its stamp."`
	FeatureDateColumn string   `key:"feature_date_column" help:"As date_column, for files of features."`
	FeatureDateFormat string   `key:"feature_date_format" help:"As date_format, for files of features."`
	FeatureDecimal    string   `key:"feature_decimal" help:"As decimal, for files of features."`
	FeatureZone       string   `key:"feature_zone" help:"As zone, for files of features."`
	FeatureSheet      string   `key:"feature_sheet" help:"As sheet, for files of features."`
	FeatureEncoding   string   `key:"feature_encoding" help:"As encoding, for files of features."`
	FeatureDuplicates string   `key:"feature_duplicates" help:"As duplicates, for files of features."`

	From  string `key:"from" help:"First date to use, as in 2005-01-31."`
	Until string `key:"until" help:"Last date to use."`

	Reader string `key:"reader" default:"current" oneof:"current first" help:"Run folders of format 1 have first, which chooses the price by parts of a column's name and pairs legs at any rates, as was done for them."`

	latest *reading
	// hasIndicators says that the owner computes the entries of Features that name one. Any other would look for a column.
	hasIndicators bool
}

// A reading is what the files gave, with the keys that they were read by.
type reading struct {
	keys    Source
	history *History // nil for many assets
	panel   *Panel
}

// Limits of a history.
const (
	MaxBars     = 1 << 24 // which float32 can still count
	MaxFeatures = 64
)

func (s *Source) source() *Source { return s }

// keys is a copy of the source without what it has read.
func (s *Source) keys() Source {
	keys := *s
	keys.latest, keys.hasIndicators = nil, false
	keys.Assets = slices.Clone(s.Assets)
	keys.Features = slices.Clone(s.Features)
	keys.KnownAtStamp = slices.Clone(s.KnownAtStamp)
	return keys
}

// ShareFiles spares the source from reading files that other settings, with the same keys, have read.
func (s *Source) ShareFiles(settings any) {
	other, ok := settings.(interface{ source() *Source })
	if ok && reflect.DeepEqual(s.keys(), other.source().keys()) {
		s.latest = other.source().latest
	}
}

// Locate makes relative paths start from a folder.
func (s *Source) Locate(folder string) {
	from := func(path string) string {
		if path == "" || filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(folder, path)
	}
	s.File, s.Hedge = from(s.File), from(s.Hedge)
	s.MoveFeatures(from)
}

// Files lists the files that are read.
func (s *Source) Files() []string {
	return slices.DeleteFunc(append(s.FeatureFiles(), s.File, s.Hedge), func(file string) bool { return file == "" })
}

// Read returns the history, and reads the files again only if a key has changed. Its
// error starts with a key and a colon.
func (s *Source) Read() (*History, error) {
	if s.Many() {
		return nil, fmt.Errorf("assets: one asset or a pair is needed here, and %s is read as many; "+
			"allowed: a file and no assets, with ticker if the file has several", s.File)
	}
	if !s.isRead() {
		h, err := s.readPrices()
		if err != nil {
			return nil, err
		}
		if h, err = s.withFeatures(h, s.readFeature); err != nil {
			return nil, fmt.Errorf("features: %w", err)
		}
		s.latest = &reading{keys: s.keys(), history: h, panel: panelOfOne(h)}
	}
	return s.latest.history, nil
}

// isRead reports whether the files have been read by the present keys.
func (s *Source) isRead() bool { return s.latest != nil && reflect.DeepEqual(s.keys(), s.latest.keys) }

// Account says how the files were read. It is empty if they cannot be.
func (s *Source) Account() []string {
	panel, err := s.ReadAssets()
	if err != nil {
		return nil
	}
	return panel.Account
}

// ReadsAsAtFirst reports whether the files give the bars that they gave in a run folder of format 1.
func (s *Source) ReadsAsAtFirst() bool {
	first := *s
	first.Reader, first.Cleaning = prices.FirstReader, prices.Cleaning{BadPrices: "keep", Splits: "keep"}
	then, errThen := first.Read()
	now, errNow := s.Read()
	if errThen != nil || errNow != nil {
		return false
	}
	return slices.Equal(then.Price.Values, now.Price.Values) && (now.Hedge == nil || slices.Equal(then.Hedge.Values, now.Hedge.Values))
}

// RenewReader moves a source of format 1 to the current reader, which checks prices, unless that would read its own files otherwise.
func (s *Source) RenewReader() {
	if s.Reader != prices.FirstReader {
		return
	}
	reader, cleaning := "current", prices.Cleaning{BadPrices: "drop", Splits: "stop"}
	trial := *s
	trial.Reader, trial.Cleaning = reader, cleaning
	trial.Features, trial.KnownAtStamp = nil, nil
	if trial.ReadsAsAtFirst() {
		s.Reader, s.Cleaning = reader, cleaning
	}
}

func (s *Source) priceLayout() prices.Layout {
	l := s.Layout
	l.First = s.Reader == prices.FirstReader
	return l
}

func (s *Source) hedgeLayout() prices.Layout {
	return prices.Layout{
		DateColumn: s.HedgeDateColumn, PriceColumn: s.HedgePriceColumn, DateFormat: s.HedgeDateFormat,
		BidColumn: s.HedgeBidColumn, AskColumn: s.HedgeAskColumn,
		Decimal: s.HedgeDecimal, Zone: s.HedgeZone, Ticker: s.HedgeTicker,
		Sheet: s.HedgeSheet, Encoding: s.HedgeEncoding, Duplicates: s.HedgeDuplicates,
		Prefix: "hedge_", First: s.Reader == prices.FirstReader,
	}
}

func (s *Source) featureLayout() prices.Layout {
	return prices.Layout{
		DateColumn: s.FeatureDateColumn, DateFormat: s.FeatureDateFormat, Decimal: s.FeatureDecimal, Zone: s.FeatureZone,
		Sheet: s.FeatureSheet, Encoding: s.FeatureEncoding, Duplicates: s.FeatureDuplicates,
		Prefix: "feature_", First: s.Reader == prices.FirstReader,
	}
}

// readPrices cleans each leg after cutting it to the dates, so that no price outside them has a say.
func (s *Source) readPrices() (*History, error) {
	if s.File == "" {
		return nil, errors.New("file: no value is given; allowed: the path of a price file")
	}
	price, err := s.readLeg("file", s.File, s.priceLayout())
	if err != nil {
		return nil, err
	}
	legs := []*prices.Series{price}
	if s.Hedge != "" {
		hedge, err := s.readLeg("hedge", s.Hedge, s.hedgeLayout())
		if err != nil {
			return nil, err
		}
		legs = append(legs, hedge)
	}
	if err := s.Clean(legs...); err != nil {
		return nil, fmt.Errorf("file: %w", err)
	}

	h := historyOf(price)
	if s.Hedge != "" {
		if h, err = s.pair(legs[0], legs[1]); err != nil {
			return nil, fmt.Errorf("hedge: %w", err)
		}
	}
	s.nameGaps(h)
	return h, nil
}

func historyOf(price *prices.Series) *History {
	return &History{Price: price, HalfSpread: price.HalfSpread, Account: price.Account(), Notes: slices.Clip(price.Warnings)}
}

func historyOfPair(price, hedge *prices.Series) *History {
	return &History{
		Price: price, Hedge: hedge, HalfSpread: price.HalfSpread, HedgeHalfSpread: hedge.HalfSpread,
		Account: slices.Concat(price.Account(), hedge.Account()), Notes: slices.Concat(price.Warnings, hedge.Warnings),
	}
}

const gapsNote = "The history has long gaps, each of which counts as one bar: "

func (s *Source) nameGaps(h *History) {
	if gaps := h.Price.LongGaps(); gaps != "" && s.Reader != prices.FirstReader {
		h.Account = append(h.Account, "long gaps: "+gaps)
		h.Notes = append(h.Notes, gapsNote+gaps+".")
	}
}

func (s *Source) readLeg(key, path string, l prices.Layout) (*prices.Series, error) {
	leg, err := prices.Read(path, l)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", key, err)
	}
	return s.usablePart(key, path, leg)
}

// usablePart checks a leg against the limits, and cuts it to the dates.
func (s *Source) usablePart(key, path string, leg *prices.Series) (*prices.Series, error) {
	if err := checkSizes(leg); err != nil {
		return nil, fmt.Errorf("%s: %w", key, err)
	}
	if leg.Len() > MaxBars {
		return nil, fmt.Errorf("%s: %s has %d bars; allowed: up to %d, so keep a shorter period or longer bars in the file",
			key, path, leg.Len(), MaxBars)
	}
	return s.withinDates(leg)
}

func (s *Source) pair(price, hedge *prices.Series) (*History, error) {
	x, y, err := prices.Join(price, hedge)
	if err == nil && s.Reader != prices.FirstReader {
		err = prices.CheckRates(price, hedge)
	}
	if err != nil {
		return nil, err
	}
	return historyOfPair(x, y), nil
}

// withinDates compares dates as they are written, so that a day is the one in the file's own zone.
func (s *Source) withinDates(leg *prices.Series) (*prices.Series, error) {
	for _, key := range [][2]string{{"from", s.From}, {"until", s.Until}} {
		if _, err := time.Parse(time.DateOnly, key[1]); key[1] != "" && err != nil {
			return nil, fmt.Errorf("%s: %q is no date; allowed: year, month and day, as in 2005-01-31", key[0], key[1])
		}
	}
	day := func(bar int) string { return leg.Date(bar)[:len(time.DateOnly)] }
	from := sort.Search(leg.Len(), func(bar int) bool { return day(bar) >= s.From })
	to := sort.Search(leg.Len(), func(bar int) bool { return s.Until != "" && day(bar) > s.Until })
	if to-from < prices.MinRows {
		return nil, prices.TooFew(fmt.Errorf("from: with until it leaves %d bars of those from %s to %s; "+
			"allowed: dates with at least %d bars between them", max(0, to-from), day(0), day(leg.Len()-1), prices.MinRows))
	}
	return leg.Slice(from, to), nil
}

// checkSizes keeps the squares of P&L, and of whatever an agent sees, within float32.
func checkSizes(s *prices.Series) error {
	const largest = 1e15
	if i := slices.IndexFunc(s.Values, func(x float64) bool { return math.Abs(x) > largest }); i >= 0 {
		return fmt.Errorf("%s is %g on %s; allowed: up to %g either way, so use larger units", s.Name, s.Values[i], s.Date(i), largest)
	}
	return nil
}
