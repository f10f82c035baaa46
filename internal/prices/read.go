package prices

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// Read reads the prices of a file. Rows with no price are dropped, and counted in
// [Series.Account].
func Read(path string, l Layout) (*Series, error) {
	raw, err := load(path)
	if err != nil {
		return nil, err
	}
	return readPrices(path, raw, l)
}

func readPrices(path string, raw []byte, l Layout) (*Series, error) {
	asset, err := readAsset(path, raw, l, nil)
	return asset.Price, err
}

// readAsset reads the prices of a file that holds one asset, and some of its columns as features.
func readAsset(path string, raw []byte, l Layout, features []string) (Asset, error) {
	r, among, err := newReader(path, raw, l)
	if err != nil {
		return Asset{}, err
	}
	chosen, err := r.chooseColumns(among, features)
	if err != nil {
		return Asset{}, err
	}
	if err := r.readBlock(chosen.priced(), chosen.features); err != nil {
		return Asset{}, err
	}
	return r.asset(chosen)
}

// ReadFeatures reads columns by name or number, or with none every column of numbers.
// Each series has just the rows in which its column has a value.
func ReadFeatures(path string, l Layout, names ...string) ([]*Series, error) {
	raw, err := load(path)
	if err != nil {
		return nil, err
	}
	r, among, err := newReader(path, raw, l)
	if err != nil {
		return nil, err
	}
	columns, err := r.columns(names, among)
	if err != nil {
		return nil, err
	}
	if len(names) == 0 {
		columns = r.numeric(among)
		if len(columns) == 0 {
			return nil, r.headError("no column beside the dates has numbers; write each feature as a number")
		}
	}
	if len(columns)*r.lines > maxCells {
		return nil, r.headError("%d columns of %d rows are over the limit of %d values; name fewer columns",
			len(columns), r.lines, maxCells)
	}
	if err := r.readBlock(nil, columns); err != nil {
		return nil, err
	}
	return r.features(columns)
}

// A reader takes the values from a table's rows.
type reader struct {
	*table
	*block           // the one that is being read
	isPrice   []bool // for each column; any other that is read is a feature
	parser    *dateParser
	mark      byte // the decimal mark
	tickers   int  // the column of tickers, or −1
	note      row  // the first row of text below the table; no dated row of this table may follow it
	nextTable int  // the line at which another table starts, or 0
	skipped   int  // rows of notes and headings
}

// A block is the rows of one ticker, or all the rows of a table that has no column of tickers.
type block struct {
	timeline
	ticker     string
	oneOfMany  bool        // the file has other assets, so messages about this one name its ticker
	values     [][]float64 // for each column that is read: in the file's order, and NaN where there is none
	currencies []string    // for each column, that of the first price that names one
}

func (r *reader) newBlock(ticker string) *block {
	width := len(r.isPrice)
	return &block{timeline: timeline{zone: r.zone}, ticker: ticker, values: make([][]float64, width), currencies: make([]string, width)}
}

// noun is what messages call a cell of a column.
func (r *reader) noun(column int) string {
	if r.isPrice[column] {
		return "price"
	}
	return "value"
}

func newReader(path string, raw []byte, l Layout) (r *reader, columns []int, err error) {
	f, err := decode(path, raw, l)
	if err != nil {
		return nil, nil, err
	}
	r = &reader{block: &block{}}
	if r.zone, err = f.checkDateOptions(); err != nil {
		return nil, nil, err
	}
	if !slices.Contains([]string{"", "first", "last"}, l.Duplicates) {
		return nil, nil, f.badOption("duplicates", l.Duplicates, "first or last")
	}
	if r.table, err = findTable(f); err != nil {
		return nil, nil, err
	}
	r.isPrice = make([]bool, len(r.allColumns()))
	r.block = r.newBlock("")
	r.tickers, columns, err = r.findTicker()
	return r, columns, err
}

// readBlock reads some columns of a table of one ticker, or of the ticker that the user chose.
func (r *reader) readBlock(priced, features []int) error {
	r.reserve(r.lines + 1)
	if err := r.scan(priced, features, r.wanted); err != nil {
		return err
	}
	if len(r.times) == 0 && r.ticker != "" {
		return r.headError("no row has the ticker %s; set %s to one that the file has, such as %s",
			quote(r.Ticker), r.option("ticker"), quote(r.ticker))
	}
	return r.sortBlock()
}

// sortBlock puts the block's rows in time order, unless their order shows that the dates are misread.
func (r *reader) sortBlock() error {
	// Dates out of order are the only sign of a wrong century, or of days and months that a spreadsheet swapped.
	line := r.firstOutOfOrder()
	if line > 0 && r.parser.shortYear {
		return r.errorAt(line, "this date is out of order, so its century is in doubt; write the years in full")
	}
	if line > 0 && r.parser.ordered {
		return r.errorAt(line, "this date is out of order, so days and months may be swapped; "+
			"correct or sort the rows, or confirm their order with %s", r.option("date_format"))
	}
	r.sortRows()
	return nil
}

// features returns a series for each column of the block.
func (r *reader) features(columns []int) (all []*Series, err error) {
	for _, column := range columns {
		s, err := r.series(column, r.values[column])
		if err != nil {
			return nil, err
		}
		if s.Len() == 0 {
			return nil, r.tooFewRows(column, 0, 1)
		}
		all = append(all, s)
	}
	return all, nil
}

func (r *reader) tooFewRows(column, rows, least int) error {
	return TooFew(r.errorAt(max(r.lastLine, r.sample[0].line),
		"too few rows: column %s ends here with %d that have a %s; "+
			"it needs at least %d, so export a longer period or name another column",
		r.quoted(column), rows, r.noun(column), least))
}

// scan adds to the reader's block each row that is wanted. Wanted may first give the reader another block.
func (r *reader) scan(priced, features []int, wanted func(row) (bool, error)) (err error) {
	for _, column := range priced {
		r.isPrice[column] = true
	}
	columns := slices.Compact(slices.Sorted(slices.Values(slices.Concat(priced, features))))
	if r.parser, err = r.dateParser(r.zone); err != nil {
		return err
	}
	if r.mark, err = r.decimalMark(columns); err != nil {
		return err
	}
	for row := range r.body() {
		hasValue := slices.ContainsFunc(columns, func(c int) bool { return !missing(row.cell(c)) })
		s, ok := r.parser.parse(r.dateText(row))
		if r.startsNextTable(row, s, ok) {
			r.nextTable = row.line
			break
		}
		if !ok {
			if err := r.skipUndated(row, columns); err != nil {
				return err
			}
			continue
		}
		if r.note.line > 0 {
			return r.badDate(r.note)
		}
		if err := r.checkShape(row, hasValue); err != nil {
			return err
		}
		if isWanted, err := wanted(row); err != nil {
			return err
		} else if !isWanted {
			continue
		}
		if !r.add(s, row.line) {
			return r.errorAt(row.line, "some times name their zone and some do not; give the zone of the others with %s",
				r.option("zone"))
		}
		for _, c := range columns {
			value, err := r.value(row, c)
			if err != nil {
				return r.inAsset(c, err)
			}
			r.values[c] = append(r.values[c], value)
		}
	}
	return nil
}

// inAsset adds to an error the ticker of the cell that caused it, if the table has several.
func (r *reader) inAsset(column int, err error) error {
	switch {
	case r.labelled != nil:
		return fmt.Errorf("%w (ticker %s)", err, quote(r.labelled[column].ticker))
	case r.ticker != "" && r.Ticker == "":
		return fmt.Errorf("%w (ticker %s)", err, quote(r.ticker))
	}
	return err
}

// startsNextTable reports whether a row below a title begins another table: one of years, or one whose dates start again.
func (r *reader) startsNextTable(at row, s timestamp, dated bool) bool {
	if r.note.line == 0 || len(r.wall) < MinRows || hasDigit(r.note.cell(r.dates[0])) && r.note.filled() > 1 {
		return false
	}
	if !dated {
		year := at.cell(r.dates[0])
		return len(year) == 4 && allDigits(year)
	}
	return wallOf(s.Time) == r.wall[0]
}

// skipUndated passes over headers, comments and the notes below a table, and refuses the rest.
func (r *reader) skipUndated(at row, columns []int) error {
	date := at.cell(r.dates[0])
	hasNumber := slices.ContainsFunc(columns, func(c int) bool { return isNumber(at.cell(c)) })
	comment := strings.HasPrefix(at.cells[0], "#") && !hasNumber || strings.HasPrefix(at.cells[0], "# ")
	if err := r.checkQuotes(at); err != nil {
		return err
	}
	switch {
	case at.line < r.sample[0].line && !hasNumber:
		return nil
	case comment || slices.ContainsFunc(r.above, at.equal):
	case hasNumber && (hasDigit(date) || missing(date)), hasDigit(date) && isDigit(rune(date[0])) && len(words(date)) <= 1:
		return r.badDate(at)
	case r.note.line == 0:
		r.note = row{at.line, slices.Clone(at.cells)}
	}
	r.skipped++
	return nil
}

// badDate explains why a row's date cannot be read.
func (r *reader) badDate(at row) error {
	text := r.dateText(at)
	endsInZone := strings.Contains(text, ":") && !isDigit(rune(text[len(text)-1])) && !strings.HasSuffix(text, "M")
	switch {
	case text == "":
		return r.errorAt(at.line, "this row has no date; give it one, or delete it")
	case r.DateFormat != "":
		return r.errorAt(at.line, "%s is no date of the form %s; correct the row or %s", quote(text), r.DateFormat, r.option("date_format"))
	case r.zone == nil && r.isDate(text) && endsInZone:
		return r.errorAt(at.line, "the zone of %s is unknown or has several meanings; name it with %s", quote(text), r.option("zone"))
	case r.isDate(text):
		return r.errorAt(at.line, "%s is not written as the dates before it are; write all dates alike, as in 2024-01-31", quote(text))
	}
	return r.errorAt(at.line, "%s is no date; correct or delete the row, or say how dates are written with %s",
		quote(text), r.option("date_format"))
}

// wanted reports whether a row is of the chosen ticker. If none is chosen, all rows must have the same ticker.
func (r *reader) wanted(at row) (bool, error) {
	if r.tickers < 0 {
		return true, nil
	}
	ticker := at.cell(r.tickers)
	if r.ticker == "" {
		r.ticker = ticker
	}
	if r.Ticker != "" {
		return strings.EqualFold(ticker, r.Ticker), nil
	}
	if ticker != "" && ticker != r.ticker {
		return false, r.errorAt(at.line, "the file has several tickers, %s and here %s; choose one with %s%s",
			quote(r.ticker), quote(ticker), r.option("ticker"), r.offerAssets())
	}
	return true, nil
}

// value parses a cell, and checks that all prices are in one currency.
func (r *reader) value(at row, column int) (float64, error) {
	cell := at.cell(column)
	if missing(cell) {
		return math.NaN(), nil
	}
	n, ok := parseNumber(cell, r.mark)
	switch {
	case !r.isPrice[column]:
		if value, isBoolean := booleans[strings.ToLower(cell)]; isBoolean {
			return value, nil
		}
	case multiples[n.unit] != 0:
		return 0, r.errorAt(at.line, "%s in column %s is a percentage or a rounded amount; "+
			"write prices in full, or name their column with %s", quote(cell), r.quoted(column), r.option("price_column"))
	case r.currencies[column] == "":
		r.currencies[column] = n.unit
	case n.unit != "" && n.unit != r.currencies[column]:
		return 0, r.errorAt(at.line, "%s is not in %s, as the prices before it are; convert all to one currency",
			quote(cell), r.currencies[column])
	}
	if ok {
		return n.value, nil
	}
	remedy := fmt.Sprintf("write a number of at most %g, or leave the cell empty", maxValue)
	if isNumber(cell) {
		remedy = fmt.Sprintf("the decimal mark is a %s, so write all numbers that way or set %s", markName(r.mark), r.option("decimal"))
	}
	return 0, r.errorAt(at.line, "%s in column %s is no %s; %s", quote(cell), r.quoted(column), r.noun(column), remedy)
}

func markName(mark byte) string {
	if mark == ',' {
		return "comma"
	}
	return "point"
}
