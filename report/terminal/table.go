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

// String sets the table within [Width]. If it is too wide for that, headings are wrapped. Then the
// first label becomes a line of its own above its rows, and then the other labels are wrapped.
func (t Table) String() string { return t.within(Width) }

const columnGap = "  "

func (t Table) within(limit int) string {
	widths := t.narrowed(nil, limit, t.wholeCells)
	var groups []string // by row
	if totalWidth(widths) > limit && t.Labels > 1 {
		groups, t = t.withoutFirstColumn()
		widths = t.narrowed(nil, limit, t.wholeCells)
	}
	widths = t.narrowed(widths, limit, t.wholeWords)
	widths = t.narrowed(widths, limit, t.wholeNumbers)

	var text strings.Builder
	text.WriteString(Wrap("", t.Title))
	for n, row := range t.Rows {
		if groups != nil && n > 0 && (n == 1 || groups[n] != groups[n-1]) {
			text.WriteString(Wrap("", groups[n]+":"))
		}
		text.WriteString(t.setRow(row, widths))
	}
	return text.String()
}

func (t Table) withoutFirstColumn() (column []string, rest Table) {
	rest = Table{Title: t.Title, Labels: t.Labels - 1}
	for _, row := range t.Rows {
		column = append(column, row[0])
		rest.Rows = append(rest.Rows, row[1:])
	}
	return column, rest
}

// setRow takes as many lines as the row's cells are wrapped to.
func (t Table) setRow(row []string, widths []int) (text string) {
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
		text += strings.TrimRight(strings.Join(padded, columnGap), " ") + "\n"
	}
	return text
}

// These say how many columns a cell needs at least. Each gives up more than the one before.

func (t Table) wholeCells(row, column int) int {
	if row == 0 {
		return t.wholeWords(row, column)
	}
	return columns(t.Rows[row][column])
}

func (t Table) wholeWords(row, column int) int {
	least := t.wholeNumbers(row, column)
	for word := range strings.FieldsSeq(t.Rows[row][column]) {
		least = max(least, columns(word))
	}
	return least
}

func (t Table) wholeNumbers(row, column int) int {
	const narrowest = 8
	if row > 0 && column >= t.Labels {
		return columns(t.Rows[row][column])
	}
	return min(columns(t.Rows[row][column]), narrowest)
}

// narrowed takes from some widths, or else from the full ones, until they fit the limit or no cell can spare more.
func (t Table) narrowed(widths []int, limit int, needs func(row, column int) int) []int {
	full, least := make([]int, len(t.Rows[0])), make([]int, len(t.Rows[0]))
	for n, row := range t.Rows {
		for i, text := range row {
			full[i] = max(full[i], columns(text))
			least[i] = max(least[i], needs(n, i))
		}
	}
	if widths == nil {
		widths = full
	}
	spare := func(i int) int { return widths[i] - least[i] }
	for totalWidth(widths) > limit {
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

func totalWidth(widths []int) int {
	total := len(columnGap) * (len(widths) - 1)
	for _, width := range widths {
		total += width
	}
	return total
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
