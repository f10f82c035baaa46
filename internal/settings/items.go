package settings

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
)

// An Item is an entry of a list of plain values.
type Item struct {
	Origin string   // where it was given
	Text   string   // as a flag would give it
	Parts  []string // its entries, if it is a list
}

// Has reports whether a key is given, as anything but an empty list.
func (s *Section) Has(key string) bool {
	v := s.lookupBranch(key)
	return v != nil && (v.yaml().Kind != yaml.SequenceNode || len(v.yaml().Content) > 0)
}

// Items returns the list under a key: from 1 to limit entries, each a value or a
// list of values. Errors quote the example of what is allowed.
func (s *Section) Items(key string, limit int, example string) ([]Item, error) {
	list, v, err := s.sequence(key, "", limit, "entries, as in "+example)
	if err != nil {
		return nil, err
	}
	items := make([]Item, len(list))
	for i, node := range list {
		entry := s.source.part(v, node)
		node = entry.yaml()
		item := Item{Origin: entry.origin, Text: node.Value}
		plain := node.Kind == yaml.SequenceNode || node.Kind == yaml.ScalarNode && !isNull(node)
		for _, part := range node.Content {
			item.Parts = append(item.Parts, resolve(part).Value)
			plain = plain && resolve(part).Kind == yaml.ScalarNode
		}
		if !plain {
			return nil, entry.errorf(join(s.path, key), "entry %d is neither a value nor a list of values; allowed: entries as in %s", i+1, example)
		}
		if node.Kind == yaml.SequenceNode {
			item.Text = "[" + strings.Join(item.Parts, ", ") + "]"
		}
		items[i] = item
	}
	return items, nil
}

// sequence returns the entries of the list under a key, and the list's value.
func (s *Section) sequence(key, fallback string, limit int, entries string) ([]*yaml.Node, *value, error) {
	v := s.branch(key, fallback)
	list := v.yaml()
	allowed := fmt.Sprintf("allowed: a list of 1 to %d %s", limit, entries)
	switch {
	case v.layer == fromDefault && fallback == "" || isNull(list):
		return nil, v, s.Errorf(key, "no value is given; %s", allowed)
	case list.Kind != yaml.SequenceNode:
		return nil, v, s.Errorf(key, "%s is not a list; %s", describe(list), allowed)
	case len(list.Content) == 0 || len(list.Content) > limit:
		return nil, v, s.Errorf(key, "the list has %d entries; %s", len(list.Content), allowed)
	}
	return list.Content, v, nil
}
