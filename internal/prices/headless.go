package prices

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// barOrders are the orders in which exchanges write a bar: most; Coinbase; Bitfinex and KuCoin.
var barOrders = []struct{ open, high, low, close int }{{0, 1, 2, 3}, {2, 1, 0, 3}, {0, 2, 3, 1}}

// closeOfBars finds the close among nameless columns, from where the high and the low stand.
func (t *table) closeOfBars(columns []int) (int, bool) {
	if len(columns) < 4 {
		return 0, false
	}
	mark, values := cmp.Or(t.neighboursMark(), '.'), make([][]float64, min(5, len(columns)))
	for _, r := range t.sample {
		for i := range values {
			n, _ := parseNumber(r.cell(columns[i]), mark)
			values[i] = append(values[i], n.value)
		}
	}
	for _, bar := range barOrders {
		misfits := 0
		for i, last := range values[bar.close] {
			first, high, low := values[bar.open][i], values[bar.high][i], values[bar.low][i]
			if high < max(first, last) || low > min(first, last) || high-low > math.Abs(last) {
				misfits++
			}
		}
		if 10*misfits <= len(t.sample) {
			// A fifth column that moves with the close may be the adjusted close.
			adjusted := len(columns) == 5 || len(columns) == 6
			return columns[bar.close], !adjusted || !(stat.Correlation(moves(values[4]), moves(values[bar.close]), nil) > 0.9)
		}
	}
	return 0, false
}

func moves(x []float64) []float64 {
	return floats.SubTo(make([]float64, len(x)-1), x[1:], x[:len(x)-1])
}
