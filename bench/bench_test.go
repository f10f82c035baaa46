//go:build linux

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// mockPeer answers as the peer would if it took 1,000 steps a second.
const mockPeer = `echo "{\"device\": \"mock $JAX_PLATFORMS $1 $3 $7\", \"steps\": $5, \"steps_per_s\": 1000, \"score\": 0.05}"`

func TestTheComparison(t *testing.T) {
	dir := t.TempDir()
	shoal, peer := filepath.Join(dir, "shoal"), filepath.Join(dir, "peer")
	if output, err := exec.Command("go", "build", "-o", shoal, "../cmd/shoal").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	if err := os.WriteFile(peer, []byte(mockPeer), 0o644); err != nil {
		t.Fatal(err)
	}
	bench := func(t *testing.T, flags ...string) string {
		t.Helper()
		common := []string{"--shoal", shoal, "--python", "sh", "--peer", peer, "--configs", "../configs/bench", "--rounds", "1"}
		var out strings.Builder
		if err := run(t.Context(), append(common, flags...), &out); err != nil {
			t.Fatal(err)
		}
		return out.String()
	}

	t.Run("gives both sides the same work", func(t *testing.T) {
		checkRatio(t, bench(t, "--only", "dqn-64", "--width", "8", "--seeds", "3", "--steps", "1600"))
	})
	t.Run("names the variant to the peer", func(t *testing.T) {
		out := bench(t, "--only", "ppo-transformer", "--width", "4", "--small")
		if !strings.Contains(out, `JAX on "mock cpu ppo-transformer 2 4"`) {
			t.Errorf("unexpected output:\n%s", out)
		}
	})
	t.Run("times a sweep without the peer", func(t *testing.T) {
		out := bench(t, "--only", "ppo-cartpole", "--width", "4", "--small")
		rows := regexp.MustCompile(`cartpole-envs1-4 +2 +1 .*\n.*-envs4-4 +2 +4 .*\n.*-envs64-4 +2 +64 +[\d.]+ +1\.00 `)
		if !rows.MatchString(out) || strings.Contains(out, "JAX") {
			t.Errorf("unexpected output:\n%s", out)
		}
	})
}

func checkRatio(t *testing.T, out string) {
	t.Helper()
	figures := regexp.MustCompile(`dqn-8 +3 +shoal +(\d+) +([\d.]+) `).FindStringSubmatch(out)
	if figures == nil || !strings.Contains(out, `JAX on "mock cpu dqn 3 8"`) {
		t.Fatalf("unexpected output:\n%s", out)
	}
	speed, _ := strconv.ParseFloat(figures[1], 64)
	if ratio, _ := strconv.ParseFloat(figures[2], 64); ratio < speed/1000-0.01 || ratio > speed/1000+0.01 {
		t.Errorf("%v steps a second against 1,000 gave the ratio %v", speed, ratio)
	}
}

func TestAWorkloadIsItsLearnerAndItsEnvironmentsObjective(t *testing.T) {
	workloads, err := options{configs: "../configs/bench", only: []string{"pathwise", "sac-64", "tabular"}}.workloads()
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, w := range workloads {
		got = append(got, fmt.Sprint(w.name(), " ", w.steps, " ", w.score))
	}
	if want := []string{"pathwise-32 2048000 objective", "sac-64 8000 episode_return", "tabular 40000 mean_pnl"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEveryWorkloadLoadsInSmallForm(t *testing.T) {
	if _, err := (options{configs: "../configs/bench", small: true}).workloads(); err != nil {
		t.Error(err)
	}
}

func TestFLOPsAreThoseOfTheLayers(t *testing.T) {
	workloads, err := options{configs: "../configs/bench", only: []string{"dqn-64"}}.workloads()
	if err != nil {
		t.Fatal(err)
	}
	// A step acts on one row, and learns from four: two passes forward, one for the
	// weights' gradients, and one back that stops short of the first layer.
	const weights, first = 2*64 + 64*64 + 64*3, 2 * 64
	if got, want := workloads[0].flopsPerStep(), 2.0*(weights+4*(4*weights-first)); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAProcessIsNotChargedForItsParentsMemory(t *testing.T) {
	m, _, err := options{}.timed(t.Context(), 0, nil, "sleep", "0.5")
	if err != nil || m.peakMegabytes <= 0 || m.peakMegabytes > 10 {
		t.Errorf("sleep took %v MB (%v)", m.peakMegabytes, err)
	}
}
