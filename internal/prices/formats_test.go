package prices

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
)

func TestAwkwardLayouts(t *testing.T) {
	for _, c := range []struct {
		folder, file string
		layout       Layout
		without      string // in the refusal that comes without the layout
	}{
		{folder: "adjusted-flag", file: "input.csv"},
		{folder: "compact-milliseconds", file: "input.csv"},
		{folder: "first-of-month", file: "input.csv"},
		{folder: "vendor-names", file: "crsp.csv"},
		{folder: "vendor-names", file: "compustat.csv"},
		{"vendor-names", "bidask.csv", Layout{PriceColumn: "BidClose"}, `"BidClose", "AskOpen", "AskClose"`},
		{"months-then-years", "input.csv", Layout{PriceColumn: "Alpha"}, `"Alpha", "Beta"`},
		{"two-rows-a-day", "input.csv", Layout{Duplicates: "first"}, "--duplicates"},
		{"shift-jis", "input.csv", Layout{Encoding: "shift_jis"}, "--encoding"},
	} {
		text := fixture(t, "faults/"+c.folder+"/"+c.file)
		want := mustRead(t, fixture(t, "faults/"+c.folder+"/expected.csv"), Layout{})
		if got := printed(mustRead(t, text, c.layout)); got != printed(want) {
			t.Errorf("%s/%s reads as\n%s", c.folder, c.file, got)
		}
		if c.without != "" {
			_, err := read(text, Layout{})
			wantError(t, err, c.without)
		}
	}
}

func TestDuplicatesGoByTheFilesOrder(t *testing.T) {
	lines := rewrite(bars("2024-01-01 00:00:00", aDay, 12, nil), "{2006-01-02},1\n{2006-01-02},2\n{2006-01-02},3", 0)
	for range 2 {
		for keep, want := range map[string]float64{"first": 1, "last": 3} {
			s := mustRead(t, strings.Join(lines, ""), Layout{Duplicates: keep})
			if !slices.Equal(s.Values, slices.Repeat([]float64{want}, 12)) {
				t.Errorf("keeping the %s gives %v", keep, s.Values)
			}
		}
		slices.Reverse(lines)
	}
}

func TestATableWhoseDatesStartAgainIsLeftOut(t *testing.T) {
	clean := fixture(t, "clean.csv")
	s := mustRead(t, clean+"\nEqual weights\n"+fileOf(t, "date,price\n", "{2006-01-02},{h}"), Layout{})
	if printed(s) != clean || !strings.Contains(s.Account()[1], "another table from line 45") {
		t.Errorf("got %q", s.Account())
	}
}

func TestTheFirstReaderChoosesAsItDid(t *testing.T) {
	for head, want := range map[string]string{
		"date,BXQ,C\n": "C", "date,close,is_adjusted\n": "is_adjusted", "date,ABC.Open,ABC.Close\n": "ABC.Close", "date,MA,V\n": "MA", "date,PRC,value\n": "value",
	} {
		if got := mustRead(t, fileOf(t, head, "{2006-01-02},{h},{c}"), Layout{First: true}).Name; got != want {
			t.Errorf("of %q it takes %s; want %s", head, got, want)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func gzipped(t *testing.T, text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write([]byte(text))
	must(t, err)
	must(t, w.Close())
	return packed.String()
}

// zipped takes names and texts in turn. Each entry claims to be larger than it is by some bytes.
func zipped(t *testing.T, claimed uint64, files ...string) string {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for file := range slices.Chunk(files, 2) {
		text := []byte(file[1])
		size := uint64(len(text))
		entry, err := w.CreateRaw(&zip.FileHeader{Name: file[0], CRC32: crc32.ChecksumIEEE(text), CompressedSize64: size, UncompressedSize64: size + claimed})
		must(t, err)
		_, err = entry.Write(text)
		must(t, err)
	}
	must(t, w.Close())
	return packed.String()
}

// workbook has clean.csv's series from row 4 of each sheet, shown with no decimals, and a time of day in a column of its own.
func workbook(t *testing.T, from1904 bool, sheets ...string) string {
	book := excelize.NewFile()
	must(t, book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &from1904}))
	clean := mustRead(t, fixture(t, "clean.csv"), Layout{})
	for _, sheet := range sheets {
		_, err := book.NewSheet(sheet)
		must(t, err)
		must(t, book.SetCellValue(sheet, "A1", "Prices,\nas exported"))
		must(t, book.SetSheetRow(sheet, "A3", &[]any{"When", "Hour", "Close", "Note"}))
		for i, price := range clean.Values {
			must(t, book.SetSheetRow(sheet, fmt.Sprint("A", 4+i), &[]any{time.Unix(0, clean.Times[i]).UTC(), 0.6875, price}))
		}
		for column, format := range map[string]int{"A": 14, "B": 20, "C": 3} { // mm-dd-yy, h:mm and #,##0
			style, err := book.NewStyle(&excelize.Style{NumFmt: format})
			must(t, err)
			must(t, book.SetCellStyle(sheet, column+"4", column+"43", style))
		}
	}
	saved, err := book.WriteToBuffer()
	must(t, err)
	return saved.String()
}

func TestPackedFilesAndWorkbooksReadAsTheCleanFile(t *testing.T) {
	clean := fixture(t, "clean.csv")
	for name, c := range map[string]struct{ text, sheet string }{
		"gzip":             {text: gzipped(t, fixture(t, "investing.csv"))},
		"zip from a Mac":   {text: zipped(t, 0, "d/", "", "d/a.csv", clean, "__MACOSX/d/._a.csv", "\x00")},
		"one of a zip":     {zipped(t, 0, "a.txt", "Read me", "b.csv", clean), "b.csv"},
		"workbook":         {text: workbook(t, false, "ABC")},
		"1904 workbook":    {text: workbook(t, true, "ABC")},
		"one of a book":    {workbook(t, false, "ABC", "DEF"), "DEF"},
		"zipped workbook":  {text: zipped(t, 0, "a.xlsx", workbook(t, false, "ABC"))},
		"gzipped Parquet ": {text: gzipped(t, fixture(t, "pandas.parquet"))},
	} {
		if s, err := read(c.text, Layout{Sheet: c.sheet}); err != nil || printed(s) != clean {
			t.Errorf("%s: %v", name, err)
		}
	}
	s := mustRead(t, workbook(t, false, "ABC"), Layout{})
	if at := time.Unix(0, s.Times[0]).UTC().Format(time.DateTime); at != "2023-12-04 16:30:00" || s.lines[0] != 4 {
		t.Errorf("the workbook starts at %s, on line %d", at, s.lines[0])
	}
}

// The file was written by pyarrow, with clean.csv's dates and prices in each type.
func TestEveryParquetTypeOfDateAndPrice(t *testing.T) {
	for _, file := range []string{"types.parquet", "int96.parquet"} {
		for _, date := range []string{"date32", "local_ms", "utc_ns", "text"} {
			for _, price := range []string{"float32", "float64", "decimal"} {
				s, err := read(fixture(t, "parquet/"+file), Layout{DateColumn: date, PriceColumn: price})
				if err != nil || printed(s) != fixture(t, "clean.csv") {
					t.Errorf("%s with %s and %s: %v", file, date, price, err)
				}
			}
		}
	}
	if s := mustRead(t, fixture(t, "parquet/types.parquet"), Layout{DateColumn: "date32", PriceColumn: "negative"}); s.Values[0] != -1.25 {
		t.Errorf("a negative decimal reads as %v", s.Values[0])
	}
}

// The file has pandas' two levels of names, and Tokyo's midnights for its index.
func TestParquetOfSeveralTickersInTokyo(t *testing.T) {
	text := fixture(t, "parquet/tokyo.parquet")
	if got := printed(mustRead(t, text, Layout{Ticker: "7203.T"})); got != fixture(t, "clean.csv") {
		t.Errorf("it reads as %.60q", got)
	}
	_, err := read(text, Layout{})
	wantError(t, err, "--ticker")
}

func TestPackedFilesThatCannotBeReadSayWhy(t *testing.T) {
	clean, table := fixture(t, "clean.csv"), fixture(t, "pandas.parquet")
	packed := gzipped(t, clean)
	for _, c := range []struct{ text, want string }{
		{zipped(t, 0, "a.csv", clean, "b.csv", clean), `the files "a.csv", "b.csv"; choose one with sheet (--sheet)`},
		{workbook(t, false, "ABC", "DEF"), `the sheets "ABC", "DEF"`},
		{workbook(t, false), "no sheet"},
		{zipped(t, MaxBytes, "a.csv", clean), "limit of 1.0 GiB"},
		{zipped(t, MaxBytes, "xl/workbook.xml", " "), "limit of 1.0 GiB"},
		{gzipped(t, strings.Repeat("\n", MaxLines+1)), "10,000,000"},
		{gzipped(t, packed), "within an archive"},
		{packed[:len(packed)-20], "cut short"},
		{table[:len(table)-20], "cut short"},
		{zipped(t, 0, "a.csv", clean)[:100], "cut short"},
	} {
		_, err := read(c.text, Layout{})
		wantError(t, err, "f.csv", c.want)
	}
}
