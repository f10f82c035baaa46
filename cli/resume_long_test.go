//go:build long && unix

package cli

import "testing"

// A brief study is killed in every phase, the writing of its results included.
func TestFiftyKillsOfABriefStudyChangeNoByte(t *testing.T) { killAtRandom(t, briefStudy, 50, 1.1) }

func TestFiftyKillsAmongCheckpointsChangeNoByte(t *testing.T) {
	const study = "{seeds: 4, agents: [{kind: dqn, steps: 2e6}, {kind: ppo, steps: 8e6}]}"
	checkpointed := killAtRandom(t, study, 50, 0.25)
	if t.Logf("%d kills left a checkpoint", checkpointed); checkpointed == 0 {
		t.Error("no run went on from a checkpoint")
	}
}
