package terminal

import (
	"math"
	"strings"
	"unicode/utf8"

	"github.com/shoal-rl/shoal/study/results"
)

// A Table is rows of text under a title. The first row has the headings.
type Table struct {
	Title  string
	Labels int // how many of the first columns are aligned left; the rest are aligned right
	Rows   [][]string
}

// String sets the table within [Width], and wraps the cells that are too wide for that.
func (t Table) String() string { return t.within(Width) }

const columnGap = "  "

func (t Table) within(limit int) string {
	widths := t.widths(limit)
	var text strings.Builder
	text.WriteString(Wrap("", t.Title))
	for _, row := range t.Rows {
		cells, height := make([][]string, len(row)), 1
		for i, cell := range row {
			cells[i] = wrap(cell, widths[i], widths[i])
			height = max(height, len(cells[i]))
		}
		for n := range height {
			var padded []string
			for i, cell := range cells {
				part := ""
				if n < len(cell) {
					part = cell[n]
				}
				padded = append(padded, pad(part, widths[i], i < t.Labels))
			}
			text.WriteString(strings.TrimRight(strings.Join(padded, columnGap), " ") + "\n")
		}
	}
	return text.String()
}

// widths narrows the columns until they fit. Labels and headings give way, and numbers never do.
func (t Table) widths(limit int) []int {
	const narrowest = 8
	widths, least := make([]int, len(t.Rows[0])), make([]int, len(t.Rows[0]))
	for n, row := range t.Rows {
		for i, text := range row {
			widths[i] = max(widths[i], columns(text))
			if n > 0 && i >= t.Labels {
				least[i] = max(least[i], columns(text))
			}
		}
	}
	total := len(columnGap) * (len(widths) - 1)
	for _, width := range widths {
		total += width
	}
	for ; total > limit; total-- {
		spare := func(i int) int { return widths[i] - max(least[i], narrowest) }
		loosest := 0
		for i := range widths {
			if spare(i) > spare(loosest) {
				loosest = i
			}
		}
		if spare(loosest) <= 0 {
			break
		}
		widths[loosest]--
	}
	return widths
}

func pad(text string, width int, left bool) string {
	spaces := strings.Repeat(" ", max(0, width-columns(text)))
	if left {
		return text + spaces
	}
	return spaces + text
}

// table prints a [Table], and an empty line.
func (p *printer) table(title string, labels int, rows [][]string) {
	limit := math.MaxInt
	if p.short {
		limit = Width
	}
	p.WriteString(Table{title, labels, rows}.within(limit) + "\n")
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

// labelOf is a metric's label, with its unit only if values are converted to that.
func labelOf(m results.Metric) string {
	if m.Scale != 0 {
		return m.Heading()
	}
	return m.Label
}
