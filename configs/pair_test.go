package configs

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"testing"
	"time"
)

var update = flag.Bool("update", false, "rewrite the files of the made-up pair")

// TestThePairIsMadeUp is the recipe of the pair's files.
func TestThePairIsMadeUp(t *testing.T) {
	random, made := rand.New(rand.NewPCG(1, 0)), map[string]string{"pair-asset.csv": "Date,Close\n", "pair-hedge.csv": "Date,Close\n"}
	hedge, spread := 50.0, 0.0
	for day := time.Date(2010, 1, 4, 0, 0, 0, 0, time.UTC); day.Year() < 2022; day = day.AddDate(0, 0, 1) {
		if day.Weekday() == time.Saturday || day.Weekday() == time.Sunday {
			continue
		}
		hedge, spread = hedge*math.Exp(0.0001+0.012*random.NormFloat64()), 0.94*spread+0.5*random.NormFloat64()
		made["pair-asset.csv"] += fmt.Sprintf("%s,%.2f\n", day.Format(time.DateOnly), 10+1.5*hedge+spread)
		made["pair-hedge.csv"] += fmt.Sprintf("%s,%.2f\n", day.Format(time.DateOnly), hedge)
	}
	for name, want := range made {
		if *update {
			if err := os.WriteFile(name, []byte(want), 0o666); err != nil {
				t.Fatal(err)
			}
		} else if got, _ := files.ReadFile(name); string(got) != want {
			t.Errorf("%s is not what its recipe makes; run go test ./configs -update", name)
		}
	}
}
