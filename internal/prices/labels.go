package prices

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// barNames are what vendors write beside the price, in a file of one asset.
var barNames = strings.Fields("open high low volume vol bid ask dividends stocksplits change vwap o h l v")

// A label says whose a column of a wide table is, and what it holds. The field is empty for a column that has just a ticker.
type label struct{ ticker, field string }

// labels has one for each column. That of a column of dates or of row numbers is empty.
func (t *table) labels(features []string) []label {
	columns := t.where(func(c int) bool { return !slices.Contains(t.dates, c) && !t.countsRows(c) && !t.isRowNumber(c) })
	if labels := t.labelsInTwoRows(columns); labels != nil {
		return labels
	}
	labels := make([]label, len(t.allColumns()))
	if t.holdsOneAsset(columns, features) {
		for _, c := range columns {
			labels[c] = label{TickerOf(filepath.Base(t.path)), t.name(c)}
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

// isRowNumber reports whether a column before the dates goes 0, 1, 2 or 1, 2, 3, whatever its heading.
func (t *table) isRowNumber(column int) bool {
	first, _ := strconv.Atoi(t.sample[0].cell(column))
	for i, r := range t.sample[:min(len(t.sample), MinRows)] {
		if r.cell(column) != strconv.Itoa(first+i) {
			return false
		}
	}
	return column < t.dates[0]
}

// namesPrice reports whether a heading is that of a price, or of a column that the user chose for one.
func (t *table) namesPrice(heading string) bool {
	return heading != "" && (priceRank(heading) > 0 || containsFold([]string{t.PriceColumn, t.BidColumn, t.AskColumn}, heading))
}

// namesField reports whether a heading says what a column holds, and not whose it is.
func (t *table) namesField(heading string, features []string) bool {
	isBar := func(word string) bool { return len(word) > 1 && slices.Contains(barNames, word) }
	isOfBars := isOneOf(heading, barNames) || slices.ContainsFunc(words(heading), isBar)
	return t.namesPrice(heading) || isOfBars || containsFold(features, heading)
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
