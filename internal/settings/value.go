package settings

import (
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
		return k.set(&yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text})
	}
	return k.set(parseText(text))
}

// parseText reads one YAML value. What is not YAML, or is past the limits of a
// config, stays text, which the key then refuses in its own words.
func parseText(text string) *yaml.Node {
	var document yaml.Node
	err := yaml.Unmarshal([]byte(text), &document)
	if err != nil || len(document.Content) == 0 || checkShape(document.Content[0]) != nil {
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
	}
	return document.Content[0]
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
	if k.isMapping() {
		return parseMapping(node)
	}
	switch k.field.Kind() {
	case reflect.Bool:
		return parseBool(node)
	case reflect.Int:
		return k.parseInt(node)
	case reflect.Float64:
		return k.parseFloat(node)
	case reflect.Slice:
		return k.parseList(node)
	}
	if node.Kind != yaml.ScalarNode {
		return nil, fmt.Errorf("%s is not text", describe(node))
	}
	if len(k.choices) > 0 && !slices.Contains(k.choices, node.Value) {
		return nil, fmt.Errorf("%q is unknown%s", node.Value, suggest(node.Value, k.choices))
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

func (k Key) parseList(node *yaml.Node) (any, error) {
	if node.Kind != yaml.SequenceNode {
		return nil, fmt.Errorf("%s is not a list in square brackets", describe(node))
	}
	if !k.length.holds(float64(len(node.Content))) {
		return nil, fmt.Errorf("the list has %d entries", len(node.Content))
	}
	if k.isWords() {
		return parseWords(node.Content)
	}
	list := make([]int, len(node.Content))
	for i, entry := range node.Content {
		var err error
		if list[i], err = k.parseInt(resolve(entry)); err != nil {
			return nil, err
		}
	}
	return list, nil
}

func parseWords(entries []*yaml.Node) (words []string, err error) {
	for _, entry := range entries {
		if entry = resolve(entry); entry.Kind != yaml.ScalarNode || isNull(entry) {
			return nil, fmt.Errorf("%s is not text", describe(entry))
		}
		words = append(words, entry.Value)
	}
	return words, nil
}

// Node is the key's present value, for writing a config.
func (k Key) Node() *yaml.Node {
	if k.field.Kind() == reflect.String {
		return Text(k.Value())
	}
	return parseText(k.Value())
}

// Node reads a value as a flag would give it, for writing a config.
func Node(text string) *yaml.Node { return parseText(text) }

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
// and whether that is few enough for a slip of the hand.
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
