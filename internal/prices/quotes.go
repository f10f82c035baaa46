package prices

import (
	"fmt"
	"math"
	"slices"
)

// A choice is the columns that are read for one asset.
type choice struct {
	price    int   // −1 if the price is the mid of the quotes
	quotes   []int // the bid and the ask, or none
	adjusted bool  // the price is an adjusted close, and so in other units than the quotes
	features []int
}

// priced lists the columns that hold prices.
func (c choice) priced() []int {
	if c.price < 0 {
		return c.quotes
	}
	return append([]int{c.price}, c.quotes...)
}

// chooseColumns finds an asset's price, quotes and features among its columns.
func (t *table) chooseColumns(among []int, features []string) (c choice, err error) {
	if (t.BidColumn == "") != (t.AskColumn == "") {
		return c, fmt.Errorf("%s and %s go together; give both, or neither", t.option("bid_column"), t.option("ask_column"))
	}
	if c.features, err = t.columns(features, among); err != nil {
		return c, err
	}
	if t.BidColumn != "" {
		if c.quotes, err = t.columns([]string{t.BidColumn, t.AskColumn}, among); err != nil {
			return c, fmt.Errorf("%w as %s and %s", err, t.option("bid_column"), t.option("ask_column"))
		}
		if c.quotes[0] == c.quotes[1] {
			return c, fmt.Errorf("%s and %s name the same column; give each its own", t.option("bid_column"), t.option("ask_column"))
		}
	}
	if c.quotes != nil && t.PriceColumn == "" {
		c.price = -1
		return c, nil
	}
	if c.price, err = t.findPrice(among); err != nil {
		return c, err
	}
	c.adjusted = t.rank(c.price) == len(priceNames) || t.mayBeAdjusted(c.price)
	return c, nil
}

// columns is [table.column] for several names.
func (t *table) columns(names []string, among []int) (columns []int, err error) {
	for _, name := range names {
		column, err := t.column(name, among)
		if err != nil {
			return nil, err
		}
		columns = append(columns, column)
	}
	return columns, nil
}

// asset makes the series of the chosen columns of the block.
func (r *reader) asset(c choice) (a Asset, err error) {
	if c.quotes == nil {
		a.Price, err = r.series(c.price, r.values[c.price])
	} else {
		a.Price, err = r.quotedSeries(c)
	}
	if err != nil {
		return Asset{}, err
	}
	if a.Price.Len() < MinRows {
		return Asset{}, r.tooFewRows(c.priced()[0], a.Price.Len(), MinRows)
	}
	a.Features, err = r.features(c.features)
	return a, err
}

// quotedSeries is the prices with their half spreads. A row with no usable quote has no mid.
// If it has a price of its own, it takes the last spread before it, and is dropped if there is none.
func (r *reader) quotedSeries(c choice) (*Series, error) {
	mids, halves, unusable, err := r.midsAndHalves(c.quotes[0], c.quotes[1])
	if err != nil {
		return nil, err
	}
	values := mids
	if c.price >= 0 {
		values = r.values[c.price]
	}
	s, err := r.series(c.priced()[0], values)
	if err != nil {
		return nil, err
	}
	latest := math.NaN()
	var unquoted []int
	for bar, line := range s.lines {
		row, _ := slices.BinarySearch(r.lineOf, line)
		switch {
		case math.IsNaN(halves[row]):
		case !c.adjusted:
			latest = halves[row]
		case mids[row] > 0 && values[row] > 0:
			latest = halves[row] * values[row] / mids[row]
		}
		if math.IsNaN(latest) {
			unquoted = append(unquoted, bar)
		}
		s.HalfSpread = append(s.HalfSpread, latest)
	}

	bid, ask := r.quoted(c.quotes[0]), r.quoted(c.quotes[1])
	fate := "keep the last spread before them"
	if c.price < 0 {
		s.Name = "mid"
		s.details[pricesDetail] = fmt.Sprintf("prices: the mid of the quotes, decimal %s", markName(r.mark))
		fate = "have no price"
	}
	s.addDetail("quotes: bids in column %s, asks in column %s", bid, ask)
	if c.adjusted {
		s.addDetail("scaled: each spread by the adjusted price over the mid")
	}
	if unusable > 0 {
		s.warn("found", fmt.Sprintf("crossed or zero quotes in %s; such rows %s", rowCount(unusable), fate))
	}
	s.drop(unquoted, "before the first quote")
	return s, nil
}

// midsAndHalves has a mid and half a spread for each row, or NaN. It counts the quotes that are there and cannot
// be used: crossed ones, and those with a zero or a code such as −999, unless the series is a spread.
func (r *reader) midsAndHalves(bidColumn, askColumn int) (mids, halves []float64, unusable int, err error) {
	bids, asks := r.values[bidColumn], r.values[askColumn]
	isSpread := slices.ContainsFunc(bids, func(bid float64) bool { return bid < 0 && !slices.Contains(missingCodes, bid) })
	mids = slices.Repeat([]float64{math.NaN()}, len(bids))
	halves = slices.Clone(mids)
	var usable, crossed int
	for row, bid := range bids {
		switch ask := asks[row]; {
		case math.IsNaN(bid + ask):
		case !isSpread && min(bid, ask) <= 0:
			unusable++
		case bid > ask:
			unusable++
			crossed++
		default:
			usable++
			mids[row] = (bid + ask) / 2
			halves[row] = (ask - bid) / 2
		}
	}
	if crossed > usable {
		err = r.headError("the bid in column %s is above the ask in column %s in most rows; swap %s and %s",
			r.quoted(bidColumn), r.quoted(askColumn), r.option("bid_column"), r.option("ask_column"))
	}
	return mids, halves, unusable, err
}
