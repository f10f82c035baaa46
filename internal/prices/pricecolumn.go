package prices

import (
	"fmt"
	"slices"
	"strings"
)

// findPrice takes the column whose whole name says that it is the price, or else the only
// column of numbers. In any other case its error offers the columns by name.
func (t *table) findPrice(among []int) (int, error) {
	if t.PriceColumn != "" {
		return t.column(t.PriceColumn, among)
	}
	if t.First {
		if column, ok := t.firstReadersPrice(among); ok {
			return column, nil
		}
	}
	named := highest(among, t.rank)
	if len(named) == 1 && t.rank(named[0]) < len(priceNames) {
		// The plain close must not pass for the price beside an adjusted one that has an unknown name.
		named = append(named, t.where(func(c int) bool { return c != named[0] && slices.Contains(among, c) && t.mayBeAdjusted(c) })...)
	}
	switch {
	case len(named) == 1:
		return named[0], nil
	case len(named) > 1:
		return 0, t.askForColumn(named)
	}

	numeric := t.numeric(among)
	if len(numeric) == 0 && len(among) == 1 {
		numeric = among // reading it will tell what is wrong
	}
	if len(numeric) == 1 && !isOneOf(t.header.cell(numeric[0]), notPrices) {
		return numeric[0], nil
	}
	if column, ok := t.headerlessPrice(numeric); ok {
		return column, nil
	}
	if len(numeric) == 0 {
		numeric = t.allColumns()
	}
	return 0, t.askForColumn(numeric)
}

// highest keeps the columns of the highest rank, unless that is 0.
func highest(columns []int, rank func(column int) int) (best []int) {
	top := 1
	for _, c := range columns {
		switch r := rank(c); {
		case r > top:
			best = []int{c}
			top = r
		case r == top:
			best = append(best, c)
		}
	}
	return best
}

// rank is the [priceRank] of a column's name, without the ticker that the user chose.
func (t *table) rank(column int) int {
	name := t.header.cell(column)
	if t.Ticker != "" {
		name = strings.Join(slices.DeleteFunc(nameParts(name), t.isChosenTicker), " ")
	}
	switch {
	case strings.EqualFold(name, "c") && t.hasColumns("o", "h", "l"): // without them, C is a ticker
		return priceRank("close")
	case isOneOf(name, adjustedNames) && t.isFlag(column):
		return 0
	}
	return priceRank(name)
}

func (t *table) isChosenTicker(name string) bool { return strings.EqualFold(name, t.Ticker) }

func (t *table) hasColumns(names ...string) bool {
	for _, name := range names {
		if !slices.ContainsFunc(t.header.cells, func(cell string) bool { return strings.EqualFold(cell, name) }) {
			return false
		}
	}
	return true
}

func (t *table) isFlag(column int) bool {
	return t.mostly(column, func(cell string) bool { return cell == "0" || cell == "1" || !missing(cell) && !isNumber(cell) })
}

func (t *table) mayBeAdjusted(column int) bool {
	name := strings.ToLower(t.header.cell(column))
	isPrice := strings.Contains(name, "close") || strings.Contains(name, "price")
	return isPrice && strings.Contains(name, "adj") && !strings.Contains(name, "unadj") && !t.isFlag(column)
}

// askForColumn asks the user to choose among some columns.
func (t *table) askForColumn(columns []int) error {
	if len(columns) > 1 && t.name(columns[0]) == t.name(columns[1]) {
		return t.duplicateNames(columns)
	}
	remedy := fmt.Sprintf("choose one of %s with %s", t.quoted(columns...), t.option("price_column"))
	isWord := func(c int) bool { return !looksLikeTicker(t.header.cell(c)) }
	if t.Ticker == "" && len(columns) > 1 && !slices.ContainsFunc(columns, isWord) {
		remedy += ", or if these are several tickers with " + t.option("ticker")
	}
	if t.Ticker == "" && len(columns) > 1 {
		remedy += t.offerAssets()
	}
	return t.headError("cannot tell by its name which column has the prices; %s", remedy)
}

// looksLikeTicker is true of a name that starts with capitals, as BRK.B does, or is very short. It affects only the wording of an error.
func looksLikeTicker(name string) bool {
	parts := nameParts(name)
	return len(parts) > 0 && (len(name) <= 3 || parts[0] == strings.ToUpper(parts[0]) && parts[0] != strings.ToLower(parts[0]))
}
