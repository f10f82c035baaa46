package memory

import (
	"math"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"github.com/shoal-rl/shoal/study"
)

func TestTheLeastLimitHolds(t *testing.T) {
	none := func() (uint64, error) { return 0, memlimit.ErrNoLimit }
	for want, got := range map[string]Memory{
		"8.0 GiB (this machine's memory)":             least(math.MaxInt64, none, memlimit.Limit(8<<30)),
		"4.0 GiB (this machine's memory)":             least(math.MaxInt64, memlimit.Limit(math.MaxUint64), memlimit.Limit(4<<30)),
		"2.0 GiB (the limit of the container or job)": least(4<<30, memlimit.Limit(2<<30), memlimit.Limit(8<<30)),
		"1.0 GiB (GOMEMLIMIT)":                        least(1<<30, memlimit.Limit(2<<30), memlimit.Limit(8<<30)),
	} {
		if got.String() != want {
			t.Errorf("got %s; want %s", got, want)
		}
	}
}

func TestWorkersFitTheLargestSeed(t *testing.T) {
	// A transition is 6 words, so the larger replay takes 229 MiB, and as much again in a checkpoint.
	c, err := study.Parse("s.yaml", strings.NewReader(`
agents: [{kind: rule}, {kind: dqn, steps: 1e7}]
grid: [{key: agents.dqn.replay, values: [1000, 1e7]}, {key: agents.dqn.rate, values: [0.001, 0.01]}]`))
	if err != nil {
		t.Fatal(err)
	}
	for mebibytes, want := range map[int64]int{1 << 16: 8, 2048: 3, 1024: 1, 512: 0} {
		got, err := Memory{mebibytes << 20, "a test"}.Workers(c, 8)
		if got != want || (err == nil) != (want > 0) {
			t.Errorf("in %d MiB: %d workers, %v; want %d", mebibytes, got, err, want)
		}
		if err != nil && !strings.Contains(err.Error(), "agents.dqn: one seed needs about 562 MiB of memory, and there is 512 MiB (a test)") {
			t.Error(err)
		}
	}
}

func TestResultsCountTowardsTheMemory(t *testing.T) {
	const tenTests = "tests: [{name: a}, {name: b}, {name: c}, {name: d}, {name: e}, {name: f}, {name: g}, {name: h}, {name: i}, {name: j}]"
	for text, want := range map[string]string{
		"{seeds: 200000, agents: [{kind: rule}], " + tenTests + "}":        "seeds: a run with 2,000,000 rows of results needs about",
		"{seeds: 20000, agents: [{kind: rule}], " + tenTests + "}":         "",
		"{seeds: 20000, agents: [{kind: tabular}], curves: {points: 200}}": "seeds: a run with 20,000 rows",
		"{seeds: 20000, agents: [{kind: rule}], curves: {points: 200}}":    "",
	} {
		c, err := study.Parse("s.yaml", strings.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		_, err = Memory{128 << 20, "a test"}.Workers(c, 2)
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v; want %q", text, err, want)
		}
	}
}

func TestEnforcingALimitDoesNotLowerIt(t *testing.T) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(-1))
	before := Available()
	before.Enforce()
	if after := Available(); after != before {
		t.Errorf("%v becomes %v", before, after)
	}
}
