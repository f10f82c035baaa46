package supervised

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/internal/testing/testutil"
)

func TestAReturnAcrossALongGapIsMissingAndNoted(t *testing.T) {
	table := "date,A,B,C\n"
	for day := range 80 {
		price := fmt.Sprint(100 + day*day%7)
		if day >= 20 && day < 30 {
			price = ""
		}
		table += fmt.Sprintf("%s,%d,%d,%s\n", testutil.Day(day), 100+day%3, 100+day%5, price)
	}
	file := filepath.Join(t.TempDir(), "panel.csv")
	testutil.Must(t, os.WriteFile(file, []byte(table), 0o600))
	a := with(func(a *Assets) { a.File = file })
	testutil.Must(t, a.Check())

	// The first row is day 1, and each has three values.
	if across, after := a.part.values[29*3+2], a.part.values[30*3+2]; isKnown(across) || !isKnown(after) {
		t.Errorf("the return across the gap is %v, and the next %v", across, after)
	}
	if notes := strings.Join(a.Labels().Notes, " "); !strings.Contains(notes, "treats 1 return as missing") {
		t.Errorf("the notes are %q", notes)
	}
}
