package report

import (
	"fmt"
	"slices"

	"github.com/shoal-rl/shoal/figure"
	"github.com/shoal-rl/shoal/report/internal/chart"
)

// coverMap widens the scales to hold a figure's map, if it has one.
func (s *pictureScales) coverMap(f figure.Figure) {
	if f.Map != nil {
		s.x[f.X] = chart.Extent(s.x[f.X], []float64{f.Map.From, f.Map.To})
		s.choices = union(s.choices, f.Map.Choices...)
	}
}

// addMap adds a panel with a ribbon for each row of a map, which shows the share of seeds that make each choice.
func (s *pictureScales) addMap(b *block, p agentPicture) {
	f := p.Figures[0]
	ribbons := chart.Ribbons{X: chart.Axis{Label: f.X, Cover: s.x[f.X]}, Y: f.Map.Y, From: f.Map.From, To: f.Map.To}
	for _, choice := range f.Map.Choices {
		fill := choiceFill(slices.Index(s.choices, choice), len(s.choices))
		ribbons.Fills = append(ribbons.Fills, fill)
		b.Legend = union(b.Legend, legendKey{Name: choice, Color: chart.Hex(fill), Shape: "box"})
	}
	if len(p.Figures) > 1 {
		b.explain("Where seeds disagree, each colour's height is its share of them.")
	}
	for i, row := range f.Map.Rows {
		ribbon := chart.Ribbon{Name: row.Label, Shares: choiceShares(p.Figures, i)}
		for _, mark := range row.Marks.Finite() {
			s.references = union(s.references, mark.Label)
			style := chart.Style{Color: black, Dashes: nth(markDashes, slices.Index(s.references, mark.Label))}
			ribbon.Marks = append(ribbon.Marks, chart.Level{Style: style, Value: mark.At})
			b.addLineKey(mark.Label, style)
			b.explain("Black lines are where a reference policy changes its choice.")
		}
		ribbons.Rows = slices.Insert(ribbons.Rows, 0, ribbon)
	}
	alt := fmt.Sprintf("%s: the choice of %s, by %s and by %s. Seed %d: %s.", p.Title, p.name(), f.X, f.Map.Y, p.Seeds[0], describeMap(f.Map))
	b.Panels = append(b.Panels, panel{Title: p.origin(), Key: p.key(), Chart: ribbons.Draw(alt)})
}

// choiceShares returns the share of seeds that make each choice, along one row.
func choiceShares(seeds []figure.Figure, row int) (shares [][]float64) {
	for range seeds[0].Map.Choices {
		shares = append(shares, make([]float64, len(seeds[0].Map.Rows[row].Choices)))
	}
	for _, f := range seeds {
		for column, choice := range f.Map.Rows[row].Choices {
			shares[choice][column] += 1 / float64(len(seeds))
		}
	}
	return shares
}

// describeMap says in words how the choice changes along a map's middle row.
func describeMap(m *figure.Map) string {
	const mostChanges = 6
	row := m.Rows[len(m.Rows)/2]
	text := fmt.Sprintf("at “%s” it chooses “%s”", row.Label, m.Choices[row.Choices[0]])
	for i, changes := 1, 0; i < len(row.Choices) && changes < mostChanges; i++ {
		if row.Choices[i] != row.Choices[i-1] {
			x := m.From + (m.To-m.From)*float64(i)/float64(len(row.Choices)-1)
			text += fmt.Sprintf(", then “%s” from %.2g", m.Choices[row.Choices[i]], x)
			changes++
		}
	}
	return text
}
