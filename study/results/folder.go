package results

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// dataFiles is in the order of writing. The record marks the others as ours, so
// it comes first.
var dataFiles = []string{RecordFile, ConfigFile, ResultsFile, CurvesFile, SummaryFile, PortraitsFile}

var runFiles = append(slices.Clone(dataFiles), ReportFile)

// A Folder is a place that can take a study's results.
type Folder struct {
	dir      string
	settings map[string]string
	seeds    int
	created  bool
}

// OpenFolder checks that dir can be written, and that it holds neither another
// study's results, nor more seeds of this one, nor anyone else's files under
// the names that a run uses. It creates dir if need be. The settings are those
// of [Record].
func OpenFolder(dir string, settings map[string]string, seeds int) (*Folder, error) {
	_, err := os.Stat(dir)
	f := &Folder{dir: dir, settings: settings, seeds: seeds, created: errors.Is(err, fs.ErrNotExist)}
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
	old, err := readRecord(f.dir)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, errForeign) {
		return fmt.Errorf("%s holds a %s that is not from a shoal run; %s", f.dir, runFiles[present], remedy)
	} else if err != nil {
		return fmt.Errorf("%w; %s", err, remedy)
	}
	if change := firstChange(old.Settings, f.settings); change != "" {
		return fmt.Errorf("%s holds the results of another study (%s); %s", f.dir, change, remedy)
	}
	if old.Seeds > f.seeds {
		return fmt.Errorf("%s holds %d seeds of this study, and a run of %d would drop the rest; %s", f.dir, old.Seeds, f.seeds, remedy)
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
