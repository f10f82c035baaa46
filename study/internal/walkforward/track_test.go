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

// plainMarket is in price units, with no delay and no costs, and has 100 bars a year.
func plainMarket(values []float64) *history.Market {
	h := &history.History{Price: &prices.Series{Values: values, Times: make([]int64, len(values))}}
	m := history.Frozen(h, history.Calibrator{}.Fit(h, 0), 0)
	m.BarsPerYear = 100
	return m
}

// record has one fold of a plain market, in which each seed gives one response throughout.
func record(values []float64, responses ...[]byte) *trackRecord {
	return recordOf(plainMarket(values), responses...)
}

func recordOf(m *history.Market, responses ...[]byte) *trackRecord {
	e := newEnsemble(m, len(responses), 0, nil, []history.Fold{m.Part})
	for seed, response := range responses {
		if response != nil {
			e.add(seed, slices.Repeat(response, m.Len()))
		}
	}
	return newTrackRecord(newScorer(100, m.InReturns).columns(1), e)
}

// always is the response that orders these positions from short, flat and long.
func always(short, flat, long int8) []byte {
	return []byte{byte(short+1) | byte(flat+1)<<2 | byte(long+1)<<4}
}

func TestTheVoteNeedsAMajorityAndAsksFromItsOwnPosition(t *testing.T) {
	// From flat two of three go long. From long each has another answer, so the vote goes flat.
	r := record([]float64{1, 2, 4, 8, 16}, always(0, 1, 1), always(0, 1, -1), nil, always(0, -1, 0))
	var held []float64
	for _, c := range r.closes(vote) {
		held = append(held, c.Entries[0].Position)
	}
	if want := []float64{1, 0, 1, 0, 0}; !slices.Equal(held, want) {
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

func TestReturnsByHand(t *testing.T) {
	// Holding has the returns 0.5, −0.6 and 0.5, whose deviation over n − 1 is 1.1/√3.
	m := plainMarket([]float64{100, 150, 60, 90})
	m.InReturns = true
	got := recordOf(m, always(1, 1, 1)).performance(0).values
	mean, deviation := 0.4/3, 1.1/math.Sqrt(3)
	for name, want := range map[string]float64{
		envs.MeanPnL: mean, envs.SharpeRatio: 10 * mean / deviation, volatility: 1000 * deviation, sortino: 10 * mean / math.Sqrt(0.12),
		totalReturn: -10, yearlyReturn: 100 * (math.Pow(0.9, 100.0/3) - 1), maxDrawdown: 60, tradeCount: 1, holdingBars: 3,
	} {
		if math.Abs(got[name]-want) > 1e-9 {
			t.Errorf("%s is %v; want %v", name, got[name], want)
		}
	}
	// A short position loses all its capital when the price more than doubles.
	m = plainMarket([]float64{100, 250, 200, 100})
	m.InReturns = true
	if got = recordOf(m, always(-1, -1, -1)).performance(0).values; got[totalReturn] != -100 || got[maxDrawdown] != 100 {
		t.Errorf("a ruined seed has %v", got)
	}
}

func TestTheVoteOnSizesIsTheLargestThatAMajorityWouldTake(t *testing.T) {
	e := &ensemble{market: &history.Market{}}
	for want, counts := range map[int][]int{3: {1, 0, 0, 1, 1}, 2: {2, 0, 0, 0, 2}, 1: {2, 1, 0, 0, 1}, 4: {0, 1, 0, 0, 2}} {
		if got := e.majority(counts); got != want {
			t.Errorf("the votes %v give the action %d; want %d", counts, got, want)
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
	g := newGains(1, 1)
	g.profit[0] = 4 + 8
	for bar, move := range []float64{1, 2, 4, 8} {
		g.hold(0, 0, float64(bar/2), move, move)
	}
	gains := g.byBlock(4)
	if over := stat.Mean(gains.OverPassive, nil); gains.Position != 0.8 || math.Abs(over) > 1e-12 {
		t.Errorf("it gains %v over a holding of %v; want 0 over 0.8", over, gains.Position)
	}
}
