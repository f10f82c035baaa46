// Package translate knows what shoal calls the settings of Stable-Baselines3, CleanRL and Optuna. The
// errors for unknown keys and flags come from its table, and so does that of docs/stable-baselines3.md.
package translate

import (
	"slices"
	"strings"
)

// A Row translates some names that mean the same.
type Row struct {
	Theirs  string // separated by spaces
	Ours    string // a key of an agent; empty if there is none
	With    string // a further key that the agent must have, if any
	Outside bool   // whether Ours is the full key of something other than an agent
	InRange bool   // whether Ours is a key of a search's range
	Note    string // on how the meaning or the unit differs, with no full stop
}

// Names lists the row's names in other libraries.
func (r Row) Names() []string { return strings.Fields(r.Theirs) }

// Suits reports whether the row is for an agent that has these keys.
func (r Row) Suits(keys []string) bool {
	has := func(key string) bool { return key == "" || slices.Contains(keys, key) }
	return !r.Outside && !r.InRange && has(r.Ours) && has(r.With)
}

// Find returns the row for a name, and whether it suits an agent that has these keys.
// If none does, it is the name's first. It is nil if the name is not known.
func Find(name string, keys []string) (row *Row, suits bool) {
	name = strings.ReplaceAll(strings.ToLower(name), "-", "_")
	for _, r := range Table {
		switch {
		case !slices.Contains(r.Names(), name):
		case r.Suits(keys):
			return &r, true
		case row == nil:
			row = &r
		}
	}
	return row, false
}

// Advice asks whether a key was meant, which is the row's own in some form, and adds the row's note.
func (r Row) Advice(key string) string {
	if r.Ours == "" {
		return "shoal has no such setting. " + r.Note
	}
	return strings.TrimSpace("did you mean " + key + "? " + r.Note)
}
