package study

import (
	"cmp"
	"errors"
	"slices"

	"github.com/shoal-rl/shoal/internal/settings"
)

// An editor copies a config, with other values for some keys of its environments, tasks and agents.
type editor struct {
	valueOf func(settings any, key Key) string
	edited  map[any]any // so that what two points share, their copies share too
	err     error
}

// edit returns a copy in which each key has the value that valueOf gives it. The copy is not yet validated.
func (c *Config) edit(valueOf func(settings any, key Key) string) (*Config, error) {
	e := &editor{valueOf: valueOf, edited: map[any]any{}}
	edited := e.config(c)
	return edited, e.err
}

// moveFiles returns a copy that reads its files from other paths.
func (c *Config) moveFiles(moves map[string]string) (*Config, error) {
	if len(moves) == 0 {
		return c, nil
	}
	paths := map[string]string{}
	for _, path := range c.files() { // those that stay are listed too, since a path that moves may be the start of one
		paths[path] = cmp.Or(moves[path], path)
	}
	move := replacer(paths)
	return c.edit(func(s any, key Key) string {
		if _, reads := s.(FileReader); reads {
			return move.Replace(key.Value())
		}
		return key.Value()
	})
}

func (e *editor) config(original *Config) *Config {
	c := *original
	c.Env = editSettings(e, c.Env)
	c.Data = editSettings(e, c.Data)
	c.Agents = slices.Clone(c.Agents)
	for i, a := range c.Agents {
		c.Agents[i].Algorithm = editRivals(e, editSettings(e, a.Algorithm))
		c.Agents[i].Keys = editSettings(e, a.Keys)
		c.Agents[i].Model = editSettings(e, a.Model)
	}
	c.Tests = slices.Clone(c.Tests)
	for i, t := range c.Tests {
		c.Tests[i].Env = editSettings(e, t.Env)
	}
	c.Points = slices.Clone(c.Points)
	for i, point := range c.Points {
		c.Points[i] = e.config(point)
	}
	return &c
}

// editSettings copies a struct of settings only if one of its keys changes.
func editSettings[T any](e *editor, original T) T {
	if any(original) == nil {
		return original
	}
	if edited, ok := e.edited[original]; ok {
		return edited.(T)
	}
	edited := original
	for i, key := range settings.Keys(original) {
		if value := e.valueOf(original, key); value != key.Value() {
			edited = settings.Clone(edited)
			e.err = errors.Join(e.err, settings.Keys(edited)[i].Set(value))
		}
	}
	e.edited[original] = edited
	return edited
}
