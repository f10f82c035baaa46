package slurm

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shoal-rl/shoal/study/results"
)

// A Queue is a run folder's note of the jobs that were submitted to it.
type Queue struct {
	Study string `json:"study"` // the SHA-256 of the config that they run
	Jobs  []ID   `json:"jobs"`

	runDir string
}

// maxJobs keeps the note short in a folder that is submitted to every day.
const maxJobs = 20

// ReadQueue returns a queue with no jobs if the folder has no note that can be read.
func ReadQueue(runDir string) Queue {
	q := Queue{runDir: runDir}
	text, err := os.ReadFile(q.path())
	if err != nil || json.Unmarshal(text, &q) != nil {
		return Queue{runDir: runDir}
	}
	return q
}

func (q Queue) path() string { return filepath.Join(q.runDir, LogFolder, "queued.json") }

func checksum(config string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(config))) }

func (q Queue) add(config string, job ID) error {
	q.Study = checksum(config)
	q.Jobs = append(q.Jobs, job)
	q.Jobs = q.Jobs[max(0, len(q.Jobs)-maxJobs):]
	return results.WriteFile(q.path(), func(w io.Writer) error { return json.NewEncoder(w).Encode(q) })
}

// Admits reports whether the queued jobs, if there are any, run this config. One of their own
// tasks is always admitted, since a later version may write the same study with more keys.
func (q Queue) Admits(config string) bool {
	isThisTask := func(job ID) bool { return job.Number == os.Getenv("SLURM_ARRAY_JOB_ID") }
	return q.Jobs == nil || q.Study == checksum(config) || slices.ContainsFunc(q.Jobs, isThisTask)
}

// CheckEnded reports a job that is waiting or running, or of which squeue cannot tell.
func (q Queue) CheckEnded(ctx context.Context) error {
	for _, job := range q.Jobs {
		refusal := fmt.Sprintf("another study was submitted to %s as job %s", q.runDir, job)
		switch queued, err := job.queued(ctx); {
		case err != nil:
			return fmt.Errorf("%s, and may still be queued (%w); "+
				"choose another folder with --out, or delete %s if its jobs have ended", refusal, err, q.path())
		case queued:
			return fmt.Errorf("%s, which has not ended; wait for it, cancel it with scancel, or choose another folder with --out", refusal)
		}
	}
	return nil
}

func (id ID) queued(ctx context.Context) (bool, error) {
	answer, err := ask(ctx, id.Cluster, "squeue", "--noheader", "--format=%F", "--jobs="+id.Number)
	if err != nil && strings.Contains(err.Error(), "Invalid job id") { // Slurm has forgotten it
		return false, nil
	}
	return slices.Contains(strings.Fields(answer), id.Number), err
}

// Forget deletes the note.
func (q Queue) Forget() error {
	if err := os.Remove(q.path()); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
