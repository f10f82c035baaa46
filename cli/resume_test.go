//go:build unix

package cli

import (
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

const briefStudy = `{seeds: 6, exact: false, drawn_seeds: 1, curves: {points: 3, steps: 100}, tests: [{name: same, steps: 200}],
  agents: [{kind: dqn, steps: 8000}, {kind: ppo, steps: 20000}]}`

// A desk is a working directory with a study in it.
type desk struct {
	*testing.T
	dir string
}

func newDesk(t *testing.T, study string) desk {
	d := desk{t, t.TempDir()}
	d.must(os.WriteFile(filepath.Join(d.dir, "a.yaml"), []byte(study), 0o666))
	return d
}

func (d desk) must(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

func (d desk) command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(d.Context(), program, args...)
	cmd.Dir, cmd.Stderr = d.dir, new(strings.Builder)
	return cmd
}

func (d desk) study(out string, flags ...string) *exec.Cmd {
	return d.command("shoal", append([]string{"run", "a.yaml", "--device", "cpu", "--out", out}, flags...)...)
}

func stderrOf(cmd *exec.Cmd) string { return cmd.Stderr.(*strings.Builder).String() }

// ends runs a command, or waits for it, and checks its exit status and what it says.
func (d desk) ends(cmd *exec.Cmd, status int, says string) {
	d.Helper()
	if cmd.Process == nil {
		d.must(cmd.Start())
	}
	err := cmd.Wait()
	if cmd.ProcessState.ExitCode() != status || !strings.Contains(stderrOf(cmd), says) {
		d.Fatalf("%v gave %v; want status %d and %q in:\n%s", cmd.Args, err, status, says, stderrOf(cmd))
	}
}

func (d desk) compare(out, want string) {
	d.Helper()
	names := []string{"results.csv", "curves.csv", "summary.json", "policies.json"}
	if d.has(want + "/search.csv") {
		names = append(names, "search.csv")
	}
	for _, name := range names {
		got, err := os.ReadFile(filepath.Join(d.dir, out, name))
		wanted, other := os.ReadFile(filepath.Join(d.dir, want, name))
		if d.must(errors.Join(err, other)); string(got) != string(wanted) {
			d.Fatalf("%s differs between %s and %s", name, out, want)
		}
	}
}

func (d desk) has(pattern string) bool {
	found, _ := filepath.Glob(filepath.Join(d.dir, pattern))
	return found != nil
}

// killAtRandom kills a run so often, each time within a share of the time that the
// whole takes, and compares the ends. A run that finishes first is compared, and
// begun anew. It returns how many kills left a checkpoint behind.
func killAtRandom(t *testing.T, study string, kills int, share float64) (checkpointed int) {
	d, random, began := newDesk(t, study), rand.New(rand.NewPCG(5, 6)), time.Now()
	d.ends(d.study("whole", "--workers", "2"), 0, "wrote")
	reach := share * float64(time.Since(began))
	for killed := 0; ; {
		cmd := d.study("killed", "--workers", []string{"1", "2"}[random.IntN(2)])
		d.must(cmd.Start())
		if killed < kills {
			time.AfterFunc(time.Duration(random.Float64()*reach), func() { _ = cmd.Process.Kill() }) // unless it has ended
		}
		err := cmd.Wait()
		switch {
		case strings.Contains(stderrOf(cmd), "damaged") || cmd.ProcessState.Exited() && err != nil:
			t.Fatalf("after %d kills: %v\n%s", killed, err, stderrOf(cmd))
		case err != nil:
			if killed++; d.has("killed/checkpoints/*") {
				checkpointed++
			}
			continue
		}
		d.compare("killed", "whole")
		if d.has("killed/checkpoints/*") || d.has("killed/writers/*/.*") {
			t.Fatal("checkpoints or drafts stay behind")
		}
		if killed == kills {
			return checkpointed
		}
		d.must(os.RemoveAll(filepath.Join(d.dir, "killed")))
	}
}

func TestAKilledRunEndsWithTheSameBytes(t *testing.T) {
	t.Logf("%d kills left a checkpoint", killAtRandom(t, briefStudy, 5, 0.8))
}

func TestAKilledSearchEndsWithTheSameBytes(t *testing.T) {
	killAtRandom(t, `{seeds: 2, exact: false, drawn_seeds: 0, agents: [{kind: tabular, steps: 20000}], tests: [{name: same, steps: 100}],
  curves: {points: 0}, search: {points: 8, seeds: 4, ranges: [{key: agents.tabular.alpha, from: 0.001, to: 1, scale: log}]}}`, 4, 0.8)
}

func TestASecondWriterIsRefusedAndSIGTERMCheckpoints(t *testing.T) {
	d := newDesk(t, "{seeds: 2, exact: false, agents: [{kind: rule}, {kind: dqn, steps: 2e9}]}")
	first := d.study("out", "--shard", "0/2", "--workers", "1")
	d.must(first.Start())
	for deadline := time.Now().Add(time.Minute); !d.has("out/scores/*"); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the first writer saves nothing")
		}
	}
	d.ends(d.study("out", "--shard", "0/2"), 2, "another process is working on shard 0/2 in out")
	d.ends(d.study("out"), 2, "another process is working on shard 0/2 in out")
	if status, err := d.command("shoal", "status", "out").Output(); err != nil || !strings.Contains(string(status), "running: shard 0/2") {
		t.Errorf("the status is %s, %v", status, err)
	}
	d.must(first.Process.Signal(syscall.SIGTERM))
	if d.ends(first, 1, "interrupted"); !d.has("out/checkpoints/dqn-*") {
		t.Error("there is no checkpoint")
	}
	d.ends(d.command("shoal", "report", "out"), 1, "shards 0/2, 1/2 are missing")
}

// A limit on the size of files fails a write as a full disk does, and needs no privilege.
func TestAFullDiskEndsTheRunReadyToResume(t *testing.T) {
	d := newDesk(t, briefStudy)
	flags := []string{"--set", "agents.ppo.hidden=[32, 32]"}
	d.ends(d.study("whole", flags...), 0, "wrote")
	// In blocks of 512 bytes: too few for the manifest, the policies of ppo, and the page.
	for _, limit := range [][2]string{{"1", "cannot write to out: "}, {"40", "cannot write to out/policies: "}, {"128", "the results are saved, but not their page"}} {
		cmd := d.command("sh", append([]string{"-c", `ulimit -f $0 && exec "$@"`, limit[0]}, d.study("out", flags...).Args...)...)
		d.ends(cmd, 1, limit[1])
	}
	d.ends(d.study("out", flags...), 0, "wrote")
	d.compare("out", "whole")
}

func TestAReadOnlyFolderIsRefusedAndCanStillBeRead(t *testing.T) {
	d := newDesk(t, "{seeds: 2, exact: false, agents: [{kind: tabular, steps: 100}], tests: [{name: same, steps: 100}]}")
	d.ends(d.study("out"), 0, "wrote")
	// Permissions do not bind root, so it hands a copy of the program to nobody.
	self, err := os.Executable()
	d.must(err)
	program, err := os.ReadFile(self)
	d.must(errors.Join(err, os.WriteFile(filepath.Join(d.dir, "shoal"), program, 0o755), os.Chmod(filepath.Dir(d.dir), 0o755), os.Chmod(d.dir, 0o777)))
	unprivileged := func(args ...string) *exec.Cmd {
		cmd := d.command("./shoal", args...)
		if os.Getuid() == 0 {
			cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
		}
		return cmd
	}
	permit := func(mode fs.FileMode) {
		d.must(filepath.WalkDir(filepath.Join(d.dir, "out"), func(path string, _ fs.DirEntry, _ error) error { return os.Chmod(path, mode) }))
	}
	permit(0o555)
	defer permit(0o755)

	d.ends(unprivileged("run", "a.yaml", "--out", "out", "--seeds", "3"), 2, "cannot write results to out: permission denied; choose another folder with --out")
	d.ends(unprivileged("run", "a.yaml", "--out", "out/new"), 2, "cannot write results to out/new: permission denied")
	d.ends(unprivileged("status", "out"), 0, "")
	d.ends(unprivileged("report", "out", "--out", "page.html"), 0, "")
}
