package results

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// The files of a run folder.
const (
	RecordFile    = "run.json"
	ConfigFile    = "config.yaml"
	ResultsFile   = "results.csv"
	CurvesFile    = "curves.csv"
	SummaryFile   = "summary.json"
	PortraitsFile = "policies.json"
	ReportFile    = "report.html"
)

// Program marks a record as ours.
const Program = "shoal"

// Read loads a run folder. An error names the file, and the line where there is one.
func Read(dir string) (*Run, error) {
	r := &Run{Dir: dir}
	var err error
	if r.Record, err = readRecord(dir); errors.Is(err, fs.ErrNotExist) || errors.Is(err, errForeign) {
		return nil, fmt.Errorf("%s is not a run folder, since it has no %s from shoal; give a folder that shoal run wrote", dir, RecordFile)
	} else if err != nil {
		return nil, err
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
		{ResultsFile, r.readScores},
		{CurvesFile, r.readCurves},
		{SummaryFile, func(in io.Reader) error { return json.NewDecoder(in).Decode(&r.Summary) }},
		{PortraitsFile, func(in io.Reader) error { return json.NewDecoder(in).Decode(&r.Portraits) }},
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

var errForeign = errors.New("not from a shoal run")

func readRecord(dir string) (Record, error) {
	text, err := os.ReadFile(filepath.Join(dir, RecordFile))
	if err != nil {
		return Record{}, err
	}
	var r Record
	switch err := json.Unmarshal(text, &r); {
	case r.Program == Program && r.Format > Format:
		return Record{}, fmt.Errorf("%s is in format %d, from a newer shoal (this one knows format %d)", dir, r.Format, Format)
	case err != nil || r.Program != Program:
		return Record{}, errForeign
	}
	return r, nil
}
