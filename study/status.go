package study

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/study/internal/store"
	"github.com/shoal-rl/shoal/study/internal/work"
	"github.com/shoal-rl/shoal/study/results"
)

// A Count says how many of an agent's seeds are done, have failed, are begun and
// are left. A seed counts once for each time that it is trained, as at the points of a grid.
type Count = work.Count

// A Status is where the study that was last begun in a folder stands.
type Status struct {
	Config *Config
	Agents []Count // in the order of Config.Agents
	// Missing has the shards with seeds begun or left, and Running those that some
	// process is working on. A study that is not shared has one, the whole.
	Missing, Running []Shard
	Damaged          []string // paths
	Merged           bool     // the final files are sound, and are those of this study

	found []results.Interim
}

// Inspect checks every file of a run folder, and writes nothing.
func Inspect(ctx context.Context, dir string) (*Status, error) {
	m, err := openManifest(dir)
	if err != nil {
		return nil, err
	}
	return m.inspect(ctx, store.Open(dir, func(string) {}))
}

func (m *manifest) inspect(ctx context.Context, dir *store.Dir) (*Status, error) {
	r, err := m.resume(dir)
	if err != nil {
		return nil, err
	}
	c := r.config
	saved, err := r.readStatus(ctx, m.Shards)
	if err != nil {
		return nil, err
	}
	if _, err := store.ReadLog[logEntry](dir); err != nil {
		return nil, err
	}
	if err := checkOrigins(dir, c); err != nil {
		return nil, err
	}
	status := &Status{Config: c, Agents: saved.Agents, Running: dir.Running(), Damaged: dir.Damaged(), Merged: m.merged(dir.Path)}
	status.found = saved.Found
	for i, unfinished := range saved.Unfinished {
		if unfinished {
			status.Missing = append(status.Missing, Shard{Index: i, Count: m.Shards})
		}
	}
	for _, name := range finalFiles(dir.Path) {
		if err := store.Verify(dir.Path, name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			status.Damaged = append(status.Damaged, filepath.Join(dir.Path, name))
		}
	}
	if err := results.VerifyPage(dir.Path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		status.Damaged = append(status.Damaged, filepath.Join(dir.Path, results.ReportFile))
	}
	slices.Sort(status.Damaged)
	return status, nil
}

// resume returns a runner for the manifest's own study.
func (m *manifest) resume(dir *store.Dir) (*runner, error) {
	r, err := m.load(dir.Path, m.Config, m.Inputs)
	if err != nil {
		return nil, err
	}
	r.dir = dir
	r.run.Config = m.Config
	return r, nil
}

// merged reports whether the final files are sound, and are those of the manifest's study and files.
func (m *manifest) merged(dir string) bool {
	config, _ := store.ReadFile(filepath.Join(dir, results.ConfigFile))
	if string(config) != m.Config || store.Verify(dir, finalFiles(dir)...) != nil {
		return false
	}
	record, err := results.ReadRecord(dir)
	return err == nil && len(m.supersededIn(record.Settings)) == 0
}

// optionalFiles are the final files that only some studies have.
func optionalFiles() []string {
	return slices.Concat(results.FactorFiles(), results.LedgerFiles(), []string{results.SearchFile})
}

func finalFiles(dir string) []string {
	names := results.Names()
	for _, name := range optionalFiles() {
		if store.Listed(dir, name) {
			names = append(names, name)
		}
	}
	return names
}

// Advice says what is missing, and how to go on.
func (s *Status) Advice() string {
	var idle []string
	for _, shard := range s.Missing {
		if !slices.Contains(s.Running, shard) {
			idle = append(idle, fmt.Sprintf("%d/%d", shard.Index, shard.Count))
		}
	}
	switch {
	case s.Missing == nil && s.Merged:
		return "the run is finished"
	case s.Missing == nil:
		return "every seed is computed; shoal report " + s.Config.Dir() + " writes the results"
	case idle == nil:
		return "the seeds that are left are being computed"
	case s.Missing[0].Whole():
		return "the same shoal run command goes on with the seeds that are left"
	case len(idle) == 1:
		return fmt.Sprintf("shard %s is missing; unless it is queued, run it with --shard %[1]s", idle[0])
	}
	return fmt.Sprintf("shards %s are missing; unless they are queued, run each with --shard, or the rest of the study without",
		strings.Join(idle, ", "))
}

// Unreadable is the error for a folder that holds no run that this version can read.
type Unreadable struct{ error }

// Merge writes a folder's final files from the saved rows of its seeds, and reports whether there was
// any need. It trains and tests nothing: the executor only draws policies, so a CPU
// will do. If seeds are left, the error is an [Unfinished], which names their shards.
// Notice is told of damaged files, and of optima that have to be solved again.
func Merge(ctx context.Context, dir string, executor graph.Executor, notice func(sentence string)) (merged bool, err error) {
	m, err := openManifest(dir)
	switch {
	case err != nil && (errors.Is(err, results.ErrNewer) || store.Verify(dir, results.Names()...) != nil):
		return false, Unreadable{err}
	case errors.Is(err, ErrDamaged):
		notice(err.Error()) // more may have been begun since these results
		return false, nil
	case err != nil || m.merged(dir): // sound final files are enough, even with no manifest beside them
		return false, nil
	}
	status, err := m.inspect(ctx, store.Open(dir, func(string) {}))
	if err != nil {
		return false, err
	}
	if status.Missing != nil {
		for _, path := range status.Damaged {
			notice(path + " is damaged")
		}
		return false, newUnfinished(dir, m, status)
	}

	r, err := m.resume(store.Open(dir, notice))
	if err != nil {
		return false, err
	}
	if err := r.dir.Lock(Shard{}); err != nil {
		return false, err
	}
	defer func() { err = errors.Join(err, r.dir.Unlock()) }()
	r.solving = func(solved, all int) {
		if solved == 0 {
			notice("solving " + english.Plural(all, "market", "") + " whose optima the folder lacks")
		}
	}
	run, err := r.compute(ctx, executor, nil)
	if err != nil {
		return false, err
	}
	return true, r.Save(run, nil)
}
