//go:build linux

package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/shoal-rl/shoal/study/results"
)

// A measurement is one run of one side. Times are in seconds. The peer prints the exported fields as JSON.
type measurement struct {
	Device  string
	Steps   int     // for each seed; the peer's only
	Speed   float64 `json:"steps_per_s"` // environment steps a second over all seeds, while training
	Compile float64 `json:"compile_s"`
	WarmUp  float64 `json:"warm_up_s"` // the peer's only
	Train   float64 `json:"train_s"`
	Score   float64 // the environment's objective, as a mean over the seeds

	wall, cpu, peakMegabytes float64
	warm                     *measurement // on a GPU, the same run with a full cache
}

func median(runs []measurement) measurement {
	slices.SortFunc(runs, func(a, b measurement) int { return cmp.Compare(a.Speed, b.Speed) })
	return runs[len(runs)/2]
}

// pinned prefixes a command so that it runs on that many cores.
func pinned(cores int, command []string) ([]string, error) {
	var allowed unix.CPUSet
	if err := unix.SchedGetaffinity(0, &allowed); err != nil {
		return nil, err
	}
	if allowed.Count() < cores {
		return nil, fmt.Errorf("this needs %d cores, and there are %d", cores, allowed.Count())
	}
	var list []string
	for core := 0; len(list) < cores; core++ {
		if allowed.IsSet(core) {
			list = append(list, strconv.Itoa(core))
		}
	}
	return append([]string{"taskset", "--cpu-list", strings.Join(list, ",")}, command...), nil
}

// timed runs a command, and returns its output with its time and memory.
func (o options) timed(ctx context.Context, cores int, environment []string, command ...string) (m measurement, output []byte, err error) {
	name := command[0]
	if o.device == "cpu" {
		if command, err = pinned(cores, command); err != nil {
			return m, nil, err
		}
	}
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Env = append(os.Environ(), environment...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	began := time.Now()
	if err = cmd.Start(); err == nil {
		peak := watchMemory(cmd.Process.Pid)
		err = cmd.Wait()
		m.wall = time.Since(began).Seconds()
		m.peakMegabytes = peak()
	}
	if err != nil {
		return m, nil, cmp.Or(ctx.Err(), fmt.Errorf("%s: %w\n%s", name, err, &stderr))
	}
	m.cpu = (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
	return m, stdout.Bytes(), nil
}

// cores is how many shoal has in a comparison. Beside a GPU it is 0, for all of them, as the peer has.
func (o options) cores() int {
	if o.device == "cuda" {
		return 0
	}
	return 1
}

func (o options) runShoal(ctx context.Context, w workload, cores int) (m measurement, err error) {
	dir, err := os.MkdirTemp("", "shoal-bench")
	if err != nil {
		return m, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	// An empty cache makes the first run compile its kernels, as the peer does.
	cache := "SHOAL_CACHE=" + dir
	if o.small {
		cache = "SHOAL_CACHE=" + os.Getenv("SHOAL_CACHE")
	}
	if m, err = o.runShoalInto(ctx, filepath.Join(dir, "first"), w, cores, cache); err != nil || o.device != "cuda" {
		return m, err
	}
	warm, err := o.runShoalInto(ctx, filepath.Join(dir, "second"), w, cores, cache)
	m.warm = &warm
	return m, err
}

func (o options) runShoalInto(ctx context.Context, out string, w workload, cores int, environment ...string) (m measurement, err error) {
	command := []string{o.shoal, "run", w.path, "--out", out, "--device", o.device, "--workers", strconv.Itoa(cores)}
	command = append(command, "--set", "precision="+o.precision)
	for _, override := range w.overrides() {
		command = append(command, "--set", override.Key+"="+override.Value)
	}
	if m, _, err = o.timed(ctx, cores, environment, command...); err != nil {
		return m, err
	}

	run, err := results.Read(out)
	if err != nil {
		return m, err
	}
	agent := recordOf(run, w.kind)
	m.Device = run.Record.Device
	m.Compile = agent.CompileSeconds
	m.Train = agent.TrainSeconds
	m.Speed = float64(agent.Steps*w.seeds) / m.Train
	m.Score = float64(run.Summary.CellOf(w.kind, 0, "same").Spread(w.score).Mean)
	return m, nil
}

// recordOf finds a learner among the baselines that its environment may have added.
func recordOf(run *results.Run, name string) results.Agent {
	return run.Record.Agents[slices.IndexFunc(run.Record.Agents, func(a results.Agent) bool { return a.Name == name })]
}

func (o options) runPeer(ctx context.Context, w workload) (measurement, error) {
	// Naming the platform keeps JAX from falling back to the other one.
	platform := o.device
	if o.small {
		platform = "cpu"
	}
	m, output, err := o.timed(ctx, 1, []string{"JAX_PLATFORMS=" + platform}, o.python, o.peer, w.agent(),
		"--seeds", strconv.Itoa(w.seeds), "--steps", strconv.Itoa(w.steps), "--width", strconv.Itoa(w.width), "--precision", o.precision)
	if err != nil {
		return m, err
	}
	if err := json.Unmarshal(output, &m); err != nil {
		return m, fmt.Errorf("reading the peer's output %q: %w", output, err)
	}
	if m.Steps != w.steps && !o.small {
		return m, fmt.Errorf("the peer took %d steps, and shoal %d", m.Steps, w.steps)
	}
	m.wall -= m.WarmUp // which a user would not wait for
	return m, nil
}
