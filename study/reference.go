package study

import (
	"fmt"
	"strings"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/internal/settings"
	"github.com/shoal-rl/shoal/study/results"
	"github.com/shoal-rl/shoal/supervised"
)

// A Key describes one setting: its Name, Help, Unit, Default, and the values
// Allowed.
type Key = settings.Key

// A KeyGroup is the keys that may stand in one place of a config.
type KeyGroup struct {
	Title, Summary string
	Keys           []Key
	Kind           string // if the keys are those of a kind
}

// KeyGroups lists every key, those of all registered kinds included.
func KeyGroups() []KeyGroup {
	groups := []KeyGroup{
		{
			Title: "Top level", Keys: settings.Keys(&Config{}, &Place{}, &Extras{}),
			Summary: "Beside these stand agents, compare, grid and search, and either data or env, tests, curves and validation.",
		},
		{
			Title: "tests.NAME", Keys: settings.Keys(&Test{}),
			Summary: "A test also has a name, and under env any keys of the market that it changes.",
		},
		{
			Title: "curves", Keys: settings.Keys(&Curves{}),
			Summary: "Learning curves, on a path of the training market that no agent trains or is tested on.",
		},
		{
			Title: "validation", Keys: settings.Keys(&Validation{}),
			Summary: "The path of the training market on which the points of a grid or a search are chosen.",
		},
		{
			Title: "agents.NAME, to go on from a run", Keys: settings.Keys(&Start{}),
			Summary: "Any learner may start from the policies of another run, and not from random weights.",
		},
		{
			Title: "search", Keys: settings.Keys(&Search{}),
			Summary: "Successive halving among settings that are drawn from the list under ranges.",
		},
		{
			Title: "search.ranges.KEY", Keys: settings.Keys(&results.Bounds{}),
			Summary: "A range also has the full key of an agent's setting, and may list values in place of these keys.",
		},
	}
	return append(groups, KindGroups()...)
}

// KindGroups lists the registered environments, agents and kinds of data, with their keys.
func KindGroups() []KeyGroup {
	var groups []KeyGroup
	add := func(title string, kinds []settings.Kind) {
		for _, k := range kinds {
			groups = append(groups, KeyGroup{fmt.Sprintf(title, k.Name), k.Summary, settings.Keys(k.New()), k.Name})
		}
	}
	add("env, kind %s", envs.Kinds.List())
	add("agents.NAME, kind %s", algos.Kinds.List())
	addBaselines := func(title string, baselines []envs.Baseline) {
		for _, b := range baselines {
			groups = append(groups, KeyGroup{"agents.NAME, kind " + b.Name + title, b.Summary, settings.Keys(b.Keys), b.Name})
		}
	}
	addBaselines("", envs.Baselines(nil))
	for _, k := range envs.Kinds.List() {
		addBaselines(" (with env "+k.Name+")", envs.OwnBaselines(k.New().(envs.Env)))
	}
	add("data, kind %s", supervised.Tasks.List())
	add("agents.NAME, kind %s (with data)", supervised.Models.List())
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
