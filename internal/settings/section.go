package settings

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A Section is one mapping of a config, seen through all the layers.
type Section struct {
	source  *Source
	path    string
	whole   *value
	written map[string]*value
	read    []string // keys that Word has taken
}

func (s *Source) section(path string, v *value) (*Section, error) {
	section := &Section{source: s, path: path, whole: v, written: map[string]*value{}}
	node := v.yaml()
	if isNull(node) {
		return section, nil
	}
	if node.Kind != yaml.MappingNode {
		return nil, v.errorf(path, "%s is not a mapping; allowed: keys with values, as in {key: value}", describe(node))
	}
	nodes, err := entries(node)
	if repeated, ok := errors.AsType[repeatedKey](err); ok {
		return nil, s.part(v, repeated.key).errorf(join(path, repeated.key.Value), "the key is given twice; keep one")
	}
	if err != nil {
		return nil, v.errorf(path, "%w", err)
	}
	for key, entry := range nodes {
		section.written[key] = s.part(v, entry)
	}
	return section, nil
}

// part returns the value of a node within another value.
func (s *Source) part(whole *value, node *yaml.Node) *value {
	part := &value{node: node, origin: whole.origin, layer: whole.layer}
	if whole.layer == fromFile {
		part.origin = s.at(node)
	}
	return part
}

func (s *Section) lookup(key string) *value {
	return s.source.lookup(join(s.path, key), s.written[key], true)
}

// lookupBranch is lookup for a key that holds a mapping or a list. It ignores a variable
// that holds an absolute path, as SHOAL_DATA may, since that is meant for another program.
func (s *Section) lookupBranch(key string) *value {
	full := join(s.path, key)
	return s.source.lookup(full, s.written[key], !filepath.IsAbs(os.Getenv(Variable(full))))
}

// Folder is the absolute path of the folder that the config is in.
func (s *Section) Folder() (string, error) { return filepath.Abs(filepath.Dir(s.source.file)) }

// Errorf returns an error about a key that says where its value came from.
func (s *Section) Errorf(key, format string, args ...any) error {
	return cmp.Or(s.lookup(key), s.whole).errorf(join(s.path, key), format, args...)
}

// Word returns the text of a key that decides which other keys there are, or
// the fallback if it is not given.
func (s *Section) Word(key, fallback string) (string, error) {
	s.read = append(s.read, key)
	switch v := s.lookup(key); {
	case v == nil:
		return fallback, nil
	case v.node == nil:
		return v.text, nil
	case v.yaml().Kind != yaml.ScalarNode:
		return "", s.Errorf(key, "%s is not text; allowed: one word", describe(v.yaml()))
	default:
		return v.yaml().Value, nil
	}
}

// Decode sets the keys that are given, and leaves the others as they are. Any
// key that belongs neither to the structs nor to the named children is an error.
func (s *Section) Decode(children []string, structs ...any) error {
	keys := Keys(structs...)
	allowed := slices.Clone(s.read)
	for _, k := range keys {
		allowed = append(allowed, k.Name)
	}
	allowed = append(allowed, children...)
	for _, name := range slices.Sorted(maps.Keys(s.written)) {
		if !slices.Contains(allowed, name) {
			return s.written[name].errorf(join(s.path, name), "%s", UnknownKey(s.path, name, allowed))
		}
	}
	for _, k := range keys {
		var err error
		switch v := s.lookup(k.Name); {
		case v == nil:
		case v.node == nil:
			err = k.Set(v.text)
		default:
			err = k.set(v.node)
		}
		if err != nil {
			return s.Errorf(k.Name, "%w", err)
		}
	}
	return nil
}

// Child returns the mapping under a key, which is empty if it is not given.
func (s *Section) Child(key string) (*Section, error) {
	return s.source.section(join(s.path, key), s.branch(key, "{}"))
}

// branch returns the mapping or list under a key, or else the YAML text fallback.
func (s *Section) branch(key, fallback string) *value {
	s.source.sections = append(s.source.sections, Variable(join(s.path, key)+"."))
	return cmp.Or(s.lookupBranch(key), &value{text: fallback, origin: s.whole.origin, layer: fromDefault})
}

// List returns the mappings listed under a key: at least one, and at most limit.
// If the key is not given, they are read from the YAML text fallback. In full
// keys an entry is named by the first of the nameKeys that it has. Names must
// differ in more than case.
func (s *Section) List(key, fallback string, limit int, nameKeys ...string) ([]*Section, error) {
	list, v, err := s.sequence(key, fallback, limit, "mappings")
	if err != nil {
		return nil, err
	}
	var sections []*Section
	for i, node := range list {
		path := fmt.Sprintf("%s[%d]", join(s.path, key), i)
		if name := entryName(resolve(node), nameKeys); name != "" {
			path = join(s.path, key) + "." + name
		}
		entry, err := s.source.section(path, s.source.part(v, node))
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(sections, func(e *Section) bool { return strings.EqualFold(e.path, path) }) {
			return nil, entry.whole.errorf(path, "duplicate name; give each entry of %s a name of its own", key)
		}
		sections = append(sections, entry)
	}
	return sections, nil
}

func entryName(entry *yaml.Node, nameKeys []string) string {
	if entry.Kind != yaml.MappingNode {
		return ""
	}
	nodes, _ := entries(entry) // the entry's section will report the error, by this name
	for _, key := range nameKeys {
		if node, ok := nodes[key]; ok {
			return resolve(node).Value
		}
	}
	return ""
}
