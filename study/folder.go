package study

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/study/internal/store"
	"github.com/shoal-rl/shoal/study/results"
)

// A Shard is one of Count shares of a study's seeds. The zero Shard is the whole study.
type Shard = store.Shard

// MaxShards is the most shares that a study can be cut into.
const MaxShards = store.MaxShards

// ParseShard reads I/N.
func ParseShard(text string) (Shard, error) { return store.ParseShard(text) }

// ExportFolder is the subfolder for models that are made from a run's policies.
const ExportFolder = "onnx"

// A Page draws report.html.
type Page func(w io.Writer, r *results.Run) error

// A Folder is a run folder that this process writes one shard of.
type Folder struct {
	*runner
	manifest *manifest
	created  bool
	changed  []string // files that the finished results were computed from, and that have changed since
}

// OpenFolder finds out, before any work, whether the study's folder can take it. The
// folder must be new, or hold the same study or a part of it, and no other process
// may be writing the same seeds. Notice is told of each setback that the run gets
// over, such as a damaged file. Close the folder afterwards.
//
// The folder may run another config than the one given; see [Folder.Config]. Notice is told of that too.
func OpenFolder(c *Config, shard Shard, notice func(sentence string)) (*Folder, error) {
	f, err := PlanFolder(c, shard, notice)
	if err != nil {
		return nil, err
	}
	if err := f.Lock(); err != nil {
		return nil, err
	}
	return f, nil
}

// Lock makes this process the writer of the shard, and the folder if there is none.
func (f *Folder) Lock() error { return f.dir.Lock(f.shard) }

// PlanFolder is [OpenFolder] up to [Folder.Lock], and writes nothing.
func PlanFolder(c *Config, shard Shard, notice func(string)) (*Folder, error) {
	if notice == nil {
		notice = func(string) {}
	}
	dir := c.Dir()
	_, err := os.Stat(dir)
	f := &Folder{created: errors.Is(err, fs.ErrNotExist)}
	folder := store.Open(dir, notice)

	old, err := currentManifest(folder)
	if err != nil {
		return nil, cmp.Or(c.Validate(), fmt.Errorf("%w; %s", err, chooseAnother))
	}
	c.useOrigins(old.Origins)
	c, originals, err := old.chooseInputs(dir, c)
	if err != nil {
		return nil, err
	}
	c, kept, err := c.keepOldValues(old.Kinds)
	if err != nil {
		return nil, err
	}
	if f.runner, err = newRunner(c, old.Kinds, originals); err != nil {
		return nil, err
	}
	f.dir = folder
	f.shard = shard
	f.notice = notice
	if err := f.nextManifest(old); err != nil {
		return nil, err
	}

	if kept != nil {
		notice(fmt.Sprintf("%s was begun by an earlier shoal, so it goes on with %s", dir, strings.Join(kept, ", ")))
	}
	for _, sentence := range c.changedOrigins() {
		notice(sentence)
	}
	for _, path := range slices.Sorted(maps.Values(originals)) {
		notice(fmt.Sprintf("%s has changed, so the unfinished work goes on from the folder's own copy; "+
			"once it is finished, the same command runs the study on the file as it is then", path))
	}
	return f, nil
}

// Config is the study as the folder runs it. Where a file has changed under unfinished work, it reads the
// folder's copy. Where an earlier version began the folder, keys that it lacked may have their old values.
func (f *Folder) Config() *Config { return f.config }

const chooseAnother = "choose another folder with --out"

// currentManifest returns the manifest of the study that the folder holds. It is empty if any study may begin
// there. It is an error if the folder has files under a run's names that shoal did not write.
func currentManifest(dir *store.Dir) (*manifest, error) {
	m, err := readManifest(dir.Path)
	switch {
	case err == nil && (m.Shards > 0 || dir.HasWork()):
		return m, nil
	case err == nil:
		return &manifest{}, nil
	case errors.Is(err, results.ErrNewer):
		return nil, err
	case !errors.Is(err, ErrDamaged) && !errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("cannot write results to %s: %w", dir.Path, err)
	}
	_, err = results.ReadRecord(dir.Path)
	if errors.Is(err, results.ErrNewer) {
		return nil, err
	}
	if err == nil || dir.HasWork() {
		return &manifest{}, nil
	}
	for _, name := range slices.Concat(results.Names(), optionalFiles(), []string{results.ReportFile, store.SumsFile, manifestFile}) {
		// Another shard may have written the manifest just now.
		if _, err := os.Lstat(filepath.Join(dir.Path, name)); err == nil {
			if m, err := readManifest(dir.Path); err == nil {
				return m, nil
			}
			return nil, fmt.Errorf("%s holds a %s that is not from a shoal run", dir.Path, name)
		}
	}
	return &manifest{}, nil
}

// nextManifest makes the manifest that is to replace the folder's old one. It is an error if the study cannot go on from that.
func (f *Folder) nextManifest(old *manifest) error {
	inputs := f.inputs()
	f.manifest = &manifest{
		Shards: f.shard.Count, Settings: f.run.Record.Settings, Kinds: f.keys.kinds,
		Inputs: map[string]string{}, Superseded: old.Superseded, Config: f.run.Config, Origins: withOrigins(old.Origins, f.config),
	}
	maps.Copy(f.manifest.Inputs, old.Inputs) // which the finished results may still name
	maps.Copy(f.manifest.Inputs, inputs)

	changed := old.changedInputs(inputs)
	f.changed = nil
	paths := slices.Sorted(maps.Keys(changed))
	switch {
	case paths == nil || old.Settings == nil:
	case old.merged(f.dir.Path):
		f.manifest.Superseded = changed
		f.changed = paths
	default:
		return fmt.Errorf("another process has just begun the study in %s on other content of %s; try again", f.dir.Path, paths[0])
	}
	return f.checkContinues(old)
}

// checkContinues refuses a study that differs from the folder's own, or that would drop rows of its results.
func (f *Folder) checkContinues(old *manifest) error {
	now := &f.run.Record
	finished, err := results.ReadRecord(f.dir.Path)
	if errors.Is(err, results.ErrNewer) {
		return fmt.Errorf("%w; %s", err, chooseAnother)
	}
	finished.Settings = f.manifest.withLatestInputs(finished.Settings)
	for _, before := range []map[string]results.Values{f.manifest.withLatestInputs(old.Settings), finished.Settings} {
		before = migrateSettings(before, f.config)
		list := changes(before, now.Settings)
		if list == nil {
			continue
		}
		remedy := chooseAnother
		if flags := oldValueFlags(before, now.Settings); flags != "" {
			remedy = fmt.Sprintf("go on in the old way with %s, or %s", flags, chooseAnother)
		}
		return fmt.Errorf("%s holds the results of another study (%s); %s", f.dir.Path, listed(list), remedy)
	}
	if list := dropped(&finished, now); list != nil {
		return fmt.Errorf("%s holds rows that this run would drop (%s); keep them in the study, or %s",
			f.dir.Path, listed(list), chooseAnother)
	}
	return nil
}

// Run does what is left of the shard, and keeps it in the folder as it goes. When
// it is cancelled or fails, a later Run goes on from there. The results are nil
// unless the shard is the whole study; they are then those of [Run], to the bit.
func (f *Folder) Run(ctx context.Context, executor graph.Executor, progress Progress) (*results.Run, error) {
	if err := f.config.checkExecutor(executor); err != nil {
		return nil, err
	}
	if _, err := readManifest(f.dir.Path); errors.Is(err, ErrDamaged) {
		if err := f.dir.Discard(filepath.Join(f.dir.Path, manifestFile)); err != nil {
			return nil, err
		}
	}
	// Another study may have come since the folder was opened.
	old, err := currentManifest(f.dir)
	if err == nil {
		err = f.nextManifest(old)
	}
	if err != nil {
		return nil, err
	}
	if err := f.begin(); err != nil {
		return nil, err
	}
	return f.compute(ctx, executor, progress)
}

// begin writes the manifest, and copies the files and the policies that the study reads.
// Results on the files' earlier content are set aside.
func (f *Folder) begin() error {
	if f.changed != nil {
		kept, err := f.dir.KeepEarlier(append(finalFiles(f.dir.Path), results.ReportFile, manifestFile, ExportFolder)...)
		if err != nil {
			return err
		}
		f.notice(fmt.Sprintf("the study runs again, on the new content of %s; the run so far is kept in %s",
			strings.Join(f.changed, " and "), kept))
	}
	for _, path := range slices.Sorted(maps.Keys(f.keys.sums)) {
		if err := f.dir.KeepInput(path, f.keys.sums[path]); err != nil {
			return err
		}
	}
	for _, origin := range f.config.origins() {
		if err := keepOrigin(f.dir, origin); err != nil {
			return err
		}
	}
	return f.manifest.write(f.dir)
}

// Failed counts the shard's seeds that Run found to have failed, once for each training.
func (f *Folder) Failed() int { return f.failed }

// Save writes the final files of a run, and sets its Dir. The page comes last, so
// that nothing else is lost if it cannot be drawn. It may be nil.
func (r *runner) Save(run *results.Run, page Page) error {
	run.Dir = r.dir.Path
	var files []store.File
	for _, name := range results.Names() {
		file := store.File{Name: name, Write: func(w io.Writer) error { return run.WriteFile(w, name) }}
		if name == results.ResultsFile { // further seeds or points change which policy is exported
			file.Outdates = ExportFolder
		}
		files = append(files, file)
	}
	for _, name := range run.Ledger.Files() {
		files = append(files, store.File{Name: name, Write: func(w io.Writer) error { return run.Ledger.WriteFile(w, name) }})
	}
	for _, name := range results.FactorFiles() {
		if run.Summary.Factors != nil {
			files = append(files, store.File{Name: name, Write: func(w io.Writer) error { return run.WriteFactors(w, name) }})
		}
	}
	if run.Record.Searches != nil {
		files = append(files, store.File{Name: results.SearchFile, Write: run.WriteSearches})
	}
	if err := r.dir.Publish(files, results.ReportFile); err != nil {
		return err
	}
	r.dir.DropEarlier(r.keys.sums)
	if page == nil {
		return nil
	}
	var drawing error
	err := r.dir.Put(results.ReportFile, func(w io.Writer) error {
		drawing = results.WritePage(w, func(w io.Writer) error { return page(w, run) })
		return drawing
	})
	if err != nil {
		return fmt.Errorf("the results are saved, but not their page: %w", cmp.Or(drawing, err))
	}
	return nil
}

// HasWork reports whether anything has been computed in the folder.
func (f *Folder) HasWork() bool { return f.dir.HasWork() }

// Writing reports whether a file is being written just now, which is worth waiting for.
func (f *Folder) Writing() bool { return f.dir.Writing() }

// Close lets another process write. It removes a folder that OpenFolder made, if
// nothing was computed in it.
func (f *Folder) Close() error {
	err := f.dir.Unlock()
	if f.created && f.shard.Whole() && f.dir.IsEmpty() {
		f.dir.Erase(manifestFile)
	}
	return err
}
