package prices

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"io"
	"iter"
	"os"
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
	MaxLineBytes = 1 << 16

	maxCells = 200_000_000 // among the features that are read
)

// A file is the text of a price file, as UTF-8.
type file struct {
	Layout
	path     string
	text     []byte
	encoding string // empty for ASCII
	lines    int
}

func load(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%w; give the path of a CSV file", err)
	}
	defer f.Close() //nolint:errcheck // only read
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	tooLarge := fmt.Errorf("%s is larger than the limit of %s; keep fewer columns or rows", path, humanize.IBytes(MaxBytes))
	room := info.Size()
	if room > MaxBytes {
		return nil, tooLarge
	} else if !info.Mode().IsRegular() {
		room = MaxBytes // a pipe has no size, and room that is never written takes no memory
	}
	raw := bytes.NewBuffer(make([]byte, 0, room+2*bytes.MinRead))
	if _, err := raw.ReadFrom(io.LimitReader(f, MaxBytes+1)); err != nil {
		return nil, fmt.Errorf("%w; give the path of a CSV file", err)
	}
	if raw.Len() > MaxBytes {
		return nil, tooLarge
	}
	return raw.Bytes(), nil
}

// foreign lists how files that are often mistaken for CSV begin.
var foreign = []struct{ start, what string }{
	{"PK\x03\x04", "a workbook or a zip archive; save the sheet as CSV, or unpack the archive"},
	{"\xd0\xcf\x11\xe0", "an Excel workbook; save the sheet as CSV"},
	{"\x1f\x8b", "compressed; unpack it with gunzip"},
	{"PAR1", "a Parquet file; save the table as CSV"},
	{"{", "JSON; ask the vendor for CSV"},
	{"[{", "JSON; ask the vendor for CSV"},
	{"[[", "JSON; ask the vendor for CSV"},
	{"<!", "a web page, as a failed download leaves; download the CSV file again"},
	{"<html", "a web page, as a failed download leaves; download the CSV file again"},
}

func decode(path string, raw []byte, l Layout) (*file, error) {
	for _, kind := range foreign {
		if bytes.HasPrefix(raw, []byte(kind.start)) {
			return nil, fmt.Errorf("%s is %s", path, kind.what)
		}
	}
	f := &file{Layout: l, path: path, text: raw}
	// The library looks at 1,024 bytes, and plain ASCII tells it nothing.
	if telling := bytes.TrimLeftFunc(raw, func(r rune) bool { return r < utf8.RuneSelf }); len(telling) > 0 {
		encoding, name, _ := charset.DetermineEncoding(telling, "")
		text, err := encoding.NewDecoder().Bytes(raw)
		if err != nil {
			return nil, fmt.Errorf("%s: %w; save it as UTF-8", path, err)
		}
		f.text, f.encoding = bytes.TrimPrefix(text, []byte("\ufeff")), name
	}
	return f, f.countLines()
}

// countLines holds the text to the limits, and mends the lone CR that ends a line on old Macs.
func (f *file) countLines() error {
	start := 0
	for i, c := range f.text {
		if c == '\r' && (i+1 == len(f.text) || f.text[i+1] != '\n') {
			c, f.text[i] = '\n', '\n'
		}
		switch {
		case c == 0:
			return f.errorAt(f.lines+1, "this is not text; save the table as CSV in UTF-8")
		case i-start > MaxLineBytes:
			return f.errorAt(f.lines+1, "longer than the limit of %s; keep fewer columns", humanize.IBytes(MaxLineBytes))
		case f.lines == MaxLines:
			return fmt.Errorf("%s has more lines than the limit of %s; keep a shorter period, or longer bars", f.path, humanize.Comma(MaxLines))
		case c == '\n':
			f.lines, start = f.lines+1, i+1
		}
	}
	return nil
}

func (f *file) errorAt(line int, format string, args ...any) error {
	return fmt.Errorf("%s, line %d: %s", f.path, line, fmt.Sprintf(format, args...))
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
		reader.Comma, reader.FieldsPerRecord = separator, -1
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
