//go:build linux

package study_test

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/report"
	"github.com/shoal-rl/shoal/study"
	"github.com/shoal-rl/shoal/study/results"
)

// BenchmarkManySeeds runs 100,000 tabular seeds with every default, page included.
// The peak is the process's, so run it alone.
func BenchmarkManySeeds(b *testing.B) {
	for b.Loop() {
		c := parse(b, "{seeds: 100000, agents: [{kind: tabular}]}")
		c.Place.Out = b.TempDir()
		folder, err := study.OpenFolder(c, study.Shard{}, func(sentence string) { b.Error(sentence) })
		if err != nil {
			b.Fatal(err)
		}
		r, err := folder.Run(b.Context(), cpu.New(0), nil)
		if err == nil {
			err = folder.Save(r, func(w io.Writer, r *results.Run) error { return report.Write(w, r) })
		}
		var usage syscall.Rusage
		count := 0.0
		err = errors.Join(err, folder.Close(), syscall.Getrusage(syscall.RUSAGE_SELF, &usage),
			fs.WalkDir(os.DirFS(c.Dir()), ".", func(string, fs.DirEntry, error) error { count++; return nil }))
		if err != nil || usage.Maxrss<<10 >= 1e9 {
			b.Fatalf("the peak is %d kB: %v", usage.Maxrss, err)
		}
		b.ReportMetric(float64(usage.Maxrss<<10)/1e6, "peak-MB")
		b.ReportMetric(count, "files")
	}
}

// BenchmarkCheckpoints has seeds that last for several checkpoints, in a run so young that
// those are at their most frequent. It reports their share of training, and how much longer
// the whole run takes than one that keeps nothing on disk.
func BenchmarkCheckpoints(b *testing.B) {
	for name, text := range map[string]string{
		"tabular": "{seeds: 256, agents: [{kind: tabular, steps: 2e6}]}",
		"dqn":     "{seeds: 2, agents: [{kind: dqn, steps: 1e7, hidden: [64, 64], replay: 1e6}]}",
		"ppo":     "{seeds: 2, agents: [{kind: ppo, steps: 4e6, hidden: [64, 64]}]}",
	} {
		b.Run(name, func(b *testing.B) {
			c := parse(b, text, "workers=1", "exact=false")
			var kept, unkept, checkpoints, training float64
			for b.Loop() {
				began := time.Now()
				if _, err := study.Run(b.Context(), c, cpu.New(1), nil); err != nil {
					b.Fatal(err)
				}
				unkept, began = unkept+time.Since(began).Seconds(), time.Now()
				times := finish(b, c, b.TempDir(), cpu.New(1)).Record.Agents[0].Times
				kept, checkpoints, training = kept+time.Since(began).Seconds(), checkpoints+times.CheckpointSeconds, training+times.TrainSeconds
			}
			if checkpoints == 0 {
				b.Fatal("no seed lasted until a checkpoint")
			}
			b.ReportMetric(100*checkpoints/training, "%-checkpoints")
			b.ReportMetric(100*(kept/unkept-1), "%-slower")
		})
	}
}
