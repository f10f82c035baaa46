package verdict

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/shoal-rl/shoal/study/results"
)

const allFailed = " failed in every seed, so there is nothing to judge."

// paragraph joins the sentences that are not empty.
func paragraph(sentences []string) string {
	return strings.Join(slices.DeleteFunc(sentences, func(s string) bool { return s == "" }), " ")
}

// failures is a sentence on the seeds or fits that failed, or empty if none did.
func failures(failed, all int, noun string) string {
	if failed == 0 {
		return ""
	}
	return fmt.Sprintf("It failed in %s of %s %s.", comma(failed), comma(all), noun)
}

// vowelSound matches "objective", "upside", "hourly", "R²" and "80%", but not "utility", "one-day" or "Sharpe".
var vowelSound = regexp.MustCompile(`^((?i:[ai]|e[^u]|o[^n]|on[^e]|un[^i]|u[^aeiou]{2}|hour)|[EFHLMNORSX]([^a-z]|$)|8|1[18]\D)`)

// withArticle puts "a" or "an" before a label.
func withArticle(label string) string {
	if vowelSound.MatchString(label) {
		return "an " + label
	}
	return "a " + label
}

// decimal writes a difference. It keeps the sign of what rounds to zero, which tells whether an interval holds zero.
func decimal(x results.Number, decimals int) string {
	if max(x, -x) >= results.Large {
		return x.Fixed(decimals)
	}
	return fmt.Sprintf("%.*f", decimals, x)
}

func signed(x results.Number, decimals int) string {
	return strings.Replace("+"+decimal(x, decimals), "+-", "-", 1)
}

func intervalWords(i results.Interval, decimals int) string {
	return "95% interval " + decimal(i.Low, decimals) + " to " + decimal(i.High, decimals)
}

// list joins phrases as "a, b and c".
func list(phrases []string) string { return english.WordSeries(phrases, "and") }

// comma writes 32000 as 32,000.
func comma(n int) string { return humanize.Comma(int64(n)) }

// decimalsFor adds decimals to the usual ones until a small number shows so many digits.
func decimalsFor(x results.Number, digits, usual int) int {
	const most = 12
	if x == 0 || !x.Known() {
		return usual
	}
	return max(usual, min(most, digits-1-int(math.Floor(math.Log10(math.Abs(float64(x)))))))
}
