package figure

import (
	"errors"
	"fmt"
	"slices"
)

// Check reports the first figure that is malformed, or has another layout than the first.
// The figures are those of one agent's seeds, which are drawn over each other.
func Check(figures ...Figure) error {
	for _, f := range figures {
		if err := f.check(); err != nil {
			return err
		}
		if first := figures[0]; len(f.Panes) != len(first.Panes) || f.Map != nil && !f.Map.alignsWith(first.Map) {
			return errors.New("the seeds' figures differ in their panes, or in their maps' range, rows or choices")
		}
	}
	return nil
}

func (f Figure) check() error {
	if (f.Map == nil) == (len(f.Panes) == 0) {
		return errors.New("a figure needs either panes or a map")
	}
	if f.Map != nil {
		return f.Map.check()
	}
	for _, pane := range f.Panes {
		for _, line := range pane.Lines {
			if len(line.X) != len(line.Y) {
				return fmt.Errorf("a line of %q has %d values of X and %d of Y", pane.Y, len(line.X), len(line.Y))
			}
			if !slices.Contains([]Style{"", Steps, Bars, Reference, Context}, line.Style) {
				return fmt.Errorf("a line of %q has the unknown style %q", pane.Y, line.Style)
			}
		}
	}
	return nil
}

func (m *Map) check() error {
	if len(m.Rows) == 0 || m.From > m.To {
		return errors.New("a map needs rows, and a range that rises")
	}
	for _, row := range m.Rows {
		if len(row.Choices) < 2 || slices.Min(row.Choices) < 0 || slices.Max(row.Choices) >= len(m.Choices) {
			return fmt.Errorf("the row %q needs two or more points, each with one of the map's %d choices", row.Label, len(m.Choices))
		}
	}
	return nil
}

func (m *Map) alignsWith(other *Map) bool {
	sameRange := m.From == other.From && m.To == other.To || !m.Drawable() && !other.Drawable()
	sameLength := func(a, b Row) bool { return len(a.Choices) == len(b.Choices) }
	return sameRange && slices.Equal(m.Choices, other.Choices) && slices.EqualFunc(m.Rows, other.Rows, sameLength)
}
