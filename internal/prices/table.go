package prices

import (
	"bytes"
	"fmt"
	"iter"
	"slices"
	"strings"
)

// The table must begin within the head of a file.
const (
	headRows  = 200
	headBytes = 1 << 20
)

// separators are tried in this order, since a file of semicolons has commas in its numbers, and any file has spaces.
var separators = []struct {
	mark rune
	name string
}{{'\t', "tabs"}, {';', "semicolons"}, {'|', "bars"}, {',', "commas"}, {' ', "spaces"}}

// A table is the dated rows of a file, with the titles and headers above them.
type table struct {
	*file
	separator     rune
	separatorName string
	above         []row   // titles and headers
	header        row     // line 0 if there is none
	sample        []row   // the first dated rows
	labelled      []label // whose each column is, in a wide table of many assets
	width         int     // the usual number of cells in a row

	dates       []int // the column of dates, then any of times
	clockDigits int   // the digits of a time with no colons: 2, 4 or 6
}

// body yields the rows below the header.
func (t *table) body() iter.Seq[row] {
	from := t.sample[0].line
	if t.header.line > 0 {
		from = t.header.line + 1
	}
	return rows(t.text, t.separator, from)
}

// findTable takes the separator that leaves most dates in one column.
func findTable(f *file) (*table, error) {
	t := &table{file: f}
	var head []row
	var dated []bool
	most, column := 0, 0
	for _, s := range separators {
		if s.mark == ' ' && most > 0 {
			break
		}
		candidate := f.head(s.mark)
		if c, marks, count := f.mostDated(candidate); count > most {
			t.separator, t.separatorName = s.mark, s.name
			head, dated, most, column = candidate, marks, count, c
		}
	}
	if most == 0 {
		return nil, TooFew(f.noTable())
	}
	first := firstOfTable(head, dated, column)
	t.above = head[:first]
	t.sample = head[first:]
	widths := map[int]int{}
	for _, r := range t.sample {
		widths[len(r.cells)]++
		if widths[len(r.cells)] > widths[t.width] {
			t.width = len(r.cells)
		}
	}
	t.findHeader(column)
	return t, t.findDates()
}

// head returns the first rows of the file, as a separator divides them.
func (f *file) head(separator rune) []row {
	text := f.text[:min(len(f.text), headBytes)]
	if !bytes.ContainsRune(text, separator) {
		return nil
	}
	var head []row
	for r := range rows(text, separator, 0) {
		head = append(head, row{r.line, slices.Clone(r.cells)})
		if len(head) == headRows {
			break
		}
	}
	return head
}

// mostDated finds the column with most dates, and marks the rows that have one there.
// A written date counts for more than a number, which may be a price or a volume.
func (f *file) mostDated(head []row) (column int, dated []bool, score int) {
	const columns = 64 // dates further right are not looked for
	for c := range columns {
		marks := make([]bool, len(head))
		points := 0
		for i, r := range head {
			marks[i] = len(r.cells) > 1 && f.isDate(r.cell(c))
			if marks[i] && isNumber(r.cell(c)) {
				points++
			} else if marks[i] {
				points += 3
			}
		}
		if points > score {
			column, dated, score = c, marks, points
		}
	}
	return column, dated, score
}

// firstOfTable returns the table's first row. It skips dates in a title, such as the date of the export.
func firstOfTable(head []row, dated []bool, column int) int {
	first := slices.Index(dated, true)
	for i := first; i < len(head); i++ {
		isHeader := !dated[i] && isDateName(head[i].cell(column)) && slices.Contains(dated[i:], true)
		sameHeading := func(r row) bool { return r.cell(column) == head[i].cell(column) }
		if isHeader && i-first < MinRows && !slices.ContainsFunc(head[:first], sameHeading) {
			first = i + slices.Index(dated[i:], true)
		}
	}
	// A row with a broken date belongs to the table, where it will be refused.
	for first > 0 {
		r := head[first-1]
		date := r.cell(column)
		if len(date) < 5 || !isDigit(rune(date[0])) || len(r.cells) != len(head[first].cells) || !slices.ContainsFunc(r.cells, isNumber) {
			break
		}
		first--
	}
	return first
}

func (r row) equal(other row) bool {
	return slices.Equal(r.cells[:r.filled()], other.cells[:other.filled()])
}

// findHeader takes the row above the table that looks most like a header: one that names a price,
// else one that names the dates, else any with enough names. Of equals it takes the nearest.
func (t *table) findHeader(dateColumn int) {
	rank := priceRank
	if t.First {
		rank = firstReadersRank
	}
	best := 0
	for _, r := range t.above {
		named, score := 0, 1
		for c, name := range r.cells {
			switch {
			case name == "":
			case c == dateColumn && isDateName(name):
				score = max(score, 2)
			case c != dateColumn && rank(name) > 0:
				named++
				score = 3
			case c != dateColumn:
				named++
			}
		}
		if named > 0 && 2*(named+1) > t.sample[0].filled()-1 && score >= best {
			t.header, best = r, score
		}
	}
}

// noTable explains a file in which no row has a date beside another cell.
func (f *file) noTable() error {
	var text string
	line, shown := 0, 0
	for raw := range bytes.Lines(f.text) {
		line++
		if len(bytes.TrimSpace(raw)) > 0 {
			text = string(bytes.TrimSpace(raw))
			shown = line
		}
		if line == headRows || len(strings.FieldsFunc(text, func(r rune) bool { return !isDigit(r) })) >= 3 {
			break
		}
	}
	switch {
	case shown == 0:
		return fmt.Errorf("%s is empty; it needs a column of dates and one of prices", f.path)
	case !hasDigit(text):
		return f.errorAt(shown, "no rows of dates and prices follow %s; export the file again with at least %d rows", quote(text), MinRows)
	}
	return f.errorAt(shown, "found no date beside a price in %s or in the first %d rows; "+
		"separate the columns with commas, semicolons or tabs, or say how dates are written with %s, such as %%d/%%m/%%Y",
		quote(text), headRows, f.option("date_format"))
}

// checkQuotes refuses a cell whose unclosed quotation mark has taken in the rows after it.
func (t *table) checkQuotes(r row) error {
	for _, cell := range r.cells {
		if _, rest, broken := strings.Cut(cell, "\n"); broken && strings.Count(rest, string(t.separator)) >= t.width-1 {
			return t.errorAt(r.line, "a quotation mark opens here and is not closed; close or remove it")
		}
	}
	return nil
}

// checkShape refuses a dated row whose cells may have slid into other columns.
func (t *table) checkShape(r row, hasValue bool) error {
	if t.converted {
		return nil // The cells of a workbook or a Parquet file cannot slide.
	}
	if err := t.checkQuotes(r); err != nil {
		return err
	}
	want := t.width
	if t.header.line > 0 {
		want = len(t.header.cells)
	}
	if r.filled() > want {
		return t.errorAt(r.line, "%d cells where the table has %d columns; "+
			"put quotes around numbers that contain the separator, and name every column", r.filled(), want)
	}
	want = min(want, t.width)
	if hasValue && len(r.cells) < want {
		return t.errorAt(r.line, "%d cells where the table has %d columns, so the row may be cut short; complete or delete it",
			len(r.cells), want)
	}
	return nil
}
