package store

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/shoal-rl/shoal/internal/prices"
)

// The subfolders of a run folder.
const (
	Policies = "policies"
	Scores   = "scores"
	Starts   = "starts" // copies of the policies that agents go on from
	Optima   = "optima"

	checkpoints = "checkpoints"
	logs        = "log"
	inputs      = "inputs"
	setAside    = "set-aside"
	writers     = "writers"
)

// sumDigits is how much of its checksum a piece's name holds.
const sumDigits = 16

// pieceName matches KEY.SEEDS.SUM.EXTENSION.
var pieceName = regexp.MustCompile(`^([^.]+)\.[^.]+\.([0-9a-f]{16})\.(safetensors|json)$`)

// A Dir is a run folder as one process sees it. It writes no pieces, and moves nothing, until [Dir.Lock].
// Its methods are safe for concurrent use.
type Dir struct {
	Path string

	firstSeed int
	*dirState
}

// dirState is shared by a folder and its views from other seeds.
type dirState struct {
	// About says what some keys stand for, to whoever opens their pieces.
	About map[string]string

	notice  func(string)
	lock    *lock
	writing atomic.Int32

	mu      sync.Mutex
	listed  map[string]map[string][]string // paths, by subfolder and then key
	asked   map[string]bool                // the keys that have been listed
	damaged []string
}

// Open reads nothing yet. Notice is told of each damaged file, in a sentence.
func Open(path string, notice func(string)) *Dir {
	return &Dir{Path: path, dirState: &dirState{notice: notice, listed: map[string]map[string][]string{}, asked: map[string]bool{}}}
}

// From returns a view of the folder that counts seeds from a first one: its seed 0 is that seed
// on disk, and earlier ones are negative. A nil folder stays nil.
func (d *Dir) From(firstSeed int) *Dir {
	if d == nil {
		return nil
	}
	return &Dir{Path: d.Path, firstSeed: firstSeed, dirState: d.dirState}
}

// Refresh makes later reads see the pieces that have been written since the subfolders were listed.
func (d *Dir) Refresh() {
	d.mu.Lock()
	defer d.mu.Unlock()
	clear(d.listed)
}

// Writing reports whether a file is being written just now.
func (d *Dir) Writing() bool { return d.writing.Load() > 0 }

// Damaged lists the files that were found not to match their checksums.
func (d *Dir) Damaged() []string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.damaged
}

// HasWork reports whether any seed was ever computed in the folder.
func (d *Dir) HasWork() bool { return d.hasPieces(Policies, Scores, checkpoints) }

// IsEmpty reports whether nothing at all has been computed: no seed, and no optimum.
func (d *Dir) IsEmpty() bool { return !d.HasWork() && !d.hasPieces(Optima) }

func (d *Dir) hasPieces(subs ...string) bool {
	for _, sub := range subs {
		entries, _ := readDir(filepath.Join(d.Path, sub))
		if slices.ContainsFunc(entries, func(e os.DirEntry) bool { return pieceName.MatchString(e.Name()) }) {
			return true
		}
	}
	return false
}

// list returns the pieces that a key had when the subfolder was first listed.
func (d *Dir) list(sub, key string) ([]string, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.asked[key] = true
	if d.listed[sub] == nil {
		entries, err := readDir(filepath.Join(d.Path, sub))
		if err != nil && !absent(err) {
			return nil, err
		}
		d.listed[sub] = map[string][]string{}
		for _, entry := range entries {
			if parts := pieceName.FindStringSubmatch(entry.Name()); parts != nil {
				d.listed[sub][parts[1]] = append(d.listed[sub][parts[1]], filepath.Join(d.Path, sub, entry.Name()))
			}
		}
	}
	return d.listed[sub][key], nil
}

// verify checks a piece against the checksum in its name. It reports false for one that
// another process has removed, but does not call that damaged.
func (d *Dir) verify(path string) (bool, error) {
	switch sum, err := Sum(path); {
	case gone(err):
		return false, nil
	case err != nil:
		return false, err
	case !strings.HasPrefix(sum, pieceName.FindStringSubmatch(filepath.Base(path))[2]):
		return false, d.Discard(path)
	}
	return true, nil
}

// Discard names a file as damaged. A writer also moves it out of the way. It is
// never deleted, since the damage may be somebody's edit.
func (d *Dir) Discard(path string) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.damaged = append(d.damaged, path)
	if d.lock == nil {
		d.notice(path + " is damaged")
		return nil
	}
	aside, err := d.moveAside(path)
	if err == nil {
		d.notice(fmt.Sprintf("%s is damaged or was edited; it is moved to %s, and made again", path, aside))
	}
	return err
}

// moveAside returns the new folder that a file is now in.
func (d *Dir) moveAside(path string) (string, error) {
	aside := filepath.Join(d.Path, setAside, rand.Text()[:8], filepath.Base(path))
	if err := os.MkdirAll(filepath.Dir(aside), 0o777); err != nil {
		return "", d.unwritable(aside, err)
	}
	if err := os.Rename(path, aside); err != nil && !absent(err) {
		return "", d.unwritable(aside, err)
	}
	return filepath.Dir(aside), nil
}

func (d *Dir) unwritable(path string, err error) error {
	return fmt.Errorf("cannot write to %s: %w; make room there or allow writing", filepath.Dir(path), cause(err))
}

// put writes a file, whose name within the folder may depend on its checksum.
func (d *Dir) put(name func(sum string) string, write Writer) (string, error) {
	d.writing.Add(1)
	defer d.writing.Add(-1)
	drafts := d.Path
	if d.lock != nil {
		drafts = d.lock.drafts
	}
	draft, err := writeDraft(drafts, write)
	path := filepath.Join(d.Path, name(draft.sum))
	if err == nil {
		err = draft.publish(path)
	}
	if err != nil {
		return "", d.unwritable(path, err)
	}
	return path, nil
}

// Put replaces one of the folder's files in one step.
func (d *Dir) Put(name string, write Writer) error {
	_, err := d.put(func(string) string { return name }, write)
	return err
}

func (d *Dir) putPiece(sub, stem, extension string, write Writer) (string, error) {
	return d.put(func(sum string) string {
		return filepath.Join(sub, fmt.Sprintf("%s.%.*s.%s", stem, sumDigits, sum, extension))
	}, write)
}

// InputName is where the folder keeps its copy of a file that the study reads.
func InputName(path, sum string) string {
	return fmt.Sprintf("%s/%.*s/%s", inputs, sumDigits, sum, filepath.Base(path))
}

// KeepInput copies a file, or a folder of price files, into the folder, unless an intact copy is there.
func (d *Dir) KeepInput(path, sum string) error {
	if prices.IsFolder(path) {
		return d.keepFolder(InputName(path, sum), path, sum)
	}
	return d.keepFile(InputName(path, sum), path, sum)
}

func (d *Dir) keepFile(name, path, sum string) error {
	kept := filepath.Join(d.Path, name)
	if there, err := Sum(kept); err == nil && there == sum {
		return nil
	} else if err == nil {
		if err := d.Discard(kept); err != nil {
			return err
		}
	}
	if err := d.Put(name, copyOf(path)); err != nil {
		return err
	}
	return checkCopy(kept, path, sum)
}

func checkCopy(kept, path, sum string) error {
	if there, err := Sum(kept); err != nil || there == sum {
		return err
	}
	return fmt.Errorf("%s changed while it was being read", path)
}
