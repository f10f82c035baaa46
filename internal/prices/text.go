package prices

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"golang.org/x/net/html/charset"
)

// The limits of a file.
const (
	MinRows      = 10
	MaxLines     = 10_000_000
	MaxBytes     = 1 << 30
	MaxLineBytes = 1 << 18

	maxCells = 200_000_000 // among the features that are read
)

var errTooLong = fmt.Errorf("it has more lines than the limit of %s; keep a shorter period, or longer bars", humanize.Comma(MaxLines))

// A file is the text of a price file, as UTF-8.
type file struct {
	Layout
	path      string
	text      []byte
	format    []string // what the text was taken out of, such as gzip
	converted bool     // from a workbook or Parquet
	encoding  string   // empty for ASCII
	lines     int
}

// wrongFormats lists how files begin that are often mistaken for price files.
var wrongFormats = []struct{ start, what string }{
	{zipStart, "an archive within an archive; unpack it"},
	{gzipStart, "an archive within an archive; unpack it"},
	{"\xd0\xcf\x11\xe0", "an .xls workbook, or one with a password; save it as plain .xlsx or CSV"},
	{"{", "JSON; ask the vendor for CSV"},
	{"[{", "JSON; ask the vendor for CSV"},
	{"[[", "JSON; ask the vendor for CSV"},
	{"<!", "a web page, as a failed download leaves; download the CSV file again"},
	{"<html", "a web page, as a failed download leaves; download the CSV file again"},
}

func decode(path string, raw []byte, l Layout) (*file, error) {
	f := &file{Layout: l, path: path, text: raw}
	if err := f.unpack(); err != nil {
		return nil, err
	}
	for _, kind := range wrongFormats {
		if f.startsWith(kind.start) {
			return nil, fmt.Errorf("%s is %s", path, kind.what)
		}
	}
	if !f.converted {
		if err := f.toUTF8(); err != nil {
			return nil, err
		}
	}
	return f, f.countLines()
}

func (f *file) toUTF8() error {
	if known, _ := charset.Lookup(f.Encoding); f.Encoding != "" && known == nil {
		return f.badOption("encoding", f.Encoding, "a name that browsers know, "+
			"such as utf-8, utf-16le, shift_jis, gbk, big5, euc-kr or windows-1251")
	}
	// The library looks at 1,024 bytes, and plain ASCII tells it nothing.
	nonASCII := bytes.TrimLeftFunc(f.text, func(r rune) bool { return r < utf8.RuneSelf })
	if len(nonASCII) == 0 && f.Encoding == "" {
		return nil
	}
	encoding, name, _ := charset.DetermineEncoding(nonASCII, "text/csv; charset="+f.Encoding)
	text, err := encoding.NewDecoder().Bytes(f.text)
	if err != nil {
		return fmt.Errorf("%s: %w; name its encoding with %s", f.path, err, f.option("encoding"))
	}
	f.text = bytes.TrimPrefix(text, []byte("\ufeff"))
	f.encoding = name
	return nil
}

// countLines checks the text against the limits, and turns the lone CR that ends a line on old Macs into LF.
func (f *file) countLines() error {
	start := 0
	for i, c := range f.text {
		if c == '\r' && (i+1 == len(f.text) || f.text[i+1] != '\n') {
			c, f.text[i] = '\n', '\n'
		}
		switch {
		case c == 0:
			return f.errorAt(f.lines+1, "this is not text; save the table as CSV, or name its encoding with %s", f.option("encoding"))
		case i-start > MaxLineBytes:
			return f.errorAt(f.lines+1, "longer than the limit of %s; keep fewer columns", humanize.IBytes(MaxLineBytes))
		case f.lines == MaxLines:
			return fmt.Errorf("%s: %w", f.path, errTooLong)
		case c == '\n':
			f.lines, start = f.lines+1, i+1
		}
	}
	return nil
}

func (f *file) errorAt(line int, format string, args ...any) error {
	message := fmt.Sprintf(format, args...)
	if f.encoding == "windows-1252" && f.Encoding == "" && strings.ContainsFunc(message, func(r rune) bool { return r >= utf8.RuneSelf }) {
		message += "; if the letters look garbled, name the file's encoding with " + f.option("encoding")
	}
	return fmt.Errorf("%s, line %d: %s", f.path, line, message)
}

// A row is a record that is not blank, with its cells trimmed.
type row struct {
	line  int
	cells []string
}

func (r row) cell(column int) string {
	if column < len(r.cells) {
		return r.cells[column]
	}
	return ""
}

// filled is the row's width without the empty cells at its end.
func (r row) filled() int {
	n := len(r.cells)
	for n > 0 && r.cells[n-1] == "" {
		n--
	}
	return n
}

// rows yields the rows from a line on. Each row's slice is reused for the next.
func rows(text []byte, separator rune, from int) iter.Seq[row] {
	return func(yield func(row) bool) {
		reader := csv.NewReader(bytes.NewReader(text))
		reader.Comma = separator
		reader.FieldsPerRecord = -1
		reader.LazyQuotes, reader.ReuseRecord = true, true
		reader.TrimLeadingSpace = separator != '\t' // it would swallow empty cells
		for {
			cells, err := reader.Read()
			if err != nil { // with lazy quotes and any width, only the end of the text
				return
			}
			for i, cell := range cells {
				cells[i] = strings.TrimSpace(cell)
			}
			line, _ := reader.FieldPos(0)
			if r := (row{line, cells}); line >= from && r.filled() > 0 && !yield(r) {
				return
			}
		}
	}
}
