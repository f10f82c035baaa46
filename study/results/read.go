package results

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/shoal-rl/shoal/study/internal/store"
)

// The files of a run folder.
const (
	RecordFile   = "run.json"
	ConfigFile   = "config.yaml"
	ResultsFile  = "results.csv"
	CurvesFile   = "curves.csv"
	SummaryFile  = "summary.json"
	PicturesFile = "policies.json"
	ReportFile   = "report.html"
)

// Program marks a record as ours.
const Program = "shoal"

// Read loads a run folder. An error names the file, and the line where there is one.
func Read(dir string) (*Run, error) {
	r := &Run{Dir: dir}
	err := CheckFolder(dir)
	if err != nil {
		return nil, err
	}
	r.Record, err = ReadRecord(dir)
	if err == nil {
		err = store.Verify(dir, Names()...)
	}
	if errors.Is(err, ErrNewer) {
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("%w; give a folder that shoal run has finished, or let shoal report %s restore it", err, dir)
	}
	for _, file := range []struct {
		name string
		read func(io.Reader) error
	}{
		{ConfigFile, func(in io.Reader) error {
			text, err := io.ReadAll(in)
			r.Config = string(text)
			return err
		}},
		{SummaryFile, func(in io.Reader) error { return json.NewDecoder(in).Decode(&r.Summary) }},
		{ResultsFile, r.readScores}, // whose column chosen follows from the summary
		{CurvesFile, r.readCurves},
		{PicturesFile, r.readPictures},
	} {
		if err := readFile(filepath.Join(dir, file.name), file.read); err != nil {
			return nil, fmt.Errorf("%w; run the study again to restore it", err)
		}
	}
	return r, nil
}

func readFile(path string, read func(io.Reader) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // only read
	if err := read(file); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// CheckFolder reports a path that is no folder.
func CheckFolder(dir string) error {
	if info, err := os.Stat(dir); err != nil {
		return fmt.Errorf("%w; give a folder that shoal run wrote", err)
	} else if !info.IsDir() {
		return fmt.Errorf("%s is a file; give a folder that shoal run wrote", dir)
	}
	return nil
}

// ErrNewer is wrapped by the error for a folder in a later format.
var ErrNewer = errors.New("from a newer shoal")

// CheckFormat refuses what a file says of a folder, if that is a later format of ours.
func CheckFormat(dir, program string, format int) error {
	if program == Program && format > Format {
		return fmt.Errorf("%s is in format %d, %w (this one knows format %d)", dir, format, ErrNewer, Format)
	}
	return nil
}

// ReadRecord reads run.json alone. After an error the record is empty.
func ReadRecord(dir string) (Record, error) {
	text, err := store.ReadFile(filepath.Join(dir, RecordFile))
	if err != nil {
		return Record{}, err
	}
	var r Record
	parsing := json.Unmarshal(text, &r)
	if err := cmp.Or(CheckFormat(dir, r.Program, r.Format), store.Verify(dir, RecordFile), parsing); err != nil {
		return Record{}, err
	}
	r.migrate()
	return r, nil
}
