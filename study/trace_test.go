package study_test

import (
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/figure"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
	"github.com/shoal-rl/shoal/report"
	"github.com/shoal-rl/shoal/study"
	"github.com/shoal-rl/shoal/study/results"
)

// A gamble has real actions, episodes of any length, names that clash, and pictures that may be broken.
type gamble struct {
	Broken bool `key:"broken" default:"false" help:"Whether two of its pictures fail."`
}

func init() { envs.Kinds.Register("gamble", "For tests.", &gamble{}) }

func (g *gamble) Defaults() envs.Defaults { return envs.Defaults{TestSteps: 60} }

func (g *gamble) Spec() envs.Spec {
	line := func(name string) func([]envs.Path) figure.Figure {
		return func(paths []envs.Path) figure.Figure {
			return figure.Figure{Panes: []figure.Pane{{Y: name, Lines: []figure.Line{{X: paths[0].Steps(), Y: paths[0].Info[name]}}}}}
		}
	}
	pictures := []envs.Picture{
		{Title: "Sound", OfPaths: line("reward"), Paths: 1, Steps: 5},
		{Title: "Misnamed", OfPaths: line("absent"), Paths: 1, Steps: 5},
		{Title: "Panicking", OfPolicy: func(envs.Query) figure.Figure { panic("no ink") }},
	}
	if !g.Broken {
		pictures = pictures[:1]
	}
	return envs.Spec{
		State: []string{"x"}, Widths: map[string]int{"x": 2}, Terminates: true, Limit: 3, Pictures: pictures,
		Features: []envs.Feature{{Name: "x", Width: 2, Scale: 1}, {Name: "x-1", Scale: 1}},
		Controls: []envs.Control{{Name: "=stake", Low: 1, High: 2}},
	}
}

func (*gamble) Reset(_ *graph.Block, noise envs.Noise, _ envs.Use) envs.State {
	return envs.State{noise.Wide(2).Normal("start")}
}

func (*gamble) Observe(s envs.State) envs.Observation { return envs.Observation{s[0], s[0].Sum(-1)} }

func (*gamble) Step(s envs.State, action graph.Expr, noise envs.Noise) envs.Transition {
	wins := noise.Poisson("wins", 2, 2)
	return envs.Transition{
		Next: s, Reward: wins.Mul(action.Column(0)), Terminated: noise.Uniform("end").Lt(0.3), Info: envs.Info{"reward": wins},
	}
}

// traced returns the rows of a trace of a finished run's own test, by the header's names.
func traced(t *testing.T, dir string, seeds, episodes int) (header []string, rows []map[string]string) {
	t.Helper()
	final, err := study.OpenFinalPolicies(dir, -1)
	testutil.Must(t, err)
	eval, err := final.Eval(final.Trained.Tests[0])
	testutil.Must(t, err)
	trace, err := eval.Trace(seeds, episodes)
	testutil.Must(t, err)
	var text strings.Builder
	testutil.Must(t, trace.Write(t.Context(), cpu.New(1), &text))
	records, err := csv.NewReader(strings.NewReader(text.String())).ReadAll()
	testutil.Must(t, err)
	for _, record := range records[1:] {
		row := map[string]string{}
		for i, name := range records[0] {
			row[name] = record[i]
		}
		rows = append(rows, row)
	}
	return records[0], rows
}

func number(t *testing.T, text string) float64 {
	t.Helper()
	x, err := strconv.ParseFloat(text, 64)
	testutil.Must(t, err)
	return x
}

func TestATraceHasTheEpisodesThatATestScores(t *testing.T) {
	for _, c := range []struct {
		study, metric string
		divisor       float64
	}{
		// More episodes than run side by side; a close at each ending; and one path that is longer than the device keeps.
		{"env: {kind: gamble}, agents: [{kind: random}], tests: [{name: a, steps: 900}]", "episode_return", 300},
		{"env: {cost: 0.5, episode: 10}, agents: [{kind: buy-and-hold}], tests: [{name: a, steps: 50}]", "episode_return", 5},
		{"env: {cost: 0.5}, agents: [{kind: tabular, steps: 500}], tests: [{name: a, steps: 5000}]", "mean_pnl", 5000},
	} {
		dir := t.TempDir()
		scores := finish(t, parse(t, "{seeds: 2, exact: false, drawn_seeds: 0, "+c.study+"}"), dir, cpu.New(1)).Scores[0]
		_, rows := traced(t, dir, 9, 999)
		means := make([]float32, 2)
		for _, row := range rows {
			means[int(number(t, row["seed"]))] += float32(number(t, row["reward"]) / c.divisor)
		}
		testutil.Near(t, c.study, means, 1e-4, scores.Values[c.metric]...)

		_, few := traced(t, dir, 1, 2)
		end := slices.IndexFunc(rows, func(row map[string]string) bool { return row["episode"] == "2" || row["seed"] == "1" })
		if fmt.Sprint(few) != fmt.Sprint(rows[:end]) {
			t.Errorf("%s: a short trace has %d rows, which are not the first %d of a long one", c.study, len(few), end)
		}
	}
}

func TestATraceKeepsItsColumnsApart(t *testing.T) {
	dir := t.TempDir()
	c := parse(t, "{seeds: 1, env: {kind: gamble}, agents: [{kind: random, name: '=sum'}]}")
	finish(t, c, dir, cpu.New(1))
	header, rows := traced(t, dir, 1, 999)
	const want = "agent seed episode step obs.x-1 obs.x-2 obs.x-1#2 action.=stake reward ending info.reward"
	if got := strings.Join(header, " "); got != want || rows[0]["agent"] != "'=sum" || study.DefaultTestSteps(c.Env) != 60 {
		t.Fatalf("the header is %s, and the first row %v", got, rows[0])
	}
	endings := map[string]int{}
	for i, row := range rows {
		cell := func(name string) float64 { return number(t, row[name]) }
		got := []float32{float32(cell("obs.x-1#2")), float32(cell("reward"))}
		testutil.Near(t, "a row", got, 1e-5, cell("obs.x-1")+cell("obs.x-2"), cell("info.reward")*cell("action.=stake"))
		last := i == len(rows)-1 || rows[i+1]["step"] == "0"
		if last != (row["ending"] != "") || row["ending"] == "truncated" && row["step"] != "2" {
			t.Errorf("row %d is %v", i, row)
		}
		endings[row["ending"]]++
	}
	if endings["terminated"]+endings["truncated"] != 20 || len(endings) != 3 {
		t.Errorf("the endings are %v", endings)
	}
}

func TestABrokenPictureIsNamedAndCostsNoResult(t *testing.T) {
	const text = "{seeds: 2, env: {kind: gamble}, agents: [{kind: reinforce, steps: 100, envs: 2, horizon: 10}]}"
	dir := t.TempDir()
	broken := finish(t, parse(t, text, "env.broken=true"), dir, cpu.New(1))
	saved := readRun(t, dir)
	notes := strings.Join(saved.Summary.Notes, "\n")
	for _, want := range []string{
		`"Misnamed" of reinforce is left out: a line of "absent"`, `the Info ["reward"]`,
		`"Panicking" of reinforce is left out: it panics at`, "no ink",
	} {
		if !strings.Contains(notes, want) || len(broken.Undrawn) != 2 {
			t.Errorf("the notes lack %s: %s", want, notes)
		}
	}
	if pictures := saved.Pictures[0].Pictures; len(pictures) != 1 || pictures[0].Title != "Sound" || report.Write(io.Discard, saved) != nil {
		t.Errorf("the pictures are %+v", pictures)
	}
	if sound := linesOf(t, run(t, parse(t, text), 1).WriteScores); strings.TrimSpace(read(t, dir, results.ResultsFile)) != strings.Join(sound, "\n") {
		t.Errorf("the results are not %q", sound)
	}
}
