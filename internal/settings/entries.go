package settings

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"
)

// A repeatedKey is the error for the second mention of a key in one mapping.
type repeatedKey struct{ key *yaml.Node }

func (r repeatedKey) Error() string { return fmt.Sprintf("the key %s is given twice", r.key.Value) }

// entries returns the values of a mapping by their keys, with merge keys followed. The YAML
// library would do that too, but compares every key with every other. A repeated key is
// an error, beside which the other entries are still returned.
func entries(mapping *yaml.Node) (map[string]*yaml.Node, error) {
	own := map[string]*yaml.Node{}
	var (
		merged []*yaml.Node
		err    error
	)
	for pair := range slices.Chunk(mapping.Content, 2) {
		key, value := resolve(pair[0]), resolve(pair[1])
		switch {
		case key.Kind != yaml.ScalarNode:
			return nil, fmt.Errorf("%s cannot be a key", describe(key))
		case key.ShortTag() == "!!merge" && value.Kind == yaml.SequenceNode:
			merged = append(merged, value.Content...)
		case key.ShortTag() == "!!merge":
			merged = append(merged, value)
		case own[key.Value] == nil:
			own[key.Value] = pair[1]
		case err == nil:
			err = repeatedKey{key}
		}
	}
	if err != nil || merged == nil {
		return own, err
	}

	// An earlier merge wins over a later one, and the mapping's own keys over both.
	all := map[string]*yaml.Node{}
	for _, node := range slices.Backward(merged) {
		if resolve(node).Kind != yaml.MappingNode {
			return nil, errors.New("<< merges only mappings")
		}
		inherited, err := entries(resolve(node))
		if err != nil {
			return nil, err
		}
		maps.Copy(all, inherited)
	}
	maps.Copy(all, own)
	return all, nil
}
