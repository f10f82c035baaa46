package study

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/internal/settings"
)

// rivalsKey lists, in an agent's entry, those that take a game's other seats.
const rivalsKey = "rivals"

// decodeWithRivals reads an agent's rivals, if it has any, around decodeOwn. That reads the agent's own keys, beside some children.
func decodeWithRivals(entry *settings.Section, a Agent, newAgent func(string) (Agent, error), decodeOwn func(...string) error) error {
	lineup, inGame := a.Algorithm.(*algos.Lineup)
	if !inGame && entry.Has(rivalsKey) {
		return entry.Errorf(rivalsKey, "this study has one player; allowed: rivals in an environment with several seats")
	}
	if !inGame {
		return decodeOwn()
	}
	entries, err := listRivals(entry, lineup, newAgent)
	if err != nil {
		return err
	}
	if err := lineup.AgreeOnEpisodes(); err != nil {
		return entry.Errorf(rivalsKey, "%w", err)
	}
	if err := decodeOwn(rivalsKey); err != nil {
		return err
	}
	for i, rival := range lineup.Rivals {
		if err := inherit(lineup, rival.Algorithm); err != nil {
			return entry.Errorf(rivalsKey, "%s cannot take the agent's keys: %w", rival.Name, err)
		}
		if err := entries[i].Decode(nil, rival.Algorithm); err != nil {
			return err
		}
	}
	return nil
}

// listRivals gives a lineup its rivals, with their defaults, and returns their entries.
func listRivals(entry *settings.Section, lineup *algos.Lineup, newAgent func(kind string) (Agent, error)) ([]*settings.Section, error) {
	if !entry.Has(rivalsKey) {
		return nil, nil
	}
	entries, err := entry.List(rivalsKey, "", envs.MaxSeats-1, "name", "kind")
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		rival, err := decodeKind(entry, newAgent)
		if err != nil {
			return nil, err
		}
		lineup.Rivals = append(lineup.Rivals, algos.Rival{Name: rival.Name, Algorithm: algos.Lead(rival.Algorithm)})
	}
	return entries, nil
}

func inherit(lineup *algos.Lineup, rival algos.Algorithm) (err error) {
	values := settings.Values(lineup)
	for _, key := range settings.Keys(rival) {
		if lineup.Inherits(rival, key.Name) && key.Value() != values[key.Name] {
			err = errors.Join(err, key.Set(values[key.Name]))
		}
	}
	return err
}

// leadsLearners reports whether a full key belongs to an agent whose listed rivals learn, and so take keys from it.
func (c *Config) leadsLearners(key string) bool {
	return slices.ContainsFunc(c.Agents, func(a Agent) bool {
		own, within := strings.CutPrefix(key, agentSection(a).path+".")
		return within && !strings.Contains(own, ".") && len(algos.RivalsOf(a.Algorithm)) > 0 && algos.RivalsLearn(a.Algorithm)
	})
}

func rivalSections(a Agent) (sections []section) {
	for _, rival := range algos.RivalsOf(a.Algorithm) {
		path := strings.Join([]string{agentSection(a).path, rivalsKey, rival.Name}, ".")
		sections = append(sections, section{path, algos.KindOf(rival.Algorithm), rival.Algorithm})
	}
	return sections
}

// addRivals adds who sits in a game's other seats to the values of a config's keys.
func addRivals(values map[string]string, a Agent) {
	if _, inGame := a.Algorithm.(*algos.Lineup); !inGame {
		return
	}
	var names []string
	for _, rival := range algos.RivalsOf(a.Algorithm) {
		names = append(names, rival.Name)
	}
	values[agentSection(a).path+"."+rivalsKey] = cmp.Or(strings.Join(names, " and "), "none")
}

// rivalsNode leaves out the keys that a rival has from the agent at every point of the grid,
// so that it still follows the agent when that is edited or swept.
func (c *Config) rivalsNode(agent int) *yaml.Node {
	rivals := &yaml.Node{Kind: yaml.SequenceNode}
	for i, rival := range algos.RivalsOf(c.Agents[agent].Algorithm) {
		entry := newMapping().text("name", rival.Name).text("kind", algos.KindOf(rival.Algorithm))
		for _, key := range settings.Keys(rival.Algorithm) {
			isOwn := func(point *Config) bool {
				lineup := point.Agents[agent].Algorithm.(*algos.Lineup)
				own := lineup.Rivals[i].Algorithm
				return !lineup.Inherits(own, key.Name) || settings.Values(own)[key.Name] != settings.Values(lineup)[key.Name]
			}
			if slices.ContainsFunc(c.points(), isOwn) {
				entry.add(key.Name, key.Node())
			}
		}
		rivals.Content = append(rivals.Content, entry.Node)
	}
	return rivals
}

// editRivals is [editSettings] for the rivals of an agent that may have some.
func editRivals(e *editor, a algos.Algorithm) algos.Algorithm {
	rivals := slices.Clone(algos.RivalsOf(a))
	if len(rivals) == 0 {
		return a
	}
	for i, rival := range rivals {
		rivals[i].Algorithm = editSettings(e, rival.Algorithm)
	}
	return &algos.Lineup{Agent: algos.Lead(a), Rivals: rivals}
}
