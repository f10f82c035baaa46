package figure

import (
	"strings"
	"testing"
)

func TestCheckNamesWhatIsWrong(t *testing.T) {
	for _, c := range []struct {
		want  string
		spoil func(lines, choices *Figure)
	}{
		{"either panes or a map", func(f, _ *Figure) { f.Panes = nil }},
		{"either panes or a map", func(f, m *Figure) { f.Map = m.Map }},
		{"2 values of X and 0 of Y", func(f, _ *Figure) { f.Panes[0].Lines[0].Y = nil }},
		{`unknown style "dots"`, func(f, _ *Figure) { f.Panes[0].Lines[0].Style = "dots" }},
		{"differ in their panes", func(f, _ *Figure) { f.Panes = append(f.Panes, Pane{}) }},
		{"differ in their panes", func(f, m *Figure) { *f = *m }},
		{"needs rows", func(_, m *Figure) { m.Map.Rows = nil }},
		{"a range that rises", func(_, m *Figure) { m.Map.To = -1 }},
		{"one of the map's 2 choices", func(_, m *Figure) { m.Map.Rows[0].Choices[1] = 2 }},
		{"one of the map's 2 choices", func(_, m *Figure) { m.Map.Rows[0].Choices[1] = -1 }},
		{"maps' range, rows or choices", func(_, m *Figure) { m.Map.Rows[0].Choices = []int{0, 1, 1} }},
		{"maps' range, rows or choices", func(_, m *Figure) { m.Map.To = 2 }},
	} {
		var lines, maps []Figure
		for range 2 {
			lines = append(lines, Figure{Panes: []Pane{{Lines: []Line{{X: Values{0, 1}, Y: Values{2, 3}}}}}})
			maps = append(maps, Figure{Map: &Map{To: 1, Choices: []string{"a", "b"}, Rows: []Row{{Choices: []int{0, 1}}}}})
		}
		if Check(lines...) != nil || Check(maps...) != nil {
			t.Fatal("sound figures are refused")
		}
		c.spoil(&lines[1], &maps[1])
		err := Check(lines...)
		if err == nil {
			err = Check(maps...)
		}
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v; want %q", err, c.want)
		}
	}
}
