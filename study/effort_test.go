package study_test

import (
	"math"
	"slices"
	"testing"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/study"
)

func TestTimeIsSharedByTheWorkOfEachAgent(t *testing.T) {
	shares := parse(t, `
seeds: 4
agents:
  - {kind: rule}
  - {kind: ppo, steps: 4096}
  - {kind: ppo, steps: 8192, name: longer}
  - {kind: ppo, steps: 4096, name: swept}
  - {kind: ppo, steps: 4096, name: searched}
grid: [{key: agents.swept.clip, values: [0.1, 0.2, 0.3]}]
search: {points: 6, rounds: 1, seeds: 2, ranges: [{key: agents.searched.rate, from: 0.001, to: 0.1}]}`).TimeShares()
	near := func(a, b float64) bool { return math.Abs(a-b) < 1e-4 }
	if want := []float64{0, 0.1, 0.2, 0.3, 0.4}; !slices.EqualFunc(shares, want, near) {
		t.Errorf("the shares are %v, want %v", shares, want)
	}
}

func TestASearchsRoundsCountByTheirWork(t *testing.T) {
	var reported []float64
	_, err := study.Run(t.Context(), parse(t, searched), cpu.New(1), func(agent int, done float64) {
		if agent == 1 {
			reported = append(reported, done)
		}
	})
	// The rounds are 5 points × 2 seeds × half the steps, and 2 points × 4 seeds. The study itself has 3 seeds.
	ends := slices.Contains(reported, 5.0/16) && slices.Contains(reported, 13.0/16) && slices.Index(reported, 1) == len(reported)-1
	if err != nil || !ends || !slices.IsSorted(reported) {
		t.Errorf("the progress is %v, and the error %v", reported, err)
	}
}
