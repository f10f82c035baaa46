// Package tensorboard writes learning curves as TensorBoard's event files, with the median and
// quantiles over seeds. Each agent, at each point of a grid, is one of TensorBoard's runs.
package tensorboard

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/shoal-rl/shoal/study/results"
)

// Folder is the subfolder of a run that holds its event files.
const Folder = "tensorboard"

// TensorBoard reads a run's files in the order of their names.
const filePattern = "events.out.tfevents.*.shoal"

func fileName(now time.Time) string {
	return strings.Replace(filePattern, "*", fmt.Sprintf("%010d.%09d", now.Unix(), now.Nanosecond()), 1)
}

// Save writes the curves of a finished run into its folder, in place of all that was written before.
func Save(run *results.Run) error {
	root, now := filepath.Join(run.Dir, Folder), time.Now()
	saved := map[string]bool{} // by folder; points that are the same to an agent share one
	for _, curve := range run.Curves {
		dir := runFolder(root, curve.Agent, results.JoinLabels(run.Record.TrainingLabel(curve.Point, curve.Agent), curve.Fold))
		if saved[dir] {
			continue
		}
		saved[dir] = true
		metrics := slices.DeleteFunc(slices.Clone(run.Record.CurveMetrics), func(m results.Metric) bool { return curve.Values[m.Name] == nil })
		if err := appendCurve(filepath.Join(dir, fileName(now)), curve.Bands(metrics, nil)); err != nil {
			return err
		}
	}
	return dropEarlier(root, fileName(now), saved)
}

// dropEarlier removes our event files but the latest. One that an open TensorBoard may be following
// is emptied instead, since its reader would not go on to the next if that one had gone.
func dropEarlier(root, latest string, saved map[string]bool) error {
	var dirs []string
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		path := filepath.Join(root, name)
		if entry.IsDir() {
			dirs = append(dirs, path)
		}
		if ours, _ := filepath.Match(filePattern, entry.Name()); !ours || entry.Name() == latest || !entry.Type().IsRegular() {
			return nil
		}
		if info, err := entry.Info(); err == nil && info.Size() > 0 && saved[filepath.Dir(path)] {
			return os.Truncate(path, 0)
		}
		return os.Remove(path)
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, dir := range slices.Backward(dirs) {
		if dir != root {
			_ = os.Remove(dir) // which succeeds only if it is empty
		}
	}
	return err
}

// appendCurve adds a curve to an event file, where it supersedes any other.
func appendCurve(path string, curve results.Bands) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	now := time.Now()
	records := curveRecords(now, curve)
	if info, err := os.Stat(path); err != nil || info.Size() == 0 {
		records = append(fileHeader(now), records...)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(records)
	return errors.Join(err, file.Close())
}

// notInNames matches what some file system refuses in a name, or reads as a path.
var notInNames = regexp.MustCompile(`[\x00-\x1f/\\:*?"<>|%]|^\.|[. ]$`)

// runFolder has a level for each name that is not empty. Different names give different folders.
func runFolder(root string, names ...string) string {
	const longest = 200 // bytes
	for _, name := range names {
		safe := notInNames.ReplaceAllStringFunc(name, func(c string) string { return fmt.Sprintf("%%%02X", c[0]) })
		if len(safe) > longest {
			safe = fmt.Sprintf("%s~%08x", strings.ToValidUTF8(safe[:longest], ""), crc32.ChecksumIEEE([]byte(name)))
		}
		root = filepath.Join(root, safe)
	}
	return root
}
