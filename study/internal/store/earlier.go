package store

import (
	"crypto/rand"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// earlier is the subfolder that holds finished runs on files that have changed since.
const earlier = "earlier"

// KeepEarlier makes a whole run folder of the finished work and the named files, and returns its
// path. It appears in one step, and once, however many shards ask. Its files are hard links
// where the file system has those, so the folder itself stays as it is but for its log.
func (d *Dir) KeepEarlier(names ...string) (string, error) {
	kept, err := d.earlierPath()
	if err != nil {
		return "", err
	}
	if _, err := os.Stat(kept); err != nil {
		draft := filepath.Join(d.Path, earlier, ".draft-"+rand.Text())
		defer os.RemoveAll(draft) //nolint:errcheck // already gone, unless it was not needed
		err := d.linkAll(draft, slices.Concat(names, []string{SumsFile, Policies, Scores, Optima, Starts, inputs, logs}))
		if err == nil {
			err = os.Rename(draft, kept)
		}
		if _, other := os.Stat(kept); err != nil && other != nil {
			return "", d.unwritable(kept, err)
		}
	}
	// The next results must not be charged with these times.
	entries, _ := readDir(filepath.Join(kept, logs))
	for _, entry := range entries {
		if err := remove(filepath.Join(d.Path, logs, entry.Name())); err != nil {
			return "", err
		}
	}
	return kept, nil
}

// earlierPath names the finished results by their time and their checksums.
func (d *Dir) earlierPath() (string, error) {
	sums := filepath.Join(d.Path, SumsFile)
	info, err := os.Stat(sums)
	if err != nil {
		return "", err
	}
	sum, err := Sum(sums)
	name := fmt.Sprintf("%s.%.8s", info.ModTime().UTC().Format("2006-01-02T15-04-05"), sum)
	return filepath.Join(d.Path, earlier, name), err
}

// linkAll gives those files and subfolders that exist a second place.
func (d *Dir) linkAll(into string, names []string) error {
	for _, name := range names {
		err := fs.WalkDir(os.DirFS(d.Path), name, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			return link(filepath.Join(d.Path, name), filepath.Join(into, name))
		})
		if _, there := os.Lstat(filepath.Join(d.Path, name)); err != nil && !absent(there) {
			return err
		}
	}
	return nil
}

func link(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	if os.Link(from, to) == nil {
		return nil
	}
	return Replace(to, copyOf(from))
}

// DropEarlier removes the pieces and inputs that an earlier run holds too, and that this process
// has had no use for. So deleting an earlier run frees its space. Only the writer of the whole
// study may call it, once that is finished. The map has the checksum of each file that the study reads.
func (d *Dir) DropEarlier(read map[string]string) {
	runs, _ := readDir(filepath.Join(d.Path, earlier))
	if len(runs) == 0 {
		return
	}
	for _, name := range d.unused(read) {
		isKept := func(run os.DirEntry) bool {
			_, err := os.Stat(filepath.Join(d.Path, earlier, run.Name(), name))
			return err == nil && !draftName.MatchString(run.Name())
		}
		if slices.ContainsFunc(runs, isKept) {
			_ = os.RemoveAll(filepath.Join(d.Path, name))            // what stays does no harm
			_ = os.Remove(filepath.Join(d.Path, filepath.Dir(name))) // if that is empty now
		}
	}
}

// unused lists the pieces whose keys nothing has asked for, and the copies of other files than those that are read.
func (d *Dir) unused(read map[string]string) (names []string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, sub := range []string{Policies, Scores, Optima} {
		entries, _ := readDir(filepath.Join(d.Path, sub))
		for _, entry := range entries {
			if parts := pieceName.FindStringSubmatch(entry.Name()); parts != nil && !d.asked[parts[1]] {
				names = append(names, sub+"/"+entry.Name())
			}
		}
	}
	copies, _ := fs.Glob(os.DirFS(d.Path), inputs+"/*/*")
	for path, sum := range read {
		copies = slices.DeleteFunc(copies, func(name string) bool { return name == InputName(path, sum) })
	}
	return append(names, copies...)
}
