package settings

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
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

// A Source layers flags over SHOAL_* variables over one YAML file. Viper chooses among them.
//
// Viper does not parse the file, since it would drop the lines that errors give, lower the
// case of keys, and read the name 1.10 as a number. It is handed the file's YAML nodes.
type Source struct {
	file      string
	root      *yaml.Node
	overrides []Override
	sealed    bool
	layers    *viper.Viper
	known     []string // every full key that was looked up
	sections  []string // the variable prefixes of the sections among them
	refused   []string // those among them that the study must not have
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
		layers.Set(o.Key, &value{text: o.Value, origin: o.Flag, layer: fromFlag})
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
func (s *Source) Overridden(key string) bool { return s.With().lookup(key, nil, true) != nil }

func parseDocument(text []byte) (*yaml.Node, error) {
	var root *yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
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
	return s.section("", &value{node: s.root, origin: s.at(s.root), layer: fromFile})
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
	fromDefault layer = iota
	fromFile
	fromVariable
	fromFlag
)

func (v *value) yaml() *yaml.Node {
	if v.node == nil {
		return Node(v.text)
	}
	return resolve(v.node)
}

// errorf returns an error that starts with the value's origin and its full key.
func (v *value) errorf(key, format string, args ...any) error {
	return fmt.Errorf("%s: %s: %w", v.origin, cmp.Or(key, "the config"), fmt.Errorf(format, args...))
}

// lookup returns the value of a full key from the highest layer that has one, or nil.
// Written is the key's entry in the enclosing mapping, if it has one.
func (s *Source) lookup(key string, written *value, useVariable bool) *value {
	s.known = append(s.known, key)
	s.layers.SetDefault(key, written)
	withinFlag := written != nil && written.layer == fromFlag // and so beats a variable
	if useVariable && !s.sealed && !withinFlag {
		s.layers.MustBindEnv(key, Variable(key))
	}
	if v, ok := s.layers.Get(key).(*value); ok {
		return v
	}
	return &value{text: s.layers.GetString(key), origin: Variable(key), layer: fromVariable}
}

func (s *Source) at(node *yaml.Node) string { return fmt.Sprintf("%s:%d", s.file, node.Line) }

// Unused reports a flag or variable that set nothing. Call it after decoding.
// Keys that the other sources looked up count as used.
func (s *Source) Unused(others ...*Source) error {
	for _, other := range others {
		s.known = append(s.known, other.known...)
		s.sections = append(s.sections, other.sections...)
	}
	for _, o := range s.overrides {
		if !slices.ContainsFunc(s.known, func(k string) bool { return strings.EqualFold(k, o.Key) }) {
			return fmt.Errorf("%s: %s: %s", o.Flag, o.Key, s.unknownOverride(o.Key))
		}
	}
	if s.sealed {
		return nil
	}
	return s.checkVariables()
}
