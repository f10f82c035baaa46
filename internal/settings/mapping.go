package settings

import (
	"encoding/json"
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// parseMapping reads a mapping that another program will make sense of. Its JSON has
// sorted keys, so equal mappings are equal text.
func parseMapping(node *yaml.Node) (json.RawMessage, error) {
	if node.Kind != yaml.MappingNode {
		return nil, fmt.Errorf("%s is not a mapping", describe(node))
	}
	mapping, err := untyped(node)
	if err != nil {
		return nil, err
	}
	text, err := json.Marshal(mapping)
	if err != nil {
		return nil, fmt.Errorf("JSON cannot hold it (%w)", err)
	}
	return text, nil
}

// untyped reads a value whose type no key declares.
func untyped(node *yaml.Node) (any, error) {
	switch node.Kind {
	case yaml.SequenceNode:
		return parseEach(node.Content, untyped)
	case yaml.MappingNode:
		return untypedMapping(node)
	}
	return untypedScalar(node)
}

func untypedMapping(node *yaml.Node) (map[string]any, error) {
	nodes, err := entries(node)
	if err != nil {
		return nil, err
	}
	for i := 0; i < len(node.Content); i += 2 {
		if key := node.Content[i]; key.ShortTag() == "!!int" || key.ShortTag() == "!!float" {
			return nil, fmt.Errorf("JSON cannot hold the number %s as a key", key.Value)
		}
	}
	mapping := map[string]any{}
	for key, entry := range nodes {
		if mapping[key], err = untyped(resolve(entry)); err != nil {
			return nil, err
		}
	}
	return mapping, nil
}

var wholeNumber = regexp.MustCompile(`^[-+]?\d+(_\d+)*$`)

// untypedScalar reads truth values and numbers as typed keys do: no is false, and 010 is ten.
// What is in quotes stays text, 1.0 stays a fraction, and a date stays as it is written.
func untypedScalar(node *yaml.Node) (any, error) {
	if node.Style == 0 { // neither quoted nor tagged
		truth, err := parseBool(node)
		switch {
		case err == nil && len(node.Value) == 1:
			return nil, fmt.Errorf("%s may be a truth value or a letter; write %t or %[1]q", node.Value, truth)
		case err == nil:
			return truth, nil
		case wholeNumber.MatchString(node.Value):
			number, _ := new(big.Int).SetString(strings.ReplaceAll(node.Value, "_", ""), 10)
			return number, nil
		}
	}
	if node.ShortTag() == "!!timestamp" {
		return node.Value, nil
	}
	var value any
	if err := node.Decode(&value); err != nil {
		return nil, err
	}
	if x, ok := value.(float64); ok {
		if text := strconv.FormatFloat(x, 'g', -1, 64); wholeNumber.MatchString(text) {
			return json.Number(text + ".0"), nil
		}
	}
	return value, nil
}
