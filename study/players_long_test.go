//go:build long

package study_test

import (
	"fmt"
	"math"
	"testing"
)

func TestTwoTablesReachThePublishedProfitGain(t *testing.T) {
	r := run(t, shipped(t, "duopoly"), 2)
	gain := distribution(r, "tabular", "profit_gain")
	t.Logf("the deviation is %.3f. %s", gain.Deviation, verdictOn(r, "tabular").Sentence)
	if r.Record.Seeds != 400 || !(math.Abs(float64(gain.Mean)-0.849) <= 0.02) {
		t.Errorf("the profit gain is %.3f over %d seeds", gain.Mean, r.Record.Seeds)
	}
}

// Against tit-for-tat, cooperating beats defecting for ever if γ > (T − R)/(T − P), and beats defecting in
// every other round if γ > (T − R)/(R − S). Every other round beats for ever if γ > (P − S)/(T − P).
func TestAgainstTitForTatPatienceDecidesAtTheExactThreshold(t *testing.T) {
	for _, c := range []struct{ punishment, gamma, cooperation float64 }{
		{1, 2.0/3 + 0.01, 1}, {1, 2.0/3 - 0.01, 0.5}, {1, 0.26, 0.5}, {1, 0.24, 0},
		{2, 2.0/3 + 0.01, 1}, {2, 2.0/3 - 0.01, 0},
	} {
		r := run(t, parse(t, fmt.Sprintf(`{seeds: 20, env: {kind: dilemma, punishment: %g},
			agents: [{kind: tabular, steps: 200000, gamma: %g, rivals: [{kind: tit-for-tat}]}]}`, c.punishment, c.gamma)), 2)
		if got := distribution(r, "tabular", "cooperation"); float64(got.Min) != c.cooperation || float64(got.Max) != c.cooperation {
			t.Errorf("%+v: the seeds cooperate in %v to %v of the rounds", c, got.Min, got.Max)
		}
	}
}

// The spread s earns 0.5s − 0.4s² − 0.1, which a tie halves. A dealer takes the cartel's spread under a wider
// one, undercuts 6 and 5 ticks, matches 4 and 3, and stays outside 2, which lose money.
func TestADealerLearnsTheExactBestReply(t *testing.T) {
	// A test starts from random last quotes, which this rival never leaves. So the first of its 10,000 steps
	// is not learnt. Its spread is off by less than 1, and its profit by up to 0.11, from −0.054 at one tick to 0.056 at six.
	const firstStep, profitRange = 1.0 / 10_000, 0.12
	for rival, want := range map[int]struct{ spread, profit float64 }{
		9: {0.6, 0.056}, 6: {0.5, 0.05}, 5: {0.4, 0.036}, 4: {0.4, 0.018}, 3: {0.3, 0.007}, 2: {math.NaN(), 0},
	} {
		r := run(t, parse(t, fmt.Sprintf(`{seeds: 20, env: {kind: dealers},
			agents: [{kind: tabular, steps: 200000, epsilon: 1, rivals: [{kind: fixed-spread, ticks: %d}]}]}`, rival)), 2)
		spread, profit := distribution(r, "tabular", "own_spread"), distribution(r, "tabular", "own_profit")
		furthest := max(float64(spread.Max)-want.spread, want.spread-float64(spread.Min))
		if furthest > firstStep || !(math.Abs(float64(profit.Min)-want.profit) <= profitRange*firstStep) {
			t.Errorf("against %d ticks the seeds quote %v to %v, and the worst earns %v; want %+v",
				rival, spread.Min, spread.Max, profit.Min, want)
		}
	}
}

func TestLearningDealersReachTheSpreadsInTheDocs(t *testing.T) {
	r := run(t, shipped(t, "dealers"), 2)
	for point, want := range []float64{0.515, 0.385, 0.300} {
		got := r.Summary.CellOf("tabular", point, "same").Spread("best_spread")
		t.Log(r.Summary.Verdicts[point].Sentence)
		if !(float64(got.MeanInterval.Low)-0.001 <= want && want <= float64(got.MeanInterval.High)+0.001) {
			t.Errorf("with %s, the best spread is %.3f; the docs say %.3f", r.Record.Markets[point].Label, got.Mean, want)
		}
	}
}
