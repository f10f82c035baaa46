package slurm

import (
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

// Submit queues both jobs, and returns their numbers. What sbatch says goes to log.
func (s Sweep) Submit(ctx context.Context, log io.Writer) (array, report string, err error) {
	if _, err := exec.LookPath("sbatch"); err != nil {
		return "", "", errors.New("sbatch is not on the path; submit from a machine that has Slurm's commands, or see the script with --dry-run")
	}
	if err := os.MkdirAll(filepath.Join(s.RunDir, LogFolder), 0o777); err != nil {
		return "", "", err
	}
	if array, err = s.Array().submit(ctx, log); err != nil {
		return "", "", fmt.Errorf("the job array was not submitted: %w", err)
	}
	if report, err = s.Report(array).submit(ctx, log); err != nil {
		return array, "", fmt.Errorf("job array %s is submitted, but not its report job (%w); run shoal report %s when it has ended",
			array, err, shellWords(s.RunDir))
	}
	return array, report, nil
}

// jobNumber finds the answer of --parsable, which may end in a cluster's name and follow a site's notices.
var jobNumber = regexp.MustCompile(`(?m)^(\d+)(;.*)?$`)

func (j Job) submit(ctx context.Context, log io.Writer) (string, error) {
	// A site's SBATCH_* variables win over a script's options, but not over arguments.
	cmd := exec.CommandContext(ctx, "sbatch", append([]string{"--parsable"}, j.Options...)...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(j.Script()), log
	answer, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("sbatch: %w", err)
	}
	number := jobNumber.FindSubmatch(answer)
	if number == nil {
		return "", fmt.Errorf("sbatch answered %q, which is no job's number", answer)
	}
	return string(number[1]), nil
}
