package search

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/shoal-rl/shoal/internal/settings"
	"github.com/shoal-rl/shoal/internal/stats"
	"github.com/shoal-rl/shoal/study/results"
)

// A Search is the section of a config that says what to draw, and how much to spend on it.
type Search struct {
	Points int     `key:"points" default:"32" range:"[2, 4096]" help:"How many settings are drawn for each agent that has ranges."`
	Rounds int     `key:"rounds" default:"3" range:"[1, 8]" help:"Each round has twice the steps and twice the seeds of the one before, and the last has the agent's own steps. With 1, every point is trained in full."`
	Keep   float64 `key:"keep" default:"0.25" range:"(0, 1]" help:"Share of a round's points that go on to the next; at least two do."`
	Seeds  int     `key:"seeds" default:"8" range:"[1, 1024]" help:"Seeds of each point in the last round. None of them is among the study's own."`
	Draw   int     `key:"draw" default:"0" range:"[0, 9999]" help:"Another number repeats the search with other points, seeds and validation paths."`

	Ranges []Range
}

// Each round of each draw has seeds of its own, above those of any study.
const (
	firstSeed     = 1 << 29
	seedsPerRound = 1024
	roundsPerDraw = 8
)

// IsSeed reports whether a seed is one of those that are set aside for searches.
func IsSeed(seed int) bool { return seed >= firstSeed }

// Round describes a round, counted from 0, of a search that drew so many distinct points.
func (s *Search) Round(round, points int) results.SearchRound {
	for range round {
		points = min(points, max(2, int(math.Ceil(s.Keep*float64(points)))))
	}
	share := math.Ldexp(1, round+1-s.Rounds)
	return results.SearchRound{
		Points: points, Share: share,
		Seeds: int(math.Ceil(share * float64(s.Seeds))), FirstSeed: firstSeed + (s.Draw*roundsPerDraw+round)*seedsPerRound,
	}
}

// Begin draws the points of one agent, and leaves out any that repeat an earlier one. Keys has
// the key of each of the agent's ranges, which have passed [Range.Check]. It overwrites them.
func (s *Search) Begin(agent string, ranges []Range, keys []settings.Key) *results.Search {
	found := &results.Search{Agent: agent}
	drawn := make([]results.Drawn, s.Points)
	for i, r := range ranges {
		key := keys[i]
		described := results.SearchedKey{Name: key.Name, Bounds: r.Bounds, Limits: r.limits(key)}
		if r.Values != nil {
			described = results.SearchedKey{Name: key.Name, Values: r.Values}
		}
		found.Keys = append(found.Keys, described)
		for point, share := range shares(s.Draw, key.Name, s.Points) {
			value, place := r.pick(key, share)
			_ = key.Set(value) // it lies between values that were checked
			drawn[point].Values = append(drawn[point].Values, key.Value())
			drawn[point].Places = append(drawn[point].Places, results.Round(place))
		}
	}
	seen := map[string]bool{}
	for _, d := range drawn {
		if values := strings.Join(d.Values, "\n"); !seen[values] {
			seen[values] = true
			d.Number = len(found.Ranking)
			found.Ranking = append(found.Ranking, d)
		}
	}
	for round := range s.Rounds {
		found.Rounds = append(found.Rounds, s.Round(round, len(found.Ranking)))
	}
	return found
}

// Score sums up a point's validation in one round, in which a seed that failed is NaN.
func Score(validation []float64, steps int) results.RoundScore {
	sample := stats.NewSample(validation)
	mean := results.Round(sample.Mean().Value)
	return results.RoundScore{Validation: results.Number(mean), Failed: len(validation) - sample.Len(), Steps: steps}
}

// better orders scores from the best. A failed seed ranks below any score, so fewer failures come first.
func better(a, b results.RoundScore) int {
	return cmp.Or(cmp.Compare(a.Failed, b.Failed), cmp.Compare(b.Validation, a.Validation))
}

// EndRound takes a score for each point of the round, which are the first of the ranking, and
// ranks those again. Of equals, the one that was ahead stays ahead.
func EndRound(s *results.Search, scores []results.RoundScore) {
	points := s.Ranking[:len(scores)]
	for i, score := range scores {
		points[i].Scores = append(points[i].Scores, score)
	}
	slices.SortStableFunc(points, func(a, b results.Drawn) int { return better(a.Last(), b.Last()) })
	if len(points[0].Scores) == len(s.Rounds) {
		weighKeys(s)
		findEdges(s)
	}
}
