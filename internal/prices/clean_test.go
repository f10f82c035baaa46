package prices

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/shoal-rl/shoal/internal/testing/testutil"
)

// seriesOf is a daily series as if it were read from below a header, so bar 0 is on line 2.
func seriesOf(values []float64) *Series {
	s := &Series{Values: slices.Clone(values), path: "f.csv"}
	for bar := range values {
		s.Times = append(s.Times, int64(bar)*day)
		s.lines = append(s.lines, int32(bar+2))
	}
	return s
}

func walk(seed uint64, bars int, deviation float64) []float64 {
	return testutil.Walk(rand.New(rand.NewPCG(seed, 0)), bars, deviation, 30)
}

func rounded(values []float64, factor, tick float64) (result []float64) {
	for _, value := range values {
		result = append(result, math.Round(value*factor/tick)*tick)
	}
	return result
}

func TestWhatIsPlainlyNoPriceIsDroppedAndNamed(t *testing.T) {
	const bars = 300
	for kind, clean := range map[string][]float64{
		"daily": walk(1, bars, 0.01), "minutes": walk(2, bars, 0.0003), "wild": walk(3, bars, 0.06),
		"pennies": rounded(walk(4, bars, 0.02), 0.004, 0.01),
	} {
		for _, c := range []struct {
			from, to int
			factor   float64
			named    string
		}{
			{100, 101, 0, "line 102"}, {0, 3, 0, "lines 2-4"}, {bars - 1, bars, 0, "line 301"}, {50, 150, 0, "lines 52-151"},
			{100, 101, 100, "line 102"}, {100, 101, 0.01, "line 102"}, {100, 110, 10, "lines 102-111"}, {1, 4, 0.1, "lines 3-5"},
			{bars - 2, bars - 1, 1000, "line 300"}, {100, 101, -1, "line 102"},
		} {
			s := seriesOf(testutil.Scaled(clean, c.from, c.to, c.factor))
			err := Cleaning{}.Clean(s)
			want := slices.Delete(slices.Clone(clean), c.from, c.to)
			account := strings.Join(s.Account(), "\n")
			if err != nil || !slices.Equal(s.Values, want) || !strings.HasSuffix(account, c.named) || !strings.Contains(account, "dropped: "+rowCount(c.to-c.from)) {
				t.Errorf("%s, %+v: %v\n%s", kind, c, err, account)
			}
		}
	}
}

func TestCodesForAMissingNumberAreDropped(t *testing.T) {
	values := walk(1, 300, 0.04)
	values[0], values[298], values[299] = -9999, -99.99, -99.99
	s := seriesOf(values)
	if err := (Cleaning{}).Clean(s); err != nil || s.Len() != 297 || !strings.Contains(fmt.Sprint(s.Warnings), "lines 2, 300-301") {
		t.Errorf("%v, with the warnings %q", err, s.Warnings)
	}
	negative := rounded(walk(1, 300, 0.002), -1, 1)
	s = seriesOf(negative)
	if err := (Cleaning{}).Clean(s); err != nil || !slices.Contains(negative, -99) || s.Len() != 300 {
		t.Errorf("a spread that passes -99 keeps %d bars: %v", s.Len(), err)
	}
}

func TestBadPricesCanBeKept(t *testing.T) {
	dirty := testutil.Scaled(testutil.Scaled(walk(1, 100, 0.01), 20, 21, 0), 60, 61, 100)
	s := seriesOf(dirty)
	if err := (Cleaning{BadPrices: "keep", Splits: "keep"}).Clean(s); err != nil || !slices.Equal(s.Values, dirty) || s.Warnings != nil {
		t.Errorf("%v, with the warnings %q", err, s.Warnings)
	}
}

func TestASplitStopsUntilItIsSettled(t *testing.T) {
	const bars = 300
	for kind, clean := range map[string][]float64{"daily": walk(1, bars, 0.008), "minutes": walk(2, bars, 0.0003)} {
		for terms, shares := range map[string]float64{"2-for-1": 2, "5-for-2": 2.5, "7-for-1": 7, "20-for-1": 20, "1-for-10": 0.1, "1-for-100": 0.01} {
			for _, bar := range []int{1, 150, bars - 1} {
				quoted := testutil.Scaled(clean, 0, bar, shares)
				wantError(t, Cleaning{}.Clean(seriesOf(quoted)), fmt.Sprintf("%s on line %d ", terms, bar+2), "key splits (--splits")

				adjusted, kept := seriesOf(quoted), seriesOf(quoted)
				if err := (Cleaning{Splits: "adjust"}).Clean(adjusted); err != nil || !floats.EqualApprox(adjusted.Values, clean, 1e-12) {
					t.Errorf("%s, %s at bar %d: adjusted, it starts at %v: %v", kind, terms, bar, adjusted.Values[0], err)
				}
				if err := (Cleaning{Splits: "keep"}).Clean(kept); err != nil || !slices.Equal(kept.Values, quoted) {
					t.Errorf("%s, %s at bar %d: kept, it starts at %v: %v", kind, terms, bar, kept.Values[0], err)
				}
			}
		}
	}
}

func TestOneErrorNamesTheSplitsOfBothLegs(t *testing.T) {
	a := seriesOf(testutil.Scaled(walk(1, 100, 0.01), 0, 30, 2))
	b := seriesOf(testutil.Scaled(walk(2, 100, 0.01), 0, 70, 3))
	wantError(t, Cleaning{}.Clean(a, b), "2-for-1 on line 32", "3-for-1 on line 72")
}

func TestAJumpThatHasHadNoTimeToComeBackStops(t *testing.T) {
	clean := walk(1, 300, 0.01)
	wantError(t, Cleaning{}.Clean(seriesOf(testutil.Scaled(clean, 298, 300, 3.5))), "line 300")
	if err := (Cleaning{}).Clean(seriesOf(testutil.Scaled(clean, 200, 300, 3.5))); err != nil {
		t.Errorf("a rise that lasts, by no ratio of shares, gives %v", err)
	}
}

func TestAFallByAThirdIsNamedAndStopsOnlyAsAHabit(t *testing.T) {
	clean := walk(2, 600, 0.005)
	once := testutil.Scaled(clean, 0, 400, 1.5)
	s := seriesOf(once)
	if err := (Cleaning{}).Clean(s); err != nil || !slices.Equal(s.Values, once) || !strings.Contains(fmt.Sprint(s.Warnings), "3-for-2 on line 402") {
		t.Errorf("%v, with the warnings %q", err, s.Warnings)
	}
	s = seriesOf(once)
	if err := (Cleaning{Splits: "adjust"}).Clean(s); err != nil || !floats.EqualApprox(s.Values, clean, 1e-12) {
		t.Errorf("adjusted, it starts at %v: %v", s.Values[0], err)
	}
	thrice := testutil.Scaled(testutil.Scaled(once, 0, 100, 1.5), 0, 250, 1.5)
	wantError(t, Cleaning{}.Clean(seriesOf(thrice)), "3-for-2 on line 102", "3-for-2 on line 402")
}

func TestAVolatilePriceMayFallByNearlyHalf(t *testing.T) {
	values := walk(1, 300, 0.04)
	crashed := testutil.Scaled(values, 150, 300, 0.56*values[149]/values[150])
	if err := (Cleaning{}).Clean(seriesOf(crashed)); err != nil {
		t.Error(err)
	}
	wantError(t, Cleaning{}.Clean(seriesOf(testutil.Scaled(values, 150, 300, 0.5))), "2-for-1 on line 152")
}

// crashing draws a fat-tailed walk with one to three crashes of 10% and up, half of which are undone the next day.
func crashing(random *rand.Rand, deviation float64, freedom int, worst float64) []float64 {
	values := testutil.Walk(random, 2500, deviation, freedom)
	for range 1 + random.IntN(3) {
		bar := random.IntN(len(values))
		end := []int{bar + 1, len(values)}[random.IntN(2)]
		values = testutil.Scaled(values, bar, end, 0.9-(worst-0.1)*random.Float64())
	}
	return values
}

// spread draws a fat-tailed price that reverts to a mean near zero, in steps of 0.05, so that many bars are 0.
func spread(random *rand.Rand) []float64 {
	moves := testutil.Walk(random, 2501, 0.01, 3)
	values := make([]float64, 2500)
	mean, gap := 3*random.Float64(), 0.0
	for bar := range values {
		gap = 0.95*gap + 30*math.Log(moves[bar+1]/moves[bar])
		values[bar] = mean + gap
	}
	return rounded(values, 1, 0.05)
}

// cleanAll counts the files, of 200, that lose a row and that are stopped.
func cleanAll(t *testing.T, name string, draw func(random *rand.Rand) []float64) (lost, stopped int) {
	for seed := range uint64(200) {
		values := draw(rand.New(rand.NewPCG(seed, 7)))
		s := seriesOf(values)
		if (Cleaning{}).Clean(s) != nil {
			stopped++
		}
		if s.Len() < len(values) {
			lost++
		}
	}
	t.Logf("%s: of 200 files, %d lose a row and %d are stopped", name, lost, stopped)
	return lost, stopped
}

func TestCleanFilesLoseNoRowAndAreSeldomStopped(t *testing.T) {
	for name, draw := range map[string]func(*rand.Rand) []float64{
		"crashes of up to 30%": func(r *rand.Rand) []float64 { return crashing(r, 0.01+0.01*r.Float64(), 3+r.IntN(3), 0.3) },
		"crashes of up to 45%": func(r *rand.Rand) []float64 { return crashing(r, 0.01+0.01*r.Float64(), 3+r.IntN(3), 0.45) },
		"spreads near zero":    spread,
		"penny stocks":         func(r *rand.Rand) []float64 { return rounded(testutil.Walk(r, 1000, 0.03, 5), 0.002, 0.01) },
	} {
		if lost, stopped := cleanAll(t, name, draw); lost > 0 || stopped > 2 {
			t.Errorf("%s: %d files lose a row, and %d are stopped", name, lost, stopped)
		}
	}
}

func TestANegativePriceStays(t *testing.T) {
	values := walk(1, 100, 0.01)
	values[50] = -37
	s := seriesOf(values)
	if err := (Cleaning{}).Clean(s); err != nil || !slices.Equal(s.Values, values) || s.Warnings != nil {
		t.Errorf("%v, with the warnings %q", err, s.Warnings)
	}
}

func TestLongGaps(t *testing.T) {
	const start = "2021-01-01 00:00:00"
	for want, s := range map[string]*Series{
		"": bars(start, aDay, 400, func(t time.Time) bool { return weekdays(t) && t.YearDay()/4 != 25 }),
		"31 days from 2021-05-31T00:00:00 to 2021-07-01T00:00:00": bars(start, aDay, 400, func(t time.Time) bool { return weekdays(t) && t.Month() != 6 }),
		"2 days from 2021-01-11T23:00:00 to 2021-01-14T00:00:00":  bars(start, time.Hour, 4000, func(t time.Time) bool { return t.YearDay()/2 != 6 }),
	} {
		if got := s.LongGaps(); got != want {
			t.Errorf("got %q; want %q", got, want)
		}
	}
}

func TestLegsAtDifferentRatesAreRefused(t *testing.T) {
	const start = "2021-01-01 00:00:00"
	random := rand.New(rand.NewPCG(1, 1))
	days := func(keep func(time.Time) bool) *Series { return bars(start, aDay, 1400, keep) }
	isMonday := func(t time.Time) bool { return t.Weekday() == time.Monday }
	daily, minutes := days(weekdays), bars(start, time.Minute, 5000, nil)
	for name, c := range map[string]struct {
		a, b    *Series
		refused bool
	}{
		"weeks":                {daily, days(isMonday), true},
		"months":               {days(isMonday), days(func(t time.Time) bool { return t.Day() == 1 }), true},
		"weeks at first":       {daily, days(func(t time.Time) bool { return isMonday(t) || t.Year() > 2021 }), true},
		"two minutes":          {minutes, bars(start, 2*time.Minute, 2500, nil), true},
		"with weekends":        {daily, days(nil), false},
		"other holidays":       {daily, days(func(t time.Time) bool { return weekdays(t) && random.IntN(10) > 0 }), false},
		"minutes with no deal": {minutes, bars(start, time.Minute, 5000, func(time.Time) bool { return random.IntN(2) > 0 }), false},
	} {
		for _, err := range []error{CheckRates(c.a, c.b), CheckRates(c.b, c.a)} {
			if (err != nil) != c.refused {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}
