package prices

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

func (t *table) allColumns() []int { return t.where(func(int) bool { return true }) }

// name is a column's heading, or its number if it has none.
func (t *table) name(column int) string {
	if t.labelled != nil && t.labelled[column].field != "" {
		return t.labelled[column].field
	}
	if name := t.header.cell(column); name != "" {
		return name
	}
	return strconv.Itoa(column + 1)
}

func (t *table) quoted(columns ...int) string {
	var names []string
	for _, c := range columns {
		name := t.name(c)
		if name != strconv.Itoa(c+1) {
			name = quote(name)
		}
		names = append(names, name)
	}
	return list(names)
}

func (t *table) where(keep func(column int) bool) []int {
	var columns []int
	for c := range max(t.width, t.header.filled()) {
		if keep(c) {
			columns = append(columns, c)
		}
	}
	return columns
}

// headError is an error at the header, or at the first row if there is none.
func (t *table) headError(format string, args ...any) error {
	return t.errorAt(cmp.Or(t.header.line, t.sample[0].line), format, args...)
}

// mostly reports whether most of a column's first values pass a test.
func (t *table) mostly(column int, test func(string) bool) bool {
	votes := 0
	for _, r := range t.sample {
		if cell := r.cell(column); test(cell) {
			votes++
		} else if !missing(cell) {
			votes--
		}
	}
	return votes > 0
}

// column finds, among some columns, the one that the user names or numbers. An exact heading
// comes before one that differs in case or in angle brackets.
func (t *table) column(name string, among []int) (int, error) {
	found := highest(among, func(c int) int {
		switch heading := t.header.cell(c); {
		case heading == name:
			return 2
		case strings.EqualFold(strings.Trim(heading, "<> "), strings.Trim(name, "<> ")):
			return 1
		}
		return 0
	})
	if len(found) == 1 {
		return found[0], nil
	}
	if len(found) > 1 {
		return 0, t.duplicateNames(found)
	}
	if n, err := strconv.Atoi(name); err == nil && slices.Contains(among, n-1) {
		return n - 1, nil
	}
	return 0, t.headError("no column of values is called %s; name one of %s", quote(name), t.quoted(among...))
}

func (t *table) duplicateNames(columns []int) error {
	var numbers []string
	for _, c := range columns {
		numbers = append(numbers, strconv.Itoa(c+1))
	}
	return t.headError("columns %s are all called %s, as in a file of several tickers; choose one with %s, or give its number as %s%s",
		list(numbers), t.quoted(columns[0]), t.option("ticker"), t.option("price_column"), t.offerAssets())
}

// findDates chooses the column of dates, and that of times if there is a separate one.
func (t *table) findDates() error {
	if err := t.chooseDates(); err != nil {
		return err
	}
	date := t.dates[0]
	hasTime := func(cell string) bool { return strings.Contains(cell, ":") || len(cell) > 8 && allDigits(cell) }
	if len(t.dates) == 1 && !t.mostly(date, hasTime) {
		clocks := t.where(func(c int) bool {
			named := isOneOf(t.header.cell(c), clockNames)
			return c != date && (named || c == date+1) && t.mostly(c, func(cell string) bool {
				day, clock := splitClock(cell)
				return day == "" && clock != "" || named && allDigits(cell) && len(cell) <= 6
			})
		})
		t.dates = append(t.dates, clocks[:min(1, len(clocks))]...)
	}
	for _, r := range t.sample {
		digits := len(r.cell(t.dates[len(t.dates)-1]))
		t.clockDigits = min(max(t.clockDigits, digits+digits%2, 2), 6)
	}
	return nil
}

func (t *table) chooseDates() error {
	if t.DateColumn != "" {
		names := strings.Split(t.DateColumn, "+")
		if slices.Contains(t.header.cells, t.DateColumn) {
			names = []string{t.DateColumn}
		}
		for _, name := range names {
			c, err := t.column(name, t.allColumns())
			if err != nil {
				return fmt.Errorf("%w as %s", err, t.option("date_column"))
			}
			t.dates = append(t.dates, c)
		}
		return nil
	}
	best := 0
	for _, c := range t.where(func(c int) bool { return t.mostly(c, t.isDate) || t.isDate(t.sample[0].cell(c)) }) {
		name := t.header.cell(c)
		score := 0
		if !t.mostly(c, isNumber) {
			score = 2
		} else if t.numbersAreDates(c) {
			score = 1
		}
		if score > 0 && t.varies(c) {
			score += 8
		}
		if score > 0 && isOneOf(name, dateNames) {
			score += 4
		}
		if score > best {
			t.dates = []int{c}
			best = score
		}
	}
	if best == 0 {
		return t.headError("cannot tell which column has the dates; name it with %s", t.option("date_column"))
	}
	return nil
}

// numbersAreDates reports whether a column of numbers has a heading of dates, or has none
// and stands where dates do. Short numbers there might only count the rows.
func (t *table) numbersAreDates(column int) bool {
	whole, _, _ := strings.Cut(t.sample[0].cell(column), ".")
	if t.header.cell(column) == "" && column <= 1 && (len(whole) >= 8 || t.hasCompactMonths(column)) {
		return true
	}
	return slices.ContainsFunc(t.above, func(r row) bool { return r.line >= t.header.line && isDateName(r.cell(column)) })
}

// hasCompactMonths is true of a column such as 202312, 202401. One that counts the rows would go on to 202313.
func (t *table) hasCompactMonths(column int) bool {
	return t.mostly(column, func(cell string) bool { return len(cell) == len("200601") && t.isDate(cell) })
}

func (t *table) varies(column int) bool {
	return slices.ContainsFunc(t.sample, func(r row) bool { return r.cell(column) != t.sample[0].cell(column) }) ||
		isOneOf(t.header.cell(column), dateNames) // one day of short bars
}

// findTicker returns the column that names each row's ticker, or −1, and the columns
// that may hold values: in a file with a column for each ticker, those of the chosen one.
func (t *table) findTicker() (ticker int, values []int, err error) {
	values = t.where(func(c int) bool { return !slices.Contains(t.dates, c) })
	for _, name := range tickerNames {
		for _, c := range values {
			mayBeDigits := name != "stock" && name != "asset" // which could head a column of prices
			if isOneOf(t.header.cell(c), []string{name}) && (mayBeDigits && t.mostly(c, allDigits) || !t.mostly(c, isNumber)) {
				return c, slices.DeleteFunc(values, func(v int) bool { return v == c }), nil
			}
		}
	}
	if t.header.line == 0 && t.dates[0] == 1 && !t.mostly(0, isNumber) {
		return 0, values[1:], nil
	}
	if t.Ticker == "" {
		return -1, values, nil
	}
	values = highest(values, t.namesTicker)
	if len(values) == 0 {
		return 0, nil, t.headError("no column names the ticker %s; correct %s, or leave it out", quote(t.Ticker), t.option("ticker"))
	}
	return -1, values, nil
}

// namesTicker is 2 if the chosen ticker is a heading of a column, 1 if it is part of one, and otherwise 0.
func (t *table) namesTicker(column int) (rank int) {
	for _, r := range t.above {
		if t.isChosenTicker(r.cell(column)) {
			return 2
		}
		if slices.ContainsFunc(nameParts(r.cell(column)), t.isChosenTicker) {
			rank = 1
		}
	}
	return rank
}

// countsRows reports whether a column is the index that pandas or R writes.
func (t *table) countsRows(column int) bool {
	name := t.header.cell(column)
	isUnnamed := t.header.line > 0 && (name == "" || strings.HasPrefix(name, "Unnamed: "))
	return isUnnamed && column < t.dates[0] || name == "__index_level_0__"
}

// numeric keeps the columns of numbers, but for those that count the rows or repeat the time.
// It reads as far as it must, since a column may be empty for years.
func (t *table) numeric(columns []int) []int {
	found, empty := map[int]bool{}, map[int]bool{}
	for _, c := range columns {
		name := t.header.cell(c)
		if t.countsRows(c) || isDateName(name) && t.mostly(c, t.isDate) {
			continue
		}
		found[c] = t.mostly(c, isValue)
		if !found[c] && !t.mostly(c, func(cell string) bool { return !missing(cell) }) {
			empty[c] = true
		}
	}
	for r := range rows(t.text, t.separator, t.sample[len(t.sample)-1].line) {
		if len(empty) == 0 {
			break
		}
		for c, cell := range r.cells {
			if empty[c] && !missing(cell) {
				found[c] = isValue(cell)
				delete(empty, c)
			}
		}
	}
	return t.where(func(c int) bool { return found[c] })
}
