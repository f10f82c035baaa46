package store

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path/filepath"

	"github.com/shoal-rl/shoal/internal/prices"
)

// A study may read a folder with a price file for each asset. The folder counts as one input, which
// changes when any of those files is changed, added, renamed or removed.

func sumOfFolder(folder string) (string, error) {
	names, _, err := prices.ListFolder(folder)
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	for _, name := range names {
		sum, err := Sum(filepath.Join(folder, name))
		if err != nil {
			return "", err
		}
		fmt.Fprintf(hash, "%s %q\n", sum, name)
	}
	return hex.EncodeToString(hash.Sum(nil)), nil
}

// putCopy copies a file, or the price files of a folder.
func (d *Dir) putCopy(name, path string) error {
	if !prices.IsFolder(path) {
		return d.Put(name, copyOf(path))
	}
	files, _, err := prices.ListFolder(path)
	if err != nil {
		return err
	}
	for _, file := range files {
		if err := d.Put(filepath.Join(name, file), copyOf(filepath.Join(path, file))); err != nil {
			return err
		}
	}
	return nil
}
