package prices

import (
	"archive/zip"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// documentNames are files about a folder's prices, whatever their extension.
var documentNames = strings.Fields("readme license licence changelog notes")

// IsFolder reports whether a path leads to a folder.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// ListFolder returns the names of the price files that lie in a folder itself, and those of
// its other files and folders. Hidden files are in neither list. Both are sorted.
func ListFolder(folder string) (priceFiles, others []string, err error) {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		switch name := entry.Name(); {
		case isHidden(name):
		case isPriceFile(name) && !IsFolder(filepath.Join(folder, name)):
			priceFiles = append(priceFiles, name)
		default:
			others = append(others, name)
		}
	}
	return priceFiles, others, err
}

// isHidden is also true of the lock that a spreadsheet keeps beside an open file.
func isHidden(name string) bool { return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") }

func isPriceFile(name string) bool {
	return TickerOf(name) != name && !slices.Contains(documentNames, strings.ToLower(TickerOf(name)))
}

// TickerOf is a file's name without its extensions, as BRK.B is of BRK.B.csv.gz.
func TickerOf(name string) string {
	for path.Ext(name) != name && slices.Contains(Extensions, strings.ToLower(path.Ext(name))) {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	return name
}

func (c *collection) readFolder(l Layout) error {
	names, others, err := ListFolder(c.path)
	if err != nil {
		return err
	}
	return c.readFiles(names, others, l, func(name string) ([]byte, error) { return load(filepath.Join(c.path, name)) })
}

// archiveOfAssets returns nil unless a file is a zip archive with several price files in it.
func archiveOfAssets(raw []byte) *zip.Reader {
	f := &file{text: raw}
	if !f.startsWith(zipStart) || f.isWorkbook() {
		return nil
	}
	archive, err := f.archive()
	if err != nil {
		return nil
	}
	if names, _ := listArchive(archive); len(names) < 2 {
		return nil
	}
	return archive
}

// listArchive is like [ListFolder], for the files at any depth.
func listArchive(archive *zip.Reader) (priceFiles, others []string) {
	for _, entry := range archive.File {
		switch name := path.Base(entry.Name); {
		case isHidden(name) || entry.FileInfo().IsDir():
		case isPriceFile(name):
			priceFiles = append(priceFiles, entry.Name)
		default:
			others = append(others, entry.Name)
		}
	}
	return priceFiles, others
}

func (c *collection) readArchive(archive *zip.Reader, l Layout) error {
	entries := map[string]*zip.File{}
	size := 0.0
	for _, entry := range archive.File {
		entries[entry.Name] = entry
		size += float64(entry.UncompressedSize64)
	}
	if size > MaxBytes {
		return fmt.Errorf("%s: %w", c.path, errTooLarge)
	}
	names, others := listArchive(archive)
	return c.readFiles(names, others, l, func(name string) ([]byte, error) {
		content, err := entries[name].Open()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", c.path, damaged("zip", err))
		}
		return readLimited(content, entries[name].UncompressedSize64)
	})
}

// readFiles reads an asset from each price file of a folder or an archive.
func (c *collection) readFiles(names, others []string, l Layout, content func(name string) ([]byte, error)) error {
	c.Layout = "a file for each"
	var tickers, files []string
	fileOf := map[string]string{}
	for _, name := range names {
		ticker := TickerOf(path.Base(name))
		if len(c.Tickers) == 0 && slices.Contains(c.NoAssets, path.Base(name)) {
			c.LeftOut = append(c.LeftOut, name+": it is a file of features")
			continue
		}
		if other := fileOf[tickerKey(ticker)]; other != "" && c.wants(ticker) {
			return fmt.Errorf("%s has two files for the asset %s, %s and %s; keep one", c.path, quote(ticker), quote(other), quote(name))
		}
		fileOf[tickerKey(ticker)] = name
		tickers = append(tickers, ticker)
		files = append(files, name)
	}
	if len(tickers) == 0 {
		return fmt.Errorf("%s has no price files; give a folder with a file for each asset, such as AAPL.csv", c.path)
	}
	if err := c.checkTickers(tickers); err != nil {
		return err
	}
	if len(c.Tickers) == 0 && len(others) > 0 {
		c.LeftOut = append(c.LeftOut, list(others)+": not named as price files are")
	}
	bars := 0
	for i, ticker := range tickers {
		if !c.wants(ticker) {
			continue
		}
		raw, err := content(files[i])
		if err != nil {
			return err
		}
		a, err := readAsset(filepath.Join(c.path, files[i]), raw, l, c.Features)
		if err := c.add(ticker, a, err); err != nil {
			return err
		}
		if a.Price != nil {
			bars += a.Price.Len()
		}
		if bars > maxBars {
			return c.tooManyBars()
		}
	}
	return nil
}
