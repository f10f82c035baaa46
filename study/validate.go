package study

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/shoal-rl/shoal/internal/settings"
	"github.com/shoal-rl/shoal/study/internal/protocol"
)

// Limits of a study, beside the ranges of its keys.
const (
	MaxAgents     = 256
	MaxTests      = 64
	MaxAxes       = 16
	MaxRanges     = 32
	MaxPoints     = 4096
	MaxCells      = protocol.MaxCells     // points × agents × tests
	MaxRows       = 10_000_000            // seeds × cells
	MaxCurveRows  = protocol.MaxCurveRows // seeds × points × agents × curves.points
	MaxPairs      = 256                   // under compare
	MaxNameLength = 100                   // characters
)

// Validate reports the first thing that would stop the study from running, at
// any point of its grid. [Load] and [Run] call it.
func (c *Config) Validate() error { return c.validate(c.study()) }

func (c *Config) validate(s *protocol.Study) error {
	if err := checkName(c.Name); err != nil {
		return fmt.Errorf("name: %w", err)
	}
	if !filepath.IsLocal(c.Name) || strings.ContainsAny(c.Name, `/\`) || c.Name == "." {
		return fmt.Errorf("name: %q cannot name a folder; allowed: a name without slashes (--out chooses the folder)", c.Name)
	}
	c.Precision = string(c.precision())
	for _, point := range c.Points {
		point.Precision = c.Precision
		point.Seeds, point.FirstSeed = c.Seeds, c.FirstSeed
	}
	if err := cmp.Or(settings.Check("", c), c.checkSize(len(c.points())), c.validatePairs()); err != nil {
		return err
	}
	if err := c.findOrigins(); err != nil {
		return err
	}
	for point := range c.points() {
		err := c.validateAt(s, point)
		if err != nil && len(c.Grid) > 0 {
			return fmt.Errorf("at the grid's point %s: %w", c.describePoint(point), err)
		}
		if err != nil {
			return err
		}
	}
	return c.validateSearch(s.ReadOnly)
}

func (c *Config) validateAt(s *protocol.Study, point int) error {
	if files := c.At(point).dataFiles(); files != nil && point > 0 {
		files.ShareFiles(s.Points[point-1].Subject())
	}
	if err := c.At(point).checkKeys(); err != nil {
		return err
	}
	if err := c.protocol().Validate(s, point); err != nil || s.ReadOnly {
		return err
	}
	return c.At(point).checkStarts()
}

func (c *Config) checkSize(points int) error {
	tests := max(1, len(c.Tests))
	size := fmt.Sprintf("%d agents, %d tests and %d points", len(c.Agents), tests, points)
	cells := len(c.Agents) * tests * points
	curveRows := c.Seeds * points * len(c.Agents) * c.Curves.Points
	switch {
	case cells > MaxCells:
		return fmt.Errorf("grid: %s make %d combinations; allowed: up to %d, so shorten grid, agents or tests", size, cells, MaxCells)
	case c.Seeds*cells > MaxRows:
		return fmt.Errorf("seeds: %d seeds, %s make %d rows; allowed: up to %d, so lower seeds, or shorten grid, agents or tests",
			c.Seeds, size, c.Seeds*cells, MaxRows)
	case curveRows > MaxCurveRows:
		return fmt.Errorf("curves.points: %d for each seed, agent and point of the grid make %d rows; "+
			"allowed: up to %d, so lower it or set it to 0", c.Curves.Points, curveRows, MaxCurveRows)
	}
	return nil
}

func (c *Config) validatePairs() error {
	agents := c.agentNames()
	for _, pair := range c.Compare {
		for _, name := range pair {
			if !slices.Contains(agents, name) {
				return fmt.Errorf("compare: %q is no agent of the study; allowed: %s", name, strings.Join(agents, ", "))
			}
		}
		if pair[0] == pair[1] {
			return fmt.Errorf("compare: %s is paired with itself; allowed: two different agents", pair[0])
		}
	}
	return nil
}

// checkKeys checks the names in one point of the grid, and the range of each key.
func (c *Config) checkKeys() error {
	if len(c.Agents) == 0 {
		return errors.New("agents: the list is empty; allowed: at least one agent")
	}
	var tests []string
	for _, t := range c.Tests {
		tests = append(tests, t.Name)
	}
	if err := cmp.Or(c.checkAgentNames(), checkNames("tests", tests)); err != nil {
		return err
	}
	for _, s := range c.sections() {
		if s.settings == nil {
			return fmt.Errorf("%s: no value is given", s.path)
		}
		if err := settings.Check(s.path, s.settings); err != nil {
			return err
		}
	}
	return nil
}

func (c *Config) checkAgentNames() error { return checkNames("agents", c.agentNames()) }

// checkNames checks the names in a list, which must differ in more than case.
func checkNames(list string, names []string) error {
	used := map[string]bool{}
	for _, name := range names {
		if err := checkName(name); err != nil {
			return fmt.Errorf("%s: name: %w", list, err)
		}
		if used[strings.ToLower(name)] {
			return fmt.Errorf("%s.%s: duplicate name; give each entry of %s a name of its own", list, name, list)
		}
		used[strings.ToLower(name)] = true
	}
	return nil
}

func checkName(name string) error {
	allowed := fmt.Sprintf("allowed: 1 to %d printable characters, with no space at either end", MaxNameLength)
	length := utf8.RuneCountInString(name)
	switch {
	case length == 0:
		return fmt.Errorf("no value is given; %s", allowed)
	case length > MaxNameLength:
		return fmt.Errorf("it has %d characters; %s", length, allowed)
	case name != strings.TrimSpace(name) || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return fmt.Errorf("%q cannot be a name; %s", name, allowed)
	}
	return nil
}
