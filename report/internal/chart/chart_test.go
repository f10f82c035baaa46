package chart

import (
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestTicksAreFewAndDistinctAtAnyScale(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		first := random.NormFloat64() * math.Pow10(random.IntN(60)-30)
		data := []float64{first, first * (1 + random.NormFloat64()*math.Pow10(random.IntN(12)-9))}
		low, high := Axis{}.span(data)
		if low >= slices.Min(data) || high <= slices.Max(data) {
			t.Fatalf("the axis runs from %g to %g", low, high)
		}
		ticks := roundTicks(low, high)
		if len(ticks) < 2 || len(ticks) > 8 {
			t.Fatalf("the ticks are %v", ticks)
		}
		for i, tick := range ticks[1:] {
			if tick.Label == ticks[i].Label {
				t.Fatalf("the ticks are %v", ticks)
			}
		}
	}
}

func TestShortenKeepsBothEnds(t *testing.T) {
	if got := shorten("ppo", 30); got != "ppo" {
		t.Error(got)
	}
	if got := shorten("ppo-"+strings.Repeat("wide-", 20)+"17", 80); !regexp.MustCompile(`^ppo-.{0,5}….{0,5}-17$`).MatchString(got) {
		t.Error(got)
	}
}

func TestDotsLieInProportion(t *testing.T) {
	nan := math.NaN()
	svg := Strips("", Axis{}, []Strip{{Values: []float64{1, nan, 2, 5}, Estimate: nan, Low: nan, High: nan}})
	var at []float64
	for _, dot := range regexp.MustCompile(`M([\d.]+),[\d.]+Z`).FindAllStringSubmatch(string(svg), -1) {
		x, _ := strconv.ParseFloat(dot[1], 64)
		at = append(at, x)
	}
	if len(at) != 3 || math.Abs((at[1]-at[0])/(at[2]-at[0])-0.25) > 0.001 {
		t.Errorf("1, 2 and 5 are drawn at %v", at)
	}
}

func TestAHistogramKeepsItsOutlier(t *testing.T) {
	bars := func(values []float64) int {
		return strings.Count(string(Strips("", Axis{Cover: []float64{0, 1}}, []Strip{{Values: values}})), "Z")
	}
	values := make([]float64, 10_000)
	before := bars(values)
	if values[0] = 1; bars(values) != before+1 {
		t.Error("one value in 10,000 has no bar")
	}
}
