//go:build gpu

package cuda

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/standin"
	"github.com/shoal-rl/shoal/study"
)

// inFolder is one command's work on a study. It returns results.csv, and what it was given notice of.
func inFolder(ctx context.Context, c *study.Config, e graph.Executor, progress study.Progress) (csv, notices string, err error) {
	folder := must(study.OpenFolder(c, study.Shard{}, func(sentence string) { notices += sentence + "\n" }))
	var text strings.Builder
	run, err := folder.Run(ctx, e, progress)
	if err == nil {
		err = run.WriteScores(&text)
	}
	return text.String(), notices, errors.Join(err, folder.Close())
}

// serial is an executor whose cards take one session at a time.
type serial struct{ *Executor }

func (serial) Sessions() int { return 1 }

func TestCardResumesToTheSameBytes(t *testing.T) {
	atBothPrecisions(t, func(t *testing.T, precision graph.Precision) {
		const text = `{seeds: 3, exact: false, drawn_seeds: 0, curves: {points: 2, steps: 10}, tests: [{name: a, steps: 20}], agents: [
	  {kind: tabular, steps: 200}, {kind: dqn, steps: 160, envs: 4, batch: 8, hidden: [8]}, {kind: ppo, steps: 320, envs: 4, horizon: 8, hidden: [8]}]}`
		e, c := open(t, precision, allShared), must(study.Parse("short.yaml", strings.NewReader(text)))
		c.Place.Workers = 1
		c.Place.Out = t.TempDir()
		var want strings.Builder
		check(t, run(t, c, e).WriteScores(&want))
		// With one agent at a time, each is stopped before it is done.
		oneAtATime := serial{e}
		for agent := range c.Agents {
			ctx, cancel := context.WithCancel(t.Context())
			_, _, err := inFolder(ctx, c, oneAtATime, func(at int, done float64) {
				if at == agent && done > 0 {
					cancel()
				}
			})
			cancel()
			saved := must(filepath.Glob(filepath.Join(c.Place.Out, "checkpoints", c.Agents[agent].Name+"-*")))
			if !errors.Is(err, context.Canceled) || len(saved) != 1 {
				t.Fatalf("stopping %s gave %v and the checkpoints %v", c.Agents[agent].Name, err, saved)
			}
		}
		// The last checkpoint holds one wave, and is taken up in several.
		got, notices, err := inFolder(t.Context(), c, narrowed{e}, nil)
		if got != want.String() || notices != "" || err != nil {
			t.Errorf("resumed (%v %s):\n%s\nnever stopped:\n%s", err, notices, got, &want)
		}
	})
}

func TestARunGoesOnInSmallerWavesWhenAnotherProgramFillsTheCard(t *testing.T) {
	standIn(t) // whose card has a known size
	const text = "{seeds: 64, exact: false, drawn_seeds: 0, curves: {points: 0}, env: {window: 1}, agents: [{kind: tabular, bands: 200, steps: 20}], tests: [{name: a, steps: 5}]}"
	e, c := open(t, graph.Float32, allShared), must(study.Parse("wide.yaml", strings.NewReader(text)))
	var want strings.Builder
	check(t, run(t, c, e).WriteScores(&want))

	m, _, _ := doubling((standin.Large.MemoryMB - 64) << 18)
	hog, held := must(e.Load(m)), graph.Session(nil)
	c.Place.Out = t.TempDir()
	got, notices, err := inFolder(t.Context(), c, e, func(int, float64) { // first called once the waves are cut
		if held == nil {
			held = must(hog.Start(0, []int{0}))
		}
	})
	check(t, errors.Join(err, held.Close(), hog.Close()))
	if got != want.String() || !strings.Contains(notices, "out of memory; going on with 32 seeds at a time") {
		t.Errorf("after the notices %q:\n%s\nwant:\n%s", notices, got, &want)
	}
}
