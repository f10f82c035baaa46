package walkforward

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/internal/prices"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
	"github.com/shoal-rl/shoal/study/results"
)

// record has one fold with no delay and no costs, in which each seed gives one response throughout.
func record(values []float64, responses ...[]byte) *trackRecord {
	series := &prices.Series{Values: values, Times: make([]int64, len(values))}
	e := newEnsemble(&history.Market{History: &history.History{Price: series}}, len(responses), 0, nil, []history.Fold{{End: len(values)}})
	for seed, response := range responses {
		if response != nil {
			e.add(seed, slices.Repeat(response, len(values)))
		}
	}
	return newTrackRecord(100, newScorer(100).columns(1), e)
}

// always is the response that orders these positions from short, flat and long.
func always(short, flat, long int8) []byte {
	return []byte{byte(short+1) | byte(flat+1)<<2 | byte(long+1)<<4}
}

func TestTheVoteNeedsAMajorityAndAsksFromItsOwnPosition(t *testing.T) {
	// From flat two of three go long. From long each has another answer, so the vote goes flat.
	r := record([]float64{1, 2, 4, 8, 16}, always(0, 1, 1), always(0, 1, -1), nil, always(0, -1, 0))
	var held []int8
	for _, e := range r.entries(vote) {
		held = append(held, e.Position)
	}
	if want := []int8{1, 0, 1, 0, 0}; !slices.Equal(held, want) {
		t.Errorf("the vote holds %v; want %v", held, want)
	}
	if s := r.score(); s.unseen.Status[2] != results.Diverged || s.panels[envs.SharpeRatio][2] != nil || s.unseen.Values[envs.MeanPnL][0] != 3 {
		t.Errorf("the seeds have %+v", s.unseen)
	}
}

func TestFiguresByHand(t *testing.T) {
	// The P&L is 0, −6, 2 and 8, on gross values of 4, 2, 0 and 8.
	got := record([]float64{4, -2, 0, 8}, always(1, 1, 1)).performance(0).values
	for name, want := range map[string]float64{
		envs.MeanPnL: 1, "pnl_deviation": 5, envs.SharpeRatio: 2, grossReturn: 100 * 4.0 / 14, "turnover": 0.5, "time_in_market": 0.75, "max_drawdown": 6,
	} {
		if math.Abs(got[name]-want) > 1e-12 {
			t.Errorf("%s is %v; want %v", name, got[name], want)
		}
	}
}

func TestBlocksHaveTheMeanAndTheErrorOfAScore(t *testing.T) {
	// Independent normal moves with a Sharpe ratio of 1 a bar give it a variance of (1 + 1/2)/n.
	const bars = 40_000
	values := testutil.Reverting(1, bars, 0, 1)
	for bar := range values {
		values[bar] += float64(bar)
	}
	result := record(values, always(1, 1, 1)).performance(0)
	for name, want := range map[string]float64{envs.MeanPnL: math.Sqrt(1.0 / bars), envs.SharpeRatio: 10 * math.Sqrt(1.5/bars)} {
		mean, sd := stat.MeanStdDev(result.blocks[name], nil)
		if stdErr := sd / math.Sqrt(200); math.Abs(mean-result.values[name]) > 1e-9 || math.Abs(stdErr/want-1) > 0.12 {
			t.Errorf("%s is %v; its blocks have the mean %v and the error %v, which should be %v", name, result.values[name], mean, stdErr, want)
		}
	}
}

func TestTimingByHand(t *testing.T) {
	// The price swings by 1, but for one jump of 50. One seed is always long, and the other on every second bar.
	values := make([]float64, 101)
	for bar := range values {
		values[bar] = float64(100 + bar%2)
		if bar > 50 {
			values[bar] += 49
		}
	}
	timings := record(values, always(1, 1, 1), always(0, 1, 0), nil).seedTimings()
	long, swing := timings[0], timings[1]
	total := func(blocks []float64) float64 { return stat.Mean(blocks, nil) * float64(len(values)) }
	for name, c := range map[string]struct{ got, want float64 }{
		"the long seed's position":              {long.AllBars.Position, 1},
		"its P&L":                               {total(long.AllBars.OverFlat), 49},
		"its P&L over a passive holding":        {total(long.AllBars.OverPassive), 0},
		"its P&L without the jump":              {total(long.WithoutJumps.OverFlat), -1},
		"the other's position":                  {swing.AllBars.Position, 0.5},
		"the other's P&L over a passive one":    {total(swing.AllBars.OverPassive), 99 - 49.0/2},
		"the other's P&L without the jump":      {total(swing.WithoutJumps.OverFlat), 49},
		"the other's P&L without its best bars": {swing.WithoutBest, 40},
	} {
		if math.Abs(c.got-c.want) > 1e-9 {
			t.Errorf("%s is %v; want %v", name, c.got, c.want)
		}
	}
	if timings[2] != nil {
		t.Error("a seed that failed has a timing")
	}
}

func TestTurningLongInARisingMarketGainsNothingOverAPassiveHolding(t *testing.T) {
	// The price doubles at each bar, so the trader, who is long only for the last two, has 12/15 of the value.
	doubling := []float64{1, 2, 4, 8}
	market := pricePath{tradable: slices.Repeat([]bool{true}, 4), moves: doubling, values: doubling}
	gains := market.gains([]float64{0, 0, 1, 1}, []float64{0, 0, 4, 8}, func(int) bool { return false })
	if over := stat.Mean(gains.OverPassive, nil); gains.Position != 0.8 || math.Abs(over) > 1e-12 {
		t.Errorf("it gains %v over a holding of %v; want 0 over 0.8", over, gains.Position)
	}
}
