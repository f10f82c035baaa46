//go:build slurm

package cli

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"
)

// The node claims three cores whatever the machine has, so that the shards run side by side.
const slurmConf = `ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={port1}
SlurmdPort={port2}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={dir}/munge.socket,cred_expire=5
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
StateSaveLocation={dir}/state
SlurmdSpoolDir={dir}/spool
SlurmctldPidFile={dir}/slurmctld.pid
SlurmdPidFile={dir}/slurmd.pid
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=sched_interval=1,batch_sched_delay=0
NodeName={host} NodeAddr=127.0.0.1 CPUs=3
PartitionName=main Nodes={host} Default=YES State=UP
`

// A cluster is a real Slurm of one node, as plain processes on loopback.
type cluster struct {
	*testing.T
	dir string
}

func startCluster(t *testing.T) cluster {
	c := cluster{t, t.TempDir()}
	t.Setenv("PATH", os.Getenv("PATH")+":/usr/sbin")
	t.Setenv("SLURM_CONF", filepath.Join(c.dir, "slurm.conf"))
	me, err := user.Current()
	c.must(err)
	conf := strings.NewReplacer("{dir}", c.dir, "{user}", me.Username, "{host}", c.run("hostname", "-s"), "{port1}", c.freePort(), "{port2}", c.freePort())
	c.must(os.WriteFile(os.Getenv("SLURM_CONF"), []byte(conf.Replace(slurmConf)), 0o600))
	c.must(os.WriteFile(filepath.Join(c.dir, "munge.key"), []byte(rand.Text()+rand.Text()), 0o600))

	c.serve("munged", "--foreground", "--force", "--socket=munge.socket", "--key-file=munge.key", "--pid-file=munge.pid", "--seed-file=munge.seed")
	c.await("munged", func() bool { _, err := os.Stat(filepath.Join(c.dir, "munge.socket")); return err == nil })
	c.serve("slurmctld", "-D")
	c.serve("slurmd", "-D")
	c.await("an idle node", func() bool { return c.run("sinfo", "--noheader", "--format=%t") == "idle" })
	t.Cleanup(func() { _ = exec.Command("scancel", "--me", "--signal=KILL", "--full").Run() }) //nolint:noctx // the test's has ended
	return c
}

func (c cluster) must(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func (c cluster) freePort() string {
	l, err := new(net.ListenConfig).Listen(c.Context(), "tcp", "127.0.0.1:0")
	c.must(err)
	defer l.Close() //nolint:errcheck // never used
	return fmt.Sprint(l.Addr().(*net.TCPAddr).Port)
}

func (c cluster) serve(name string, args ...string) {
	var log bytes.Buffer
	cmd := exec.Command(name, args...) //nolint:noctx // it must outlive the jobs
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = c.dir, &log, &log, time.Second
	if err := cmd.Start(); err != nil {
		c.Fatalf("%v; install Debian's slurmctld, slurmd, slurm-client and munge", err)
	}
	c.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		_ = cmd.Wait()
		if c.Failed() {
			c.Logf("%s:\n%s", name, &log)
		}
	})
}

func (c cluster) run(name string, args ...string) string {
	c.Helper()
	var log bytes.Buffer
	cmd := exec.CommandContext(c.Context(), name, args...)
	cmd.Dir, cmd.Stderr = c.dir, &log
	out, err := cmd.Output()
	if err != nil {
		c.Fatalf("%s: %v\n%s", cmd, err, &log)
	}
	return strings.TrimSpace(string(out))
}

// refuses runs a command of shoal's that must fail with some words.
func (c cluster) refuses(want string, args ...string) {
	c.Helper()
	cmd := exec.CommandContext(c.Context(), "shoal", args...)
	cmd.Dir = c.dir
	if said, err := cmd.CombinedOutput(); err == nil || !strings.Contains(string(said), want) {
		c.Errorf("%s said %s, %v; want %q", cmd, said, err, want)
	}
}

func (c cluster) await(what string, done func() bool) {
	c.Helper()
	for deadline := time.Now().Add(5 * time.Minute); !done(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			c.Fatalf("gave up waiting for %s", what)
		}
	}
}

// read gives no text for a file that is not there yet.
func (c cluster) read(path ...string) string {
	text, _ := os.ReadFile(filepath.Join(c.dir, filepath.Join(path...)))
	return string(text)
}

func TestSlurmGivesTheSameBytesThoughATaskIsRequeued(t *testing.T) {
	const (
		name   = `it's "$(touch x)" #%j`
		config = "name: " + `'it''s "$(touch x)" #%j'` + "\nseeds: 6\nagents: [{kind: rule}, {kind: dqn, steps: 2e6}, {kind: ppo, steps: 2e6}]\n"
	)
	c, folder := startCluster(t), filepath.Join("runs", name)
	c.must(os.WriteFile(filepath.Join(c.dir, "s.yaml"), []byte(config), 0o600))
	c.run("shoal", "run", "s.yaml", "--out", "whole", "--device", "cpu")

	said := c.run("shoal", "submit", "s.yaml", "--shards", "3", "--device", "cpu", "--partition", "main", "--time", "10", "--cpus", "1")
	array := regexp.MustCompile(`job array (\d+)`).FindStringSubmatch(said)[1]
	c.must(os.Remove(filepath.Join(c.dir, "s.yaml")))

	c.await("shard 1 to start", func() bool { return strings.Contains(c.read(folder, "slurm", "shard-1.log"), "device:") })
	time.Sleep(500 * time.Millisecond)
	c.run("scontrol", "requeue", array+"_1")
	c.await("shard 1 to wait again", func() bool { return c.run("squeue", "--noheader", "--format=%T", "--jobs="+array+"_1") == "PENDING" })
	c.await("the jobs to end", func() bool { return c.run("squeue", "--noheader") == "" })

	log := c.read(folder, "slurm", "shard-1.log")
	if strings.Count(log, "device:") != 2 || !strings.Contains(log, "interrupted") {
		t.Errorf("shard 1 was not stopped and started again:\n%s", log)
	}
	for _, file := range []string{"results.csv", "curves.csv"} {
		if got, want := c.read(folder, file), c.read("whole", file); got != want || want == "" {
			t.Errorf("%s differs from that of one whole run; the report job said:\n%s", file, c.read(folder, "slurm", "report.log"))
		}
	}

	c.must(os.WriteFile(filepath.Join(c.dir, "s.yaml"), []byte(config), 0o600))
	c.run("shoal", "submit", "s.yaml", "--shards", "2", "--set", "agents=[{kind: rule}]", "--device", "cpu", "--out", `back\slash %j`)
	c.await("the jobs to end", func() bool { return c.run("squeue", "--noheader") == "" })
	if c.read(`back\slash %j`, "slurm", "shard-all.log") == "" || c.read(`back\slash %j`, "results.csv") == "" {
		t.Error("a folder with a backslash has no log, or no results")
	}

	// A held array keeps the folder to its study, until it is cancelled.
	submit := []string{"submit", "s.yaml", "--shards", "2", "--at-once", "1", "--out", "held", "--sbatch=--hold", "--sbatch=--quiet", "--sbatch=--exclusive"}
	c.run("shoal", submit...)
	if got := c.run("squeue", "--noheader", "--format=%K"); !strings.Contains(got, "0-1%1") {
		t.Errorf("the array's tasks are %s", got)
	}
	c.refuses("which has not ended", append(submit, "--seeds", "4")...)
	c.refuses("the cluster's MaxArraySize allows 1001", "submit", "s.yaml", "--seeds", "2000", "--shards", "1002")
	c.run("scancel", "--me")
	c.await("the jobs to end", func() bool { return c.run("squeue", "--noheader") == "" })
	c.run("shoal", append(submit, "--seeds", "4")...)

	// sbatch reads the same name and folder from the script alone.
	c.must(os.WriteFile(filepath.Join(c.dir, "s.sh"), []byte(c.run("shoal", "submit", "s.yaml", "--shards", "1", "--dry-run")+"\n"), 0o600))
	job := c.run("sbatch", "--parsable", "--hold", "s.sh")
	if got, want := c.run("squeue", "--noheader", "--format=%j|%Z", "--jobs="+job), name+"|"+c.dir; got != want {
		t.Errorf("the script's job is %s; want %s", got, want)
	}
}
