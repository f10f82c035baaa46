package terminal

import (
	"testing"

	"github.com/shoal-rl/shoal/study/results"
)

// queue is a run whose metrics no part of shoal knows.
func queue() *results.Run {
	served := results.Statistics{
		Mean: 12.5, MeanInterval: results.Interval{Low: 11, High: 14}, Deviation: 1.25, IQM: 12, Min: 10, Median: 13, Max: 15,
	}
	return &results.Run{
		Record: results.Record{
			Agents: []results.Agent{{Name: "ppo"}}, Tests: []string{"rush"},
			Points: []results.Point{{}}, Markets: []results.Market{{}},
			Metrics: []results.Metric{
				{Name: "served", Label: "served", Unit: "a day", Decimals: 1, Role: results.Score},
				{Name: "share", Role: results.Share, Of: "served"},
				{Name: "exact", Role: results.Exact, Of: "served"},
				{Name: "wait", Label: "wait", Unit: "µs", Role: results.Conduct},
				{Name: "idle", Label: "idle", Role: results.Conduct},
			},
		},
		Summary: results.Summary{
			Cells: []results.Cell{{Agent: "ppo", Test: "rush", OK: 9, Failed: 1, Metrics: map[string]results.Statistics{
				"served": served, "share": {Median: 0.9, Min: 0.75}, "wait": {Mean: 3},
			}}},
			Verdicts: []results.Verdict{{Test: "rush", Sentence: "ppo keeps up."}},
		},
	}
}

func check(t *testing.T, run *results.Run, want string) {
	t.Helper()
	if got := "\n" + Full(run); got != want {
		t.Errorf("got%swant%s", got, want)
	}
}

func TestTablesFollowTheMetricsRolesAndUnits(t *testing.T) {
	check(t, queue(), `
Served (a day)
test  agent  ok  failed  mean  95% interval   sd   IQM   min  median   max  of best  worst seed
rush  ppo     9       1  12.5  11.0 to 14.0  1.2  12.0  10.0    13.0  15.0    90.0%       75.0%

Means over seeds
test  agent  wait (µs)  idle
rush  ppo            3     -

Verdict in the test rush
  ppo keeps up.
`)
}

func TestDataCurvesAreLabelledBySettingAndNotByTest(t *testing.T) {
	run := queue()
	run.Record.Metrics = run.Record.Metrics[3:4]
	run.Record.Markets[0].Label = "examples 100"
	run.Summary.DataCurves = []results.DataCurve{{}}
	run.Summary.Notes = []string{"A note."}
	check(t, run, `
Means over seeds
setting       agent  wait (µs)
examples 100  ppo            3

A note.

Verdict
  ppo keeps up.
`)
}

func TestAWalkAddsFoldsTheVoteAndTheMeanInSample(t *testing.T) {
	run := queue()
	run.Record.Metrics = run.Record.Metrics[:1]
	run.Record.CurveMetrics = []results.Metric{{Name: results.FoldMetric, Label: "merit"}}
	run.Summary.Cells = append(run.Summary.Cells, results.Cell{
		Agent: "ppo", Test: results.InSample, Metrics: map[string]results.Statistics{"served": {Mean: 20}},
	})
	run.Summary.Walks = []results.Walk{{
		Terms: []string{"No costs."},
		Folds: []results.Fold{{TrainBars: 100, Bars: 50, From: "May", To: "June", Centre: 1, Scale: 2}},
		Agents: []results.WalkAgent{{
			Agent: "ppo",
			Folds: []results.FoldScore{{InSample: 2, OutOfSample: 1, Chosen: "rate 0.1"}},
			Vote:  &results.Vote{Values: map[string]results.Number{"served": 13}},
		}},
	}}
	check(t, run, `
No costs.

Folds, each fitted on its training bars alone
  fold  training bars  test bars  from    to  centre  scale
     1            100         50   May  June       1      2

Merit in each fold: out of sample (in sample)
  fold           ppo
     1  1.00  (2.00)

Chosen on the end of each training part
  fold       ppo
     1  rate 0.1

Served (a day)
test  agent       ok  failed  mean  95% interval   sd   IQM   min  median   max  in sample
rush  ppo          9       1  12.5  11.0 to 14.0  1.2  12.0  10.0    13.0  15.0       20.0
rush  ppo (vote)   1       0  13.0             -    -     -     -       -     -          -

Verdict in the test rush
  ppo keeps up.
`)
}
