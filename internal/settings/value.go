package settings

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v3"
)

// Set sets a key from a flag, a variable or a tag. Text keys take it as it
// stands, and the others read it as YAML.
func (k Key) Set(text string) error {
	if k.field.Kind() == reflect.String {
		return k.set(plainText(text))
	}
	return k.set(Node(text))
}

// Node reads one YAML value, as a flag would give it. What is not YAML, or is past
// the limits of a config, stays text, so that the key can say what it allows instead.
func Node(text string) *yaml.Node {
	var document yaml.Node
	err := yaml.Unmarshal([]byte(text), &document)
	if err != nil || len(document.Content) == 0 || checkShape(document.Content[0]) != nil {
		return plainText(text)
	}
	return document.Content[0]
}

func plainText(text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
}

func (k Key) set(node *yaml.Node) error {
	value, err := k.parse(resolve(node))
	if err != nil {
		return fmt.Errorf("%w; allowed: %s", err, k.Allowed())
	}
	k.field.Set(reflect.ValueOf(value))
	return nil
}

func (k Key) parse(node *yaml.Node) (any, error) {
	if isNull(node) {
		return nil, errors.New("no value is given")
	}
	switch k.field.Interface().(type) {
	case json.RawMessage:
		return parseMapping(node)
	case bool:
		return parseBool(node)
	case int:
		return k.parseInt(node)
	case float64:
		return k.parseFloat(node)
	case []int:
		return parseList(k, node, k.parseInt)
	case []string:
		if k.bare && node.Kind == yaml.ScalarNode {
			node = splitAtCommas(node.Value)
		}
		return parseList(k, node, k.parseText)
	}
	return k.parseText(node)
}

func splitAtCommas(text string) *yaml.Node {
	list := &yaml.Node{Kind: yaml.SequenceNode}
	for entry := range strings.SplitSeq(text, ",") {
		list.Content = append(list.Content, plainText(strings.TrimSpace(entry)))
	}
	return list
}

func (k Key) parseText(node *yaml.Node) (string, error) {
	if node.Kind != yaml.ScalarNode || isNull(node) {
		return "", fmt.Errorf("%s is not text", describe(node))
	}
	if len(k.choices) > 0 && !slices.Contains(k.choices, node.Value) {
		return "", fmt.Errorf("%q is unknown%s", node.Value, suggest(node.Value, k.choices))
	}
	return node.Value, nil
}

func parseBool(node *yaml.Node) (bool, error) {
	var b *bool
	unquoted := yaml.Node{Kind: yaml.ScalarNode, Value: node.Value}
	if err := unquoted.Decode(&b); err != nil || b == nil {
		return false, fmt.Errorf("%s is not a truth value", describe(node))
	}
	return *b, nil
}

// parseFloat reads the digits itself, since YAML takes 010 for eight.
func (k Key) parseFloat(node *yaml.Node) (float64, error) {
	x, err := strconv.ParseFloat(node.Value, 64)
	if err != nil && !errors.Is(err, strconv.ErrRange) || math.IsNaN(x) {
		return 0, fmt.Errorf("%s is not a number", describe(node))
	}
	if !k.values.holds(x) {
		return 0, fmt.Errorf("%s is out of range", node.Value)
	}
	return x, nil
}

func (k Key) parseInt(node *yaml.Node) (int, error) {
	x, err := k.parseFloat(node)
	if err == nil && x != math.Trunc(x) {
		err = fmt.Errorf("%s is not a whole number", node.Value)
	}
	return int(x), err
}

func parseList[T any](k Key, node *yaml.Node, parse func(*yaml.Node) (T, error)) ([]T, error) {
	if node.Kind != yaml.SequenceNode {
		return nil, fmt.Errorf("%s is not a list in square brackets", describe(node))
	}
	if !k.length.holds(float64(len(node.Content))) {
		return nil, fmt.Errorf("the list has %d entries", len(node.Content))
	}
	return parseEach(node.Content, parse)
}

func parseEach[T any](nodes []*yaml.Node, parse func(*yaml.Node) (T, error)) (list []T, err error) {
	list = make([]T, len(nodes))
	for i, node := range nodes {
		if list[i], err = parse(resolve(node)); err != nil {
			return nil, err
		}
	}
	return list, nil
}

// Node is the key's present value, for writing a config.
func (k Key) Node() *yaml.Node {
	if k.field.Kind() == reflect.String {
		return Text(k.Value())
	}
	return Node(k.Value())
}

// Text is a YAML string, quoted where it would be read as something else.
func Text(s string) *yaml.Node {
	node := new(yaml.Node)
	node.SetString(s)
	return node
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }

func describe(node *yaml.Node) string {
	switch node.Kind {
	case yaml.SequenceNode:
		return "a list"
	case yaml.MappingNode:
		return "a mapping"
	}
	return strconv.Quote(node.Value)
}

// nearest returns the candidate that takes the fewest edits to reach from word,
// and whether that is few enough for a typing mistake.
func nearest(word string, candidates []string) (best string, near bool) {
	const longest = 200 // bounds the quadratic comparison
	word = strings.ToLower(word[:min(len(word), longest)])
	least := math.MaxInt
	for _, c := range candidates {
		if d := levenshtein.ComputeDistance(word, strings.ToLower(c)); d < least {
			best, least = c, d
		}
	}
	return best, least <= 2 && least < len(word) || least <= len(word)/3
}

func suggest(word string, candidates []string) string {
	if best, near := nearest(word, candidates); near {
		return fmt.Sprintf(" (did you mean %s?)", best)
	}
	return ""
}
