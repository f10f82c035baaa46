package study

import (
	"errors"
	"fmt"
)

// CheckFolder reports why the study's folder would not take its shards. It writes nothing.
func CheckFolder(c *Config) error {
	f, err := PlanFolder(c, Shard{}, nil)
	if err != nil {
		return err
	}
	running := f.dir.Running()
	m, err := readManifest(f.dir.Path)
	if err == nil && running != nil && m.Config != f.manifest.Config {
		return fmt.Errorf("another process is working on %s of another study in %s; wait for it to end, or %s",
			running[0], f.dir.Path, chooseAnother)
	}
	return nil
}

// Announce notes in the study's folder, which must exist, that its shards are queued, and copies
// the files that they will read. [Inspect] and [Merge] then miss the shards even if none ever starts.
// Until one does, the folder takes any study that it took before. Notice is as for [OpenFolder].
func Announce(c *Config, shards int, notice func(sentence string)) error {
	f, err := PlanFolder(c, Shard{Count: shards}, notice)
	if err != nil {
		return err
	}
	_, err = readManifest(f.dir.Path)
	if errors.Is(err, ErrDamaged) || f.dir.Running() != nil {
		return nil // only the process that holds the lock may replace such a manifest
	}
	old, err := currentManifest(f.dir)
	if err != nil {
		return err
	}
	f.manifest.Settings = old.Settings
	return f.begin()
}
