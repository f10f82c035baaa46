package walkforward

import (
	"errors"
	"fmt"
	"slices"

	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/study/internal/protocol"
	"github.com/shoal-rl/shoal/study/internal/training"
)

// allData labels the final policies, which train on the whole history. Those of the folds are labelled "fold 1" and so on.
const allData = "all"

// baselines are the kinds of agent that every study on prices has. Those that are benchmarks get no verdict.
var (
	benchmarks = []string{"flat", "buy-and-hold"}
	baselines  = slices.Concat(benchmarks, []string{"rule"})
)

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
			"curves":     leaveOut + "scores by fold take the place of curves",
		},
		Baselines:  baselines,
		FinalLabel: allData,
	}
}

// Size implements [protocol.Protocol]. The tests are out of sample and in sample.
func (Protocol) Size(p protocol.Point) protocol.Size {
	return protocol.Size{Tests: 2, Folds: len(pricesOf(p).Walk()), Steps: pricesOf(p).History().Len()}
}

// Validate implements [protocol.Protocol].
func (Protocol) Validate(s *protocol.Study, point int) error {
	if err := training.Validate(s, point); err != nil {
		return err
	}
	if len(s.Points[point].FirstOf(baselines...)) < len(baselines) {
		return errors.New("agents: a baseline is missing; allowed: a list with the kinds flat, buy-and-hold and rule")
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
	if size.Folds*agents*points > protocol.MaxCells {
		return fmt.Errorf("grid: %d folds, %d agents and %d points are too many trainings; "+
			"allowed: a product of up to %d, so raise env.test_bars, or shorten grid or agents",
			size.Folds, agents, points, protocol.MaxCells)
	}
	return nil
}
