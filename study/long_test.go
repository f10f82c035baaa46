//go:build long

package study_test

import (
	"fmt"
	"testing"
)

func TestDefaultsHoldOnOtherMarkets(t *testing.T) {
	for _, market := range [][2]float64{
		{0.85, 0}, {0.85, 0.5}, {0.99, 0}, {0.99, 0.5}, // the corners
		{0.9, 0.1}, {0.95, 0.3}, {0.99, 0.15},
	} {
		env := fmt.Sprintf("{phi: %v, cost: %v}", market[0], market[1])
		t.Run(env, func(t *testing.T) {
			const text = "{seeds: 20, agents: [{kind: optimal}, {kind: dqn}, {kind: ppo}], tests: [{name: same, steps: 200000}]}"
			earnAtLeast(t, parse(t, text, "env="+env), 0.96)
		})
	}
}
