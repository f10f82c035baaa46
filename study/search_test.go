package study_test

import (
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/study"
	"github.com/shoal-rl/shoal/study/results"
)

const searched = `
seeds: 3
exact: false
drawn_seeds: 0
agents: [{kind: rule}, {kind: tabular, steps: 400}]
tests: [{name: same, steps: 100}]
validation: {steps: 200}
curves: {points: 2, steps: 20}
search:
  points: 5
  rounds: 2
  seeds: 4
  ranges:
    - {key: agents.tabular.alpha, from: 0.001, to: 1, scale: log}
    - {key: agents.tabular.bands, from: 2, to: 9}
    - {key: agents.tabular.update, values: [q-learning, sarsa]}
`

// sameSearch fails unless a folder has the bytes of a run, its search included.
func sameSearch(t *testing.T, dir string, want *results.Run) {
	t.Helper()
	same(t, dir, want)
	if got := read(t, dir, results.SearchFile); got != strings.Join(linesOf(t, want.WriteSearches), "\n")+"\n" {
		t.Errorf("search.csv differs:\n%s", got)
	}
}

func TestASearchHasTheSameBytesHoweverItIsStoppedOrShared(t *testing.T) {
	want := run(t, parse(t, searched), 2)

	t.Run("stopped", func(t *testing.T) {
		dir := t.TempDir()
		interrupt(t, parse(t, searched), dir, meddle(1), 500)
		const seeds = 5*2 + 2*4 + 3
		if s := status(t, dir); s.Missing == nil || s.Agents[1].Done+s.Agents[1].Begun+s.Agents[1].Left != seeds {
			t.Errorf("the status is %+v, want %d seeds in all", s, seeds)
		}
		interrupt(t, parse(t, searched), dir, meddle(1), 900)
		finish(t, parse(t, searched), dir, cpu.New(2))
		sameSearch(t, dir, want)

		again := meddle(1)
		finish(t, parse(t, searched), dir, again)
		if n := again.iterations.Load(); n != 0 {
			t.Errorf("a finished search trained for %d more iterations", n)
		}
	})

	for _, name := range []string{"one shard after another", "shards side by side"} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			var shards sync.WaitGroup
			for _, index := range []int{2, 0, 1} {
				c := parse(t, searched)
				shards.Go(func() {
					if _, _, err := attempt(t.Context(), c, dir, study.Shard{Index: index, Count: 3}, cpu.New(1)); err != nil {
						t.Error(err)
					}
				})
				if name == "one shard after another" {
					shards.Wait()
				}
			}
			shards.Wait()
			merger := meddle(1)
			if _, err := study.Merge(t.Context(), dir, merger, func(string) {}); err != nil || merger.iterations.Load() != 0 {
				t.Fatalf("merging gave %v, and trained for %d iterations", err, merger.iterations.Load())
			}
			sameSearch(t, dir, want)
		})
	}
}

func TestAWinnersRowsAreThoseOfAPlainStudyOnFreshSeeds(t *testing.T) {
	dir := t.TempDir()
	r := finish(t, parse(t, searched), dir, cpu.New(1))
	s := readRun(t, dir).Record.SearchOf("tabular", 0)
	plain := []string{"search=[]"}
	for i, key := range s.Keys {
		plain = append(plain, "agents.tabular."+key.Name+"="+s.Winner().Values[i])
	}
	if got, want := linesOf(t, r.WriteScores), linesOf(t, run(t, parse(t, searched, plain...), 1).WriteScores); !slices.Equal(got, want) {
		t.Errorf("the rows are %q, want %q", got, want)
	}
	if got, want := retest(t, open(t, dir), 1, 0, 2), r.Scores[1].Values["mean_pnl"][2]; float32(got) != float32(want) {
		t.Errorf("the saved policy scores %v, want %v", got, want)
	}

	first, second := s.Ranking[0].Scores, s.Ranking[1].Scores
	if first[0].Steps != 200 || first[1].Steps != 400 || first[1].Validation < second[1].Validation || len(s.Ranking[2].Scores) != 1 {
		t.Errorf("the ranking is %+v", s.Ranking)
	}
	if min(first[0].Validation, second[0].Validation) < s.Ranking[2].Scores[0].Validation {
		t.Errorf("a better point was left behind: %+v", s.Ranking)
	}
	if text := read(t, dir, results.SearchFile); strings.Count(text, "\n") != 1+5+2 {
		t.Errorf("search.csv is\n%s", text)
	}

	for change, want := range map[string]string{
		"search.points=6":                         "search.points is 5 there and 6 here",
		"search.ranges.agents.tabular.bands.to=8": "agents.tabular.bands is searched (2 to 9, uniform) there",
		"agents.tabular.bands=3":                  "and 3 here",
	} {
		if err := study.CheckFolder(parse(t, searched, change, "out="+dir)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", change, err)
		}
	}
}

func TestEachMarketOfAGridHasASearchOfItsOwn(t *testing.T) {
	grid := "grid=[{key: env.cost, values: [0, 0.5]}, {key: tests.same.steps, values: [50, 60]}]"
	r := run(t, parse(t, searched, grid, "search.points=2", "search.rounds=1"), 1)
	if s := r.Record.Searches; len(s) != 2 || !slices.Equal(s[1].GridPoints, []int{2, 3}) || s[0].Winner().Last() == s[1].Winner().Last() {
		t.Errorf("the searches are %+v", s)
	}
}

func TestASupervisedSearchFindsTheRateThatLearns(t *testing.T) {
	r := run(t, parse(t, `
seeds: 2
data: {examples: 256, test_examples: 256}
agents: [{kind: mlp, hidden: [4], epochs: 40, batch: 32}]
search: {rounds: 2, seeds: 2, ranges: [{key: agents.mlp.rate, values: [1e-9, 0.01, 1000]}]}`), 1)
	s := r.Record.Searches[0]
	if len(s.Ranking) != 3 || s.Winner().Values[0] != "0.01" || s.Ranking[2].Last().Failed == 0 || r.Failed() > 0 {
		t.Errorf("the ranking is %+v", s.Ranking)
	}
	if scores := s.Winner().Scores; scores[1].Steps != 2*scores[0].Steps {
		t.Errorf("the rounds are %+v", scores)
	}
}

func TestBadSearchesAreRefusedBeforeAnyWork(t *testing.T) {
	for ranges, want := range map[string]string{
		"{key: agents.ppo.rat, from: 1, to: 2}":                          "agents.ppo.rat is an unknown key (did you mean rate?)",
		"{key: env.cost, from: 0, to: 1}":                                "a grid sweeps the keys of env",
		"{key: agents.ppo.reward, values: [pnl, sharpe]}":                "sweep it in the grid",
		"{key: agents.ppo.clip, from: 0.1, to: 1}":                       "the grid sweeps agents.ppo.clip too",
		"{key: agents.ppo.rate, from: 0.1}":                              "rate.to: no value is given",
		"{key: agents.ppo.rate, from: 0.1, to: 0.1}":                     "0.1 is not above from",
		"{key: agents.ppo.rate, from: 0.1, values: [1]}":                 "has a range of numbers too",
		"{key: agents.ppo.entropy, from: 0, to: 1, scale: log}":          "a log scale never reaches 0",
		"{key: agents.ppo.gamma, from: 0, to: 1, scale: log-complement}": "never reaches 1",
		"{key: agents.ppo.gamma, from: 0.9, to: 2}":                      "gamma.to: 2 is out of range",
		"{key: agents.ppo.epochs, from: 1.5, to: 4}":                     "epochs.from: ",
		"{key: agents.ppo.activation, from: 1, to: 4}":                   "list its choices",
		"{key: agents.ppo.rate, values: [0.1, 1e-1]}":                    "given twice",
		"{key: agents.ppo.minibatches, from: 2, to: 4}":                  "at the search's point minibatches 3: agents.ppo.minibatches",
	} {
		text := "agents: [{kind: ppo}]\nsearch: {ranges: [" + ranges + "]}\ngrid: [{key: agents.ppo.clip, values: [0.2]}]"
		if _, err := study.Parse("mine.yaml", strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v; want %q", ranges, err, want)
		}
	}
}
