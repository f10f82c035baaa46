package search

import (
	"math"
	"slices"
	"strconv"
	"testing"

	"github.com/shoal-rl/shoal/internal/settings"
	"github.com/shoal-rl/shoal/study/results"
)

type agent struct {
	Rate   float64 `key:"rate" range:"(0, 1]"`
	Gamma  float64 `key:"gamma" range:"[0, 1]"`
	Epochs int     `key:"epochs" range:"[1, 9]"`
	Hidden []int   `key:"hidden" range:"[1, 99]" length:"[1, 3]"`
}

func begin(points int) *results.Search {
	s := &Search{}
	settings.SetDefaults(s)
	s.Points = points
	return s.Begin("a", []Range{
		{Bounds: results.Bounds{From: 1e-4, To: 1, Scale: results.LogScale}},
		{Bounds: results.Bounds{From: 0.9, To: 0.999, Scale: results.LogComplementScale}},
		{Bounds: results.Bounds{From: 1, To: 4}},
		{Bounds: results.Bounds{From: 7, To: 8}},
	}, settings.Keys(&agent{Hidden: []int{1, 1}}))
}

func value(point results.Drawn, key int) float64 {
	x, _ := strconv.ParseFloat(point.Values[key], 64)
	return x
}

func TestPointsAreSpreadEvenlyOnEachScale(t *testing.T) {
	points := begin(100).Ranking
	for name, c := range map[string]struct {
		holds func(results.Drawn) bool
		want  int
	}{
		"a rate below 0.001": {func(p results.Drawn) bool { return value(p, 0) < 0.001 }, 25},
		"a gamma above 0.99": {func(p results.Drawn) bool { return value(p, 1) > 0.99 }, 50},
		"one epoch":          {func(p results.Drawn) bool { return p.Values[2] == "1" }, 25},
		"four epochs":        {func(p results.Drawn) bool { return p.Values[2] == "4" }, 25},
		"two layers of 8":    {func(p results.Drawn) bool { return p.Values[3] == "[8, 8]" }, 50},
	} {
		got := len(points) - len(slices.DeleteFunc(slices.Clone(points), c.holds))
		if got < c.want-1 || got > c.want+1 {
			t.Errorf("%d of 100 points have %s, want %d", got, name, c.want)
		}
	}
}

// A run folder keeps no list of its points, so those of an unfinished search must never change.
func TestTheSamePointsAreDrawnInEveryVersion(t *testing.T) {
	if got, want := begin(32).Ranking[0].Values, []string{"0.04", "0.99857", "2", "[7, 7]"}; !slices.Equal(got, want) {
		t.Errorf("the first point is %q, want %q", got, want)
	}
}

// play scores each round's points with a function.
func play(s *results.Search, score func(results.Drawn) []float64) {
	for _, round := range s.Rounds {
		var scores []results.RoundScore
		for _, point := range s.Ranking[:round.Points] {
			scores = append(scores, Score(score(point), int(100*round.Share)))
		}
		EndRound(s, scores)
	}
}

func TestHalvingFindsTheKeyThatMattersAndItsEdge(t *testing.T) {
	s := begin(64)
	play(s, func(p results.Drawn) []float64 { return []float64{value(p, 0)} })
	if rate := s.Keys[0]; !rate.Mattered || rate.Importance < 0.9 || rate.Edge != results.HighEdge || value(s.Winner(), 0) < 0.85 {
		t.Errorf("the winner is %v, and the rate %+v", s.Winner(), rate)
	}
	if slices.ContainsFunc(s.Keys[1:], func(k results.SearchedKey) bool { return k.Mattered }) {
		t.Errorf("the keys are %+v", s.Keys)
	}
	if want := 3 * 64 * 2 * 25; s.Steps() != want {
		t.Errorf("it took %d steps, want %d", s.Steps(), want)
	}
}

func TestAPointWithAFailedSeedLosesAndEqualScoresShowNothing(t *testing.T) {
	s := begin(16)
	play(s, func(p results.Drawn) []float64 {
		if p.Number == 0 {
			return []float64{9, math.NaN()}
		}
		return []float64{1, 1}
	})
	mattered := slices.ContainsFunc(s.Keys, func(k results.SearchedKey) bool { return k.Mattered })
	if s.Winner().Number != 1 || s.Ranking[15].Number != 0 || mattered {
		t.Errorf("the search is %+v", s)
	}
}

func TestKruskalWallisMatchesAHandComputedCase(t *testing.T) {
	// Ranks 1 to 3 against 4 to 6: H = 12/42·(36/3 + 225/3) − 21 = 27/7.
	share, p := kruskalWallis(map[int][]float64{0: {-2.5, -1.5, -0.5}, 1: {0.5, 1.5, 2.5}})
	if math.Abs(share-5.0/7) > 1e-12 || math.Abs(p-math.Erfc(math.Sqrt(27.0/14))) > 1e-12 {
		t.Errorf("the share is %v, and p %v", share, p)
	}
}

func TestARangeKnowsWhereItCannotBeWidened(t *testing.T) {
	want := [][]string{{results.HighEdge}, nil, {results.LowEdge}, nil}
	for i, key := range begin(2).Keys {
		if !slices.Equal(key.Limits, want[i]) {
			t.Errorf("%s has the limits %v, want %v", key.Name, key.Limits, want[i])
		}
	}
}
