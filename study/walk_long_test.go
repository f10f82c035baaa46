//go:build long

package study_test

import (
	"strings"
	"testing"
)

func TestAtMostSevenInAHundredVerdictsAreFalse(t *testing.T) {
	for _, pairs := range [][]string{nil, {"env.cost_bps=0", "env.delay=0"}, {"env.cost_bps=0", "env.train_on=fitted"}} {
		claims := falseClaims(t, 500, func(file int) int { return []int{250, 1000, 2500, 5000}[file%4] }, pairs...)
		if t.Logf("%d of 500 with [%s]", claims, strings.Join(pairs, " ")); claims > 35 {
			t.Fail()
		}
	}
}
