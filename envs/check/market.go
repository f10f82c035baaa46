package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

// This file has the checks of an environment that sets Spec.Market.

// The places of a trade among a step's values.
const (
	position = otherValues + iota
	traded
	cost
	closing
)

// tradeValues returns a trade's values in that order, or nothing if the environment is no market.
func tradeValues(spec envs.Spec, outcome envs.Step) (names []string, values []graph.Expr) {
	if !spec.Market {
		return nil, nil
	}
	t := outcome.Trade
	names = []string{"Trade.Position", "Trade.Traded", "Trade.Cost", "Trade.Closing", "Trade.Price"}
	return names, []graph.Expr{t.Position, t.Traded, t.Cost, cmp.Or(t.Closing, t.Cost.Block().Float(0)), t.Price}
}

// checkTrades finds a market that changes its position, and would report no turnover or no time in the market.
func checkTrades(spec envs.Spec, paths []path) error {
	steps := slices.Concat(paths...)
	if !spec.Market || !slices.ContainsFunc(steps, func(s step) bool { return s.after[envs.Position] != 0 }) {
		return nil
	}
	for _, column := range []int{position, traded} {
		if !slices.ContainsFunc(steps, func(s step) bool { return s.values[column] != 0 }) {
			return fmt.Errorf("%s is always 0, though the position changes; set Price, Position, Traded and Cost in each step of a market",
				steps[0].names[column])
		}
	}
	return nil
}

// doubtClosing finds a market that charges for trades, but not for the one that ends a test's episode.
func doubtClosing(env envs.Env, paths []path) []string {
	if booked, ok := env.(interface{ BooksItsTests() bool }); ok && booked.BooksItsTests() {
		return nil
	}
	steps := slices.Concat(paths...)
	ever := func(column int) bool {
		return slices.ContainsFunc(steps, func(s step) bool { return s.values[column] > 0 })
	}
	if !env.Spec().Market || !ever(cost) || ever(closing) {
		return nil
	}
	return []string{"trades cost something, while a test closes its last position for free, which flatters short episodes; " +
		"unless that is meant, set Trade.Closing and leave free_close off"}
}
