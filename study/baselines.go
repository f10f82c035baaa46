package study

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shoal-rl/shoal/envs"
)

// addBaselines puts agents of some kinds first, where the study has none of that kind.
func (c *Config) addBaselines(kinds []string) error {
	for _, kind := range slices.Backward(kinds) {
		if len(c.point().FirstOf(kind)) > 0 {
			continue
		}
		if i := slices.IndexFunc(c.Agents, func(a Agent) bool { return strings.EqualFold(a.Name, kind) }); i >= 0 {
			return fmt.Errorf("agents.%s: the baseline %s is added to this study under that name; give the agent another", c.Agents[i].Name, kind)
		}
		baseline, err := c.newAgent(kind)
		if err != nil {
			return err
		}
		baseline.Name = kind
		c.Agents = slices.Insert(c.Agents, 0, baseline)
	}
	return nil
}

// addDeclaredBaselines adds those that the environment wants in every study, if they suit every point of the grid.
func (c *Config) addDeclaredBaselines() error {
	var kinds []string
	for _, declared := range envs.OwnBaselines(c.Env) {
		unfit := func(point *Config) bool {
			a, err := point.newAgent(declared.Name)
			return err != nil || envs.Validate("env", point.Env) != nil || a.Algorithm.Check(point.Env) != nil
		}
		if declared.Always && !slices.ContainsFunc(c.points(), unfit) {
			kinds = append(kinds, declared.Name)
		}
	}
	for _, point := range append([]*Config{c}, c.Points...) {
		if err := point.addBaselines(kinds); err != nil {
			return err
		}
	}
	return nil
}

// addProtocolBaselines adds those that the protocol compares every agent with.
func (c *Config) addProtocolBaselines() error {
	if kinds := c.protocol().Rules().Baselines; kinds != nil {
		return c.addBaselines(kinds(c.Env))
	}
	return nil
}
