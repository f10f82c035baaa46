// Package holdout is the protocol of a supervised study. It fits each model, and scores it on examples that were held out.
package holdout

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/shoal-rl/shoal/internal/settings"
	"github.com/shoal-rl/shoal/models"
	"github.com/shoal-rl/shoal/study/internal/protocol"
	"github.com/shoal-rl/shoal/study/results"
	"github.com/shoal-rl/shoal/supervised"
)

// testName names the one test of a supervised study.
const testName = "fresh examples"

// Protocol implements [protocol.Protocol].
type Protocol struct{}

// Suits reports whether the subject is a supervised task.
func (Protocol) Suits(subject any) bool {
	_, ok := subject.(supervised.Task)
	return ok
}

// Rules implements [protocol.Protocol].
func (Protocol) Rules() protocol.Rules { return protocol.Rules{} }

// Size implements [protocol.Protocol].
func (Protocol) Size(protocol.Point) protocol.Size { return protocol.Size{Tests: 1} }

// Validate implements [protocol.Protocol].
func (Protocol) Validate(s *protocol.Study, point int) error {
	p := s.Points[point]
	if checked, ok := p.Data.(supervised.Checked); ok {
		if err := checked.Check(); err != nil {
			return fmt.Errorf("data.%w", err)
		}
	}
	if err := checkModels(p.Agents, p.Data); err != nil {
		return err
	}
	if history, ok := p.Data.(supervised.Historical); ok {
		if err := checkModels(p.Agents, history.Validation()); err != nil {
			return fmt.Errorf("%w (in validation, which trains on three quarters of what comes before the test)", err)
		}
	}
	return nil
}

func checkModels(agents []protocol.Agent, task supervised.Task) error {
	for _, a := range agents {
		err := a.Model.Check(task.Spec())
		if errors.Is(err, models.ErrTooManyValues) {
			err = fmt.Errorf("%w, so make hidden smaller, or lower data.examples and the size of the test", err)
		}
		if err != nil {
			return fmt.Errorf("agents.%s.%w", a.Name, err)
		}
	}
	return nil
}

// EditAxes gives signal and examples their columns, whether they are swept or not.
func (Protocol) EditAxes(s *protocol.Study, axes []results.Axis) []results.Axis {
	for _, column := range []string{results.ExamplesColumn, results.SignalColumn} {
		key := "data." + column
		if i := slices.IndexFunc(axes, func(a results.Axis) bool { return a.Key == key }); i >= 0 {
			axes[i].Column = column
		} else if value, ok := settings.Values(s.Points[0].Data)[column]; ok {
			axes = slices.Insert(axes, 0, results.Axis{Key: key, Values: []string{value}, Column: column})
		}
	}
	return axes
}

// EditValue gives the number of examples at a point. With examples: 0 that is all that the history has, which other keys change.
func (Protocol) EditValue(p protocol.Point, axis results.Axis, value string) string {
	if axis.Column == results.ExamplesColumn && value == "0" {
		return strconv.Itoa(p.Data.Spec().Examples)
	}
	return value
}
