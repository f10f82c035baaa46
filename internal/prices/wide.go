package prices

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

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
		case !r.namesField(l.field, c.Features) && r.mostly(column, isText):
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
