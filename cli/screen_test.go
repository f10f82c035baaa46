package cli

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/shoal-rl/shoal/internal/testing/testutil"
	"github.com/shoal-rl/shoal/report/terminal"
)

// inUniverse enters a folder whose folder etfs has six random walks, and one more that makes a pair with W3.
func inUniverse(t *testing.T) {
	t.Chdir(t.TempDir())
	testutil.Must(t, os.Mkdir("etfs", 0o777))
	for i := range 6 {
		testutil.PriceFile(t, "etfs", fmt.Sprintf("W%d.csv", i), testutil.Reverting(uint64(i), 600, 300, 1))
	}
	partner := testutil.Reverting(9, 600, 5, 0.8)
	for bar, price := range testutil.Reverting(3, 600, 300, 1) {
		partner[bar] += 2 * price
	}
	testutil.PriceFile(t, "etfs", "=a partner with a very long name.csv", partner)
}

func TestFitScreensAllPairsAndNamesNoneInTheStudy(t *testing.T) {
	inUniverse(t)
	out := succeed(t, "fit etfs", "21 tried", "Of the 21 pairs tried, 1 reverts", "=a partn…ong name  W3 ")
	for line := range strings.Lines(out) {
		if utf8.RuneCountInString(line) > terminal.Width+1 {
			t.Errorf("this line is too long: %s", line)
		}
	}
	text, err := os.ReadFile("etfs-pairs.yaml")
	testutil.Must(t, err)
	if study := string(text); !strings.Contains(study, "trade: pairs\n  pairs: 1\n") || strings.Contains(study, "W3") {
		t.Errorf("the study is\n%s", study)
	}
	succeed(t, "fit etfs --assets W0,W1,W3", "no sign of mean reversion in the 3 pairs tried")
	refuse(t, "fit etfs --assets W0", "a pair needs two")
	refuse(t, "fit etfs --hedge-ratio 1", "--hedge-ratio is for one pair")
	refuse(t, "fit etfs etfs/W0.csv", "many assets take no hedge")
}

func TestDataPrintsManyAssetsAsItReadsThem(t *testing.T) {
	inUniverse(t)
	succeed(t, "data etfs", "date,ticker,price\n"+testutil.Day(0)+",'=a partner")
	long := succeed(t, "data etfs --assets W4,W2")
	testutil.Must(t, os.WriteFile("long.csv", []byte(long), 0o666))
	if again := succeed(t, "data long.csv --assets W4,W2"); again != long || strings.Count(long, "\n") != 1201 {
		t.Error("its own output reads otherwise")
	}
	refuse(t, "data long.csv", "--assets all")

	quotes := "date,bid,ask\n"
	for day := range 10 {
		quotes += testutil.Day(day) + ",9.9,10.1\n"
	}
	testutil.Must(t, os.WriteFile("quotes.csv", []byte(quotes), 0o666))
	succeed(t, "data quotes.csv --bid-column bid --ask-column ask", "date,price,half_spread\n"+testutil.Day(0)+",10,0.1\n")
}
