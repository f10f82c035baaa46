package study

import (
	"fmt"
	"strings"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/internal/settings"
)

// A Key describes one setting: its Name, Help, Unit, Default, and the values
// Allowed.
type Key = settings.Key

// A KeyGroup is the keys that may stand in one place of a config.
type KeyGroup struct {
	Title, Summary string
	Keys           []Key
}

// KeyGroups lists every key, those of all registered kinds included.
func KeyGroups() []KeyGroup {
	groups := []KeyGroup{
		{"Top level", "Beside these stand env, agents and tests.", settings.Keys(&Config{}, &Place{})},
		{"tests.NAME", "A test also has a name, and under env any keys of the market that it changes.", settings.Keys(&Test{})},
	}
	for _, k := range envs.Kinds.List() {
		groups = append(groups, KeyGroup{"env, kind " + k.Name, k.Summary, settings.Keys(k.New())})
	}
	for _, k := range algos.Kinds.List() {
		groups = append(groups, KeyGroup{"agents.NAME, kind " + k.Name, k.Summary, settings.Keys(k.New())})
	}
	return groups
}

// Markdown renders the group as a section of the reference page.
func (g KeyGroup) Markdown() string {
	var page strings.Builder
	fmt.Fprintf(&page, "### %s\n\n%s\n", g.Title, g.Summary)
	if len(g.Keys) > 0 {
		page.WriteString("\n| Key | Default | Unit | Allowed | Meaning |\n|---|---|---|---|---|\n")
	}
	for _, k := range g.Keys {
		if k.Default != "" {
			k.Default = "`" + k.Default + "`"
		}
		fmt.Fprintf(&page, "| `%s` | %s | %s | %s | %s |\n", k.Name, k.Default, k.Unit, k.Allowed(), k.Help)
	}
	return page.String()
}

// String renders the group for a terminal.
func (g KeyGroup) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s\n  %s\n", g.Title, g.Summary)
	for _, k := range g.Keys {
		facts := k.Allowed()
		if k.Unit != "" {
			facts += " (" + k.Unit + ")"
		}
		if k.Default != "" {
			facts += "; default " + k.Default
		}
		fmt.Fprintf(&text, "  %-18s %s\n  %-18s %s\n", k.Name, k.Help, "", facts)
	}
	return text.String()
}
