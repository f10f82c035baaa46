package results

import (
	"crypto/sha256"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/shoal-rl/shoal/figure"
)

// filesOf returns the content of a run's files, by name.
func filesOf(t rapid.TB, r *Run) map[string]string {
	files := map[string]string{}
	for _, name := range Names() {
		var text strings.Builder
		if err := r.WriteFile(&text, name); err != nil {
			t.Fatal(err)
		}
		files[name] = text.String()
	}
	return files
}

// save writes files with checksums that match them, so that reading gets as far as their content.
func save(t rapid.TB, dir string, files map[string]string) {
	sums := ""
	for name, text := range files {
		sums += fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(text)), name)
		write(t, filepath.Join(dir, name), text)
	}
	write(t, filepath.Join(dir, "SHA256SUMS"), sums)
}

func write(t rapid.TB, path, text string) {
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

// newRun has one swept key, and takes every value from next. The first agent does not learn.
func newRun(agents, tests, swept []string, seeds int, next func() float64) *Run {
	r := &Run{Config: "seeds: 1\n", Record: Record{
		Program: Program, Format: Format, Seeds: seeds, Tests: tests,
		Metrics:      []Metric{{Name: "gain", Unit: "points"}, {Name: "risk"}},
		CurveMetrics: []Metric{{Name: "gain"}, {Name: "loss"}},
		Axes:         []Axis{{Key: "env.kind", Values: swept}},
		Markets:      []Market{{Optima: []Optimum{{Metric: "gain", Value: Number(next()), Parameters: map[string]Number{"at": Number(next())}}}}},
	}}
	fill := func(values []float64) {
		for i := range values {
			values[i] = next()
		}
	}
	for _, value := range swept {
		r.Record.Points = append(r.Record.Points, Point{Values: []string{value}})
	}
	for i, agent := range agents {
		r.Record.Agents = append(r.Record.Agents, Agent{Name: agent, Steps: i})
		for point := range swept {
			for _, test := range tests {
				s := NewScores(r.Record.Metrics, seeds)
				s.Agent, s.Point, s.Test = agent, point, test
				s.Status[seeds-1] = Status(len(r.Scores) % len(statusNames))
				fill(s.Values["gain"])
				fill(s.Values["risk"])
				r.Scores = append(r.Scores, s)
			}
			if i > 0 {
				shape := CurveShape{Agent: agent, Point: point, Steps: []int{0, 10}, Metrics: []string{r.Record.CurveMetrics[i%2].Name}}
				c := NewCurve(shape.Metrics, shape.Steps, seeds)
				c.Agent, c.Point = agent, point
				for _, values := range c.Values[shape.Metrics[0]] {
					fill(values)
				}
				r.Record.Curves = append(r.Record.Curves, shape)
				r.Curves = append(r.Curves, c)
			}
		}
		line := figure.Line{X: figure.Values{0, 1}, Y: figure.Values{float32(next()), float32(next())}}
		picture := Picture{Title: agent, Seeds: []int{0}, Figures: []figure.Figure{{Panes: []figure.Pane{{Lines: []figure.Line{line}}}}}}
		r.Pictures = append(r.Pictures, AgentPictures{Agent: agent, Pictures: []Picture{picture}})
	}
	return r
}

// counted is a small run whose values count up.
func counted(agents, tests, swept []string) *Run {
	n := 0.0
	return newRun(agents, tests, swept, 2, func() float64 {
		n++
		return n
	})
}

func TestAnyRunIsReadAsItWasSaved(t *testing.T) {
	dir := t.TempDir()
	names := rapid.SliceOfNDistinct(rapid.StringMatching(`[a=+@'",\n é1-]{1,4}`), 1, 3, rapid.ID)
	values := rapid.OneOf(rapid.Float32(), rapid.Just(float32(math.NaN())))
	rapid.Check(t, func(t *rapid.T) {
		next := func() float64 { return Round(float64(values.Draw(t, "value"))) }
		saved := newRun(names.Draw(t, "agents"), names.Draw(t, "tests"), names.Draw(t, "swept"), rapid.IntRange(1, 3).Draw(t, "seeds"), next)
		saved.Dir = dir
		save(t, dir, filesOf(t, saved))
		read, err := Read(dir)
		if err != nil {
			t.Fatal(err)
		}
		// Printed, NaN equals NaN, and each float has all its digits.
		if got, want := fmt.Sprintf("%+v", read), fmt.Sprintf("%+v", saved); got != want {
			t.Fatalf("read %s\nsaved %s", got, want)
		}
	})
}

func TestTablesHaveARowForEachSeedAndKeepNamesFromRunningAsFormulas(t *testing.T) {
	files := filesOf(t, counted([]string{"=1+1", "@b"}, []string{"-t"}, []string{"-0.5"}))
	for name, want := range map[string]string{
		ResultsFile: "agent,seed,test,status,gain,risk,point,env.kind,validation,chosen\n" +
			"'=1+1,0,'-t,ok,3,5,0,-0.5,,true\n'=1+1,1,'-t,ok,4,6,0,-0.5,,true\n" +
			"'@b,0,'-t,ok,9,11,0,-0.5,,true\n'@b,1,'-t,failed: not finite in training,10,12,0,-0.5,,true\n",
		CurvesFile: "agent,seed,step,gain,loss,point,env.kind,chosen\n" +
			"'@b,0,0,,13,0,-0.5,true\n'@b,0,10,,15,0,-0.5,true\n'@b,1,0,,14,0,-0.5,true\n'@b,1,10,,16,0,-0.5,true\n",
	} {
		if files[name] != want {
			t.Errorf("%s is\n%swant\n%s", name, files[name], want)
		}
	}
	if text := filesOf(t, counted([]string{"a"}, []string{"t"}, []string{"+A1"}))[ResultsFile]; !strings.Contains(text, ",'+A1,") {
		t.Errorf("a swept value can run as a formula:\n%s", text)
	}
}

func TestDamagedFilesAreNamedWithTheLine(t *testing.T) {
	dir := t.TempDir()
	for _, c := range []struct{ file, from, to, want string }{
		{ResultsFile, "gain", "loss", "results.csv: line 1 is not the header agent,seed,test,status,gain"},
		{ResultsFile, "a,1,t", "a,7,t", `results.csv: line 3: seed: "7" stands where "1" belongs`},
		{ResultsFile, "ok,4", "fine,4", `line 3: status: "fine" is no status`},
		{ResultsFile, "ok,4", "ok,four", "line 3: gain: "},
		{ResultsFile, "ok,4,", "ok,", "line 3: wrong number of fields"},
		{CurvesFile, "b,1,10,,16,0,x,true\n", "", "curves.csv: it ends before seed 1 of b"},
		{CurvesFile, "16,0,x,true\n", "16,0,x,true\nb,2,0,,1,0,x,true\n", "it has more rows than run.json lists"},
		{PicturesFile, `"y":[7,8]`, `"y":[7,"8"]`, "policies.json: "},
		{SummaryFile, "}", "", "summary.json: "},
		{RecordFile, `"at": 2`, `"at": "two"`, "cannot unmarshal string"},
		{RecordFile, fmt.Sprint(`"format": `, Format), `"format": 99`, "is in format 99, from a newer shoal"},
	} {
		files := filesOf(t, counted([]string{"a", "b"}, []string{"t"}, []string{"x"}))
		files[c.file] = strings.Replace(files[c.file], c.from, c.to, 1)
		save(t, dir, files)
		if _, err := Read(dir); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v; want %q", err, c.want)
		}
	}
}

func TestAnEditFailsTheChecksum(t *testing.T) {
	dir := t.TempDir()
	files := filesOf(t, counted([]string{"a"}, []string{"t"}, []string{"x"}))
	save(t, dir, files)
	write(t, filepath.Join(dir, ResultsFile), strings.Replace(files[ResultsFile], "ok,4", "ok,5", 1))
	if _, err := Read(dir); err == nil || !strings.Contains(err.Error(), "results.csv is damaged or was edited") {
		t.Errorf("got %v", err)
	}
}

func TestAUtilityFollowsFromTheMeanAndTheDeviation(t *testing.T) {
	s := Scores{Values: map[string][]float64{"mean": {2}, "deviation": {3}, "utility": {0}}}
	s.Derive([]Metric{{Name: "utility", Utility: &Utility{Mean: "mean", Deviation: "deviation", RiskAversion: 0.5}}})
	if got := s.Values["utility"][0]; got != 2-0.5*13 {
		t.Errorf("it is %v; want -4.5", got)
	}
}
