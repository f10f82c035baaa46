package study_test

import (
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
	"github.com/shoal-rl/shoal/report"
	"github.com/shoal-rl/shoal/study"
	"github.com/shoal-rl/shoal/study/results"
)

// compounded turns returns into prices that start at 1.
func compounded(returns []float64) []float64 {
	prices := []float64{1}
	for _, r := range returns {
		prices = append(prices, prices[len(prices)-1]*(1+r))
	}
	return prices
}

// clustered draws returns that are calm and wild by turns, and grow a price over a hundredfold.
func clustered(seed uint64, bars int) []float64 {
	returns := testutil.Reverting(seed, bars, 0, 0)
	for bar := range returns {
		returns[bar] = 0.004 + returns[bar]*0.01*math.Exp(math.Sin(float64(bar)/20))
	}
	return returns
}

func TestVolatilityIsForecastFromThePastAlone(t *testing.T) {
	const text = `
seeds: 2
data: {kind: prices, file: a.csv, target: volatility, test_examples: 400}
agents: [{kind: ewma}, {kind: har}, {kind: linear}, {kind: mlp, epochs: 3, early_stopping: true}]
grid: [{key: agents.ewma.decay, values: [0.85, 0.999]}]`
	returns := clustered(1, 1500)
	r := run(t, onFiles(t, text, map[string][]float64{"a.csv": compounded(returns)}), 1)
	if r2 := distribution(r, "har", "r2"); !(r2.MeanInterval.Low > 0.2 && r2.MeanInterval.High-r2.MeanInterval.Low > 0.05) {
		t.Errorf("har has %+v", r2)
	}

	// The last example is at bar 1494, since its target takes six more. So the test starts at bar 1095, with the return before it known.
	withOthersFrom := func(bar int) *results.Run {
		changed := slices.Concat(returns[:bar-1], clustered(2, 1501-bar))
		return run(t, onFiles(t, text, map[string][]float64{"a.csv": compounded(changed)}), 1)
	}
	other := withOthersFrom(1096)
	for i, s := range r.Scores {
		if o := other.Scores[i]; !slices.Equal(s.Values["train_r2"], o.Values["train_r2"]) || slices.Equal(s.Values["r2"], o.Values["r2"]) {
			t.Errorf("%s has %v, and with another test %v", s.Agent, s.Values, o.Values)
		}
	}
	if ours, theirs := fmt.Sprint(r.Summary.Selections), fmt.Sprint(other.Summary.Selections); ours != theirs {
		t.Errorf("the test has a say in validation: %s against %s", ours, theirs)
	}
	if distribution(withOthersFrom(1095), "har", "train_r2").Mean == distribution(r, "har", "train_r2").Mean {
		t.Error("the last return that is known is not trained on")
	}
}

// Of 500 bars, a move's target takes two, and a volatility's six. Training ends that much, less one, before the test.
func TestEachPointCountsAllItsOwnExamples(t *testing.T) {
	r := run(t, onFiles(t, `
seeds: 1
data: {kind: prices, file: a.csv, test_examples: 100}
agents: [{kind: linear}]
grid: [{key: data.target, values: [move, volatility]}, {key: data.examples, values: [50, 0]}]`,
		map[string][]float64{"a.csv": compounded(clustered(1, 499))}), 1)
	var counts []int
	for _, curve := range r.Summary.DataCurves {
		for _, size := range curve.Sizes {
			counts = append(counts, size.Examples)
		}
	}
	if want := []int{50, 397, 50, 389}; !slices.Equal(counts, want) {
		t.Errorf("the curves have %v examples; want %v", counts, want)
	}
}

func TestTheReportDrawsEachSettingsBestFactorsIfThereAreMany(t *testing.T) {
	r := run(t, parse(t, `
seeds: 1
data: {kind: factors, assets: 6, examples: 50, test_examples: 50}
agents: [{name: short, kind: pca, code: 1}, {name: long, kind: pca, code: 4}, {name: middling, kind: pca, code: 2}]
grid: [{key: data.noise, values: [0.1, 0.2, 0.3]}]`), 1)
	var page strings.Builder
	testutil.Must(t, report.Write(&page, r))
	_, section, _ := strings.Cut(page.String(), "Of 9 fits, these are the 3 with the highest mean R²")
	if strings.Count(section, "Values reconstructed worst") != 3 || strings.Count(section, ">long") != 3 {
		t.Errorf("the page has %d blocks after its note, %d of them of the best agent",
			strings.Count(section, "Values reconstructed worst"), strings.Count(section, ">long"))
	}
}

// onPanel reads a study beside panel.csv. Six assets follow one factor over 501 days, of which the last 100 are the test.
// One ends early, one starts late, one starts in the test, and one has a bad price. The test's returns come from the given seed.
func onPanel(t *testing.T, text string, testSeed uint64) *study.Config {
	t.Helper()
	draw := func(stream uint64) []float64 {
		return slices.Concat(testutil.Reverting(stream, 400, 0, 0), testutil.Reverting(100*testSeed+stream, 100, 0, 0))
	}
	lives := [][2]int{{0, 500}, {0, 500}, {0, 500}, {0, 430}, {365, 500}, {420, 500}, {0, 500}}
	lines := make([]string, 501)
	for asset, life := range lives {
		returns := draw(uint64(asset) + 1)
		for day, factor := range draw(0) {
			returns[day] = 0.01*factor + 0.003*returns[day]
		}
		prices := compounded(returns)
		if asset == 1 {
			prices[250] *= 1.06
		}
		for day, price := range prices {
			lines[day] += ","
			if life[0] <= day && day <= life[1] {
				lines[day] += fmt.Sprint(price)
			}
		}
	}
	file := "date,AAA,BAD,=CC,ENDS,LATE,NEW,GGG\n"
	for day, line := range lines {
		file += testutil.Day(day) + line + "\n"
	}
	dir := t.TempDir()
	testutil.Must(t, os.WriteFile(filepath.Join(dir, "panel.csv"), []byte(file), 0o666))
	c, err := study.Parse(filepath.Join(dir, "mine.yaml"), strings.NewReader(text), sets([]string{"out=" + filepath.Join(dir, "run")})...)
	testutil.Must(t, err)
	return c
}

const panelStudy = `
seeds: 2
data: {kind: panel, file: panel.csv, code: 1}
agents: [{kind: pca}, {kind: autoencoder, linear: true}]`

func readCSV(t *testing.T, dir, name string) [][]string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(dir, name))
	testutil.Must(t, err)
	rows, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	testutil.Must(t, err)
	return rows
}

func TestAPanelOfFilesGivesItsFactorsAndItsErrors(t *testing.T) {
	r := runInFolder(t, onPanel(t, panelStudy, 1))
	// The factor has 92% of each asset's variance, and a code carries a fifth or a sixth of the rest.
	pca, linear := distribution(r, "pca", "r2"), distribution(r, "autoencoder", "r2")
	if math.Abs(float64(pca.Mean)-0.93) > 0.02 || math.Abs(float64(pca.Mean-linear.Mean)) > 0.005 || !(pca.MeanInterval.Low < pca.Mean-0.005) {
		t.Errorf("pca has %+v, and the autoencoder %+v", pca, linear)
	}
	if notes := strings.Join(r.Summary.Notes, " "); !strings.Contains(notes, "leaves out NEW,") {
		t.Errorf("the notes are %q", notes)
	}

	worst := readCSV(t, r.Dir, results.WorstFile)
	for _, row := range worst[1:3] {
		if date := row[3]; row[5] != "BAD" || date != testutil.Day(250) && date != testutil.Day(251) {
			t.Errorf("the worst values are %q", worst[:3])
		}
	}
	var assets []string
	for _, row := range readCSV(t, r.Dir, results.LoadingsFile)[1:7] {
		assets = append(assets, row[3])
	}
	if got := strings.Join(assets, " "); got != "'=CC AAA BAD ENDS GGG LATE" {
		t.Errorf("the assets are %s", got)
	}
	for _, asset := range r.Summary.Factors[0].Assets {
		if math.Abs(float64(asset.Loadings[0])-0.95) > 0.08 {
			t.Errorf("missing returns bend a loading: %+v", asset)
		}
	}
	if rows := readCSV(t, r.Dir, results.FactorsFile); len(rows) != 1+2*500 || rows[400][4] != "train" || rows[401][4] != "test" {
		t.Errorf("there are %d rows of factors, with %q at the split", len(rows), rows[400:402])
	}

	saved, err := results.Read(r.Dir)
	testutil.Must(t, err)
	var page strings.Builder
	testutil.Must(t, report.Write(&page, saved))
	for _, want := range []string{"Loadings", "Values reconstructed worst", testutil.Day(250)} {
		if !strings.Contains(page.String(), want) {
			t.Errorf("the page lacks %q", want)
		}
	}
}

func TestAPanelsTestHasNoSayInItsFit(t *testing.T) {
	const text = panelStudy + "\ngrid: [{key: agents.autoencoder.epochs, values: [1, 5]}]"
	r, other := run(t, onPanel(t, text, 1), 1), run(t, onPanel(t, text, 2), 1)
	for i, s := range r.Scores {
		if o := other.Scores[i]; !slices.Equal(s.Values["train_r2"], o.Values["train_r2"]) || slices.Equal(s.Values["r2"], o.Values["r2"]) {
			t.Errorf("%s has %v, and with another test %v", s.Agent, s.Values, o.Values)
		}
	}
	if ours, theirs := fmt.Sprint(r.Summary.Selections), fmt.Sprint(other.Summary.Selections); ours != theirs {
		t.Errorf("the test has a say in validation: %s against %s", ours, theirs)
	}
}

func TestShardsOfAPanelStudyMergeToTheSameFiles(t *testing.T) {
	const text = `{seeds: 3, data: {kind: factors, assets: 5, factors: 2, examples: 100, test_examples: 15, error_rate: 0.1},
  agents: [{kind: pca, code: 1}, {kind: autoencoder, epochs: 2}]}`
	whole := runInFolder(t, parse(t, text, "out="+t.TempDir()))
	c := parse(t, text, "out="+t.TempDir())
	folder, err := study.OpenFolder(c, study.Shard{Index: 1, Count: 2}, func(notice string) { t.Error(notice) })
	testutil.Must(t, err)
	_, err = folder.Run(t.Context(), cpu.New(1), nil)
	testutil.Must(t, err)
	testutil.Must(t, folder.Close())

	merged := runInFolder(t, c)
	for _, name := range append(results.FactorFiles(), results.ResultsFile) {
		if got, want := readCSV(t, merged.Dir, name), readCSV(t, whole.Dir, name); len(want) < 7 || !slices.EqualFunc(got, want, slices.Equal) {
			t.Errorf("%s has %q, and not %q", name, got, want)
		}
	}
}

func TestSupervisedMistakesNameTheirKeys(t *testing.T) {
	dir := t.TempDir()
	testutil.PriceFile(t, dir, "a.csv", append(testutil.Reverting(1, 300, 20, 0.5), 10, 5, 1, -2, -3, -1, 1, 2))
	for text, want := range map[string]string{
		"{data: {kind: factors}, agents: [{kind: mlp}]}":                                           "agents.mlp.kind: ",
		"{data: {kind: factors}, agents: [{kind: har}]}":                                           "agents.har.kind: ",
		"{data: {kind: garch}, agents: [{kind: pca}]}":                                             "agents.pca.kind: ",
		"{data: {kind: factors, code: 20}, agents: [{kind: pca}]}":                                 "agents.pca.code: ",
		"{data: {kind: factors, factors: 20}, agents: [{kind: pca}]}":                              "data.factors: ",
		"{data: {kind: factors, examples: 1000000}, agents: [{kind: pca}]}":                        "data.examples: ",
		"{data: {kind: garch, alpha: 0.1}, agents: [{kind: har}]}":                                 "data.beta: ",
		"{data: {kind: panel, file: a.csv}, agents: [{kind: pca}]}":                                "data.",
		"{data: {kind: prices, file: a.csv, target: return, splits: keep}, agents: [{kind: har}]}": "relative: a price on 2000-10-30",
	} {
		if _, err := study.Parse(filepath.Join(dir, "mine.yaml"), strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", text, err)
		}
	}
}
