package verdict

import (
	"math"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/shoal-rl/shoal/study/results"
)

// list joins phrases as "a, b and c".
func list(phrases []string) string { return english.WordSeries(phrases, "and") }

// grouped writes 32000 as 32,000.
func grouped(n int) string { return humanize.Comma(int64(n)) }

// decimalsFor adds decimals to the usual ones until a small number shows so many digits.
func decimalsFor(x results.Number, digits, usual int) int {
	const most = 12
	if x == 0 || !x.Known() {
		return usual
	}
	return max(usual, min(most, digits-1-int(math.Floor(math.Log10(math.Abs(float64(x)))))))
}
