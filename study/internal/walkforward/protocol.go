package walkforward

import (
	"errors"
	"fmt"
	"strings"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/study/internal/protocol"
	"github.com/shoal-rl/shoal/study/internal/training"
)

// allData labels the final policies, which train on the whole history. Those of the folds are labelled "fold 1" and so on.
const allData = "all"

// baselines are the kinds of agent that every study on some prices has. Those that are benchmarks get no verdict.
func baselines(env envs.Env) []string {
	return append(env.(*history.Prices).Benchmarks(), history.Rule)
}

// maxResponses is the most that a study may have of seeds × bars × agents × points, since it holds a byte for each.
const maxResponses = 2_000_000_000

// Protocol implements [protocol.Protocol].
type Protocol struct{}

// Suits reports whether the subject is a price history.
func (Protocol) Suits(subject any) bool {
	_, ok := subject.(*history.Prices)
	return ok
}

func pricesOf(p protocol.Point) *history.Prices { return p.Env.(*history.Prices) }

// Rules implements [protocol.Protocol]. Folds take the place of tests, curves and validation.
func (Protocol) Rules() protocol.Rules {
	const leaveOut = "a study on prices is tested walk-forward, so leave it out; "
	return protocol.Rules{
		Refused: map[string]string{
			"tests":      leaveOut + "for other costs or delays sweep them in a grid, and for other files use shoal eval",
			"validation": leaveOut + "env.validation_share sets the bars on which a grid is validated",
			"curves":     leaveOut + "env.stops sets the points of its curves",
		},
		Baselines:  baselines,
		FinalLabel: allData,
	}
}

// Size implements [protocol.Protocol]. The tests are out of sample and in sample.
func (Protocol) Size(p protocol.Point) protocol.Size {
	prices := pricesOf(p)
	size := protocol.Size{Tests: 2, Folds: len(prices.Walk())}
	if prices.EarlyStopping {
		size.Stops = prices.Stops * (size.Folds + 1)
	}
	paths := len(prices.Panel().Assets)
	if prices.Trade == history.Pairs {
		paths = min(paths/2, prices.Pairs)
	}
	size.Steps = paths * prices.Panel().Len()
	if prices.Sizes != 1 {
		size.Steps *= prices.Levels()
	}
	return size
}

// Validate implements [protocol.Protocol].
func (Protocol) Validate(s *protocol.Study, point int) error {
	if err := training.Validate(s, point); err != nil {
		return err
	}
	p := s.Points[point]
	if kinds := baselines(p.Env); len(p.FirstOf(kinds...)) < len(kinds) {
		return errors.New("agents: a baseline is missing; allowed: a list with the kinds " + strings.Join(kinds, ", "))
	}
	if pricesOf(p).InReturns() != pricesOf(s.Points[0]).InReturns() {
		return errors.New("env.units: P&L is a return at some points and in price units at others, which one table cannot hold; " +
			"allowed: units: price, or a study for each")
	}
	return checkSize(s, point)
}

func checkSize(s *protocol.Study, point int) error {
	size := Protocol{}.Size(s.Points[point])
	agents, points := len(s.Points[point].Agents), len(s.Points)
	if float64(s.Seeds)*float64(size.Steps)*float64(agents*points) > maxResponses {
		return fmt.Errorf("seeds: %d seeds, %d bars, %d agents and %d points are too many to hold; "+
			"allowed: a product of up to %d, so use fewer seeds, or env.from", s.Seeds, size.Steps, agents, points, maxResponses)
	}
	if rows := s.Seeds * size.Stops * agents * points; rows > protocol.MaxCurveRows {
		return fmt.Errorf("env.stops: with each seed, fold, agent and point they make %d rows of curves; allowed: up to %d, "+
			"so lower it, or the seeds", rows, protocol.MaxCurveRows)
	}
	if size.Folds*agents*points > protocol.MaxCells {
		return fmt.Errorf("grid: %d folds, %d agents and %d points are too many trainings; "+
			"allowed: a product of up to %d, so raise env.test_bars, or shorten grid or agents",
			size.Folds, agents, points, protocol.MaxCells)
	}
	return nil
}
