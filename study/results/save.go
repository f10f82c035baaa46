package results

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
)

// A Page draws report.html.
type Page func(w io.Writer, r *Run) error

// Save writes every file of the run, each atomically, and sets its Dir. The page
// comes last, so that nothing else is lost if it cannot be drawn. It may be nil.
//
// If the folder holds rows or settings that the new files lack (another device
// or version computed them, or someone edited them), the earlier files are first
// kept in a subfolder, whose path is returned.
func (f *Folder) Save(r *Run, page Page) (earlier string, err error) {
	if taken := f.check(); taken != nil {
		// Another run finished here while this one computed. Both are worth keeping.
		aside, err := f.newSubfolder("conflict")
		if err == nil {
			_, err = (&Folder{dir: aside}).Save(r, page)
		}
		if err != nil {
			return "", errors.Join(taken, err)
		}
		return "", fmt.Errorf("%s was taken by other files during the run, so the results are in %s", f.dir, aside)
	}

	r.Dir = f.dir
	writers, drafts := r.writers(), map[string]string{}
	for _, name := range dataFiles {
		if drafts[name], err = writeDraft(f.dir, writers[name]); err != nil {
			return "", fmt.Errorf("writing %s: %w", filepath.Join(f.dir, name), err)
		}
		defer os.Remove(drafts[name]) //nolint:errcheck // already gone, unless saving failed
	}
	if earlier, err = f.keepEarlier(drafts); err != nil {
		return "", fmt.Errorf("keeping the earlier results: %w", err)
	}
	// A page that was drawn from fewer seeds must not outlive them.
	report := filepath.Join(f.dir, ReportFile)
	if err := os.Remove(report); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return earlier, err
	}
	for _, name := range dataFiles {
		if err := os.Rename(drafts[name], filepath.Join(f.dir, name)); err != nil {
			return earlier, err
		}
	}
	if page == nil {
		return earlier, nil
	}
	if err := WriteFile(report, func(w io.Writer) error { return page(w, r) }); err != nil {
		return earlier, fmt.Errorf("the results are saved, but not their page: %w", err)
	}
	return earlier, nil
}

func (r *Run) writers() map[string]func(io.Writer) error {
	return map[string]func(io.Writer) error{
		RecordFile: asJSON(r.Record, "  "),
		ConfigFile: func(w io.Writer) error {
			_, err := io.WriteString(w, r.Config)
			return err
		},
		ResultsFile:   r.WriteScores,
		CurvesFile:    r.WriteCurves,
		SummaryFile:   asJSON(r.Summary, "  "),
		PortraitsFile: asJSON(r.Portraits, ""),
	}
}

func asJSON(value any, indent string) func(io.Writer) error {
	return func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", indent)
		encoder.SetEscapeHTML(false)
		return encoder.Encode(value)
	}
}

// WriteFile replaces a file in one step, once the new content is whole on the disk.
func WriteFile(path string, write func(io.Writer) error) error {
	draft, err := writeDraft(filepath.Dir(path), write)
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	if err := os.Rename(draft, path); err != nil {
		return errors.Join(err, os.Remove(draft))
	}
	return nil
}

// writeDraft writes a hidden file through to the disk, and returns its path.
func writeDraft(dir string, write func(io.Writer) error) (string, error) {
	// Unlike os.CreateTemp, this leaves the permissions to the user's umask.
	path := filepath.Join(dir, ".draft-"+rand.Text())
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return "", err
	}
	if err := cmp.Or(write(file), file.Sync(), file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(path))
	}
	return path, nil
}

func (f *Folder) keepEarlier(drafts map[string]string) (string, error) {
	lost := false
	for _, name := range []string{ConfigFile, ResultsFile, CurvesFile} { // the others follow from these
		stays, err := containsLines(drafts[name], filepath.Join(f.dir, name))
		if err != nil {
			return "", err
		}
		lost = lost || !stays
	}
	if !lost {
		return "", nil
	}
	earlier, err := f.newSubfolder("earlier")
	if err != nil {
		return "", err
	}
	// The record leaves last, so that what is still here stays marked as ours.
	for _, name := range slices.Backward(runFiles) {
		err := os.Rename(filepath.Join(f.dir, name), filepath.Join(earlier, name))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
	}
	return earlier, nil
}

func (f *Folder) newSubfolder(prefix string) (string, error) {
	for n := 1; ; n++ {
		dir := filepath.Join(f.dir, prefix+"-"+strconv.Itoa(n))
		if err := os.Mkdir(dir, 0o777); !errors.Is(err, fs.ErrExist) {
			return dir, err
		}
	}
}

var seedsLine = regexp.MustCompile(`^seeds: \d+$`)

// containsLines reports whether every line of the file part is in the file
// whole, in the same order, apart from the number of seeds. A part that does not
// exist has no lines.
func containsLines(whole, part string) (bool, error) {
	partFile, err := os.Open(part)
	if errors.Is(err, fs.ErrNotExist) {
		return true, nil
	} else if err != nil {
		return false, err
	}
	defer partFile.Close() //nolint:errcheck // only read
	wholeFile, err := os.Open(whole)
	if err != nil {
		return false, err
	}
	defer wholeFile.Close() //nolint:errcheck // only read

	wanted, offered := bufio.NewScanner(partFile), bufio.NewScanner(wholeFile)
	for wanted.Scan() {
		found := seedsLine.Match(wanted.Bytes())
		for !found && offered.Scan() {
			found = bytes.Equal(offered.Bytes(), wanted.Bytes())
		}
		if !found {
			return false, offered.Err()
		}
	}
	return wanted.Err() == nil, nil // what cannot be read as lines is worth keeping too
}
