package prices

import (
	"slices"
	"strings"
)

// stackedNames head a column of tickers only if it has text. The first two are what pandas leaves when it stacks a wide table.
var stackedNames = strings.Fields("variable level id tickers symbols coin fund")

// tickersOfRows returns the column that names each row's ticker, or −1. A column headed SYM or CODE whose
// first cells are empty is none: it has the prices of an asset of that name, which starts late.
func (r *reader) tickersOfRows(among []int) int {
	isName := func(cell string) bool { return cell != "" && !strings.EqualFold(cell, "nan") }
	if r.tickers >= 0 && r.mostly(r.tickers, isName) {
		return r.tickers
	}
	for _, column := range among {
		heading := r.header.cell(column)
		if r.header.line > 0 && (heading == "" || isOneOf(heading, stackedNames)) && r.mostly(column, isText) {
			return column
		}
	}
	return -1
}

// readLong reads a table with a column of tickers, in which each ticker's rows make a block.
func (c *collection) readLong(r *reader, among []int) error {
	c.Layout = "a row for each date and ticker"
	chosen, err := r.chooseColumns(among, c.Features)
	if err != nil {
		return err
	}
	var tickers []string
	blocks := map[string]*block{} // by the ticker's key; nil for one that is not selected
	err = r.scan(chosen.priced(), chosen.features, func(at row) (bool, error) {
		ticker := at.cell(r.tickers)
		b, known := blocks[tickerKey(ticker)]
		switch {
		case ticker == "":
			return false, r.errorAt(at.line, "this row has no ticker; give it one, or delete it")
		case !known && len(c.Tickers) == 0 && len(tickers) == MaxAssets:
			return false, c.tooMany()
		case !known:
			tickers = append(tickers, ticker)
			if c.wants(ticker) {
				b = r.newBlock(ticker)
			}
			blocks[tickerKey(ticker)] = b
		}
		if b != nil {
			r.block = b
		}
		return b != nil, nil
	})
	if err != nil {
		return err
	}
	if err := c.checkTickers(tickers); err != nil {
		return err
	}
	for _, ticker := range slices.DeleteFunc(tickers, func(ticker string) bool { return !c.wants(ticker) }) {
		r.block = blocks[tickerKey(ticker)]
		delete(blocks, tickerKey(ticker)) // so that its memory is freed as the series grow
		if err := r.sortBlock(); err != nil {
			return err
		}
		if err := c.addFromTable(r, ticker, chosen); err != nil {
			return err
		}
	}
	return nil
}
