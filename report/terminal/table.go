package terminal

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/shoal-rl/shoal/study/results"
)

// table prints rows under a title. The first columns are labels, aligned left, and the rest are aligned right.
func (p *printer) table(title string, labels int, rows [][]string) {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, text := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(text))
		}
	}
	for i := range labels {
		widths[i] = -widths[i] // fmt pads a negative width on the right
	}
	fmt.Fprintln(p, title)
	for _, row := range rows {
		var padded []string
		for i, text := range row {
			padded = append(padded, fmt.Sprintf("%*s", widths[i], text))
		}
		fmt.Fprintln(p, strings.Join(padded, "  "))
	}
	fmt.Fprintln(p)
}

// title is a metric's heading as the start of a sentence.
func title(m results.Metric) string {
	text := m.Heading()
	_, size := utf8.DecodeRuneInString(text)
	return strings.ToUpper(text[:size]) + text[size:]
}

func number(x results.Number, decimals int) string {
	if !x.Known() {
		return "-"
	}
	return x.Fixed(decimals)
}

func percent(share results.Number) string {
	if !share.Known() {
		return "-"
	}
	return number(100*share, 1) + "%"
}

func interval(i results.Interval, decimals int) string {
	if !i.Low.Known() {
		return "-"
	}
	return number(i.Low, decimals) + " to " + number(i.High, decimals)
}
