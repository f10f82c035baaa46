package results

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/shoal-rl/shoal/study/internal/store"
)

// Names lists the files that hold a [Run].
func Names() []string {
	return []string{RecordFile, ConfigFile, ResultsFile, CurvesFile, SummaryFile, PicturesFile}
}

// WriteFile writes the content of one of [Names].
func (r *Run) WriteFile(w io.Writer, name string) error {
	switch name {
	case RecordFile:
		return writeJSON(w, r.Record, "  ")
	case ConfigFile:
		_, err := io.WriteString(w, r.Config)
		return err
	case ResultsFile:
		return r.WriteScores(w)
	case CurvesFile:
		return r.WriteCurves(w)
	case SummaryFile:
		return writeJSON(w, r.Summary, "  ")
	case PicturesFile:
		return writeJSON(w, r.Pictures, "")
	}
	return fmt.Errorf("a run has no file %s", name)
}

func writeJSON(w io.Writer, value any, indent string) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", indent)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// WriteFile replaces a file in one step, once the new content is whole on the disk.
func WriteFile(path string, write func(io.Writer) error) error { return store.Replace(path, write) }
