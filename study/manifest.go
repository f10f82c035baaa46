package study

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"go.yaml.in/yaml/v3"

	"github.com/shoal-rl/shoal/internal/settings"
	"github.com/shoal-rl/shoal/study/internal/protocol"
	"github.com/shoal-rl/shoal/study/internal/store"
	"github.com/shoal-rl/shoal/study/results"
)

const manifestFile = "study.json"

// A manifest is the study that was last begun or announced in a folder, finished or not.
type manifest struct {
	Shards   int                       `json:"shards"`   // 0 unless it is shared
	Settings map[string]results.Values `json:"settings"` // of the last study that did begin; see Announce
	Kinds    map[string][]string       `json:"kinds"`    // see jobKeys
	Inputs   map[string]string         `json:"inputs"`   // the SHA-256 of each file, by the path that it was read from
	// Superseded has the SHA-256 that a file had before it last changed under a finished study.
	Superseded map[string]string `json:"superseded,omitempty"`
	// Origins describe the policies that agents go on from. The subfolder starts has their weights.
	Origins []*protocol.Origin `json:"origins,omitempty"`
	Config  string             `json:"config"`
}

// An envelope is a manifest with its checksum in one file, so that one rename replaces both.
type envelope struct {
	Program string          `json:"program"`
	Format  int             `json:"format"`
	Sum     string          `json:"sha256"` // of Study without its white space
	Study   json.RawMessage `json:"study"`
}

// ErrDamaged is wrapped by the error for a file of a run folder that does not match its checksum.
var ErrDamaged = errors.New("damaged")

func readManifest(dir string) (*manifest, error) {
	path := filepath.Join(dir, manifestFile)
	text, err := store.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var (
		e       envelope
		m       manifest
		compact bytes.Buffer
	)
	err = json.Unmarshal(text, &e)
	if newer := results.CheckFormat(dir, e.Program, e.Format); newer != nil {
		return nil, newer
	}
	err = cmp.Or(err, json.Compact(&compact, e.Study), json.Unmarshal(e.Study, &m))
	if err != nil || e.Program != results.Program || e.Sum != checksum(compact.Bytes()) {
		return nil, fmt.Errorf("%s is %w", path, ErrDamaged)
	}
	return &m, nil
}

func checksum(text []byte) string { return fmt.Sprintf("%x", sha256.Sum256(text)) }

// write saves the manifest, unless the file has that text already, as it does for all shards but the first.
func (m *manifest) write(dir *store.Dir) error {
	study, err := json.Marshal(m)
	if err != nil {
		return err
	}
	text, err := json.MarshalIndent(envelope{results.Program, results.Format, checksum(study), study}, "", "  ")
	if err != nil {
		return err
	}
	text = append(text, '\n')
	if old, _ := os.ReadFile(filepath.Join(dir.Path, manifestFile)); bytes.Equal(old, text) {
		return nil
	}
	return dir.Put(manifestFile, store.Bytes(text))
}

// load reads a config that the folder saved. Its files are the folder's copies with those
// checksums, and no SHOAL_* variable has a say.
func (m *manifest) load(dir, config string, inputs map[string]string) (*runner, error) {
	c, err := decodeSaved(filepath.Join(dir, results.ConfigFile), config)
	if err != nil {
		return nil, err
	}
	c.Place.Out = dir
	c.useOrigins(m.Origins)

	copies, originals := map[string]string{}, map[string]string{}
	for _, path := range c.files() {
		kept, err := verifiedCopy(dir, path, inputs[path])
		if err != nil {
			return nil, fmt.Errorf("%w; run the study again to restore it", err)
		}
		copies[path] = kept
		originals[kept] = path
	}
	if c, err = c.moveFiles(copies); err != nil {
		return nil, err
	}
	if err := c.validateSaved(); err != nil {
		return nil, err
	}
	return newRunner(c, m.Kinds, originals)
}

// validateSaved is [Config.Validate] for a study that a folder holds.
func (c *Config) validateSaved() error {
	s := c.study()
	s.ReadOnly = true
	return c.validate(s)
}

func decodeSaved(file, config string) (*Config, error) {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(config), &document); err != nil {
		return nil, err
	}
	migrateConfig(&document, "")
	text, err := yaml.Marshal(&document)
	if err != nil {
		return nil, err
	}
	source, err := settings.Read(file, bytes.NewReader(text), nil)
	if err != nil {
		return nil, err
	}
	return decodeStudy(source.Sealed(), "")
}
