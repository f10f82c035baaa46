package terminal

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shoal-rl/shoal/report/verdict"
	"github.com/shoal-rl/shoal/study/results"
)

// How many of a search's points are listed in the short form, and in the full one.
const (
	fewPoints  = 4
	manyPoints = 32
)

// searches prints the best points of each search, and what it found out about the keys.
func (p *printer) searches() {
	record := &p.run.Record
	for i := range record.Searches {
		s := &record.Searches[i]
		if p.short && s.Fold != "" {
			continue
		}
		subject := s.Agent
		if label := record.SearchLabel(s); label != "" {
			subject += " (" + label + ")"
		}
		p.paragraph("", fmt.Sprintf("Search for %s: %s.", subject, verdict.SearchEffort(s)))
		p.ranking(s)
		for _, sentence := range verdict.SearchFindings(s) {
			p.paragraph("", sentence)
		}
		fmt.Fprintln(p)
	}
	if record.Searches != nil {
		p.paragraph("", verdict.SearchCaveat(record))
		fmt.Fprintln(p)
	}
}

// ranking has a column for each key. If those do not fit, each point's values follow its score as wrapped text.
func (p *printer) ranking(s *results.Search) {
	m := p.run.Summary.Yearly(p.run.Record.Metric(s.Objective))
	rows := [][]string{{"rank", "round", "validation " + labelOf(m)}}
	for _, key := range s.Keys {
		rows[0] = append(rows[0], key.Name)
	}
	most := manyPoints
	if p.short {
		most = fewPoints
	}
	for rank, point := range s.Ranking[:min(most, len(s.Ranking))] {
		score := number(m.Shown(point.Last().Validation), m.Decimals)
		if failed := point.Last().Failed; failed > 0 {
			score += fmt.Sprintf(" (%d failed)", failed)
		}
		rows = append(rows, slices.Concat([]string{fmt.Sprint(rank + 1), fmt.Sprint(len(point.Scores)), score}, point.Values))
	}

	lines := make([]string, len(rows))
	for column := range rows[0] {
		widest := 0
		for _, row := range rows {
			widest = max(widest, columns(row[column]))
		}
		for i, row := range rows {
			lines[i] += strings.Repeat(" ", 2+widest-columns(row[column])) + row[column]
		}
	}
	if columns(lines[0]) <= Width {
		fmt.Fprintln(p, strings.Join(lines, "\n"))
		return
	}
	for _, row := range rows[1:] {
		var parts []string
		for column, heading := range rows[0] {
			parts = append(parts, heading+" "+row[column])
		}
		p.paragraph("  ", strings.Join(parts, ", "))
	}
}
