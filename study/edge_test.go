package study_test

import (
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
	"github.com/shoal-rl/shoal/study"
	"github.com/shoal-rl/shoal/study/results"
)

const year = 252 // bars

// A trial runs one study on many files that are drawn at random.
type trial struct {
	draw   func(file int) map[string][]float64 // a.csv, and b.csv for a pair
	agents string
	extra  []study.Agent
	sets   []string
	// unchecked puts the prices of a.csv past the reader, which would drop or refuse the dirty ones.
	unchecked bool
}

func (tr trial) run(t *testing.T, file int) *results.Run {
	t.Helper()
	files, sets := tr.draw(file), slices.Clone(tr.sets)
	if files["b.csv"] != nil {
		sets = append(sets, "env.hedge=b.csv")
	}
	price := files["a.csv"]
	if tr.unchecked {
		files["a.csv"] = testutil.Reverting(1, len(price), 100, 0.9)
	}
	c := onFiles(t, "seeds: 4\ndrawn_seeds: 0\nenv: {kind: prices, file: a.csv, bars_per_year: 252}\nagents: ["+tr.agents+"]", files, sets...)
	if tr.unchecked {
		copy(c.Env.(*history.Prices).Panel().Assets[0].Price.Values, price)
	}
	c.Agents = append(c.Agents, tr.extra...)
	r := run(t, c, 1)
	if err := os.RemoveAll(filepath.Dir(c.Dir())); err != nil {
		t.Fatal(err)
	}
	return r
}

// count is the number of files whose run has a property.
func (tr trial) count(t *testing.T, files int, has func(*results.Run) bool) (n int) {
	t.Helper()
	for file := range files {
		if has(tr.run(t, file)) {
			n++
		}
	}
	return n
}

func ruleHasAnEdge(r *results.Run) bool { return verdictOn(r, "rule").Edge == results.Better }

// anyClaim reports whether any agent or any vote is said to have an edge.
func anyClaim(r *results.Run) bool {
	return slices.ContainsFunc(r.Summary.Verdicts, func(v results.Verdict) bool { return strings.Contains(v.Sentence, "has an edge") })
}

func given(price []float64) func(int) map[string][]float64 {
	return func(int) map[string][]float64 { return map[string][]float64{"a.csv": price} }
}

// The rule's true Sharpe ratio on these prices is 0.93 and 1.
const slowest, slow = 0.987, 0.985

// slowlyReverting is a price about 100 that reverts by phi.
func slowlyReverting(years int, phi float64) func(int) map[string][]float64 {
	return func(file int) map[string][]float64 {
		return map[string][]float64{"a.csv": testutil.Reverting(uint64(1000*years+file), years*year, 100, phi)}
	}
}

// randomWalk moves by 1% a bar, and holding it has the given Sharpe ratio.
func randomWalk(random *rand.Rand, bars int, sharpe float64, clustered bool) []float64 {
	const deviation = 0.01
	values, price, variance := make([]float64, bars), 100.0, deviation*deviation
	for bar := range values {
		values[bar] = price
		shock := math.Sqrt(variance) * random.NormFloat64()
		price *= 1 + deviation*sharpe/math.Sqrt(year) + shock
		if clustered {
			variance = 2e-6 + 0.1*shock*shock + 0.88*variance
		}
	}
	return values
}

// drifting is a random walk of 5, 10 or 20 years.
func drifting(sharpe float64) func(int) map[string][]float64 {
	return func(file int) map[string][]float64 {
		random := rand.New(rand.NewPCG(uint64(file), math.Float64bits(sharpe)))
		return map[string][]float64{"a.csv": randomWalk(random, 5*year<<(file%3), sharpe, false)}
	}
}

// unpredictable is a walk with any drift, one with clustered volatility or an unrelated pair, of 1 to 20 years.
func unpredictable(file int) map[string][]float64 {
	random := rand.New(rand.NewPCG(uint64(file), 7))
	bars := year * []int{1, 4, 10, 20}[file%4]
	switch file % 3 {
	case 0:
		return map[string][]float64{"a.csv": randomWalk(random, bars, 3*random.Float64()-1.5, false)}
	case 1:
		return map[string][]float64{"a.csv": randomWalk(random, bars, 0, true)}
	}
	return map[string][]float64{"a.csv": randomWalk(random, bars, 0.3, false), "b.csv": randomWalk(random, bars, 0.3, false)}
}

// dirty is a random walk of 10 years with unadjusted splits, halts that are written as zeros, or bad ticks.
func dirty(file int) map[string][]float64 {
	random := rand.New(rand.NewPCG(uint64(file), 8))
	if file%3 == 0 {
		return map[string][]float64{"a.csv": splitAt(130, randomWalk(random, 10*year, 2, false))}
	}
	price := randomWalk(random, 10*year, 0, false)
	for range 20 {
		bar := 1 + random.IntN(len(price)-5)
		if file%3 == 1 {
			clear(price[bar : bar+1+random.IntN(4)])
		} else if price[bar] < 1000 {
			price[bar] *= 100
		}
	}
	return map[string][]float64{"a.csv": price}
}

// splitAt halves a price whenever it has passed a level.
func splitAt(level float64, price []float64) []float64 {
	shares := 1.0
	for bar := range price {
		if bar > 0 && price[bar-1] > level {
			shares *= 2
		}
		price[bar] /= shares
	}
	return price
}

// A mostlyLong policy is long, but for the bars on which the spread lies within a range of its scales.
type mostlyLong struct {
	from, to float64
	position int // on those bars
}

func (*mostlyLong) Check(envs.Env) error { return nil }

func (m *mostlyLong) Plan(env envs.Env) algos.Plan {
	scale := env.Spec().Features[envs.Spread].Scale
	return algos.Plan{Policy: func(*graph.Module) algos.Actor {
		return algos.Actor{Act: func(seen envs.Observation) graph.Expr {
			within := seen[envs.Spread].Gt(m.from * scale).Mul(seen[envs.Spread].Lt(m.to * scale))
			return within.Select(envs.Flat+m.position, envs.Long).Int()
		}}
	}}
}

var sellsLows = study.Agent{Name: "sells lows", Algorithm: &mostlyLong{from: -1e9, to: -0.5, position: -1}}

const table = "{kind: tabular, steps: 5000}"

func TestAnEdgeIsFoundInMostFilesOfTenYears(t *testing.T) {
	if found := (trial{draw: slowlyReverting(10, slowest), agents: "{kind: rule}"}).count(t, 6, ruleHasAnEdge); found < 5 {
		t.Errorf("the edge is found in %d of 6 files", found)
	}
}

func TestFewFilesWithNoEdgeAreSaidToHaveOne(t *testing.T) {
	free := []string{"env.cost_bps=0"}
	for name, tr := range map[string]trial{
		"unpredictable": {draw: unpredictable, agents: table, sets: free},
		"rising":        {draw: drifting(1), agents: "{kind: rule}", extra: []study.Agent{sellsLows}, sets: free},
		"dirty":         {draw: dirty, agents: "{kind: rule}", unchecked: true},
	} {
		if claims := tr.count(t, 3, anyClaim); claims > 0 {
			t.Errorf("an edge is claimed in %d of 3 %s files", claims, name)
		}
	}
}

func TestHoldingOnToATrendIsNoEdge(t *testing.T) {
	for trend, drift := range map[string]float64{"falling": -1, "rising": 1} {
		price := testutil.Reverting(1, 3000, 5000, 1)
		for bar := range price {
			price[bar] += drift * float64(bar)
		}
		c := onFiles(t, "seeds: 4\nenv: {kind: prices, file: a.csv, cost_bps: 0}\nagents: [{kind: tabular, bands: 1, steps: 5000}]", map[string][]float64{"a.csv": price})
		r := run(t, c, 1)
		v := verdictOn(r, "tabular")
		if anyClaim(r) || v.EdgeTest.Unmet != results.BeatsPassive || !strings.Contains(v.Sentence, "no more than a "+trend+" price") {
			t.Error(v.Sentence)
		}
	}
}

func TestAProfitFromSplitsIsNoEdge(t *testing.T) {
	price := splitAt(130, randomWalk(rand.New(rand.NewPCG(1, 1)), 30*year, 3, false))
	sellsHighs := study.Agent{Name: "sells highs", Algorithm: &mostlyLong{from: 1.5, to: 1e9, position: -1}}
	r := trial{draw: given(price), agents: "{kind: rule}", extra: []study.Agent{sellsHighs}, unchecked: true}.run(t, 0)
	v := verdictOn(r, sellsHighs.Name)
	if anyClaim(r) || v.EdgeTest.Unmet != results.HoldsWithoutJumps || !strings.Contains(v.Sentence, "rests on jumps") {
		t.Error(v.Sentence)
	}
}

func TestNoEdgeSaysWhatTheHistoryCouldHaveShown(t *testing.T) {
	// Four years out of sample and one test: (1.96 + 0.84) / √4.
	price := testutil.Reverting(1, 125+4*year, 500, 1)
	r := trial{draw: given(price), agents: "{kind: rule}"}.run(t, 0)
	if v := verdictOn(r, "rule"); !strings.Contains(v.Sentence, "would show an edge with a Sharpe ratio of 1.40 four times in five") {
		t.Error(v.Sentence)
	}
}

func TestALeakIsNamedInTheVerdictOfThoseWhoSeeIt(t *testing.T) {
	price, tip := testutil.Reverting(1, 2000, 500, 1), make([]float64, 2000)
	for bar := range len(price) - 5 {
		tip[bar] = price[bar+5] - price[bar]
	}
	files := map[string][]float64{"a.csv": price, "tip.csv": tip}
	r := run(t, onFiles(t, "seeds: 2\nenv: {kind: prices, file: a.csv, features: [tip.csv], cost_bps: 1}\nagents: [{kind: tabular, bands: 3}]", files), 1)
	const named = "The feature close is a likely leak"
	v := verdictOn(r, "tabular")
	if anyClaim(r) || !strings.Contains(v.Sentence, "no edge that can be trusted. "+named) || len(r.Summary.Leaks) != 1 || verdictOn(r, "rule").Leaks != nil {
		t.Errorf("%s The leaks are %v.", v.Sentence, r.Summary.Leaks)
	}
	vote := r.Summary.WalkAgentOf("tabular", 0).Vote
	if v.Edge != results.Leaked || vote.Edge != results.Leaked || strings.Contains(v.Sentence, "beats") {
		t.Errorf("the edge is %q, and the vote's %q: %s", v.Edge, vote.Edge, v.Sentence)
	}
	r = run(t, onFiles(t, "seeds: 2\ndata: {kind: prices, file: a.csv, features: [tip.csv]}\nagents: [{kind: linear}]", files), 1)
	if v := verdictOn(r, "linear"); !strings.Contains(v.Sentence, named) {
		t.Error(v.Sentence)
	}
}
