package verdict

import (
	"slices"
	"testing"

	"github.com/shoal-rl/shoal/study/results"
)

func TestNoBetterPointIsPromisedBeyondAKeysLimit(t *testing.T) {
	high := []string{results.HighEdge}
	got := SearchFindings(&results.Search{Keys: []results.SearchedKey{
		{Name: "lambda", Bounds: results.Bounds{From: 0.8, To: 1}, Limits: high, Edge: results.HighEdge},
		{Name: "gamma", Bounds: results.Bounds{From: 0.9, To: 1}, Limits: high, Edge: results.LowEdge},
	}})
	want := []string{
		"The winner lies at the low edge of the range of gamma (0.9 to 1), so a better point may lie beyond.",
		"The winner lies at the high edge of the range of lambda (0.8 to 1), beyond which no value is allowed.",
	}
	if !slices.Equal(got[1:], want) {
		t.Errorf("got %q, want %q", got[1:], want)
	}
}
