package study

import (
	"cmp"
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

// jobKeys implements [protocol.Keys]. A key is a hash of the settings that some work depends on.
type jobKeys struct {
	precision graph.Precision
	sums      map[string]string // of the files that the study reads, by path
	byContent *strings.Replacer // puts the checksum of a file in place of its path
	// kinds has the keys that each kind had when the folder first met it. A key that
	// a later version adds counts only away from its implied value, so saved work stays valid.
	kinds map[string][]string
	about map[string]string // what each job's key stands for
}

// newJobKeys reads the study's files for their checksums. Kinds are those of its run folder, if it has one.
func newJobKeys(c *Config, kinds map[string][]string) (*jobKeys, error) {
	k := &jobKeys{precision: c.precision(), sums: map[string]string{}, kinds: map[string][]string{}, about: map[string]string{}}
	maps.Copy(k.kinds, kinds)
	for s := range c.allSections {
		if kind := kindOf(s.settings); k.kinds[kind] == nil {
			k.kinds[kind] = []string{}
			for _, key := range settings.Keys(s.settings) {
				k.kinds[kind] = append(k.kinds[kind], key.Name)
			}
		}
	}
	names := map[string]string{}
	for _, path := range c.files() {
		sum, err := store.Sum(path)
		if err != nil {
			return nil, err
		}
		k.sums[path] = sum
		names[path] = contentName(path, sum)
	}
	k.byContent = replacer(names)
	return k, nil
}

// replacer swaps paths within values. It swaps their quoted forms too, since a list quotes its entries.
func replacer(with map[string]string) *strings.Replacer {
	quote := func(text string) string { return strings.Trim(strconv.Quote(text), `"`) }
	var pairs []string
	for _, old := range slices.Backward(slices.Sorted(maps.Keys(with))) { // a path before its prefixes
		pairs = append(pairs, old, with[old], quote(old), quote(with[old]))
	}
	return strings.NewReplacer(pairs...)
}

// kindOf names a struct of settings: by its kind if it has one, since that outlasts the name of a Go type.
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

// values returns those keys of a struct that go into a hash; see kinds.
func (k *jobKeys) values(s any) map[string]string {
	values, known := map[string]string{}, k.kinds[kindOf(s)]
	for name, value := range settings.Values(s) {
		if known == nil || slices.Contains(known, name) || value != impliedValues(s)[name] {
			values[name] = k.byContent.Replace(value)
		}
	}
	return values
}

// text writes the parts of a key as JSON.
func (k *jobKeys) text(parts []any) string {
	parts = slices.Clone(parts)
	for i, part := range parts {
		if reflect.TypeOf(part).Kind() == reflect.Pointer {
			parts[i] = map[string]any{kindOf(part): k.values(part)}
		}
	}
	text, _ := json.Marshal(parts) // texts and finite numbers cannot fail
	return string(text)
}

// Of implements [protocol.Keys].
func (k *jobKeys) Of(parts ...any) string {
	return checksum([]byte(k.text(parts)))[:16]
}

var notInKeys = regexp.MustCompile(`[^a-z0-9]+`)

// Job implements [protocol.Keys]. The key starts with the agent and the label, since it names files.
func (k *jobKeys) Job(agent, label string, parts ...any) string {
	parts = append([]any{agent, label}, parts...)
	if k.precision != graph.Float32 {
		parts = append(parts, k.precision)
	}
	words := notInKeys.ReplaceAllString(strings.ToLower(fmt.Sprintf("%.40s %.20s ", agent, label)), "-")
	key := strings.TrimPrefix(words, "-") + k.Of(parts...)
	k.about[key] = k.text(parts)
	return key
}

// settings has every full key that a row of the results depends on, with its distinct values at all points.
func (k *jobKeys) settings(c *Config) map[string]results.Values {
	all := map[string]results.Values{"name": {c.Name}, "precision": {string(c.precision())}}
	if c.Env != nil {
		all["exact"] = results.Values{strconv.FormatBool(c.Extras.Exact)}
	}
	for _, point := range c.points() {
		values := point.values()
		for a := range point.starting { // Policies go by what they are, and not by where they lie.
			values[agentSection(a).path+"."+startKey] = a.Start.Origin.Final().Key
		}
		for key, value := range values {
			value = k.byContent.Replace(value)
			if !slices.Contains(all[key], value) {
				all[key] = append(all[key], value)
			}
		}
	}
	if c.Search != nil {
		addSearch(all, c.Search)
	}
	return all
}
