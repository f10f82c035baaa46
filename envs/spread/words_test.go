package spread

import (
	"testing"

	"github.com/shoal-rl/shoal/envs/spread/exact"
)

func TestABestPolicyIsWordedOnEitherSideOfTheMean(t *testing.T) {
	for leave, want := range map[float64]string{
		-1:   "enter beyond ±4, go flat within ±1",
		0.25: "enter beyond ±4, go flat 0.25 past the mean",
		4:    "enter beyond ±4",
	} {
		if got := inWords(exact.Thresholds{Enter: 4, Leave: leave}); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
