package settings

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/viper"
	"go.yaml.in/yaml/v3"
)

// An Override sets one key from the command line.
type Override struct {
	Key   string // the full key, with list entries by name: agents.ppo.steps
	Value string
	Flag  string // the flag that gave it, for error messages
}

// A Source layers flags over SHOAL_* variables over one YAML file.
//
// The file's values stay YAML nodes until a key decodes them. That keeps their
// lines for error messages, and the spelling of names such as 1.10 or PPO.
type Source struct {
	file      string
	root      *yaml.Node
	overrides []Override
	sealed    bool
	layers    *viper.Viper
	known     []string // every full key that was looked up
	sections  []string // the variable prefixes of the sections among them
}

// Read parses a YAML document. File is its name in error messages. Of two
// overrides for one key, the later wins.
func Read(file string, r io.Reader, overrides []Override) (*Source, error) {
	text, err := io.ReadAll(io.LimitReader(r, MaxFileSize+1))
	if err != nil {
		return nil, err
	}
	if len(text) > MaxFileSize {
		return nil, fmt.Errorf("%s: a config may be at most %d bytes", file, MaxFileSize)
	}
	root, err := parseDocument(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return (&Source{file: file, root: root}).With(overrides...), nil
}

// With returns a source for the same document, with further overrides that win
// over the others. It has looked nothing up yet.
func (s *Source) With(overrides ...Override) *Source {
	// Names may hold dots, so viper sees full keys as flat.
	layers := viper.NewWithOptions(viper.KeyDelimiter("\x00"))
	overrides = slices.Concat(s.overrides, overrides)
	for _, o := range overrides {
		layers.Set(o.Key, o)
	}
	return &Source{file: s.file, root: s.root, overrides: overrides, sealed: s.sealed, layers: layers}
}

// Sealed returns a source for the same document on which variables have no effect.
func (s *Source) Sealed() *Source {
	sealed := s.With()
	sealed.sealed = true
	return sealed
}

// Overridden reports whether a flag or a variable sets a full key.
func (s *Source) Overridden(key string) bool {
	return slices.ContainsFunc(s.overrides, func(o Override) bool { return strings.EqualFold(o.Key, key) }) || !s.sealed && os.Getenv(Variable(key)) != ""
}

func parseDocument(text []byte) (*yaml.Node, error) {
	var root *yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF) && root == nil:
			return nil, errors.New("the config is empty")
		case errors.Is(err, io.EOF):
			return root, checkShape(root)
		case err != nil:
			return nil, fmt.Errorf("not valid YAML: %s; look for tabs, no-break spaces, open brackets and lines that are not YAML",
				strings.TrimPrefix(err.Error(), "yaml: "))
		case isNull(document.Content[0]):
		case root != nil:
			return nil, fmt.Errorf("a second YAML document starts at line %d; a config holds one", document.Line)
		default:
			root = document.Content[0]
		}
	}
}

// Root returns the top level of the config.
func (s *Source) Root() (*Section, error) {
	return s.section("", value{node: s.root, origin: s.at(s.root)})
}

// A value is what one layer says about a key: a node of a document, or text.
type value struct {
	node   *yaml.Node
	text   string
	origin string // file:line, the variable or the flag
	layer  layer
}

type layer int

const (
	fromFile layer = iota
	fromVariable
	fromFlag
)

func (v value) yaml() *yaml.Node {
	if v.node == nil {
		return parseText(v.text)
	}
	return resolve(v.node)
}

// lookup returns the value of a full key from the highest layer that has one.
// Written is what the enclosing mapping says, if anything.
func (s *Source) lookup(key string, written *value) (value, bool) {
	s.known = append(s.known, key)
	if !s.sealed {
		s.layers.MustBindEnv(key, Variable(key))
	}
	if written != nil {
		s.layers.SetDefault(key, *written)
	}
	switch v := s.layers.Get(key).(type) {
	case Override:
		return value{text: v.Value, origin: v.Flag, layer: fromFlag}, true
	case string:
		if written != nil && written.layer == fromFlag {
			return *written, true // part of a mapping that a flag gave whole
		}
		return value{text: v, origin: Variable(key), layer: fromVariable}, true
	case value:
		return v, true
	}
	return value{}, false
}

func (s *Source) at(node *yaml.Node) string { return fmt.Sprintf("%s:%d", s.file, node.Line) }

// Unused reports a flag or variable that set nothing. Call it after decoding.
// Keys that the other sources looked up count as used.
func (s *Source) Unused(others ...*Source) error {
	for _, other := range others {
		s.known, s.sections = append(s.known, other.known...), append(s.sections, other.sections...)
	}
	for _, o := range s.overrides {
		if !slices.ContainsFunc(s.known, func(k string) bool { return strings.EqualFold(k, o.Key) }) {
			return fmt.Errorf("%s: %s: unknown key%s; allowed: %s", o.Flag, o.Key, suggest(o.Key, s.known), s.siblings(o.Key))
		}
	}
	if s.sealed {
		return nil
	}
	return s.checkVariables()
}

// siblings lists what may follow the longest known part of a wrong key.
func (s *Source) siblings(key string) string {
	prefix := key
	for {
		prefix = prefix[:strings.LastIndex(strings.TrimSuffix(prefix, "."), ".")+1]
		var next []string
		for _, k := range s.known {
			if rest, ok := strings.CutPrefix(k, prefix); ok {
				if word, _, _ := strings.Cut(rest, "."); !slices.Contains(next, prefix+word) {
					next = append(next, prefix+word)
				}
			}
		}
		if len(next) > 0 || prefix == "" {
			return strings.Join(next, ", ")
		}
	}
}
