package work

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/shoal-rl/shoal/internal/testing/testutil"
	"github.com/shoal-rl/shoal/study/internal/store"
)

// A countingSolver's optimum is the number of times that it has solved.
type countingSolver struct {
	solved int
	given  []string
}

func (*countingSolver) Key() string { return "market" }

func (c *countingSolver) Solve() (json.RawMessage, error) {
	c.solved++
	return json.RawMessage(fmt.Sprint(c.solved)), nil
}

func (c *countingSolver) Solved(optima json.RawMessage) error {
	c.given = append(c.given, string(optima))
	return nil
}

func TestEachVersionHasItsOwnOptima(t *testing.T) {
	folder, solver := t.TempDir(), &countingSolver{}
	for _, version := range []string{"v1", "v1", "v2", "v2", "v1"} {
		dir := store.Open(folder, nil)
		testutil.Must(t, dir.Lock(store.Shard{}))
		s := &scheduler{Options: Options{Dir: dir, Version: version, Cores: 1}, ctx: t.Context()}
		testutil.Must(t, s.solve([]Solver{solver}))
		testutil.Must(t, dir.Unlock())
	}
	if want := []string{"1", "1", "2", "2", "1"}; !slices.Equal(solver.given, want) {
		t.Errorf("got the optima %v, want %v", solver.given, want)
	}
}
