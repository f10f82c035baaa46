package gymnasium

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/check"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
)

// needPython lets Python find the toys.
func needPython(t *testing.T) {
	testutil.Python(t, "gymnasium")
	t.Setenv("PYTHONPATH", "testdata")
	t.Setenv("PYTHONDONTWRITEBYTECODE", "1")
}

func newEnv(id, options string) *Env {
	return &Env{ID: id, Options: json.RawMessage(options), Standardise: true, Timeout: 60}
}

func toy(habit string) *Env { return newEnv("toys:Toy-v0", fmt.Sprintf(`{"habit": %q}`, habit)) }

func echo(space string) *Env { return newEnv("toys:Echo-v0", fmt.Sprintf(`{"space": %q}`, space)) }

func opened(t *testing.T, e *Env) *batch {
	t.Helper()
	b, err := e.open()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := b.Close(); err != nil {
			t.Error(err)
		}
	})
	return b
}

func matches(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !regexp.MustCompile(want).MatchString(err.Error()) {
		t.Errorf("got %v; want %s", err, want)
	}
}

func TestAnEpisodeFollowsItsSeedWhateverTheEnvironmentPrints(t *testing.T) {
	needPython(t)
	// The first number of NumPy's default_rng(1), and of default_rng(2).
	const one, two = 0.5118216, 0.2616121
	b := opened(t, toy("prints"))
	first, err := b.Reset([]uint64{1, 2})
	if err != nil {
		t.Fatal(err)
	}
	testutil.Near(t, "the first observations", slices.Concat(first...), 1e-7, 0, one, 0, two)
	for age := 1; age <= 4; age++ {
		results, err := b.Step([]envs.Move{{Row: []float32{0}, Seed: 2}, {Row: []float32{1}, Seed: 1}})
		if err != nil {
			t.Fatal(err)
		}
		for i, r := range results {
			if r.Reward != float64(5+i) || r.Seen[0] != float32(age) || r.Terminated || r.Truncated != (age == 4) {
				t.Errorf("step %d of episode %d gives %+v", age, i, r)
			}
		}
		if age == 4 {
			testutil.Near(t, "the next first observations", slices.Concat(results[0].First, results[1].First), 1e-7, 0, two, 0, one)
		}
	}
}

func TestTheSpecComesFromTheEnvironmentAndFromRandomPlay(t *testing.T) {
	needPython(t)
	e := toy("")
	e.Episode = 5
	if err := envs.Validate("env", e); err != nil {
		t.Fatal(err)
	}
	// Ages are 1 to 5.
	if s := e.Spec(); s.Actions != 2 || s.Limit != 5 || len(s.Features) != 2 || fmt.Sprintf("%.3f %.3f", s.Features[0].Centre, s.Features[0].Scale) != "3.000 1.414" {
		t.Errorf("the Spec is %+v", s)
	}
}

func TestAnActionArrivesAsAMemberOfItsSpace(t *testing.T) {
	needPython(t)
	for _, c := range []struct {
		space, bounds string
		row           []float32
		arrives       []float64
	}{
		{"matrix", "[-0.1 0 2 3] [0.1 1 4 5]", []float32{0.1, 0.25, 2, 4.5}, []float64{0.1, 0.25, 2, 4.5}},
		{"scalar", "[-2] [2]", []float32{-1.5}, []float64{-1.5}},
		{"whole", "[-3 -3] [3 3]", []float32{-1.7, 2.9}, []float64{-2, 3}},
		{"open", "[0 -7] [7 1]", []float32{7, -7}, []float64{7, -7}},
		{"choices", "[0 0] [1 2]", []float32{0, 2}, []float64{-1, 12}},
	} {
		t.Run(c.space, func(t *testing.T) {
			e := echo(c.space)
			e.ActionBound = 7
			b := opened(t, e)
			if bounds := fmt.Sprint(b.spec().ActionBounds()); bounds != c.bounds || (b.Choices != nil) != (c.space == "choices") {
				t.Errorf("the spaces are %+v; want the bounds %s", b.spaces, c.bounds)
			}
			_, err := b.Reset([]uint64{0, 1})
			testutil.Must(t, err)
			results, err := b.Step([]envs.Move{{Row: c.row}, {Row: c.row}})
			testutil.Must(t, err)
			testutil.Near(t, "the action", results[1].Seen, 1e-7, c.arrives...)
		})
	}
}

func TestANetworkSeesDiscreteObservationsAlikeAsLevelsAndOneHot(t *testing.T) {
	needPython(t)
	for oneHot, want := range map[bool][]float64{false: {0.5, 1, -2, 7}, true: {0.5, 0, 1, 1, 0, 0, 0, 0, 0, 1}} {
		t.Run(fmt.Sprint(oneHot), func(t *testing.T) {
			e := newEnv("toys:Mixed-v0", "{}")
			e.OneHot = oneHot
			e.Standardise = false
			testutil.Must(t, envs.Validate("env", e))
			first, err := opened(t, e).Reset([]uint64{0})
			testutil.Must(t, err)
			testutil.Near(t, "the observation", first[0], 0, want...)
			inputs := testutil.Eval(t, func(b *graph.Block) graph.Expr {
				var obs envs.Observation
				for _, x := range first[0] {
					obs = append(obs, b.Const([]float32{x}, 1))
				}
				return algos.Encoder{Features: e.Spec().Features}.Inputs(obs)
			})
			testutil.Near(t, "a network's inputs", inputs, 0, 0.5, 0, 1, 1, 0, 0, 0, 0, 0, 1)
		})
	}
}

func TestTheCheckerPassesCartPoleAndFindsAnUnseededToy(t *testing.T) {
	needPython(t)
	if report, err := check.Env(t.Context(), newEnv("CartPole-v1", "{}")); err != nil || len(report.Doubts) > 0 {
		t.Errorf("got %+v and %v", report, err)
	}
	_, err := check.Env(t.Context(), toy("unseeded"))
	matches(t, err, "one seed and the same actions gave different episodes")
}

func TestWhatCannotBeServedIsRefusedByItsKey(t *testing.T) {
	needPython(t)
	for e, want := range map[*Env]string{
		newEnv("", "{}"):                       "^id: no value",
		newEnv("CartPol-v1", "{}"):             "^id: .*CartPole.*allowed: a registered id",
		newEnv("toys:Toy-v0", `{"hue": 1}`):    "^options: .*'hue'",
		newEnv("toys:Endless-v0", "{}"):        "^episode: .*episode: 1000",
		toy("flags"):                           "^id: .*MultiBinary.*allowed: .*Box actions",
		echo("open"):                           "^action_bound: .*unbounded.*action_bound: 10",
		newEnv("toys:Mixed-v0", `{"room": 8}`): `^id: .*8 is not in Discrete`,
		toy("sequence"):                        "^id: .*allowed: a fixed count",
		toy("picture"):                         "^id: .*7056 numbers; allowed: from 1 to 512",
		toy("needs"):                           "^id: .*Box9D.*install it",
		toy("old"):                             `^id: .*reset must return the tuple \(observation, info\)`,
		toy("raises"):                          `^id: .*KeyError: 'no such price' \(.*toys.py:\d+\)`,
		toy("blind"):                           "^id: .*observation is missing",
		toy("nan"):                             "^id: .*not finite",
		toy("dies"):                            `^kind: .* died \(exit status 7\)`,
	} {
		matches(t, e.Check(), want)
	}
}

func TestAProcessThatHangsOrIsKilledIsAnError(t *testing.T) {
	needPython(t)
	for habit, want := range map[string]string{"hangs": "^timeout: Python gave no answer", "": `^kind: .* died \(signal: killed\)`} {
		b := opened(t, newEnv("toys:Toy-v0", fmt.Sprintf(`{"habit": %q, "at": 1}`, habit)))
		if _, err := b.Reset([]uint64{0}); err != nil {
			t.Fatal(err)
		}
		p := b.process
		if b.timeout /= 300; habit == "" {
			p.kill()
		}
		_, err := b.Step([]envs.Move{{Row: []float32{0}}})
		if matches(t, err, want); p.cmd.ProcessState == nil {
			t.Error("the process lives on")
		}
	}
}

func TestAMissingPythonOrPackageSaysWhatToInstall(t *testing.T) {
	needPython(t)
	folder := t.TempDir()
	// With these flags Python sees no installed package.
	script := fmt.Sprintf("#!/bin/sh\necho a greeting from start-up\nexec %q -I -S \"$@\"\n", python())
	if err := os.WriteFile(filepath.Join(folder, "bare"), []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"absent": "needs Python with the gymnasium package", "bare": "cannot import gymnasium"} {
		t.Setenv(PythonVariable, filepath.Join(folder, name))
		err := newEnv("CartPole-v1", "{}").Check()
		if matches(t, err, "^kind: .*"+want+".*SHOAL_PYTHON"); !errors.Is(err, ErrUnavailable) {
			t.Errorf("%v is not ErrUnavailable", err)
		}
	}
}

func TestTheWorkingFolderHoldsTheUsersModuleAndHidesNoOther(t *testing.T) {
	needPython(t)
	folder := t.TempDir()
	if err := os.CopyFS(folder, os.DirFS("testdata")); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"signal.py", "json.py", "random.py", "numpy.py", "__future__.py"} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte("raise SystemExit(3)\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(folder)
	t.Setenv("PYTHONPATH", ":") // as a careless shell leaves it
	p, err := start(time.Minute)
	if err != nil {
		t.Fatal(err)
	}
	defer p.kill()
	for _, e := range []*Env{newEnv("CartPole-v1", "{}"), toy("")} {
		arguments, _ := e.arguments()
		if _, err := p.ask('o', arguments, time.Minute); err != nil {
			t.Fatal(err)
		}
	}
}
