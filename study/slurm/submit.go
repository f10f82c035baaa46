package slurm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

// An ID names a job. Its cluster is empty unless sbatch was asked to choose one.
type ID struct {
	Number  string `json:"number"`
	Cluster string `json:"cluster,omitempty"`
}

func (id ID) String() string {
	if id.Cluster == "" {
		return id.Number
	}
	return id.Number + " on " + id.Cluster
}

// ErrNoNumber is wrapped by the error for a job that sbatch took without saying its number.
var ErrNoNumber = errors.New("it gave no job's number")

// SubmitArray queues the shards. What sbatch says goes to log.
func (s Sweep) SubmitArray(ctx context.Context, log io.Writer) (ID, error) {
	if _, err := exec.LookPath("sbatch"); err != nil {
		return ID{}, errors.New("sbatch is not on the path; submit from a machine that has Slurm's commands, or see the script with --dry-run")
	}
	if err := os.MkdirAll(filepath.Join(s.RunDir, LogFolder), 0o777); err != nil {
		return ID{}, err
	}
	array, err := s.submit(ctx, s.Array(), os.Environ(), log)
	switch {
	case errors.Is(err, ErrNoNumber):
		return ID{}, fmt.Errorf("%w; the array is probably queued, as squeue will show, but has no report job, "+
			"so run shoal report %s when it has ended",
			err, shellWords(s.RunDir))
	case err != nil:
		return ID{}, fmt.Errorf("the job array was not submitted: %w", err)
	}
	return array, nil
}

// SubmitReport queues the job that follows the array.
func (s Sweep) SubmitReport(ctx context.Context, array ID, log io.Writer) (ID, error) {
	report, err := s.submit(ctx, s.Report(array), reportEnvironment(), log)
	if err != nil {
		return ID{}, fmt.Errorf("job array %s is submitted, but not its report job (%w); run shoal report %s when it has ended",
			array, err, shellWords(s.RunDir))
	}
	return report, nil
}

// parsable finds the answer of --parsable, which may follow a site's notices.
var parsable = regexp.MustCompile(`(?m)^(\d+)(?:;(\S*))?\s*$`)

// submit queues a job, and notes it in the run folder.
func (s Sweep) submit(ctx context.Context, job Job, environment []string, log io.Writer) (ID, error) {
	// A site's SBATCH_* variables win over a script's options, but not over arguments.
	cmd := exec.CommandContext(ctx, "sbatch", append([]string{"--parsable"}, job.Options...)...)
	cmd.Env, cmd.Stdin, cmd.Stderr = environment, strings.NewReader(job.Script()), log
	answer, err := cmd.Output()
	// With --wait, the status is that of the job, which was queued all the same.
	parts := parsable.FindStringSubmatch(string(answer))
	if parts == nil {
		return ID{}, fmt.Errorf("sbatch: %w", cmp.Or(err, fmt.Errorf("%w, but %q", ErrNoNumber, answer)))
	}
	id := ID{parts[1], parts[2]}
	if err := ReadQueue(s.RunDir).add(s.Config, id); err != nil {
		fmt.Fprintf(log, "job %s is not noted, so submit no other study to the folder until it has ended: %v\n", id, err)
	}
	return id, nil
}
