package report

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/shoal-rl/shoal/figure"
	"github.com/shoal-rl/shoal/study/results"
)

// Check reports a file of a run that parses, but does not fit the others. [Write]
// relies on what it checks.
func Check(r *results.Run) error {
	for _, file := range []struct {
		name string
		fits func(*results.Run) bool
	}{
		{results.RecordFile, recordFits}, {results.SummaryFile, summaryFits}, {results.SummaryFile, walksFit},
		{results.PicturesFile, picturesFit},
	} {
		if !file.fits(r) {
			return fmt.Errorf("%s is damaged, or from another run; run the study again to restore it", filepath.Join(r.Dir, file.name))
		}
	}
	return nil
}

func all[T any](list []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(list, func(item T) bool { return !holds(item) })
}

func within[T any](i int, list []T) bool { return i >= 0 && i < len(list) }

func recordFits(r *results.Run) bool {
	record := &r.Record
	points := 1
	for _, axis := range record.Axes {
		points *= len(axis.Values)
	}
	return len(record.Agents) > 0 && len(record.Tests) > 0 && len(record.Metrics) > 0 &&
		points > 0 && points == len(record.Points) &&
		all(record.Points, func(p results.Point) bool { return within(p.Market, record.Markets) })
}

func summaryFits(r *results.Run) bool {
	s, record := &r.Summary, &r.Record
	if s.Seeds != record.Seeds || len(s.Verdicts) == 0 || len(s.Cells) != len(r.Scores) {
		return false
	}
	for i, cell := range s.Cells {
		scores := r.Scores[i]
		if cell.Agent != scores.Agent || cell.Point != scores.Point || cell.Test != scores.Test {
			return false
		}
	}
	cells := cellsOf(r)
	isCell := func(agent string, point int) bool { return cells[cellKey{agent, point, record.Tests[0]}] != nil }
	verdictFits := func(v results.Verdict) bool {
		return within(v.Market, record.Markets) && cells[cellKey{v.Agent, v.Point, v.Test}] != nil
	}
	selectionFits := func(c results.Selection) bool {
		return within(c.Market, record.Markets) && isCell(c.Agent, c.Point) && record.Tuned(c.Agent)
	}
	curveFits := func(c results.DataCurve) bool {
		return len(c.Sizes) > 0 && all(c.Sizes, func(size results.DataSize) bool { return size.Examples > 0 && isCell(c.Agent, size.Point) })
	}
	return all(s.Verdicts, verdictFits) && all(s.Selections, selectionFits) && all(s.DataCurves, curveFits)
}

func picturesFit(r *results.Run) bool {
	return all(r.Pictures, func(agent results.AgentPictures) bool {
		return all(agent.Pictures, func(p results.Picture) bool {
			return len(p.Seeds) == len(p.Figures) && figure.Check(p.Figures...) == nil
		})
	})
}
