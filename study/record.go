package study

import (
	"encoding/json"
	"io"
	"runtime/debug"

	"github.com/shoal-rl/shoal/algos"
)

const (
	modulePath = "github.com/shoal-rl/shoal"

	// Format is the version of the run folder's layout.
	Format = 1
)

// Version is the version of shoal in this binary, as the Go tool recorded it.
// It is "(devel)" after go run, which records none.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == modulePath && m.Version != "" {
				return m.Version
			}
		}
	}
	return "(devel)"
}

// A record is the content of run.json.
type record struct {
	Program  string            `json:"program"`
	Format   int               `json:"format"`
	Version  string            `json:"version"`
	Device   string            `json:"device"`
	Workers  int               `json:"workers"`
	Seeds    int               `json:"seeds"`
	Agents   []agentRecord     `json:"agents"`
	Settings map[string]string `json:"settings"`
}

type agentRecord struct {
	Name           string  `json:"name"`
	Kind           string  `json:"kind"`
	Parameters     int     `json:"parameters"`
	Steps          int     `json:"steps"`
	CompileSeconds float64 `json:"compile_seconds"`
	TrainSeconds   float64 `json:"train_seconds"`
	TestSeconds    float64 `json:"test_seconds"`
}

const program = "shoal"

func (r *Results) writeRecord(w io.Writer) error {
	rec := record{
		Program: program, Format: Format, Version: Version(), Device: r.Device, Workers: r.Workers,
		Seeds: r.Config.Seeds, Settings: r.Config.identity(),
	}
	for i, a := range r.Config.Agents {
		work := r.Work[i]
		rec.Agents = append(rec.Agents, agentRecord{
			a.Name, algos.Kinds.NameOf(a.Algorithm), work.Parameters, work.Steps,
			work.Compiling.Seconds(), work.Training.Seconds(), work.Testing.Seconds(),
		})
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(rec)
}
