package study

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/internal/settings"
)

// historyBaselines are the kinds of agent that every study on prices has. The first few get no verdict.
var historyBaselines = []string{"flat", "buy-and-hold", "rule"}

const benchmarks = 2

func benchmark(a Agent) bool { return slices.Contains(historyBaselines[:benchmarks], a.section().kind) }

// MaxResponses is the most that a study on prices may have of seeds × bars × agents × points,
// since it holds a byte for each.
const MaxResponses = 2_000_000_000

// Prices returns the study's environment if that is a price history, and otherwise nil.
func (c *Config) Prices() *history.Prices {
	prices, _ := c.Env.(*history.Prices)
	return prices
}

// Folds counts the folds of a walk-forward study. Any other has none.
func (c *Config) Folds() int {
	if prices := c.Prices(); prices != nil {
		return len(prices.Walk())
	}
	return 0
}

// sourceOf returns nil unless an environment or a task reads price files.
func sourceOf(s any) *history.Source {
	if reader, ok := s.(interface{ Origin() *history.Source }); ok {
		return reader.Origin()
	}
	return nil
}

// Source returns the price files of the study's environment or data, or nil if it has none.
func (c *Config) Source() *history.Source {
	if c.Data != nil {
		return sourceOf(c.Data)
	}
	return sourceOf(c.Env)
}

// decodeLocated is Decode for settings that may name files, which it finds from the config's folder.
func decodeLocated(section *settings.Section, into any) error {
	if err := section.Decode(nil, into); err != nil || sourceOf(into) == nil {
		return err
	}
	folder, err := section.Folder()
	sourceOf(into).Locate(folder)
	return err
}

// decodeWalk finishes a study on prices, whose folds stand in for tests, curves and validation.
func (c *Config) decodeWalk(root *settings.Section) error {
	for _, key := range [][2]string{
		{"tests", "for other costs or delays sweep them in a grid, and for other files use shoal eval"},
		{"validation", "env.validation_share sets the bars on which a grid is validated"},
		{"curves", "scores by fold take the place of curves"},
	} {
		if root.Has(key[0]) {
			return root.Errorf(key[0], "a study on prices is tested walk-forward, so leave it out; %s", key[1])
		}
	}
	settings.SetDefaults(&c.Validation)
	return c.addBaselines()
}

func (c *Config) addBaselines() error {
	for _, kind := range slices.Backward(historyBaselines) {
		if len(c.firstOf(kind)) == 0 {
			baseline, err := newTrader(kind)
			if err != nil {
				return err
			}
			baseline.Name = kind
			c.Agents = slices.Insert(c.Agents, 0, baseline)
		}
	}
	return nil
}

func (c *Config) validateWalk() error {
	if len(c.firstOf(historyBaselines...)) < len(historyBaselines) {
		return errors.New("agents: a baseline is missing; allowed: a list with the kinds flat, buy-and-hold and rule")
	}
	return nil
}

func (c *Config) checkWalkSize(prices *history.Prices) error {
	if bars := prices.History().Len(); float64(c.Seeds)*float64(bars)*float64(len(c.Agents)*len(c.points())) > MaxResponses {
		return fmt.Errorf("seeds: %d seeds, %d bars, %d agents and %d points are too many to hold; allowed: a product of up to %d, so use fewer seeds, or env.from",
			c.Seeds, bars, len(c.Agents), len(c.points()), MaxResponses)
	}
	if folds := len(prices.Walk()); folds*len(c.Agents)*len(c.points()) > MaxCells {
		return fmt.Errorf("grid: %d folds, %d agents and %d points are too many trainings; allowed: a product of up to %d", folds, len(c.Agents), len(c.points()), MaxCells)
	}
	return nil
}

// refusePrices keeps a history out of the tests of a simulated market, whose keys may have been fitted to all of it.
func refusePrices(test string, env envs.Env) error {
	if sourceOf(env) == nil {
		return nil
	}
	return fmt.Errorf("tests.%s.env: a history cannot be a test, since the training market may have been fitted to it; "+
		"allowed: env: {kind: prices, train_on: fitted}, which fits the market anew before each fold, or shoal eval", test)
}

var folders = regexp.MustCompile(`(^|")/[^"]*/`)

// withShortPaths leaves the folders out of a grid's files, unless only they tell the values apart.
func (c *Config) withShortPaths(values []string) []string {
	var short []string
	for _, value := range values {
		if value = folders.ReplaceAllString(value, "$1"); c.Source() == nil || slices.Contains(short, value) {
			return values
		}
		short = append(short, value)
	}
	return short
}
