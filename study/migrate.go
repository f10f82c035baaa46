package study

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/settings"
	"github.com/shoal-rl/shoal/study/results"
	"github.com/shoal-rl/shoal/supervised"
)

// migrationsOf lists the migrations of those keys that a struct of settings has.
func migrationsOf(s any) (found []migration) {
	values := settings.Values(s)
	for _, m := range migrations {
		if _, has := values[m.key]; has && m.owns(s) {
			found = append(found, m)
		}
	}
	return found
}

// migrationAt returns the migration of a full key, such as tests.calm.env.free_close.
func migrationAt(fullKey string) (migration, bool) {
	for _, m := range migrations {
		if strings.HasSuffix(fullKey, "."+m.key) {
			return m, true
		}
	}
	return migration{}, false
}

// impliedValues returns, for each key of a struct, the value that a folder stands for if it lacks the key.
func impliedValues(s any) map[string]string {
	implied := settings.Defaults(s)
	for _, m := range migrationsOf(s) {
		implied[m.key] = m.old
	}
	return implied
}

// migrateConfig adds the old values to each mapping of a saved config that names a kind.
// Under is the key that the node stands under.
func migrateConfig(node *yaml.Node, under string) {
	if node.Kind != yaml.MappingNode {
		for _, child := range node.Content {
			migrateConfig(child, under)
		}
		return
	}
	written := map[string]string{}
	for pair := range slices.Chunk(node.Content, 2) {
		written[pair[0].Value] = pair[1].Value
		migrateConfig(pair[1], pair[0].Value)
	}
	for _, m := range migrationsOf(newOfKind(under, written["kind"])) {
		if _, given := written[m.key]; !given {
			mapping{node}.add(m.key, settings.Node(m.old))
		}
	}
}

// newOfKind returns a kind's settings, or nil unless it is one that can stand under the key.
func newOfKind(under, kind string) any {
	var kinds []settings.Kind
	switch under {
	case "env":
		kinds = envs.Kinds.List()
	case "data":
		kinds = supervised.Tasks.List()
	case "agents":
		kinds = slices.Concat(algos.Kinds.List(), supervised.Models.List())
	}
	for _, k := range kinds {
		if k.Name == kind {
			return k.New()
		}
	}
	return nil
}

// migrateSettings returns a folder's settings with the keys that their sections have gained since.
func migrateSettings(saved map[string]results.Values, c *Config) map[string]results.Values {
	migrated := maps.Clone(saved)
	if saved != nil && saved["precision"] == nil {
		migrated["precision"] = results.Values{string(graph.Float32)}
	}
	for _, s := range c.sections() {
		isSaved := func(key Key) bool { return saved[s.path+"."+key.Name] != nil }
		if saved[s.path+".kind"] == nil && !slices.ContainsFunc(settings.Keys(s.settings), isSaved) {
			continue // a new agent or test
		}
		for name, value := range impliedValues(s.settings) {
			if key := s.path + "." + name; saved[key] == nil {
				migrated[key] = results.Values{value}
			}
		}
	}
	return migrated
}

// AlignSettings lets runs of different versions be compared. Where one has a key that
// another was begun without, in a section of the same kind, that one is given the old value.
func AlignSettings(runs ...*results.Run) {
	for _, newer := range runs {
		for key := range newer.Record.Settings {
			m, ok := migrationAt(key)
			if !ok {
				continue
			}
			kind := strings.TrimSuffix(key, m.key) + "kind"
			for _, older := range runs {
				saved := older.Record.Settings
				if saved[key] == nil && saved[kind] != nil && slices.Equal(saved[kind], newer.Record.Settings[kind]) {
					saved[key] = results.Values{m.old}
				}
			}
		}
	}
}

// keepOldValues lets a study go on in a folder that was begun without some keys, if their defaults
// do not matter to it. Known has the folder's keys of each kind. It returns the study with
// the old values, and those keys with their values.
func (c *Config) keepOldValues(known map[string][]string) (edited *Config, kept []string, err error) {
	keep := map[string]string{}
	for _, m := range migrations {
		if m.canKeep(c, known) {
			keep[m.key] = m.old
			kept = append(kept, m.key+": "+m.old)
		}
	}
	if kept == nil {
		return c, nil, nil
	}
	edited, err = c.edit(func(s any, key Key) string {
		old, ok := keep[key.Name]
		if ok && lacks(known, s, key.Name) && old == impliedValues(s)[key.Name] {
			return old
		}
		return key.Value()
	})
	if err != nil {
		return nil, nil, err
	}
	return edited, kept, edited.Validate() // which reads the files by those values
}

// lacks reports whether a folder knows the kind of some settings without a key.
func lacks(known map[string][]string, s any, key string) bool {
	names := known[kindOf(s)]
	return names != nil && !slices.Contains(names, key)
}

// canKeep reports whether a study has the key where its folder lacks it, and in each such place
// leaves it at a default that gives the same answers as the old value.
func (m migration) canKeep(c *Config, known map[string][]string) (found bool) {
	for s := range c.allSections {
		value, has := settings.Values(s.settings)[m.key]
		if !has || value == m.old || !m.owns(s.settings) || !lacks(known, s.settings, m.key) {
			continue
		}
		chosen := c.sweeps(s.path+"."+m.key) || value != settings.Defaults(s.settings)[m.key]
		if chosen || m.matters(s.settings) {
			return false
		}
		found = true
	}
	return found
}

// oldValueFlags returns the flags that give a study the old values that its folder has, or "" if it needs none.
func oldValueFlags(before, now map[string]results.Values) string {
	var flags []string
	for _, key := range slices.Sorted(maps.Keys(now)) {
		m, ok := migrationAt(key)
		if ok && !followsEnv(key, now) && slices.Equal(before[key], results.Values{m.old}) && !slices.Contains(now[key], m.old) {
			flags = append(flags, fmt.Sprintf("--set %s=%s", key, m.old))
		}
	}
	return strings.Join(flags, " ")
}
