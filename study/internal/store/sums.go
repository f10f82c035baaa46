package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// SumsFile holds the checksums of a folder's final files, as sha256sum writes them.
const SumsFile = "SHA256SUMS"

// A File is one of a folder's final files.
type File struct {
	Name  string
	Write Writer
	// Outdates names a subfolder whose content is set aside when this file changes.
	Outdates string
}

func readSums(dir string) (map[string]string, error) {
	text, err := ReadFile(filepath.Join(dir, SumsFile))
	sums := map[string]string{}
	for line := range strings.Lines(string(text)) {
		sum, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "  ")
		sums[name] = sum
	}
	return sums, err
}

// Listed reports whether a folder's checksums cover a file.
func Listed(dir, name string) bool {
	sums, _ := readSums(dir) // with none, nothing is listed
	return sums[name] != ""
}

// Verify reports the first of some final files that is missing, or is not as it was written.
func Verify(dir string, names ...string) error {
	sums, err := readSums(dir)
	if err != nil {
		return err
	}
	for _, name := range names {
		path := filepath.Join(dir, name)
		if sum, err := Sum(path); err != nil {
			return err
		} else if sum != sums[name] {
			return fmt.Errorf("%s is damaged or was edited, since it does not match %s", path, SumsFile)
		}
	}
	return nil
}

// Publish replaces the final files. Wherever it is stopped, each of them is
// missing or matches the checksums, so a mismatch always means damage or an edit.
// Stale names the files that are drawn from these, and go if any of them changes.
func (d *Dir) Publish(files []File, stale ...string) error {
	d.writing.Add(1)
	defer d.writing.Add(-1)
	drafts := make([]draft, len(files))
	sums := ""
	for i, f := range files {
		var err error
		if drafts[i], err = writeDraft(d.lock.drafts, f.Write); err != nil {
			return d.unwritable(filepath.Join(d.Path, f.Name), err)
		}
		defer os.Remove(drafts[i].path) //nolint:errcheck // already gone, unless saving failed
		sums += drafts[i].sum + "  " + f.Name + "\n"
	}
	list, err := writeDraft(d.lock.drafts, Bytes([]byte(sums)))
	if err != nil {
		return d.unwritable(filepath.Join(d.Path, SumsFile), err)
	}
	defer os.Remove(list.path) //nolint:errcheck // as above

	before, _ := readSums(d.Path) // with none, no file is known to be ours
	for i, f := range files {
		if f.Outdates != "" && before[f.Name] != "" && before[f.Name] != drafts[i].sum {
			if err := d.setAsideFolder(f.Outdates); err != nil {
				return err
			}
		}
		if err := d.clear(f.Name, before[f.Name], drafts[i].sum, stale); err != nil {
			return err
		}
	}
	if err := list.publish(filepath.Join(d.Path, SumsFile)); err != nil {
		return err
	}
	for i, f := range files {
		if err := drafts[i].publish(filepath.Join(d.Path, f.Name)); err != nil {
			return err
		}
	}
	return nil
}

// clear takes away a final file that is about to change.
func (d *Dir) clear(name, oldSum, newSum string, stale []string) error {
	path := filepath.Join(d.Path, name)
	sum, err := Sum(path)
	if absent(err) || err == nil && sum == newSum {
		return nil
	}
	for _, name := range stale {
		err = errors.Join(err, remove(filepath.Join(d.Path, name)))
	}
	switch {
	case err != nil:
		return err
	case sum != oldSum:
		return d.Discard(path)
	}
	return remove(path)
}

// setAsideFolder moves a subfolder out of the way, if it is there. It is not deleted, since what it holds may be in use.
func (d *Dir) setAsideFolder(sub string) error {
	path := filepath.Join(d.Path, sub)
	if _, err := os.Lstat(path); absent(err) {
		return nil
	}
	aside, err := d.moveAside(path)
	if err == nil {
		d.notice(fmt.Sprintf("%s is of the study as it was before; it is moved to %s, so export again", path, aside))
	}
	return err
}
