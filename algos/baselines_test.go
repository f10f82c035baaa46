package algos

import (
	"fmt"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/exact"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/rig"
)

func positions(t *testing.T, a Algorithm, market *envs.OU, held float64, spreads ...float32) []float32 {
	return rig.Eval(t, func(b *graph.Block) graph.Expr {
		seen := envs.Observation{vector(b, spreads...), b.Float(held).Broadcast(len(spreads))}
		return a.Plan(market).Policy(b.Module()).Act(seen).Sub(envs.Flat)
	})
}

func TestRuleInEveryBand(t *testing.T) {
	for held, want := range map[float64][]float64{
		-1: {1, 1, 0, 0, -1, -1, -1},
		0:  {1, 1, 0, 0, 0, -1, -1},
		1:  {1, 1, 1, 0, 0, -1, -1},
	} {
		got := positions(t, &Rule{}, envs.NewOU(0, 0), held, -3, -1.5, -0.7, 0, 0.7, 1.5, 3)
		rig.Near(t, fmt.Sprint("the position after ", held), got, 0, want...)
	}
}

func TestOptimalTradesAtItsThreshold(t *testing.T) {
	for _, held := range []float64{-1, 0, 1} {
		got := positions(t, &Optimal{}, envs.NewOU(0.97, 0.05), held, -0.8017, -0.8013, 0.8013, 0.8017)
		rig.Near(t, fmt.Sprint("the position after ", held), got, 0, 1, held, held, -1)
	}
	rig.Near(t, "on a random walk", positions(t, &Optimal{}, envs.NewOU(1, 0), 0, -1e6, 1e6), 0, 0, 0)
}

// The same shocks serve every threshold, so the differences are much less noisy than the profits.
func TestNoNearbyThresholdEarnsMore(t *testing.T) {
	for _, market := range []*envs.OU{envs.NewOU(0.3, 0.5), envs.NewOU(0.85, 0.5), envs.NewOU(0.97, 2)} {
		profit := func(threshold float64) float64 {
			plan := fixed(func(seen envs.Observation) graph.Expr { return follow(exact.Hysteresis(threshold), seen[0], seen[1]) })
			return test(t, plan.Policy, Trained{}, market, 1_000_000).Mean
		}
		best := new(Optimal).Thresholds(market).Enter
		if low, at, high := profit(0.75*best), profit(best), profit(1.25*best); at <= low || at <= high {
			t.Errorf("%+v: %v earns %v, between %v and %v", market, best, at, low, high)
		}
	}
}

func TestBaselinesRefuseOtherEnvironments(t *testing.T) {
	for _, a := range []Algorithm{&Rule{}, &Optimal{}} {
		if err := a.Check(&envs.CueProbe{}); err == nil || !strings.HasPrefix(err.Error(), "kind: ") {
			t.Errorf("%T gave %v", a, err)
		}
	}
}
