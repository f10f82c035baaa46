package calibrate

import (
	"math"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
)

// fit works in a folder in which a.csv is twice b.csv, a random walk, plus a spread with phi 0.8.
func fit(t *testing.T, file, hedge string) *Result {
	t.Chdir(t.TempDir())
	a, b := testutil.Reverting(1, 3000, 5, 0.8), testutil.Reverting(2, 3000, 200, 1)
	for i := range a {
		a[i] += 2 * b[i]
	}
	testutil.PriceFile(t, ".", "a.csv", a)
	testutil.PriceFile(t, ".", "b.csv", b)
	r, err := Fit(testutil.With(func(p *history.Prices) { p.File, p.Hedge = file, hedge }))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestAPairGivesBackItsRatioAndItsProcess(t *testing.T) {
	r := fit(t, "a.csv", "b.csv")
	if math.Abs(r.Ratio-2) > 0.01 || math.Abs(r.Process.Phi-0.8) > 0.03 || r.TestName != "Engle–Granger" || !r.Test.Reverts() {
		t.Errorf("got %+v", r)
	}
}

func TestARandomWalkDoesNotRevert(t *testing.T) {
	if finding := fit(t, "b.csv", "").Finding(); !strings.Contains(finding, "the price cannot be told from a random walk") {
		t.Error(finding)
	}
}

func TestTheStudyFindsTheFilesFromItsOwnFolder(t *testing.T) {
	r := fit(t, "a.csv", "b.csv")
	text, err := r.Study("studies/" + r.Name() + ".yaml")
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"name: a-b-fit\n", "file: ../a.csv\n", "hedge: ../b.csv\n", "cost_bps: 5\n", "# The spread reverts"} {
		if !strings.Contains(text, want) {
			t.Errorf("there is no %q in\n%s", want, text)
		}
	}
}
