package store

import (
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
)

// What belongs to no seed is kept as JSON. Like a piece, such a file is named by its checksum and never changes.

const logKey = "command"

// Log adds an entry to the folder's log.
func (d *Dir) Log(entry any) error { return d.PutJSON(logs, logKey, entry) }

// ReadLog returns the entries of a folder's log.
func ReadLog[T any](d *Dir) ([]T, error) { return ReadJSON[T](d, logs, logKey) }

// PutJSON adds a value to those that a subfolder has under a key. Its file names the shard that wrote it.
func (d *Dir) PutJSON(sub, key string, value any) error {
	write := func(w io.Writer) error { return json.NewEncoder(w).Encode(value) }
	_, err := d.putPiece(sub, key+"."+filepath.Base(d.lock.drafts), "json", write)
	return err
}

// ReadJSON returns the intact values that a subfolder has under a key, in the order of their files' names.
func ReadJSON[T any](d *Dir, sub, key string) ([]T, error) {
	paths, err := d.list(sub, key)
	if err != nil {
		return nil, err
	}
	var values []T
	for _, path := range paths {
		if ok, err := d.verify(path); err != nil {
			return nil, err
		} else if !ok {
			continue
		}
		var value T
		text, err := ReadFile(path)
		if err == nil {
			err = json.Unmarshal(text, &value)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		values = append(values, value)
	}
	return values, nil
}
