package study

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/settings"
	"github.com/shoal-rl/shoal/study/internal/store"
	"github.com/shoal-rl/shoal/study/results"
	"github.com/shoal-rl/shoal/supervised"
)

// A keyring names a study's work by all that the work depends on.
type keyring struct {
	precision graph.Precision
	sums      map[string]string // of the files that the study reads, by path
	originals map[string]string // where each of a folder's copies that the study reads came from
	byContent *strings.Replacer
	// kinds has the keys that each kind had when the folder first met it. A key that
	// a later version adds counts only away from its implied value, so saved work stays valid.
	kinds map[string][]string
	about map[string]string // what each job's key stands for
}

func newKeyring(c *Config, kinds map[string][]string) (*keyring, error) {
	k := &keyring{precision: c.precision(), sums: map[string]string{}, kinds: map[string][]string{}, about: map[string]string{}}
	maps.Copy(k.kinds, kinds)
	names := map[string]string{}
	for _, point := range c.points() {
		for _, s := range point.sections() {
			if kind := kindOf(s.settings); k.kinds[kind] == nil {
				k.kinds[kind] = []string{}
				for _, key := range settings.Keys(s.settings) {
					k.kinds[kind] = append(k.kinds[kind], key.Name)
				}
			}
			reader, ok := s.settings.(FileReader)
			if !ok {
				continue
			}
			for _, path := range reader.Files() {
				if k.sums[path] != "" {
					continue
				}
				sum, err := store.Sum(path)
				if err != nil {
					return nil, fmt.Errorf("%s: %w", s.path, err)
				}
				k.sums[path], names[path] = sum, contentName(path, sum)
			}
		}
	}
	k.byContent = replacer(names)
	return k, nil
}

// inputs returns the checksum of each file that the study reads, by the path that the user gave.
func (k *keyring) inputs() map[string]string {
	inputs := map[string]string{}
	for path, sum := range k.sums {
		inputs[cmp.Or(k.originals[path], path)] = sum
	}
	return inputs
}

// replacer swaps paths within values. A list quotes its entries, which doubles a backslash.
func replacer(with map[string]string) *strings.Replacer {
	quote := func(text string) string { return strings.Trim(strconv.Quote(text), `"`) }
	var pairs []string
	for _, old := range slices.Backward(slices.Sorted(maps.Keys(with))) { // a path before its prefixes
		pairs = append(pairs, old, with[old], quote(old), quote(with[old]))
	}
	return strings.NewReplacer(pairs...)
}

// kindOf goes by the name in a config where there is one, which outlasts that of a Go type.
func kindOf(s any) string {
	var kind string
	switch s := s.(type) {
	case envs.Env:
		kind = envs.Kinds.NameOf(s)
	case algos.Algorithm:
		kind = algos.KindOf(s)
	case supervised.Model:
		kind = supervised.Models.NameOf(s)
	case supervised.Task:
		kind = supervised.Tasks.NameOf(s)
	}
	return cmp.Or(kind, reflect.TypeOf(s).Elem().Name())
}

// values returns the keys of a struct that count.
func (k *keyring) values(s any) map[string]string {
	values, known := map[string]string{}, k.kinds[kindOf(s)]
	for _, key := range settings.Keys(s) {
		if known == nil || slices.Contains(known, key.Name) || key.Value() != impliedValues(s)[key.Name] {
			values[key.Name] = k.byContent.Replace(key.Value())
		}
	}
	return values
}

func defaultsOf(s any) []Key {
	fresh := settings.Clone(s)
	for _, key := range settings.Keys(fresh) {
		key.Clear()
	}
	settings.SetDefaults(fresh)
	return settings.Keys(fresh)
}

// spell writes out texts, numbers and pointers to structs of settings.
func (k *keyring) spell(parts ...any) string {
	for i, part := range parts {
		if reflect.TypeOf(part).Kind() == reflect.Pointer {
			parts[i] = map[string]any{kindOf(part): k.values(part)}
		}
	}
	text, _ := json.Marshal(parts) // of texts, and of numbers that keys have checked
	return string(text)
}

// Of implements [protocol.Keys].
func (k *keyring) Of(parts ...any) string {
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(k.spell(slices.Clone(parts)...))))
}

var notInKeys = regexp.MustCompile(`[^a-z0-9]+`)

// Job implements [protocol.Keys]. The key starts with the agent and the label, since it names files.
func (k *keyring) Job(agent, label string, parts ...any) string {
	parts = append([]any{agent, label}, parts...)
	if k.precision != graph.Float32 {
		parts = append(parts, k.precision)
	}
	words := notInKeys.ReplaceAllString(strings.ToLower(fmt.Sprintf("%.40s %.20s ", agent, label)), "-")
	key := strings.TrimPrefix(words, "-") + k.Of(parts...)
	k.about[key] = k.spell(parts...)
	return key
}

// identity has every full key that a row depends on, with its values at all points.
func (k *keyring) identity(c *Config) map[string]results.Values {
	all := map[string]results.Values{"name": {c.Name}, "precision": {string(c.precision())}}
	if c.Env != nil {
		all["exact"] = results.Values{strconv.FormatBool(c.Extras.Exact)}
	}
	seen := map[[2]string]bool{}
	for _, point := range c.points() {
		for _, s := range point.sections() {
			values := map[string]string{}
			for _, key := range settings.Keys(s.settings) {
				values[key.Name] = k.byContent.Replace(key.Value())
			}
			if s.kind != "" {
				values["kind"] = s.kind
			}
			for name, value := range values {
				if key := s.path + "." + name; !seen[[2]string{key, value}] {
					seen[[2]string{key, value}], all[key] = true, append(all[key], value)
				}
			}
		}
	}
	return all
}
