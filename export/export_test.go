package export

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gorgonia.org/gorgonia"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/envs"
	_ "github.com/shoal-rl/shoal/envs/builtin"
	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/settings"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
	"github.com/shoal-rl/shoal/models"
	"github.com/shoal-rl/shoal/study/evaluation"
)

const inputs = 10_000

func init() {
	models.Register("gated", "A user's network, in plain Gorgonia.", func(n *models.Net, x graph.Expr) graph.Expr {
		product := func(name string) *gorgonia.Node {
			return gorgonia.Must(gorgonia.Mul(x.Node(), n.Weight(name, x.Dim(1), 8, 1).Node()))
		}
		return x.Block().Wrap(gorgonia.HadamardProd(product("w"), gorgonia.Must(gorgonia.Sigmoid(product("v")))))
	})
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// configured is what a config gives by these keys.
func configured[T any](t *testing.T, create func(kind string) (T, error), keys string) T {
	t.Helper()
	source, err := settings.Read("test", strings.NewReader("{"+keys+"}"), nil)
	must(t, err)
	section, err := source.Root()
	must(t, err)
	kind, err := section.Word("kind", "")
	must(t, err)
	made, err := create(kind)
	must(t, err)
	must(t, section.Decode(nil, made))
	return made
}

func newEnv(kind string) (envs.Env, error) { return envs.Kinds.New(kind) }

// A subject is a policy with random weights, which exercise more of it than a short training would.
type subject struct {
	policy algos.Policy
	seeds  []algos.Trained
	path   string
	rows   int // the examples that compute is given
}

func export(t *testing.T, agent string, env envs.Env, seeds int) subject {
	t.Helper()
	algorithm := configured(t, func(kind string) (algos.Algorithm, error) { return algos.New(kind, env) }, agent)
	must(t, algorithm.Check(env))
	s := subject{algorithm.Plan(env).Policy, make([]algos.Trained, seeds), filepath.Join(t.TempDir(), "policy.onnx"), inputs}
	random := rand.New(rand.NewPCG(1, 1))
	for _, buffer := range s.policy(graph.NewModule()).Weights {
		for seed := range s.seeds {
			values := make([]float32, buffer.Size())
			for i := range values {
				values[i] = float32(random.NormFloat64() * map[bool]float64{true: 0.1, false: 0.7}[strings.HasSuffix(buffer.Name, "bias")])
			}
			s.seeds[seed].Weights = append(s.seeds[seed].Weights, graph.Words(values))
		}
	}
	model, err := Model("test", s.policy, env, s.seeds)
	must(t, err)
	data, err := model.Marshal("test")
	must(t, err)
	must(t, os.WriteFile(s.path, data, 0o666))
	return s
}

func same(t *testing.T, what string, got, want []float64) {
	t.Helper()
	if len(want) < inputs || slices.Min(want) == slices.Max(want) {
		t.Errorf("%s: %d inputs from %v to %v prove little", what, len(want), slices.Min(want), slices.Max(want))
	}
	for i := range want {
		if got[i] != want[i] {
			t.Errorf("%s: input %d gives %v in onnxruntime and %v in shoal", what, i, got[i], want[i])
			return
		}
	}
}

// pair has prices so large that float32 would lose their spread.
func pair(t *testing.T, keys string) *history.Prices {
	dir, bars := t.TempDir(), inputs/3+1
	hedge, price := testutil.Reverting(1, bars, 1e8, 1), testutil.Reverting(2, bars, 7, 0.9)
	for i := range price {
		price[i] += 1.5 * hedge[i]
	}
	testutil.PriceFile(t, dir, "a.csv", price)
	testutil.PriceFile(t, dir, "b.csv", hedge)
	testutil.PriceFile(t, dir, "mood.csv", testutil.Reverting(3, bars, -40, 0.5))
	p := configured(t, newEnv, "kind: prices, file: a.csv, units: price, centre: fixed, horizons: [], "+keys).(*history.Prices)
	p.Locate(dir)
	must(t, p.Check())
	return p
}

// latest lays out, for each bar and position, the latest bars of some columns. The first bar stands for those before it.
func latest(bars int, columns ...[]float64) (flat []float64) {
	for row := range 3 * len(columns[0]) {
		for lag := bars - 1; lag >= 0; lag-- {
			for _, column := range columns {
				flat = append(flat, column[max(0, row/3-lag)])
			}
		}
	}
	return flat
}

func TestOnnxruntimeOrdersAsShoalDoesFromRawPrices(t *testing.T) {
	const features = "hedge: b.csv, features: [mood.csv, b.csv]"
	cases := []struct {
		env, agent  string
		bars, seeds int
	}{
		{"hedge: b.csv", "kind: rule", 1, 1},
		{features, "kind: tabular", 1, 4},
		{"train_on: fitted", "kind: dqn, bands: 7", 1, 1},
		{features + ", window: 3", "kind: dqn, dueling: true", 4, 1},
		{features, "kind: ppo, hidden: [12, 12], residual: true, layer_norm: true, activation: gelu, dropout: 0.2", 1, 1},
		{features, "kind: reinforce, activation: tanh", 1, 5},
		{features, "kind: ppo, network: gated", 1, 1},
		{features, "kind: trpo, window: 2", 2, 1},
		{features, "kind: a2c, network: conv, window: 5, hidden: [8, 8]", 5, 1},
		{features + ", window: 4", "kind: ppo, network: gru, hidden: [8]", 5, 1},
		{features, "kind: ppo, network: lstm, window: 4, hidden: [8]", 4, 3},
		{features, "kind: dqn, network: transformer, window: 4, hidden: [8]", 4, 3},
	}
	var calls []testutil.Call
	var want []testutil.Tensors
	for _, c := range cases {
		p := pair(t, c.env)
		s, h := export(t, c.agent, p, c.seeds), p.Panel().Assets[0]
		market := p.Final()
		calibration := market.Calibration
		everyBar, _ := market.EveryBar()
		responses := evaluation.NewResponses(s.policy, evaluation.NewQuestionnaire(everyBar, envs.Position, 1, h.Len()))
		machine, answers := testutil.Load(t, cpu.New(1), responses.Module), [][]byte{}
		for wave := range slices.Chunk(s.seeds, machine.Wave()) {
			more, err := responses.Run(t.Context(), evaluation.Wave{Machine: machine, Seeds: wave})
			must(t, err)
			answers = append(answers, more...)
		}

		in, out := testutil.Tensors{"price": latest(c.bars, h.Price.Values)}, testutil.Tensors{}
		if h.Hedge != nil {
			in["hedge"] = latest(c.bars, h.Hedge.Values)
		}
		if len(h.Features) > 0 {
			in["features"] = latest(c.bars, h.Features[0].Values, h.Features[1].Values)
		}
		for row := range 3 * h.Len() {
			votes, order := map[int8]int{}, 0.0
			for _, answer := range answers {
				choice := int8(responses.Answer(answer, row/3, 0, row%3) - envs.Flat)
				if votes[choice]++; 2*votes[choice] > c.seeds {
					order = float64(choice)
				}
			}
			in["position"], out["order"], out["action"] = append(in["position"], float64(row%3-1)), append(out["order"], order), append(out["action"], order+1)
			if out["holdings"] = append(out["holdings"], order); h.Hedge != nil {
				out["holdings"] = append(out["holdings"], -calibration.Ratio*order)
			}
		}
		calls, want = append(calls, testutil.Call{Path: s.path, Inputs: in}), append(want, out)
	}
	for i, got := range testutil.ONNXRuntime(t, calls...) {
		for name, values := range want[i] {
			same(t, cases[i].agent+", "+name, got[name], values)
		}
	}
}

// compute runs a function of some flat tensors, with one seed's weights, for all the inputs at once.
func (s subject) compute(t *testing.T, seed int, in testutil.Tensors, f func(actor algos.Actor, get func(name string) []graph.Expr) graph.Expr) (out []float64) {
	m := graph.NewModule()
	actor := s.policy(m)
	program := testutil.Output(m, "out", func(b *graph.Block) graph.Expr {
		return f(actor, func(name string) []graph.Expr { return columns(b.Get(m.Float(name, s.rows, len(in[name])/s.rows))) })
	})
	r := testutil.Start(t, cpu.New(1), m, 0)
	for i, buffer := range actor.Weights {
		r.Set(buffer.Name, graph.Floats(s.seeds[seed].Weights[i])...)
	}
	for name, values := range in {
		narrow := make([]float32, len(values))
		for i, v := range values {
			narrow[i] = float32(v)
		}
		r.Set(name, narrow...)
	}
	for _, v := range r.Run(program, 1).Get("out") {
		out = append(out, float64(v))
	}
	return out
}

func observations(spec envs.Spec, steps int) (flat []float64) {
	random := rand.New(rand.NewPCG(2, 2))
	for range inputs * steps {
		for _, f := range envs.Columns(spec.Features) {
			if flat = append(flat, f.Centre+f.Scale*random.NormFloat64()); f.Levels > 0 {
				flat[len(flat)-1] = float64(f.Lowest + random.IntN(f.Levels))
			}
		}
	}
	return flat
}

func TestOnnxruntimeActsAsShoalDoesOnObservations(t *testing.T) {
	cases := []struct {
		env, agent   string
		steps, seeds int
	}{
		{"kind: ou", "kind: optimal", 1, 1},
		{"kind: ou, window: 3", "kind: ppo, network: conv", 1, 1},
		{"kind: cartpole", "kind: lean", 1, 1},
		{"kind: cartpole", "kind: dqn, window: 3", 3, 4},
		{"kind: tictactoe", "kind: tabular", 1, 1},
		{"kind: tictactoe", "kind: ppo", 1, 3},
	}
	var calls []testutil.Call
	var want [][]float64
	for _, c := range cases {
		env := configured(t, newEnv, c.env)
		s, in := export(t, c.agent, env, c.seeds), testutil.Tensors{"observation": observations(env.Spec(), c.steps)}
		votes := make([][9]int, inputs)
		for seed := range c.seeds {
			for i, action := range s.compute(t, seed, in, func(actor algos.Actor, get func(string) []graph.Expr) graph.Expr {
				seen := get("observation")
				if actor.Filter != nil { // a game's window is its observations, oldest first
					seen = slices.Concat(seen[len(seen)-len(seen)/c.steps:], seen)
				}
				return actor.Act(seen)
			}) {
				votes[i][int(action)]++
			}
		}
		var actions []float64
		for _, v := range votes {
			actions = append(actions, float64(slices.Index(v[:], slices.Max(v[:]))))
		}
		calls, want = append(calls, testutil.Call{Path: s.path, Inputs: in}), append(want, actions)
	}
	for i, got := range testutil.ONNXRuntime(t, calls...) {
		same(t, fmt.Sprint(cases[i]), got["action"], want[i])
	}
}

func TestAnEndlessMemoryPassesThroughTheCaller(t *testing.T) {
	env := configured(t, newEnv, "kind: sine, cost: 0")
	s, in := export(t, "kind: rule", env, 1), testutil.Tensors{"observation": observations(env.Spec(), 1)}
	var actions, memory []float64
	for i := range inputs {
		// The rule remembers the spread and its change, and takes the side of that change.
		spread, before, start := float64(float32(in["observation"][i*len(env.Spec().Features)])), float64(i%3-1), i%5 == 0
		change := float64(float32(spread - before))
		if in["start"] = append(in["start"], 0); start {
			in["start"][i], change = 1, 0
		}
		in["memory"], memory = append(in["memory"], before, 99), append(memory, spread, change)
		actions = append(actions, envs.Flat+math.Copysign(math.Ceil(min(math.Abs(change), 1)), change))
	}
	got := testutil.ONNXRuntime(t, testutil.Call{Path: s.path, Inputs: in})[0]
	same(t, "action", got["action"], actions)
	same(t, "memory", got["next_memory"], memory)
}

func TestAnInputThatIsNotFiniteKeepsThePosition(t *testing.T) {
	const pairKeys = "hedge: b.csv, features: [mood.csv]"
	spoilers := []float64{math.NaN(), math.Inf(1), math.Inf(-1), 3e38}
	var calls []testutil.Call
	var want []testutil.Tensors
	// add spoils each value of a sound example in turn, from each position, between sound examples.
	add := func(s subject, sound testutil.Tensors, positionIn string, place int) {
		in, out := testutil.Tensors{}, testutil.Tensors{}
		example := func(position float64, spoilt string, at int, spoiler float64) {
			for name, values := range sound {
				values = slices.Clone(values)
				if name == positionIn {
					values[place] = position
				}
				if name == spoilt {
					values[at] = spoiler
				}
				in[name] = append(in[name], values...)
			}
			out["valid"] = append(out["valid"], map[bool]float64{true: 1}[spoilt == ""])
			if spoilt == positionIn && at == place {
				position = 0
			}
			out["order"] = append(out["order"], position)
		}
		for _, position := range []float64{-1, 0, 1} {
			example(position, "", 0, 0)
			for _, name := range []string{"price", "hedge", "features", "observation"} {
				for at := range sound[name] {
					for _, spoiler := range spoilers {
						example(position, name, at, spoiler)
					}
				}
			}
		}
		if positionIn == "position" {
			example(1, positionIn, 0, 7)
		}
		calls, want = append(calls, testutil.Call{Path: s.path, Inputs: in}), append(want, out)
	}
	market := pair(t, pairKeys)
	bar := testutil.Tensors{"price": {1.5e8}, "hedge": {1e8}, "features": {-40}, "position": {0}}
	for _, agent := range []string{"kind: rule", "kind: buy-and-hold", "kind: tabular", "kind: ppo"} {
		add(export(t, agent, market, 3), bar, "position", 0)
	}
	bars := testutil.Tensors{"price": {1.5e8, 1.5e8}, "hedge": {1e8, 1e8}, "features": {-40, -41}, "position": {0}}
	add(export(t, "kind: dqn, network: gru, window: 2, hidden: [8]", market, 1), bars, "position", 0)
	ou := configured(t, newEnv, "kind: ou")
	add(export(t, "kind: optimal", ou, 1), testutil.Tensors{"observation": {1, 0}}, "observation", 1)
	add(export(t, "kind: ppo, window: 2", ou, 3), testutil.Tensors{"observation": {1, 0, 2, 0}}, "observation", 3)
	for i, got := range testutil.ONNXRuntime(t, calls...) {
		if !slices.Equal(got["valid"], want[i]["valid"]) {
			t.Fatalf("model %d has valid %v; want %v", i, got["valid"], want[i]["valid"])
		}
		for row, valid := range got["valid"] {
			kept := want[i]["order"][row]
			if valid == 0 && (got["order"][row] != kept || got["action"][row] != kept+envs.Flat) {
				t.Errorf("model %d orders %v on input %d; want %v", i, got["order"][row], row, kept)
			}
		}
	}
}

func TestAnInputThatIsNotFiniteSpoilsNoMemoryAndNoGame(t *testing.T) {
	nan := math.NaN()
	sine := export(t, "kind: rule", configured(t, newEnv, "kind: sine, cost: 0, window: 0"), 1)
	game := export(t, "kind: dqn", configured(t, newEnv, "kind: cartpole"), 3)
	got := testutil.ONNXRuntime(t,
		testutil.Call{Path: sine.path, Inputs: testutil.Tensors{"observation": {nan, 1, 5, 1}, "memory": {3, 4, nan, nan}, "start": {0, 1}}},
		testutil.Call{Path: game.path, Inputs: testutil.Tensors{"observation": {0, 0, 0, 0, 0, nan, 0, 0}}},
	)
	if m := got[0]; !slices.Equal(m["valid"], []float64{0, 1}) || !slices.Equal(m["next_memory"], []float64{3, 4, 5, 0}) || m["order"][0] != 1 {
		t.Errorf("the rule with a memory gives %v", m)
	}
	if !slices.Equal(got[1]["valid"], []float64{1, 0}) {
		t.Errorf("the game gives %v", got[1])
	}
}
