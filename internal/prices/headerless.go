package prices

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/shoal-rl/shoal/internal/stats"
)

// barOrders are the orders in which exchanges write a bar: most; Coinbase; Bitfinex and KuCoin.
var barOrders = []struct{ open, high, low, close int }{{0, 1, 2, 3}, {2, 1, 0, 3}, {0, 2, 3, 1}}

// headerlessPrice finds the price in a file with no header: the bid of quotes, or the close of bars.
func (t *table) headerlessPrice(columns []int) (int, bool) {
	if t.header.line > 0 || len(columns) < 2 {
		return 0, false
	}
	mark := cmp.Or(t.neighboursMark(), '.')
	values := make([][]float64, min(5, len(columns)))
	for _, r := range t.sample {
		for i := range values {
			n, _ := parseNumber(r.cell(columns[i]), mark)
			values[i] = append(values[i], n.value)
		}
	}
	if len(columns) < 4 {
		return columns[0], areQuotes(values[0], values[1])
	}
	return t.closeOfBars(columns, values)
}

// areQuotes reports whether every ask is at its bid or just above it.
func areQuotes(bids, asks []float64) bool {
	for i, bid := range bids {
		if asks[i] < bid || asks[i] > 1.005*bid {
			return false
		}
	}
	return true
}

// closeOfBars finds the close from where the high and the low stand.
func (t *table) closeOfBars(columns []int, values [][]float64) (int, bool) {
	for _, bar := range barOrders {
		violations := 0
		for i, last := range values[bar.close] {
			first, high, low := values[bar.open][i], values[bar.high][i], values[bar.low][i]
			if high < max(first, last) || low > min(first, last) || high-low > math.Abs(last) {
				violations++
			}
		}
		if 10*violations <= len(t.sample) {
			// A fifth column that moves with the close may be the adjusted close.
			adjusted := len(columns) == 5 || len(columns) == 6
			return columns[bar.close], !adjusted || !(stat.Correlation(stats.Moves(values[4]), stats.Moves(values[bar.close]), nil) > 0.9)
		}
	}
	return 0, false
}
