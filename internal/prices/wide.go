package prices

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// barNames are what vendors write beside the price, in a file of one asset.
var barNames = strings.Fields("open high low volume vol bid ask dividends stocksplits change vwap o h l v")

// A label says whose a column of a wide table is, and what it holds. The field is empty for a column that has just a ticker.
type label struct{ ticker, field string }

// readWide reads a table with a column, or several, for each ticker.
func (c *collection) readWide(r *reader) error {
	c.Layout = "columns for each ticker"
	if r.header.line == 0 {
		return r.headError("no header names the assets; put each one's ticker above its column")
	}
	labels := r.labels(c.Features)
	var tickers []string
	var shared []int // features that belong to no ticker
	columnsOf := map[string][]int{}
	fields := row{r.header.line, make([]string, len(labels))}
	for column, l := range labels {
		fields.cells[column] = cmp.Or(l.field, l.ticker)
		switch key := tickerKey(l.ticker); {
		case l.ticker == "":
			if column > slices.Max(r.dates) && !r.countsRows(column) && r.mostly(column, isNumber) {
				c.LeftOut = append(c.LeftOut, fmt.Sprintf("column %d: no ticker stands above it", column+1))
			}
		case l.field == "" && containsFold(c.Features, l.ticker):
			shared = append(shared, column)
		case l.field == "" && (isOneOf(l.ticker, notPrices) || r.mostly(column, isText)):
			c.LeftOut = append(c.LeftOut, l.ticker+": its column has no prices")
		default:
			if columnsOf[key] == nil {
				tickers = append(tickers, l.ticker)
			}
			columnsOf[key] = append(columnsOf[key], column)
		}
	}
	if err := c.checkTickers(tickers); err != nil {
		return err
	}
	tickers = slices.DeleteFunc(tickers, func(ticker string) bool { return !c.wants(ticker) })
	if len(tickers)*r.lines > maxBars {
		return c.tooManyBars()
	}

	byField := *r.table
	byField.header = fields
	var choices []choice
	var priced, features []int
	for _, ticker := range tickers {
		chosen, err := byField.chooseOfTicker(columnsOf[tickerKey(ticker)], shared, labels, c.Features)
		if err != nil {
			return fmt.Errorf("asset %s: %w", quote(ticker), err)
		}
		choices = append(choices, chosen)
		priced = append(priced, chosen.priced()...)
		features = append(features, chosen.features...)
	}
	r.labelled = labels
	if err := r.readBlock(priced, features); err != nil {
		return err
	}
	for i, ticker := range tickers {
		if err := c.addFromTable(r, ticker, choices[i]); err != nil {
			return err
		}
	}
	return nil
}

func isText(cell string) bool { return !missing(cell) && !isNumber(cell) }

func containsFold(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}

// chooseOfTicker is [table.chooseColumns] for a ticker's own columns and those that all share.
func (t *table) chooseOfTicker(own, shared []int, labels []label, features []string) (c choice, err error) {
	isBare := func(column int) bool { return labels[column].field == "" }
	switch {
	case len(own) > 1 && isBare(own[0]) && isBare(own[1]):
		return c, t.headError("columns %d and %d both have this ticker; keep one", own[0]+1, own[1]+1)
	case isBare(own[0]) && t.PriceColumn == "" && t.BidColumn == "":
		c.price = own[0]
	default:
		if c, err = t.chooseColumns(own, nil); err != nil {
			return c, err
		}
	}
	c.features, err = t.columns(features, slices.Concat(own, shared))
	return c, err
}

// labels has one for each column. That of a column of dates or of row numbers is empty.
func (t *table) labels(features []string) []label {
	columns := t.where(func(c int) bool { return !slices.Contains(t.dates, c) && !t.countsRows(c) })
	if labels := t.labelsInTwoRows(columns); labels != nil {
		return labels
	}
	labels := make([]label, len(t.allColumns()))
	if t.holdsOneAsset(columns, features) {
		for _, c := range columns {
			labels[c] = label{tickerOf(filepath.Base(t.path)), t.name(c)}
		}
		return labels
	}
	tickers := map[string]bool{}
	for _, c := range columns {
		if l, ok := splitName(t.header.cell(c), func(l label) bool { return t.namesPrice(l.field) }); ok {
			tickers[l.ticker] = true
		}
	}
	for _, c := range columns {
		labels[c] = label{ticker: t.header.cell(c)}
		if l, ok := splitName(t.header.cell(c), func(l label) bool { return tickers[l.ticker] && t.namesField(l.field, features) }); ok {
			labels[c] = l
		}
	}
	return labels
}

// namesPrice reports whether a heading is that of a price, or of a column that the user chose for one.
func (t *table) namesPrice(heading string) bool {
	return heading != "" && (priceRank(heading) > 0 || containsFold([]string{t.PriceColumn, t.BidColumn, t.AskColumn}, heading))
}

// namesField reports whether a heading says what a column holds, and not whose it is.
func (t *table) namesField(heading string, features []string) bool {
	isBar := func(word string) bool { return len(word) > 1 && slices.Contains(barNames, word) }
	return t.namesPrice(heading) || isOneOf(heading, barNames) || slices.ContainsFunc(words(heading), isBar) || containsFold(features, heading)
}

// holdsOneAsset reports whether some headings are those of prices, each of another kind, and most say what
// their columns hold. Tickers such as LOW and OPEN are few.
func (t *table) holdsOneAsset(columns []int, features []string) bool {
	var prices []string
	fields := 0
	for _, c := range columns {
		heading := t.header.cell(c)
		if t.namesField(heading, features) {
			fields++
		}
		if !t.namesPrice(heading) {
			continue
		}
		if isOneOf(heading, prices) { // as with 7203.Close and 6758.Close, whose letters are the same
			return false
		}
		prices = append(prices, strings.Join(words(heading), ""))
	}
	return len(prices) > 0 && 2*fields >= len(columns)
}

// splitName divides a heading such as BRK.B.Close, Adj Close_MSFT or ('Close', 'AAPL'). Of the ways that fit, it takes
// the one with the longest field.
func splitName(heading string, fits func(label) bool) (best label, ok bool) {
	const dividers, around = " ._:|-/,", " ._:|-/,()'"
	for i, letter := range heading {
		if !strings.ContainsRune(dividers, letter) {
			continue
		}
		left, right := strings.Trim(heading[:i], around), strings.Trim(heading[i:], around)
		for _, l := range []label{{left, right}, {right, left}} {
			// Names are compared by their letters, so a field must not take in the digits of a ticker such as 7203.T.
			if l.ticker != "" && len(l.field) > len(best.field) && !hasDigit(l.field) && fits(l) {
				best = l
			}
		}
	}
	return best, best.field != ""
}

// labelsInTwoRows reads a header with a row of fields next to a row of tickers, as yfinance writes it. It returns nil if there is none.
func (t *table) labelsInTwoRows(columns []int) []label {
	for i, fields := range slices.Backward(t.above) {
		if !slices.ContainsFunc(columns, func(c int) bool { return t.namesPrice(fields.cell(c)) }) {
			continue
		}
		for _, beside := range []int{i + 1, i - 1} {
			if beside < 0 || beside == len(t.above) {
				continue
			}
			if labels := t.labelsOf(t.above[beside], fields, columns); labels != nil {
				return labels
			}
		}
	}
	return nil
}

// labelsOf returns nil unless two rows tell all the columns apart. An empty cell, as merged ones leave, repeats the one to its left.
func (t *table) labelsOf(tickers, fields row, columns []int) []label {
	labels := make([]label, len(t.allColumns()))
	seen := map[label]bool{}
	seenFields := map[string]bool{}
	var last label
	for _, c := range columns {
		if tickers.cell(c) == "" && fields.cell(c) == "" {
			continue
		}
		last = label{cmp.Or(tickers.cell(c), last.ticker), cmp.Or(fields.cell(c), last.field)}
		if last.ticker == "" || last.field == "" || seen[last] {
			return nil
		}
		labels[c] = last
		seen[last] = true
		seenFields[last.field] = true
	}
	// If no field comes twice, the other row may be a title, or one of units.
	if len(seenFields) == len(seen) && !isOneOf(tickers.cell(0), tickerNames) {
		return nil
	}
	return labels
}
