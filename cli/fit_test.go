package cli

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
	"github.com/shoal-rl/shoal/study"
)

// execute runs the command within the test's process, and returns its standard output.
func execute(t *testing.T, line string) (string, error) {
	var out, log strings.Builder
	root := newRoot()
	root.SetOut(&out)
	root.SetErr(&log)
	root.SetArgs(strings.Fields(line))
	err := root.ExecuteContext(t.Context())
	return out.String(), err
}

func succeed(t *testing.T, line string, want ...string) string {
	t.Helper()
	out, err := execute(t, line)
	if err != nil {
		t.Fatalf("shoal %s: %v", line, err)
	}
	for _, part := range want {
		if !strings.Contains(out, part) {
			t.Errorf("shoal %s printed no %q in\n%s", line, part, out)
		}
	}
	return out
}

func refuse(t *testing.T, line, want string) {
	t.Helper()
	if _, err := execute(t, line); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("shoal %s: got the error %v; want one with %q", line, err, want)
	}
}

// inPair enters a folder in which a.csv is twice b.csv, a random walk, plus a spread with a half-life of 3.1 bars.
func inPair(t *testing.T, bars int) (a, b []float64) {
	t.Chdir(t.TempDir())
	a, b = testutil.Reverting(1, bars, 5, 0.8), testutil.Reverting(2, bars, 200, 1)
	for i := range a {
		a[i] += 2 * b[i]
	}
	testutil.PriceFile(t, ".", "a.csv", a)
	testutil.PriceFile(t, ".", "b.csv", b)
	return a, b
}

func TestFitSaysWhetherPricesRevert(t *testing.T) {
	inPair(t, 3000)
	succeed(t, "fit a.csv b.csv", "hedge ratio      2.00", "half-life        3.", "Engle–Granger", "-3.338 (5%)", "The spread reverts")
	succeed(t, "fit a.csv b.csv --hedge-ratio 2", "Dickey–Fuller", "-2.863 (5%)", "The spread reverts")
	succeed(t, "fit b.csv", "Dickey–Fuller", "no sign of mean reversion")

	testutil.PriceFile(t, ".", "flat.csv", make([]float64, 50))
	refuse(t, "fit flat.csv", "never moves")
	refuse(t, "fit a.csv flat.csv", "hedges nothing")
	refuse(t, "fit a.csv a.csv", "no spread")
	refuse(t, "fit a.csv --until 2000-01-20", "at least 30")
	refuse(t, "fit a.csv --cost-bps NaN", `"--cost-bps" flag: "NaN" is not a number`)
	refuse(t, "fit a.csv b.csv --hedge-price-column last", `no column of values is called "last"`)
}

func TestFitWritesAStudyOnTheSameTerms(t *testing.T) {
	inPair(t, 400)
	if err := os.Mkdir("studies", 0o777); err != nil {
		t.Fatal(err)
	}
	succeed(t, "fit a.csv b.csv --cost-bps 2 --delay 3 --hedge-price-column 2 --out studies/pair.yaml")
	config, err := study.Load("studies/pair.yaml")
	if err != nil {
		t.Fatal(err)
	}
	p := config.Env.(*history.Prices)
	if p.Cost != 2 || p.Delay != 3 || p.BarsPerYear != 365 || p.TrainOn != history.Fitted || p.HedgeRatio != 0 || p.HedgePriceColumn != "2" || p.Panel().Assets[0].Len() != 400 {
		t.Errorf("the study has %+v", p)
	}

	text, _ := os.ReadFile("studies/pair.yaml")
	_, simulated, _ := strings.Cut(string(text), "#   env:")
	simulated, _, _ = strings.Cut(simulated, "\n")
	if err := os.WriteFile("ou.yaml", []byte("agents: [{kind: rule}]\nenv:"+simulated), 0o666); err != nil {
		t.Fatal(err)
	}
	if _, err := study.Load("ou.yaml"); err != nil || !strings.Contains(simulated, "delay: 3, bars_per_year: 365") {
		t.Errorf("the simulated market is %s: %v", simulated, err)
	}
}

func TestFitReplacesNoFile(t *testing.T) {
	inPair(t, 200)
	succeed(t, "fit a.csv", "a-fit.yaml")
	succeed(t, "fit a.csv", "a-fit.yaml")
	succeed(t, "fit a.csv --delay 2", "a-fit-2.yaml")
	refuse(t, "fit a.csv --out b.csv", "exists already")
	succeed(t, "data b.csv", "2000-01-01,200\n")
}

func TestFitClaimsNoReversionOfDirtyPrices(t *testing.T) {
	a, b := inPair(t, 1000)
	testutil.PriceFile(t, ".", "tick.csv", testutil.Scaled(b, 500, 501, 100))
	succeed(t, "fit tick.csv", "999 from", "cannot be told from a random walk")
	succeed(t, "fit tick.csv --bad-prices keep --splits keep", "no sign of mean reversion to rely on", "2 bars with an outsize move")

	testutil.PriceFile(t, ".", "split.csv", testutil.Scaled(b, 0, 400, 4))
	refuse(t, "fit a.csv split.csv", "split.csv may have unadjusted splits: 4-for-1 on line 402")
	refuse(t, "fit a.csv split.csv --splits maybe", "stop, adjust, keep")
	succeed(t, "fit a.csv split.csv --from "+testutil.Day(400), "The spread reverts")
	succeed(t, "fit a.csv split.csv --splits adjust --out split.yaml", "hedge ratio      2.0", "The spread reverts")
	config, err := study.Load("split.yaml")
	if err != nil {
		t.Fatal(err)
	}
	h := config.Env.(*history.Prices).Panel().Assets[0]
	if !slices.Equal(h.Price.Values, a) || !slices.Equal(h.Hedge.Values, b) || !strings.Contains(h.Notes[0], "In split.csv, shoal adjusted") {
		t.Errorf("the study's hedge starts at %v, with the notes %q", h.Hedge.Values[0], h.Notes)
	}
}
