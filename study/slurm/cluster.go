package slurm

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// ask runs one of Slurm's commands, on the given cluster unless that is empty.
func ask(ctx context.Context, cluster, command string, args ...string) (string, error) {
	const timeout = 30 * time.Second
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	if cluster != "" {
		args = append([]string{"--clusters=" + cluster}, args...)
	}
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, command, args...)
	cmd.Stderr = &stderr
	// A user's defaults, such as SQUEUE_STATES=RUNNING, would hide jobs from the answer.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "SQUEUE_") })
	answer, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %s", command, strings.Join(strings.Fields(stderr.String()+" "+err.Error()), " "))
	}
	return string(answer), nil
}

// defaultArraySize is Slurm's MaxArraySize, unless a site sets another.
const defaultArraySize = 1001

var arrayLimits = regexp.MustCompile(`\b(MaxArraySize|max_array_tasks)\s*=\s*(\d+)`)

// CheckSize refuses more shards than an array can have. It asks the cluster only about more than the default.
func (s Sweep) CheckSize(ctx context.Context) error {
	if s.Shards <= defaultArraySize {
		return nil
	}
	const remedy = "use fewer shards, each of which then takes more seeds"
	config, err := ask(ctx, s.cluster(), "scontrol", "show", "config")
	limits := arrayLimits.FindAllStringSubmatch(config, -1)
	if err != nil || limits == nil {
		return fmt.Errorf("--shards: Slurm's default MaxArraySize allows %d tasks, and scontrol show config tells of no other; %s",
			defaultArraySize, remedy)
	}
	for _, limit := range limits {
		if most, _ := strconv.Atoi(limit[2]); s.Shards > most {
			return fmt.Errorf("--shards: the cluster's %s allows %d tasks; %s", limit[1], most, remedy)
		}
	}
	return nil
}

// cluster returns the first that the options name, if any.
func (s Sweep) cluster() (name string) {
	for _, option := range s.Options {
		if choosesCluster(option) {
			_, list, _ := strings.Cut(option, "=")
			name, _, _ = strings.Cut(list, ",")
		}
	}
	return name
}
