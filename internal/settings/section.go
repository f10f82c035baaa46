package settings

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A Section is one mapping of a config, seen through all the layers.
type Section struct {
	source  *Source
	path    string
	origin  string
	written map[string]*value
	read    []string // keys that Word has taken
}

func (s *Source) section(path string, v value) (*Section, error) {
	section := &Section{source: s, path: path, origin: v.origin, written: map[string]*value{}}
	node := v.yaml()
	if isNull(node) {
		return section, nil
	}
	if node.Kind != yaml.MappingNode {
		return nil, fmt.Errorf("%s: %s: %s is not a mapping; allowed: keys with values, as in {key: value}",
			v.origin, cmp.Or(path, "the config"), describe(node))
	}
	nodes, err := entries(node)
	if repeated, ok := errors.AsType[repeatedKey](err); ok {
		return nil, fmt.Errorf("%s: %s: the key is given twice; keep one", s.part(v, repeated.key).origin, join(path, repeated.key.Value))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %s: %w", v.origin, cmp.Or(path, "the config"), err)
	}
	for key, entry := range nodes {
		section.written[key] = s.part(v, entry)
	}
	return section, nil
}

// part is a node within whole.
func (s *Source) part(whole value, node *yaml.Node) *value {
	if whole.layer == fromFile {
		whole.origin = s.at(node)
	}
	return &value{node: node, origin: whole.origin, layer: whole.layer}
}

func (s *Section) lookup(key string) (value, bool) {
	return s.source.lookup(join(s.path, key), s.written[key])
}

// lookupBranch is lookup for a key that holds a mapping or a list. A variable that
// holds a path in its place, as SHOAL_DATA may, is another program's.
func (s *Section) lookupBranch(key string) (value, bool) {
	v, ok := s.lookup(key)
	foreign := v.layer == fromVariable && v.node == nil && filepath.IsAbs(v.text)
	switch {
	case !foreign:
		return v, ok
	case s.written[key] == nil:
		return value{}, false
	}
	return *s.written[key], true
}

// Folder is the absolute path of the folder that the config is in.
func (s *Section) Folder() (string, error) { return filepath.Abs(filepath.Dir(s.source.file)) }

// Errorf returns an error about a key that says where its value came from.
func (s *Section) Errorf(key, format string, args ...any) error {
	origin := s.origin
	if v, ok := s.lookup(key); ok {
		origin = v.origin
	}
	return fmt.Errorf("%s: %s: %w", origin, join(s.path, key), fmt.Errorf(format, args...))
}

// Word returns the text of a key that decides which other keys there are, or
// the fallback if it is not given.
func (s *Section) Word(key, fallback string) (string, error) {
	s.read = append(s.read, key)
	v, ok := s.lookup(key)
	switch {
	case !ok:
		return fallback, nil
	case v.node == nil:
		return v.text, nil
	case v.yaml().Kind != yaml.ScalarNode:
		return "", s.Errorf(key, "%s is not text; allowed: one word", describe(v.yaml()))
	}
	return v.yaml().Value, nil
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
			return fmt.Errorf("%s: %s: unknown key%s; allowed: %s",
				s.written[name].origin, join(s.path, name), suggest(name, allowed), strings.Join(allowed, ", "))
		}
	}
	for _, k := range keys {
		var err error
		switch v, ok := s.lookup(k.Name); {
		case ok && v.node == nil:
			err = k.Set(v.text)
		case ok:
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
	v, _ := s.branch(key, "{}")
	return s.source.section(join(s.path, key), v)
}

func (s *Section) branch(key, fallback string) (value, bool) {
	s.source.sections = append(s.source.sections, Variable(join(s.path, key)+"."))
	if v, ok := s.lookupBranch(key); ok {
		return v, true
	}
	return value{text: fallback, origin: s.origin, layer: fromVariable}, false
}

// List returns the mappings listed under a key: at least one, and at most limit.
// If the key is not given, they are read from the YAML text fallback. In full
// keys an entry goes by the first of the nameKeys that it has, and two entries
// may not go by one name, whatever its case.
func (s *Section) List(key, fallback string, limit int, nameKeys ...string) ([]*Section, error) {
	list, v, err := s.sequence(key, fallback, limit, "mappings")
	if err != nil {
		return nil, err
	}
	var entries []*Section
	for i, node := range list {
		path := fmt.Sprintf("%s[%d]", join(s.path, key), i)
		if name := entryName(resolve(node), nameKeys); name != "" {
			path = join(s.path, key) + "." + name
		}
		entry, err := s.source.section(path, *s.source.part(v, node))
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(entries, func(e *Section) bool { return strings.EqualFold(e.path, path) }) {
			return nil, fmt.Errorf("%s: %s: duplicate name; give each entry of %s a name of its own", entry.origin, path, key)
		}
		entries = append(entries, entry)
	}
	return entries, nil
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
