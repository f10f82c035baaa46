package search

import (
	"maps"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/shoal-rl/shoal/internal/stats"
	"github.com/shoal-rl/shoal/study/results"
)

// edgeShare is the part of a range, at either end and on its own scale, that counts as its edge.
const edgeShare = 0.1

// findEdges marks the keys whose winning value lies at an edge of its range.
func findEdges(s *results.Search) {
	for i, place := range s.Winner().Places {
		switch key := &s.Keys[i]; {
		case key.Values != nil:
		case place <= edgeShare:
			key.Edge = results.LowEdge
		case place >= 1-edgeShare:
			key.Edge = results.HighEdge
		}
	}
}

// weighKeys finds how much of the first round's ranking each key explains alone. That round has every point.
// Ranks keep a few ruinous points from deciding it.
func weighKeys(s *results.Search) {
	ranks := firstRanks(s.Ranking)
	p := make([]float64, len(s.Keys))
	for i, key := range s.Keys {
		groups := map[int][]float64{}
		for at, point := range s.Ranking {
			group := groupOf(key, point.Places[i], len(ranks))
			groups[group] = append(groups[group], ranks[at])
		}
		var share float64
		share, p[i] = kruskalWallis(groups)
		s.Keys[i].Importance = results.Number(results.Round(share))
	}
	for i, corrected := range stats.Holm(p) {
		s.Keys[i].Mattered = corrected < 1-stats.Confidence
	}
}

// groupOf puts each choice in a group of its own, and cuts a range of numbers into 3 to 6 equal parts.
func groupOf(key results.SearchedKey, place float64, points int) int {
	if key.Values != nil {
		return int(place)
	}
	const pointsInGroup = 8
	parts := min(max(points/pointsInGroup, 3), 6)
	return min(int(place*float64(parts)), parts-1)
}

// firstRanks ranks points by their first score, about a mean of 0. Equals share the mean of their ranks.
func firstRanks(points []results.Drawn) []float64 {
	ranks := make([]float64, len(points))
	for i, point := range points {
		for _, other := range points {
			ranks[i] += float64(better(point.Scores[0], other.Scores[0])) / 2
		}
	}
	return ranks
}

// kruskalWallis takes groups of ranks whose overall mean is 0. It returns the share of their variance that the
// groups explain beyond what chance would, which is ε², and the p-value of Kruskal and Wallis's test.
func kruskalWallis(groups map[int][]float64) (share, p float64) {
	var between, total, n float64
	for _, group := range slices.Sorted(maps.Keys(groups)) {
		sum := 0.0
		for _, rank := range groups[group] {
			sum += rank
			total += rank * rank
			n++
		}
		between += sum * sum / float64(len(groups[group]))
	}
	k := float64(len(groups))
	if total == 0 || k < 2 || n <= k {
		return 0, 1
	}
	h := (n - 1) * between / total
	return max(0, (h-k+1)/(n-k)), distuv.ChiSquared{K: k - 1}.Survival(h)
}
