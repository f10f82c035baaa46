//go:build long

package cli

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/internal/testing/testutil"
)

// A file that stops the command is tried again with each answer, since a user may give either.
func TestDirtyWalksEndInFewClaims(t *testing.T) {
	const files = 200
	t.Chdir(t.TempDir())
	const study = "seeds: 1\ndrawn_seeds: 0\nenv: {kind: prices, file: a.csv}\nagents: [{kind: rule}]"
	if err := os.WriteFile("rule.yaml", []byte(study), 0o666); err != nil {
		t.Fatal(err)
	}
	stopped, claims := 0, map[string]int{}
	for seed := range uint64(files) {
		testutil.PriceFile(t, ".", "a.csv", testutil.DirtyWalk(seed, 2500))
		answers := []string{"stop"}
		if _, err := execute(t, "data a.csv"); err != nil {
			answers = []string{"adjust", "keep"}
			stopped++
		}
		for _, answer := range answers {
			name := fmt.Sprint(answer, seed)
			if strings.Contains(succeed(t, "fit a.csv --splits "+answer+" --out "+name+".yaml"), "reverts to its mean") {
				claims["reversion with "+answer]++
			}
			if strings.Contains(succeed(t, "run rule.yaml --set env.splits="+answer+" --out "+name), "has an edge") {
				claims["an edge with "+answer]++
			}
		}
	}
	t.Logf("of %d files, %d are stopped; the claims are %v", files, stopped, claims)
	for _, answer := range []string{"adjust", "keep"} {
		total := 0
		for _, claim := range []string{"reversion with ", "an edge with "} {
			total += claims[claim+"stop"] + claims[claim+answer]
		}
		if total > files/20 {
			t.Errorf("with %s there are %d claims; want at most 5%%", answer, total)
		}
	}
}
