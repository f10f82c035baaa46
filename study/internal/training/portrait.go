package training

import (
	"context"
	"slices"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/spread/exact"
	plain "github.com/shoal-rl/shoal/figure"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/study/internal/work"
	"github.com/shoal-rl/shoal/study/results"
)

const (
	episodeSteps = 500
	mapColumns   = 240
	mapReach     = 3 // on either side, in the spread's scales
)

// A portrait keeps the first few seeds' policies until the job ends.
type portrait struct {
	first     []algos.Trained // by seed
	recorders []recorder
}

type recorder struct {
	*algos.Recording
	machine graph.Machine
	trial   *Trial
}

// planPortrait starts from a baseline's seeds, which training replaces.
func (j *Job) planPortrait() {
	for seed := range min(j.Drawn, j.Seeds) {
		j.portrait.first = append(j.portrait.first, algos.Trained{Seed: seed, Finite: true})
	}
}

func (j *Job) loadPortrait(l *work.Loader) {
	for _, t := range j.Trials {
		if t.Drawn && j.Drawn > 0 && t.Env.Spec().Market {
			r := algos.NewRecording(j.plan.Policy, t.Env, t.Path, min(t.Steps, episodeSteps))
			j.portrait.recorders = append(j.portrait.recorders, recorder{r, l.Load(r.Module), t})
		}
	}
}

func (j *Job) draw(ctx context.Context, worker int) error {
	seeds := j.portrait.first
	for _, r := range j.portrait.recorders {
		if i := slices.IndexFunc(seeds, func(s algos.Trained) bool { return r.trial.Scores.Status[s.Seed] == results.OK }); i >= 0 {
			days, err := r.Run(ctx, r.machine, worker, seeds[i])
			if err != nil {
				return err
			}
			r.trial.Episode = episode(seeds[i].Seed, r.trial.Path, days)
		}
	}
	if j.survey == nil || len(seeds) == 0 {
		return nil
	}
	return j.surveyAll(ctx, worker, seeds, func(seed int, policy exact.Policy) {
		j.maps.Seeds = append(j.maps.Seeds, seed)
		j.maps.Figures = append(j.maps.Figures, policyMap(policy, j.Env.Spec().Features[envs.Spread]))
	})
}

var positions = []string{"short", "flat", "long"}

func episode(seed int, test string, days []algos.Day) []results.Picture {
	var x, price, position, pnl []float32
	total := 0.0
	for i, day := range days {
		total += float64(day.PnL)
		x, price, position, pnl = append(x, float32(i)), append(price, day.Price), append(position, day.Position), append(pnl, float32(total))
	}
	ticks := []plain.Mark{{Label: "short", At: -1}, {Label: "flat"}, {Label: "long", At: 1}}
	return []results.Picture{{
		Title: "A traded episode",
		Caption: "The start of one test path, day by day: the price that the agent saw, the position that it took, and its P&L so far, " +
			"after costs. One short path shows how an agent trades, and is no evidence of which is better.",
		Test: test, Seeds: []int{seed}, Figures: []plain.Figure{{X: "day", Panes: []plain.Pane{
			{Y: "price", Lines: []plain.Line{{X: x, Y: price, Style: plain.Context}}},
			{Y: "position", Lines: []plain.Line{{X: x, Y: position, Style: plain.Steps}}, Ticks: ticks},
			{Y: "P&L (price units)", Lines: []plain.Line{{X: x, Y: pnl}}},
		}}},
	}}
}

func policyMap(policy exact.Policy, spread envs.Feature) plain.Figure {
	m := &plain.Map{
		From: spread.Centre - mapReach*spread.Scale, To: spread.Centre + mapReach*spread.Scale,
		Y: "position held", Choices: []string{"next: short", "next: flat", "next: long"},
	}
	for held, name := range positions {
		row := plain.Row{Label: name}
		for i := range mapColumns {
			row.Choices = append(row.Choices, 1+int(policy.At(m.From + (m.To-m.From)*float64(i)/(mapColumns-1))[held]))
		}
		m.Rows = append(m.Rows, row)
	}
	return plain.Figure{X: "spread (price units)", Map: m}
}

// Maps returns the picture of the first seeds' policies, if there is one, with the thresholds of a market's optima.
func (j *Job) Maps(record *results.Record, market int) []results.Picture {
	if j.maps.Figures == nil {
		return nil
	}
	var marks [3][]plain.Mark
	for _, best := range record.Markets[market].Optima {
		enter, exit := float64(best.Parameters["enter"]), float64(best.Parameters["exit"])
		for held, spreads := range [][]float64{{-enter, exit}, {-enter, enter}, {enter, -exit}} {
			for _, at := range slices.Compact(spreads) {
				if best.Policy != "" {
					marks[held] = append(marks[held], plain.Mark{Label: "best " + record.Metric(best.Metric).Label + ": " + best.Policy, At: at})
				}
			}
		}
	}
	p := j.maps
	p.Title = "Policies"
	p.Caption = "Find the position held on the left and the spread below: the colour is the position that the agent takes next."
	for _, f := range p.Figures {
		for held := range marks {
			f.Map.Rows[held].Marks = marks[held]
		}
	}
	return []results.Picture{p}
}
