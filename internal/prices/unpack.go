package prices

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"encoding/csv"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
)

// Extensions lists how the names of price files end.
var Extensions = strings.Fields(".csv .tsv .txt .gz .zip .xlsx .parquet .CSV .TSV .TXT .GZ .ZIP .XLSX .PARQUET")

// How each kind of file begins. A workbook is a zip archive.
const (
	gzipStart    = "\x1f\x8b"
	zipStart     = "PK\x03\x04"
	parquetStart = "PAR1"
)

var errTooLarge = fmt.Errorf("it is larger than the limit of %s, counted after unpacking; keep fewer columns or rows",
	humanize.IBytes(MaxBytes))

func load(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%w; give the path of a price file", err)
	}
	defer f.Close() //nolint:errcheck // only read
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return nil, fmt.Errorf("%s is a folder; give the path of a price file", path)
	}
	size := info.Size()
	if !info.Mode().IsRegular() {
		size = MaxBytes // a pipe has no size, and room that is never written takes no memory
	}
	raw, err := readLimited(f, uint64(size))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return raw, nil
}

// readLimited reads up to MaxBytes. It starts with room for the expected size.
func readLimited(r io.Reader, size uint64) ([]byte, error) {
	if size > MaxBytes {
		return nil, errTooLarge
	}
	content := bytes.NewBuffer(make([]byte, 0, size+2*bytes.MinRead))
	if _, err := content.ReadFrom(io.LimitReader(r, MaxBytes+1)); err != nil {
		return nil, fmt.Errorf("it is damaged or cut short (%w); fetch it again", err)
	}
	if content.Len() > MaxBytes {
		return nil, errTooLarge
	}
	return content.Bytes(), nil
}

// unpack takes a file out of its gzip or zip wrapping, and writes a workbook or a Parquet table as CSV.
func (f *file) unpack() (err error) {
	switch {
	case f.startsWith(gzipStart):
		err = f.gunzip()
	case f.startsWith(zipStart) && !f.isWorkbook():
		err = f.unzip()
	}
	switch {
	case err != nil:
	case f.startsWith(parquetStart):
		err = f.convert("Parquet", f.writeParquet)
	case f.isWorkbook():
		err = f.convert("workbook", f.writeSheet)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", f.path, err)
	}
	return nil
}

func (f *file) startsWith(start string) bool { return bytes.HasPrefix(f.text, []byte(start)) }

func (f *file) archive() (*zip.Reader, error) {
	return zip.NewReader(bytes.NewReader(f.text), int64(len(f.text)))
}

func (f *file) isWorkbook() bool {
	if !f.startsWith(zipStart) {
		return false
	}
	archive, err := f.archive()
	return err == nil && slices.ContainsFunc(archive.File, func(entry *zip.File) bool { return entry.Name == "xl/workbook.xml" })
}

func (f *file) gunzip() error {
	content, err := gzip.NewReader(bytes.NewReader(f.text))
	if err != nil {
		return damaged("gzip", err)
	}
	f.format = append(f.format, "gzip")
	size := uint64(binary.LittleEndian.Uint32(f.text[len(f.text)-4:])) // as the file's end claims it, if that is whole
	f.text, err = readLimited(content, min(size, MaxBytes))
	return err
}

func (f *file) unzip() error {
	archive, err := f.archive()
	if err != nil {
		return damaged("zip", err)
	}
	var names []string
	entries := map[string]*zip.File{}
	for _, entry := range archive.File {
		// macOS adds a hidden file beside each one that it packs.
		if !entry.FileInfo().IsDir() && !strings.HasPrefix(filepath.Base(entry.Name), ".") {
			names = append(names, entry.Name)
			entries[entry.Name] = entry
		}
	}
	name, err := f.choose("file", names)
	if err != nil {
		return err
	}
	content, err := entries[name].Open()
	if err != nil {
		return damaged("zip", err)
	}
	f.text, err = readLimited(content, entries[name].UncompressedSize64)
	return err
}

// choose returns the only one of an archive's files or a workbook's sheets, or the one that the user names.
func (f *file) choose(what string, names []string) (string, error) {
	var name string
	switch {
	case len(names) == 0:
		return "", fmt.Errorf("it has no %s with anything in it", what)
	case len(names) == 1:
		name = names[0]
	case slices.Contains(names, f.Sheet):
		name = f.Sheet
	default:
		return "", fmt.Errorf("it has the %ss %s; choose one with %s", what, quoteAll(names), f.option("sheet"))
	}
	f.format = append(f.format, what+" "+quote(name))
	return name, nil
}

func damaged(format string, cause any) error {
	return fmt.Errorf("this %s file is damaged or cut short (%v); fetch or save it again", format, cause)
}

// convert replaces the file's content with the CSV that a function writes.
func (f *file) convert(format string, write func(*csvText) error) (err error) {
	// The libraries index by numbers that they read from the file, so damage can make them panic.
	defer func() {
		if cause := recover(); cause != nil {
			err = damaged(format, cause)
		}
	}()
	f.format = append(f.format, format)
	f.converted = true
	text := &csvText{}
	text.writer = csv.NewWriter(&text.Buffer)
	err = write(text)
	text.writer.Flush()
	f.text = text.Bytes()
	return err
}

// A csvText is a table that is being written with one line for each row.
type csvText struct {
	bytes.Buffer
	writer *csv.Writer
}

var lineEnds = strings.NewReplacer("\n", " ", "\r", " ")

func (t *csvText) add(cells []string) error {
	for i, cell := range cells {
		cells[i] = lineEnds.Replace(cell)
	}
	if t.Len() > MaxBytes {
		return errTooLarge
	}
	return t.writer.Write(cells)
}
