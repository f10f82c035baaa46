package study

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shoal-rl/shoal/study/internal/store"
	"github.com/shoal-rl/shoal/study/results"
)

// This file decides what a folder does when a file that its study reads has changed, as a
// price file does each day. Unfinished work goes on from the folder's copy. A finished study
// is run again on the file, and its results are kept as an earlier run.

// contentName stands for a file in a study's settings.
func contentName(path, sum string) string {
	return fmt.Sprintf("%s (sha256 %.16s)", filepath.Base(path), sum)
}

// verifiedCopy returns the absolute path of a folder's copy of a file, having checked its content.
func verifiedCopy(dir, path, sum string) (string, error) {
	kept, err := filepath.Abs(filepath.Join(dir, store.InputName(path, sum)))
	if err != nil {
		return "", err
	}
	if there, err := store.Sum(kept); err != nil || there != sum {
		return "", fmt.Errorf("%s is missing or %w", kept, ErrDamaged)
	}
	return kept, nil
}

// unfinished reports whether the folder holds unfinished work: a study that has begun, or this very one in a queue.
func (m *manifest) unfinished(dir string, c *Config) bool {
	return (m.Settings != nil || m.describes(c)) && !m.merged(dir)
}

func (m *manifest) describes(c *Config) bool {
	var text strings.Builder
	return c.WriteYAML(&text) == nil && text.String() == m.Config
}

// chooseInputs returns a validated config that reads the folder's copy of each file that has changed
// under unfinished work, and where those copies came from. Such a file need not even be readable.
func (m *manifest) chooseInputs(dir string, c *Config) (chosen *Config, originals map[string]string, err error) {
	sums := map[string]string{}  // of the user's files that are read
	moves := map[string]string{} // from a user's file to its copy
	originals = map[string]string{}
	for _, path := range c.files() {
		sums[path], _ = store.Sum(path) // validation says what is wrong with the file
		if m.Inputs[path] == "" || m.Inputs[path] == sums[path] || !m.unfinished(dir, c) {
			continue
		}
		kept, err := verifiedCopy(dir, path, m.Inputs[path])
		if err != nil {
			return nil, nil, fmt.Errorf("%s has changed since the work in %s began, and %w; restore either, or %s",
				path, dir, err, chooseAnother)
		}
		moves[path] = kept
		originals[kept] = path
		delete(sums, path)
	}
	if c, err = c.moveFiles(moves); err != nil {
		return nil, nil, err
	}
	if err := c.Validate(); err != nil {
		return nil, nil, err
	}
	for path, before := range sums {
		if after, err := store.Sum(path); err == nil && after != before {
			return nil, nil, fmt.Errorf("%s changed while it was being read; try again", path)
		}
	}
	return c, originals, nil
}

// changedInputs returns the folder's checksum of each file that now has another.
func (m *manifest) changedInputs(now map[string]string) map[string]string {
	changed := map[string]string{}
	for path, sum := range now {
		if before := m.Inputs[path]; before != "" && before != sum {
			changed[path] = before
		}
	}
	return changed
}

// supersededIn returns the checksum of each file that some settings name by its earlier content.
func (m *manifest) supersededIn(settings map[string]results.Values) map[string]string {
	names := func(sum string) bool {
		for _, values := range settings {
			if strings.Contains(values.String(), fmt.Sprintf("(sha256 %.16s)", sum)) {
				return true
			}
		}
		return false
	}
	found := map[string]string{}
	for path, sum := range m.Superseded {
		if names(sum) && !names(m.Inputs[path]) {
			found[path] = sum
		}
	}
	return found
}

// withLatestInputs returns settings as they would be with the files' present content.
func (m *manifest) withLatestInputs(settings map[string]results.Values) map[string]results.Values {
	names := map[string]string{}
	for path, sum := range m.supersededIn(settings) {
		names[contentName(path, sum)] = contentName(path, m.Inputs[path])
	}
	rename := replacer(names)
	renewed := maps.Clone(settings)
	for key, values := range settings {
		renewed[key] = slices.Clone(values)
		for i, value := range values {
			renewed[key][i] = rename.Replace(value)
		}
	}
	return renewed
}
