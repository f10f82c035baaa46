package prices

import (
	"bytes"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

// writeSheet writes a sheet of an .xlsx workbook, whose row numbers become line numbers.
func (f *file) writeSheet(text *csvText) (err error) {
	if err := f.checkUnpackedSize(); err != nil {
		return err
	}
	book, err := excelize.OpenReader(bytes.NewReader(f.text))
	if err != nil {
		return damaged("workbook", err)
	}
	defer func() { err = errors.Join(err, book.Close()) }()
	sheets := slices.DeleteFunc(book.GetSheetList(), func(sheet string) bool { return isBlank(book, sheet) })
	sheet, err := f.choose("sheet", sheets)
	if err != nil {
		return err
	}
	return f.writeRows(text, book, sheet)
}

func (f *file) checkUnpackedSize() error {
	archive, err := f.archive()
	if err != nil {
		return damaged("workbook", err)
	}
	size := 0.0
	for _, entry := range archive.File {
		size += float64(entry.UncompressedSize64)
	}
	if size > MaxBytes {
		return errTooLarge
	}
	return nil
}

// isBlank is true of a chart, and of a sheet with no rows.
func isBlank(book *excelize.File, sheet string) bool {
	rows, err := book.Rows(sheet)
	if err != nil {
		return true
	}
	defer rows.Close() //nolint:errcheck // only read
	return !rows.Next()
}

// writeRows writes each number with all its digits, however it is shown, and dates and times in ISO form.
func (f *file) writeRows(text *csvText, book *excelize.File, sheet string) error {
	properties, propertiesErr := book.GetWorkbookProps()
	storedRows, storedErr := book.Rows(sheet)
	shownRows, shownErr := book.Rows(sheet)
	if err := errors.Join(propertiesErr, storedErr, shownErr); err != nil {
		return damaged("workbook", err)
	}
	defer storedRows.Close() //nolint:errcheck // only read
	defer shownRows.Close()  //nolint:errcheck // only read
	dayZero := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	if properties.Date1904 != nil && *properties.Date1904 {
		dayZero = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	}

	// Only its display format makes a number a date. Formatting is slow, so the first rows decide for a whole column.
	hasTimes := map[int]bool{}
	for line := 1; storedRows.Next(); line++ {
		cells, err := storedRows.Columns(excelize.Options{RawCellValue: true})
		if err == nil && line <= headRows && shownRows.Next() {
			err = f.markTimes(hasTimes, shownRows, cells)
		}
		if err != nil {
			return damaged("workbook", err)
		}
		for column, cell := range cells {
			if hasTimes[column] {
				cells[column] = timeText(cell, dayZero)
			}
		}
		if err := text.add(cells); err != nil {
			return err
		}
	}
	return storedRows.Error()
}

// markTimes notes for each number of a row whether it is shown as a date or a time of day.
func (f *file) markTimes(hasTimes map[int]bool, rows *excelize.Rows, stored []string) error {
	shown, err := rows.Columns()
	for column := range min(len(stored), len(shown)) {
		if isNumber(stored[column]) {
			cell := shown[column]
			hasTimes[column] = !isNumber(cell) && (f.isDate(cell) || strings.Contains(cell, ":"))
		}
	}
	return err
}

// timeText spells a count of days as a date, or as a time of day if it is below 1.
func timeText(cell string, dayZero time.Time) string {
	days, err := strconv.ParseFloat(cell, 64)
	if err != nil || !(days >= 0 && days < 1e5) {
		return cell
	}
	at := dayZero.Add(time.Duration(days * float64(day))).Round(time.Millisecond)
	if days < 1 {
		return at.Format(clockLayout)
	}
	return strings.TrimSuffix(at.Format(time.DateOnly+" "+clockLayout), " 00:00:00")
}
