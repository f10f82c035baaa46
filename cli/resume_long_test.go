//go:build long && unix

package cli

import (
	"strings"
	"testing"
	"time"
)

// A brief study is killed in every phase, the writing of its results included.
func TestFiftyKillsOfABriefStudyChangeNoByte(t *testing.T) { killAtRandom(t, briefStudy, 50, 1.1) }

func TestFiftyKillsAmongCheckpointsChangeNoByte(t *testing.T) {
	const study = "{seeds: 4, agents: [{kind: dqn, steps: 2e6}, {kind: ppo, steps: 8e6}]}"
	checkpointed := killAtRandom(t, study, 50, 0.25)
	if t.Logf("%d kills left a checkpoint", checkpointed); checkpointed == 0 {
		t.Error("no run went on from a checkpoint")
	}
}

func TestEventFilesOfAKilledRunEndWithTheValuesOfTheCurves(t *testing.T) {
	d := newDesk(t, strings.Replace(watchedStudy, "steps: 6144", "steps: 300000", 1))
	run := d.study("out", "--tensorboard", "--workers", "1")
	d.must(run.Start())
	for deadline := time.Now().Add(time.Minute); !d.has("out/tensorboard/ppo/*/*") && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
	}
	d.must(run.Process.Kill())
	d.ends(run, -1, "")
	d.finishWatched("out", "run", "a.yaml", "--device", "cpu", "--out", "out", "--tensorboard")
}
