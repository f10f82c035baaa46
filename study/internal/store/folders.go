package store

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path/filepath"
	"slices"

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

// keepFolder goes file by file, so that a copy which another shard is still making is not taken for a damaged one.
func (d *Dir) keepFolder(name, folder, sum string) error {
	files, _, err := prices.ListFolder(folder)
	if err != nil {
		return err
	}
	for _, file := range files {
		path := filepath.Join(folder, file)
		sumOfFile, err := Sum(path)
		if err != nil {
			return err
		}
		if err := d.keepFile(filepath.Join(name, file), path, sumOfFile); err != nil {
			return err
		}
	}
	kept := filepath.Join(d.Path, name)
	there, _, err := prices.ListFolder(kept)
	if err != nil {
		return err
	}
	for _, file := range there {
		if slices.Contains(files, file) {
			continue
		}
		if err := d.Discard(filepath.Join(kept, file)); err != nil {
			return err
		}
	}
	return checkCopy(kept, folder, sum)
}
