package study

import "errors"

// CheckFolder reports why the study's folder holds what [OpenFolder] would refuse. It writes nothing.
func CheckFolder(c *Config) error {
	_, err := newFolder(c, Shard{}, nil)
	return err
}

// Announce notes in the study's folder, which must exist, that its shards are queued.
// [Inspect] and [Merge] then miss them even if none ever starts. Until one does, the
// folder takes any study that it took before.
func Announce(c *Config, shards int) error {
	f, err := newFolder(c, Shard{Count: shards}, func(string) {})
	if err != nil {
		return err
	}
	if _, err := readManifest(f.dir.Path); errors.Is(err, ErrDamaged) || f.dir.Running() != nil {
		return nil // the manifest is left to a writer
	}
	old, err := f.readOwn()
	if err != nil {
		return err
	}
	f.manifest.Settings = old.Settings
	return f.begin()
}
