package study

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
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
)

// The files of a run folder.
const (
	RecordFile  = "run.json"
	ConfigFile  = "config.yaml"
	ResultsFile = "results.csv"
)

// runFiles is in the order of writing. The record marks the others as ours, so
// it comes first.
var runFiles = []string{RecordFile, ConfigFile, ResultsFile}

// A Folder is a place that can take a study's results.
type Folder struct {
	dir     string
	config  *Config
	created bool
}

// OpenFolder checks that dir can be written, and that it holds neither another
// study's results, nor more seeds of this one, nor anyone else's files under
// the names that a run uses. It creates dir if need be.
func OpenFolder(dir string, c *Config) (*Folder, error) {
	_, err := os.Stat(dir)
	f := &Folder{dir: dir, config: c, created: errors.Is(err, fs.ErrNotExist)}
	if err := f.prepare(); err != nil {
		return nil, fmt.Errorf("cannot write results to %s: %w; choose another folder with --out", dir, err)
	}
	if err := f.check(); err != nil {
		return nil, err
	}
	return f, nil
}

func (f *Folder) prepare() error {
	if err := os.MkdirAll(f.dir, 0o777); err != nil {
		return err
	}
	probe, err := writeDraft(f.dir, func(io.Writer) error { return nil })
	if err != nil {
		return err
	}
	return os.Remove(probe)
}

// Abandon removes the folder if OpenFolder made it and it is still empty.
func (f *Folder) Abandon() {
	if f.created {
		_ = os.Remove(f.dir) // fails, as it should, once anything is in it
	}
}

func (f *Folder) check() error {
	const remedy = "choose another folder with --out, or move that one away"
	present := slices.IndexFunc(runFiles, func(name string) bool {
		_, err := os.Lstat(filepath.Join(f.dir, name))
		return err == nil
	})
	if present < 0 {
		return nil
	}
	text, err := os.ReadFile(filepath.Join(f.dir, RecordFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w; %s", err, remedy)
	}
	var old record
	err = json.Unmarshal(text, &old)
	switch {
	case old.Program == program && old.Format > Format:
		return fmt.Errorf("%s is in format %d, from a newer shoal (this one knows format %d); %s", f.dir, old.Format, Format, remedy)
	case err != nil || old.Program != program:
		return fmt.Errorf("%s holds a %s that is not from a shoal run; %s", f.dir, runFiles[present], remedy)
	}
	if change := firstChange(old.Settings, f.config.identity()); change != "" {
		return fmt.Errorf("%s holds the results of another study (%s); %s", f.dir, change, remedy)
	}
	if old.Seeds > f.config.Seeds {
		return fmt.Errorf("%s holds %d seeds of this study, and a run of %d would drop the rest; %s", f.dir, old.Seeds, f.config.Seeds, remedy)
	}
	return nil
}

func firstChange(before, now map[string]string) string {
	all := maps.Clone(now)
	maps.Copy(all, before)
	for _, key := range slices.Sorted(maps.Keys(all)) {
		if before[key] != now[key] {
			return fmt.Sprintf("%s is %s there and %s here", key, cmp.Or(before[key], "absent"), cmp.Or(now[key], "absent"))
		}
	}
	return ""
}

// Save writes the results, the resolved config and the record, each atomically.
//
// If the folder holds rows or settings that the new files lack (another device
// or version computed them, or someone edited them), the earlier files are first
// kept in a subfolder, whose path is returned.
func (f *Folder) Save(r *Results) (earlier string, err error) {
	if taken := f.check(); taken != nil {
		// Another run finished here while this one computed. Both are worth keeping.
		aside, err := f.newSubfolder("conflict")
		if err == nil {
			_, err = (&Folder{dir: aside, config: f.config}).Save(r)
		}
		if err != nil {
			return "", errors.Join(taken, err)
		}
		return "", fmt.Errorf("%s was taken by other files during the run, so the results are in %s", f.dir, aside)
	}

	writers := map[string]func(io.Writer) error{RecordFile: r.writeRecord, ConfigFile: r.Config.WriteYAML, ResultsFile: r.WriteCSV}
	drafts := map[string]string{}
	for _, name := range runFiles {
		if drafts[name], err = writeDraft(f.dir, writers[name]); err != nil {
			return "", fmt.Errorf("writing %s: %w", filepath.Join(f.dir, name), err)
		}
		defer os.Remove(drafts[name]) //nolint:errcheck // already gone, unless saving failed
	}
	if earlier, err = f.keepEarlier(drafts); err != nil {
		return "", fmt.Errorf("keeping the earlier results: %w", err)
	}
	for _, name := range runFiles {
		if err := os.Rename(drafts[name], filepath.Join(f.dir, name)); err != nil {
			return earlier, err
		}
	}
	return earlier, nil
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
	rowsStay, err := containsLines(drafts[ResultsFile], filepath.Join(f.dir, ResultsFile))
	if err != nil {
		return "", err
	}
	configStays, err := containsLines(drafts[ConfigFile], filepath.Join(f.dir, ConfigFile))
	if err != nil || rowsStay && configStays {
		return "", err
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
