package prices

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// The limits of many assets.
const (
	MaxAssets = 2000
	maxBars   = 50_000_000 // of all together
)

// An Asset is prices, with the columns that were asked for beside them.
type Asset struct {
	Price    *Series // named for the ticker
	Features []*Series
}

// Assets is what a wide file, a long file or a folder holds.
type Assets struct {
	All     []Asset
	Layout  string   // which of those it is, for people
	LeftOut []string // each names what is no asset, or has too few prices, and says why
}

// A Selection says what to read of many assets.
type Selection struct {
	Tickers  []string // none stands for all
	Features []string // columns to read for each asset
	NoAssets []string // names of files that a folder may hold for another purpose
}

// tooFew marks an error for which one of many assets is left out, and the others are read.
type tooFew struct{ error }

// TooFew marks an error as saying that an asset has too few prices to use.
func TooFew(err error) error { return tooFew{err} }

// IsTooFew reports whether an error was marked by [TooFew].
func IsTooFew(err error) bool { return errors.As(err, new(tooFew)) }

// ReadAssets reads a table with columns for each ticker, a table with a column of tickers, or a folder or a zip
// archive with a file for each. The assets come in the order of the selection's tickers, or else by name.
func ReadAssets(path string, l Layout, want Selection) (*Assets, error) {
	c := &collection{Selection: want, path: path, place: map[string]int{}}
	for i, ticker := range want.Tickers {
		if _, listed := c.place[tickerKey(ticker)]; listed {
			return nil, fmt.Errorf("assets (--assets) lists %s twice; list it once", quote(ticker))
		}
		c.place[tickerKey(ticker)] = i
	}
	l.many = true
	if err := c.read(l); err != nil {
		return nil, err
	}
	slices.SortFunc(c.All, func(a, b Asset) int {
		if len(want.Tickers) > 0 {
			return c.place[tickerKey(a.Price.Name)] - c.place[tickerKey(b.Price.Name)]
		}
		return strings.Compare(tickerKey(a.Price.Name), tickerKey(b.Price.Name))
	})
	slices.Sort(c.LeftOut)
	return &c.Assets, nil
}

// tickerKey is the same for spellings of a ticker that differ only in case, or in how its letters are encoded.
func tickerKey(ticker string) string { return strings.ToUpper(norm.NFKC.String(ticker)) }

// A collection is assets that are being read.
type collection struct {
	Assets
	Selection
	path  string
	place map[string]int // of each selected ticker, by its key
}

func (c *collection) read(l Layout) error {
	if IsFolder(c.path) {
		return c.readFolder(l)
	}
	raw, err := load(c.path)
	if err != nil {
		return err
	}
	if archive := archiveOfAssets(raw); archive != nil && l.Sheet == "" {
		return c.readArchive(archive, l)
	}
	r, among, err := newReader(c.path, raw, l)
	if err != nil {
		return err
	}
	r.tickers = r.tickersOfRows(among)
	if r.tickers < 0 {
		return c.readWide(r)
	}
	return c.readLong(r, slices.DeleteFunc(among, func(column int) bool { return column == r.tickers }))
}

func (c *collection) wants(ticker string) bool {
	_, listed := c.place[tickerKey(ticker)]
	return listed || len(c.Tickers) == 0
}

// checkTickers refuses a selection that names a ticker which is not there, or has too many.
func (c *collection) checkTickers(there []string) error {
	if len(c.Tickers) == 0 && len(there) > MaxAssets {
		return c.tooMany()
	}
	found := map[string]bool{}
	for _, ticker := range there {
		found[tickerKey(ticker)] = true
	}
	for _, ticker := range c.Tickers {
		if !found[tickerKey(ticker)] {
			return fmt.Errorf("%s has no asset %s; in assets (--assets) list some of %s",
				c.path, quote(ticker), quoteAll(slices.Sorted(slices.Values(there))))
		}
	}
	return nil
}

func (c *collection) tooMany() error {
	return fmt.Errorf("%s has more assets than the limit of %d; list fewer in assets (--assets)", c.path, MaxAssets)
}

// add takes the result of reading one asset.
func (c *collection) add(ticker string, a Asset, err error) error {
	switch {
	case IsTooFew(err):
		c.LeftOut = append(c.LeftOut, fmt.Sprintf("%s: %v", ticker, err))
	case err != nil:
		return fmt.Errorf("asset %s: %w", quote(ticker), err)
	default:
		a.Price.Name = ticker
		c.All = append(c.All, a)
	}
	return nil
}

// addFromTable adds an asset whose file holds others too.
func (c *collection) addFromTable(r *reader, ticker string, chosen choice) error {
	r.ticker = ticker
	r.oneOfMany = true
	a, err := r.asset(chosen)
	return c.add(ticker, a, err)
}

func (c *collection) tooManyBars() error {
	return fmt.Errorf("the assets of %s have more bars than the limit of %d million in all; list fewer in assets (--assets)",
		c.path, maxBars/1_000_000)
}
