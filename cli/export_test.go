package cli

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
	"github.com/shoal-rl/shoal/study"
	"github.com/shoal-rl/shoal/study/results"
)

func runStudy(t *testing.T, text string) {
	t.Helper()
	if err := os.WriteFile("study.yaml", []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	succeed(t, "run study.yaml --out run --device cpu --workers 1")
}

func TestAnExportedModelOrdersAsSignalDoes(t *testing.T) {
	const bars, window = 10_000, 61 + 2 // the longest return, and two more bars for the agent's own window
	a, b := inPair(t, bars)
	runStudy(t, `
seeds: 3
env: {kind: prices, file: a.csv, hedge: b.csv, until: 2001-12-31, folds: 1, cost_bps: 1, lookback: 50}
agents: [{kind: ppo, steps: 8000, window: 3}]`)
	succeed(t, "export run", "ppo.onnx")
	succeed(t, "export run --seed 1 --out one.onnx", "one.onnx")
	refuse(t, "export run --out one.onnx", "exists already")
	refuse(t, "export run --seed 3", "0 to 2")
	refuse(t, "export run --agent dqn", "ppo")
	refuse(t, "export .", "run folder")

	var calls []testutil.Call
	var want [][]float64
	for path, flags := range map[string]string{"run/onnx/ppo.onnx": "", "one.onnx": "--seed 1"} {
		reader := csv.NewReader(strings.NewReader(succeed(t, "signal run a.csv b.csv "+flags)))
		reader.Comment = '#'
		rows, err := reader.ReadAll()
		if err != nil || len(rows) != bars+1 {
			t.Fatalf("%d rows: %v", len(rows), err)
		}
		in, orders := testutil.Tensors{}, []float64{0}
		for bar, row := range rows[1:] {
			order, _ := strconv.ParseFloat(row[slices.Index(rows[0], "order")], 64)
			orders = append(orders, order)
			if first := bar + 1 - window; first >= 0 {
				in["price"], in["hedge"] = append(in["price"], a[first:bar+1]...), append(in["hedge"], b[first:bar+1]...)
			}
		}
		in["position"] = orders[window-1 : bars]
		calls, want = append(calls, testutil.Call{Path: path, Inputs: in}), append(want, orders[window:])
	}
	for i, got := range testutil.ONNXRuntime(t, calls...) {
		if !slices.Equal(got["order"], want[i]) || slices.Min(want[i]) != -1 || slices.Max(want[i]) != 1 {
			t.Errorf("%s orders %v…; signal orders %v…", calls[i].Path, got["order"][:50], want[i][:50])
		}
	}
}

func TestExtendingARunSetsItsModelsAside(t *testing.T) {
	t.Chdir(t.TempDir())
	runStudy(t, "seeds: 2\nenv: {kind: ou}\nagents: [{kind: tabular, steps: 200}]\ntests: [{name: same, steps: 100}]")
	succeed(t, "export run")
	for _, c := range []struct{ seeds, want string }{{"2", "run/onnx/tabular.onnx"}, {"3", "run/set-aside/*/onnx/tabular.onnx"}} {
		succeed(t, "run study.yaml --out run --device cpu --workers 1 --seeds "+c.seeds)
		found, _ := filepath.Glob(c.want)
		if _, err := os.Stat("run/onnx"); len(found) != 1 || (err == nil) != (c.seeds == "2") {
			t.Errorf("with %s seeds, %s matches %q, and run/onnx gives %v", c.seeds, c.want, found, err)
		}
	}
}

func TestAnyLegalNameIsExported(t *testing.T) {
	t.Chdir(t.TempDir())
	longest := strings.Repeat("𠮷", study.MaxNameLength-1)
	names := []string{strings.Repeat("策略", 14), longest + "a", longest + "b", "../a, b", "a", "a.seed-0"}
	text := "name: " + longest + "\nseeds: 1\nenv: {kind: ou}\ntests: [{name: same, steps: 10}]\nagents:\n"
	for _, name := range names {
		text += fmt.Sprintf("  - {kind: flat, name: '%s'}\n", name)
	}
	if err := os.WriteFile("study.yaml", []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	succeed(t, "run study.yaml --device cpu --workers 1")
	dirs, _ := filepath.Glob("runs/*")
	succeed(t, "export "+dirs[0], "onnx/"+names[0]+".onnx")
	succeed(t, "export "+dirs[0]+" --agent a --seed 0")
	if files, _ := os.ReadDir(filepath.Join(dirs[0], "onnx")); len(files) != len(names)+1 {
		t.Errorf("the files are %v; want one for each agent, and one for a seed", files)
	}
	record, err := results.ReadRecord(dirs[0])
	if err != nil {
		t.Fatal(err)
	}
	if got := splitNames([]string{"a,a.seed-0", "../a, b"}, &record); !slices.Equal(got, []string{"a", "a.seed-0", "../a, b"}) {
		t.Errorf("--agent gives %q", got)
	}
}

const openWeights = `
import glob, json, sys
from safetensors.numpy import load_file
(path,) = glob.glob(sys.argv[1])
json.dump({name: tensor.ravel().tolist() for name, tensor in load_file(path).items() if not name.startswith("curve")}, sys.stdout)
`

func TestPythonsSafetensorsOpensTheWeights(t *testing.T) {
	python := testutil.Python(t, "safetensors", "numpy")
	t.Chdir(t.TempDir())
	runStudy(t, "seeds: 2\nenv: {kind: ou, phi: 0.6}\nagents: [{kind: dqn, steps: 2000}]\ntests: [{name: same, steps: 100}]")
	reply, err := exec.CommandContext(t.Context(), python, "-c", openWeights, "run/policies/dqn*.safetensors").Output()
	var tensors map[string][]float32
	if err != nil || json.Unmarshal(reply, &tensors) != nil {
		t.Fatalf("%v: %s", err, reply)
	}
	saved, err := study.Open("run")
	if err != nil {
		t.Fatal(err)
	}
	seeds, err := saved.Policies("dqn", 0, "", []int{0, 1})
	if err != nil {
		t.Fatal(err)
	}
	var got, want []string
	for name, values := range tensors {
		if strings.HasPrefix(name, "weights.") {
			got = append(got, fmt.Sprint(values))
		}
	}
	for i := range seeds[0].Weights {
		want = append(want, fmt.Sprint(graph.Floats(slices.Concat(seeds[0].Weights[i], seeds[1].Weights[i]))))
	}
	slices.Sort(got)
	if slices.Sort(want); !slices.Equal(got, want) || tensors["input.scale"][0] != 1.25 {
		t.Errorf("Python reads the weights %.200q and the scales %v; want %.200q and 1.25", got, tensors["input.scale"], want)
	}
}
