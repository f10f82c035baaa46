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

// writeRows writes each number with all its digits, however it is shown. It reads the
// sheet twice, side by side, since only the way that a number is shown makes it a date.
func (f *file) writeRows(text *csvText, book *excelize.File, sheet string) error {
	properties, propertiesErr := book.GetWorkbookProps()
	storedRows, storedErr := book.Rows(sheet)
	shownRows, shownErr := book.Rows(sheet)
	if err := errors.Join(propertiesErr, storedErr, shownErr); err != nil {
		return damaged("workbook", err)
	}
	defer storedRows.Close() //nolint:errcheck // only read
	defer shownRows.Close()  //nolint:errcheck // only read
	from1904 := properties.Date1904 != nil && *properties.Date1904
	for storedRows.Next() && shownRows.Next() {
		cells, storedErr := storedRows.Columns(excelize.Options{RawCellValue: true})
		shown, shownErr := shownRows.Columns()
		if err := errors.Join(storedErr, shownErr); err != nil {
			return damaged("workbook", err)
		}
		for c := range min(len(cells), len(shown)) {
			cells[c] = f.cellText(cells[c], shown[c], from1904)
		}
		if err := text.add(cells); err != nil {
			return err
		}
	}
	return storedRows.Error()
}

// cellText spells a number as a date or a time of day if the workbook shows it as one.
func (f *file) cellText(stored, shown string, from1904 bool) string {
	days, err := strconv.ParseFloat(stored, 64)
	if err != nil || days < 0 || days > 1e5 || isNumber(shown) {
		return stored
	}
	dayZero := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	if from1904 {
		dayZero = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	at := dayZero.Add(time.Duration(days * float64(day))).Round(time.Millisecond)
	switch {
	case days < 1 && strings.Contains(shown, ":"):
		return at.Format(clockLayout)
	case f.isDate(shown):
		return strings.TrimSuffix(at.Format(time.DateOnly+" "+clockLayout), " 00:00:00")
	}
	return stored
}
