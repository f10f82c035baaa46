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

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/internal/settings"
	"github.com/shoal-rl/shoal/supervised"
)

// Limits of a study, beside the ranges of its keys.
const (
	MaxAgents     = 256
	MaxTests      = 64
	MaxAxes       = 16
	MaxPoints     = 4096
	MaxCells      = 50_000     // points × agents × tests
	MaxRows       = 10_000_000 // seeds × cells
	MaxCurveRows  = 20_000_000 // seeds × points × agents × curves.points
	MaxPairs      = 256        // under compare
	MaxNameLength = 100        // characters
)

// Validate reports the first thing that would stop the study from running, at
// any point of its grid. [Load] and [Run] call it.
func (c *Config) Validate() error { return c.validate(toRun) }

// A purpose is what a config is checked for. Settings with which nothing is learnt
// or traded are not worth running, but a folder that holds them can still be read.
type purpose int

const (
	toRun purpose = iota
	toRead
)

func (p purpose) refuses(err error) bool {
	return err != nil && (p == toRun || !errors.Is(err, algos.ErrLearnsNothing))
}

func (c *Config) validate(p purpose) error {
	if err := checkName(c.Name); err != nil {
		return fmt.Errorf("name: %w", err)
	}
	if !filepath.IsLocal(c.Name) || strings.ContainsAny(c.Name, `/\`) || c.Name == "." {
		return fmt.Errorf("name: %q cannot name a folder; allowed: a name without slashes (--out chooses the folder)", c.Name)
	}
	c.Precision = string(c.precision())
	for _, point := range c.Points {
		point.Precision = c.Precision
	}
	if err := cmp.Or(settings.Check("", c), c.checkSize(len(c.points())), c.validatePairs()); err != nil {
		return err
	}
	for point := range c.points() {
		if err := c.validateAt(point, p); err != nil {
			return err
		}
	}
	return nil
}

func (c *Config) validateAt(point int, p purpose) error {
	if point > 0 {
		shareReading(c.At(point-1).Source(), c.At(point).Source())
	}
	err := c.points()[point].validatePoint(p)
	if prices := c.At(point).Prices(); err == nil && prices != nil {
		err = c.checkWalkSize(prices)
	}
	if err != nil && len(c.Grid) > 0 {
		return fmt.Errorf("at the grid's point %s: %w", c.describePoint(point), err)
	}
	return err
}

// shareReading spares a point of a grid from reading the same files as the one before it.
func shareReading(before, source *history.Source) {
	same := func(a, b Key) bool { return a.Value() == b.Value() }
	if before != nil && source != nil && slices.EqualFunc(settings.Keys(before), settings.Keys(source), same) {
		source.Share(before)
	}
}

func (c *Config) checkSize(points int) error {
	tests := max(1, len(c.Tests))
	size := fmt.Sprintf("%d agents, %d tests and %d points", len(c.Agents), tests, points)
	cells := len(c.Agents) * tests * points
	switch curveRows := c.Seeds * points * len(c.Agents) * c.Curves.Points; {
	case cells > MaxCells:
		return fmt.Errorf("grid: %s make %d combinations; allowed: up to %d", size, cells, MaxCells)
	case c.Seeds*cells > MaxRows:
		return fmt.Errorf("seeds: %d seeds, %s make %d rows; allowed: up to %d", c.Seeds, size, c.Seeds*cells, MaxRows)
	case curveRows > MaxCurveRows:
		return fmt.Errorf("curves.points: %d for each seed, agent and point of the grid make %d rows; allowed: up to %d, so lower it or set it to 0",
			c.Curves.Points, curveRows, MaxCurveRows)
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

func (c *Config) validatePoint(p purpose) error {
	if len(c.Agents) == 0 {
		return errors.New("agents: the list is empty; allowed: at least one agent")
	}
	if err := c.checkAgentNames(); err != nil {
		return err
	}
	tests := names{}
	for _, t := range c.Tests {
		if err := tests.add("tests", t.Name); err != nil {
			return err
		}
	}
	for _, s := range c.sections() {
		if err := checkSettings(s.path, s.settings); err != nil {
			return err
		}
	}
	if c.Data != nil {
		return c.validateModels()
	}
	return c.validateTrading(p)
}

func (c *Config) checkAgentNames() error {
	agents := names{}
	for _, a := range c.Agents {
		if err := agents.add("agents", a.Name); err != nil {
			return err
		}
	}
	return nil
}

func (c *Config) validateModels() error {
	tasks := []supervised.Task{c.Data}
	if history, ok := c.Data.(supervised.Historical); ok {
		if err := history.Check(); err != nil {
			return fmt.Errorf("data.%w", err)
		}
		tasks = append(tasks, history.Validation())
	}
	for _, a := range c.Agents {
		for _, task := range tasks {
			if err := a.Model.Check(task.Spec()); err != nil {
				return fmt.Errorf("agents.%s.%w", a.Name, err)
			}
		}
	}
	return nil
}

func (c *Config) validateTrading(p purpose) error {
	if err := envs.Validate("env", c.Env); err != nil {
		return err
	}
	for _, a := range c.Agents {
		if err := a.Algorithm.Check(c.Env); p.refuses(err) {
			return fmt.Errorf("agents.%s.%w", a.Name, err)
		}
	}
	if c.Prices() != nil {
		return c.validateWalk()
	}
	if len(c.Tests) == 0 {
		return errors.New("tests: the list is empty; allowed: at least one test")
	}
	for _, t := range c.Tests {
		if err := refusePrices(t.Name, t.Env); err != nil {
			return err
		}
		if err := envs.Validate("tests."+t.Name+".env", t.Env); err != nil {
			return err
		}
		if !t.Env.Spec().Matches(c.Env.Spec()) {
			return fmt.Errorf("tests.%s.env: its observations or actions differ from env's; allowed: an environment that shows the same things", t.Name)
		}
	}
	if p == toRun {
		return c.checkDelays()
	}
	return nil
}

// checkDelays refuses a path that ends before its first order is filled.
func (c *Config) checkDelays() error {
	errs := []error{
		checkDelay("env", c.Env, "validation.steps", c.Validation.Steps),
		checkDelay("env", c.Env, "curves.steps", c.Curves.Steps),
	}
	for _, t := range c.Tests {
		errs = append(errs, checkDelay("tests."+t.Name+".env", t.Env, "tests."+t.Name+".steps", t.Steps))
	}
	return cmp.Or(errs...)
}

// checkDelay checks a market's episodes, and a path of some steps on it unless those are 0.
func checkDelay(path string, env envs.Env, stepsKey string, steps int) error {
	spec := env.Spec()
	if spec.Limit > 0 && spec.Delay >= spec.Limit {
		return fmt.Errorf("%s.delay: with %d, no order is filled within an episode of %d steps; allowed: a delay below the episode", path, spec.Delay, spec.Limit)
	}
	if steps > 0 && spec.Delay >= steps {
		return fmt.Errorf("%s: with a delay of %d, no order is filled within %d steps; allowed: more steps than the delay", stepsKey, spec.Delay, steps)
	}
	return nil
}

func checkSettings(path string, s any) error {
	if s == nil {
		return fmt.Errorf("%s: no value is given", path)
	}
	return settings.Check(path, s)
}

// names are those that a list has used, in lower case.
type names map[string]bool

func (n names) add(list, name string) error {
	if err := checkName(name); err != nil {
		return fmt.Errorf("%s: name: %w", list, err)
	}
	if n[strings.ToLower(name)] {
		return fmt.Errorf("%s.%s: duplicate name; give each entry of %s a name of its own", list, name, list)
	}
	n[strings.ToLower(name)] = true
	return nil
}

func checkName(name string) error {
	allowed := fmt.Sprintf("allowed: 1 to %d printable characters, with no space at either end", MaxNameLength)
	switch length := utf8.RuneCountInString(name); {
	case length == 0:
		return fmt.Errorf("no value is given; %s", allowed)
	case length > MaxNameLength:
		return fmt.Errorf("it has %d characters; %s", length, allowed)
	case name != strings.TrimSpace(name) || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return fmt.Errorf("%q cannot be a name; %s", name, allowed)
	}
	return nil
}
