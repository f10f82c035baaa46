package study

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/study/internal/store"
	"github.com/shoal-rl/shoal/study/internal/work"
	"github.com/shoal-rl/shoal/study/results"
)

// A logEntry is what the folder's log says of one command that computed something.
type logEntry struct {
	Ended   time.Time                `json:"ended"`
	Device  string                   `json:"device"`
	Workers int                      `json:"workers"`
	Version string                   `json:"version"`
	Agents  map[string]results.Times `json:"agents"`
}

func (r *runner) newLogEntry(executor graph.Executor, outcomes []work.Outcome) logEntry {
	e := logEntry{time.Now().UTC(), executor.Name(), executor.Workers(), Version(), map[string]results.Times{}}
	for i, o := range outcomes {
		if o.Computed > 0 {
			e.Agents[r.config.Agents[i].Name] = o.Times
		}
	}
	return e
}

// recordProvenance records what computed each seed, and the time that all commands took.
func recordProvenance(r *results.Record, outcomes []work.Outcome, log []logEntry) {
	var devices []string
	for i, o := range outcomes {
		a := &r.Agents[i]
		for _, e := range log {
			times := e.Agents[a.Name]
			a.CompileSeconds += times.CompileSeconds
			a.TrainSeconds += times.TrainSeconds
			a.CheckpointSeconds += times.CheckpointSeconds
			a.TestSeconds += times.TestSeconds
			r.Workers = max(r.Workers, e.Workers)
		}
		makers := slices.SortedFunc(maps.Keys(o.Makers), func(a, b store.Maker) int {
			return cmp.Or(cmp.Compare(a.Device, b.Device), cmp.Compare(a.Version, b.Version))
		})
		for _, maker := range makers {
			source := results.Source{Device: maker.Device, Version: maker.Version, Seeds: ranges(o.Makers[maker], r.FirstSeed)}
			a.ComputedBy = append(a.ComputedBy, source)
			devices = append(devices, maker.Devices()...)
		}
	}
	slices.Sort(devices)
	r.Device = strings.Join(slices.Compact(devices), " and ")
}

// ranges writes a set of seeds as in "0-9, 12". Its first entry stands for the seed from.
func ranges(has []bool, from int) string {
	var list []string
	for first := 0; first < len(has); first++ {
		last := first
		for has[first] && last+1 < len(has) && has[last+1] {
			last++
		}
		if last > first {
			list = append(list, fmt.Sprintf("%d-%d", from+first, from+last))
		} else if has[first] {
			list = append(list, fmt.Sprint(from+first))
		}
		first = last
	}
	return strings.Join(list, ", ")
}
