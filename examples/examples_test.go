package examples

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	_ "github.com/shoal-rl/shoal/cli" // so that a change to it outdates a cached result
	"github.com/shoal-rl/shoal/study/results"
)

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// A project is an example in a user's own module, where nothing internal can be imported.
type project struct {
	*testing.T
	dir string
}

func build(t *testing.T, example string) project {
	t.Parallel()
	p, checkout := project{t, t.TempDir()}, must(filepath.Abs(".."))(t)
	if err := os.CopyFS(p.dir, os.DirFS(example)); err != nil {
		t.Fatal(err)
	}
	const shoal = "github.com/shoal-rl/shoal"
	p.write("go.mod", fmt.Appendf(nil, "module mine\nrequire %s v0.0.0\nreplace %[1]s => %q\n", shoal, checkout))
	// With the checkout's sums, what is in the module cache is enough.
	p.write("go.sum", must(os.ReadFile("../go.sum"))(t))
	p.run("go", "build", "-mod=mod", "-buildvcs=false", "-ldflags=-s -w", "-o", "mine", ".")
	return p
}

func (p project) write(name string, content []byte) {
	if err := os.WriteFile(filepath.Join(p.dir, name), content, 0o600); err != nil {
		p.Fatal(err)
	}
}

func (p project) run(command string, args ...string) string {
	p.Helper()
	cmd := exec.CommandContext(p.Context(), command, args...)
	cmd.Dir = p.dir
	output, err := cmd.CombinedOutput()
	if err != nil {
		p.Fatalf("%s: %v\n%s", cmd, err, output)
	}
	return string(output)
}

func (p project) prints(want string, args ...string) {
	p.Helper()
	if got := p.run("./mine", args...); !strings.Contains(got, want) || strings.Contains(got, "\n  but ") {
		p.Errorf("%v prints\n%s\nwant %q", args, got, want)
	}
}

// reaches runs the study, and holds an agent's median seed to a range.
func (p project) reaches(agent, metric string, low, high float64, args ...string) {
	p.Helper()
	out := p.TempDir()
	p.run("./mine", append([]string{"run", "study.yaml", "--seeds", "3", "--out", out}, args...)...)
	r := must(results.Read(out))(p.T)
	must(os.Stat(filepath.Join(out, results.ReportFile)))(p.T)
	if got := float64(r.Summary.CellOf(agent, 0, "same").Spread(metric).Median); !(low <= got && got <= high) {
		p.Errorf("%s has a %s of %v; want from %v to %v", agent, metric, got, low, high)
	}
}

func TestMarket(t *testing.T) {
	p := build(t, "market")
	p.prints("Probability of a jump", "list", "jumpy")
	p.prints("tests.calm.env: no mistake", "check", "study.yaml")
	// With no costs the most is (1 − phi)·E|spread|, about 0.155.
	p.reaches("ppo", "mean_pnl", 0.1, 0.16)
}

func TestSimulator(t *testing.T) {
	p := build(t, "simulator")
	p.prints("env: no mistake", "check", "study.yaml")
	p.reaches("ppo", "episode_return", 0.84, 0.875)
}

func TestNetwork(t *testing.T) {
	p := build(t, "network")
	p.prints("Gated linear units.", "list", "gated")
	p.prints("w 2×16, v 2×16", "describe", "study.yaml")
	p.reaches("gated", "exact_pnl_share", 0.9, 1)
}

func TestAlgorithm(t *testing.T) {
	p := build(t, "algorithm")
	p.reaches("online-q", "exact_pnl_share", 0.9, 1)
	p.reaches("online-q", "mean_pnl", 0.07, 0.11, "--set", "agents.online-q.window=2", "--set", "agents.online-q.network=gru", "--set", "agents.online-q.hidden=[8]")
}

func TestStorage(t *testing.T) {
	p := build(t, "storage")
	p.prints("Buys in the morning", "list", "timer")
	p.prints("env: no mistake", "check", "study.yaml")
	out := p.TempDir()
	p.prints("ppo beats timer on daily profit", "run", "study.yaml", "--seeds", "3", "--out", out)
	for file, wants := range map[string][]string{
		results.ResultsFile: {"agent,seed,test,status,profit,bad_days\n"},
		results.ReportFile:  {"daily profit (€)", "worst-5% profit (€)", "beats timer", "Three days", "price (€)"},
	} {
		text := string(must(os.ReadFile(filepath.Join(out, file)))(t))
		for _, want := range wants {
			if !strings.Contains(text, want) {
				t.Errorf("%s lacks %q", file, want)
			}
		}
	}
}

func TestGame(t *testing.T) {
	p := build(t, "game")
	p.reaches("both", "price", 0.32, 0.35, "--set", "agents=[{name: both, kind: ppo, steps: 100000, gamma: 0}]")
}
