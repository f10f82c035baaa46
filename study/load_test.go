package study_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/configs"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/gymnasium"
	"github.com/shoal-rl/shoal/envs/spread"
	"github.com/shoal-rl/shoal/study"
)

func TestDefaults(t *testing.T) {
	market := spread.NewOU(0.97, 0.05)
	rule, err := algos.New("rule", market)
	if err != nil {
		t.Fatal(err)
	}
	want := &study.Config{
		Name: "mine", Seeds: 20, Precision: "float32", Env: market, Place: study.Place{Device: "auto"},
		Agents: []study.Agent{{Name: "rule", Algorithm: rule}},
		Tests:  []study.Test{{Name: "same", Steps: 10000, Env: market}},
		Curves: study.Curves{Points: 10}, Validation: study.Validation{Steps: 10000}, Extras: study.Extras{Exact: true, DrawnSeeds: 8},
	}
	got := parse(t, "agents: [{kind: rule}]")
	if !reflect.DeepEqual(got, want) || got.Dir() != filepath.Join("runs", "mine") {
		t.Errorf("got %+v, in %s", got, got.Dir())
	}
}

const layered = `
env: {phi: 0.9}
agents:
  - {name: PPO-0.5, kind: ppo, steps: 1, epochs: 1, clip: 0.1}
  - {kind: dqn}
tests:
  - {name: same}
  - {name: weak, env: {phi: 0.995}}
`

func TestOverridesReachEveryKey(t *testing.T) {
	t.Setenv("SHOAL_AGENTS_PPO_0_5_STEPS", "2")
	t.Setenv("SHOAL_AGENTS_PPO_0_5_EPOCHS", "2")
	c := parse(t, layered, "agents.PPO-0.5.steps=3", "agents.dqn.hidden=[5, 6, 7]", "env.cost=0.2", "tests.same.env.episode=9")

	ppo, dqn := c.Agents[0].Algorithm.(*algos.PPO), c.Agents[1].Algorithm.(*algos.DQN)
	got := []any{c.Agents[0].Name, ppo.Steps, ppo.Epochs, ppo.Clip, ppo.Activation, dqn.Activation, dqn.Hidden, c.Env, c.Tests[0].Env, c.Tests[1].Env}
	want := []any{
		"PPO-0.5", 3, 2, 0.1, "tanh", "relu", []int{5, 6, 7},
		spread.NewOU(0.9, 0.2), &spread.OU{Phi: 0.9, Shock: 1, Trading: envs.Trading{Cost: 0.2, BarsPerYear: 252, Episode: 9}}, spread.NewOU(0.995, 0.2),
	}
	for i := range got {
		if !reflect.DeepEqual(got[i], want[i]) {
			t.Errorf("value %d is %+v; want %+v", i, got[i], want[i])
		}
	}
}

func TestOverridesReplaceWholeSectionsAndReachDefaultOnes(t *testing.T) {
	t.Setenv("SHOAL_ENV_PHI", "0.1")
	c := parse(t, "{}", "agents=[{kind: tabular}]", "agents.tabular.bands=3", "tests.same.steps=5", "env={phi: 0.2}")
	if bands, steps, phi := c.Agents[0].Algorithm.(*algos.Tabular).Bands, c.Tests[0].Steps, c.Env.(*spread.OU).Phi; bands != 3 || steps != 5 || phi != 0.2 {
		t.Errorf("bands, steps and phi are %v, %v and %v", bands, steps, phi)
	}
}

func TestBadConfigsNameTheKey(t *testing.T) {
	const rule = "agents: [{kind: rule}]\n"
	for _, c := range []struct{ text, set, want string }{
		{"agnets: []", "", "mine.yaml:1: agnets: unknown key (did you mean agents?)"},
		{rule + "sweep: []", "", "mine.yaml:2: sweep: unknown key; allowed: name, seeds,"},
		{rule + "compare: [[rule, ppo]]", "", `compare: "ppo" is no agent of the study; allowed: rule`},
		{rule + "compare: [[rule, rule]]", "", "compare: rule is paired with itself"},
		{rule + "compare: [rule, ppo]", "", `mine.yaml:2: compare: "rule" is not a pair`},
		{rule + "curves: {points: 1000}", "seeds=100000", "curves.points: 1000 for each seed"},
		{"agents: [{kind: mlp}]", "", "agents.mlp.kind: mlp learns from examples and does not trade"},
		{rule + "data: {}", "", `agents.rule.kind: in a study with data, "rule" is unknown`},
		{"{data: {}, env: {}, agents: [{kind: mlp}]}", "", "env: unknown key"},
		{"seeds: 3", "", "agents: no value is given; allowed: a list of 1 to 256 mappings"},
		{"agents: []", "", "agents: the list has 0 entries"},
		{"agents: {kind: rule}", "", "agents: a mapping is not a list"},
		{"agents: [rule]", "", `agents[0]: "rule" is not a mapping`},
		{"agents: [{steps: 5}]", "", "agents[0].kind: no value is given; allowed: one of optimal, rule, "},
		{"agents: [{name: a, kind: pop}]", "", `agents.a.kind: "pop" is unknown (did you mean ppo?)`},
		{"agents: [{kind: rule, steps: 5}]", "", "agents.rule.steps: unknown key; allowed: kind, name"},
		{"agents: [{kind: ppo, steps: 0}]", "", "agents.ppo.steps: 0 is out of range; allowed: a whole number from 1 to 2000000000"},
		{"agents: [{kind: ppo, steps: 1, steps: 2}]", "", "agents.ppo.steps: the key is given twice"},
		{"agents: [{kind: ppo, minibatches: 3}]", "", "agents.ppo.minibatches: 3 does not split a rollout evenly"},
		{"agents: [{kind: ppo, envs: 1, horizon: 4}]", "", "agents.ppo.minibatches: each has one row"},
		{"agents: [{kind: tabular, steps: 3, n_step: 4}]", "", "agents.tabular.n_step: no target is complete"},
		{"agents: [{kind: rule}]\nenv: {delay: 10, episode: 10}", "", "env.delay: with 10, no order is filled within an episode of 10 steps"},
		{"agents: [{kind: rule}]\nenv: {delay: 9}\ntests: [{name: a, env: {episode: 5}}]", "", "tests.a.env.delay: with 9, no order"},
		{"agents: [{kind: rule}]\nenv: {delay: 9}\ntests: [{name: a, steps: 9}]", "", "tests.a.steps: with a delay of 9, no order"},
		{"agents: [{kind: rule}]\nenv: {delay: 9}\ncurves: {steps: 9}", "", "curves.steps: with a delay of 9, no order"},
		{"agents: [{kind: ppo, envs: 65536, horizon: 293}]", "", "each step keeps 7 numbers; allowed: up to 19173961 steps"},
		{"agents: [{kind: ppo, envs: 65536, horizon: 65536}]", "", "agents.ppo.horizon: envs × horizon is 4294967296"},
		{"agents: [{kind: ppo, hidden: [4096, 4096, 4096]}]", "", "agents.ppo.hidden: the network has"},
		{"agents: [{kind: dqn, replay: 3}]", "", "agents.dqn.replay: 3 does not hold one step"},
		{"agents: [{kind: dqn, steps: 2e9, updates: 100}]", "", "agents.dqn.steps: the run takes 12500000000 updates"},
		{"agents: [{kind: ppo}, {kind: ppo}]", "", "agents.ppo: duplicate name"},
		{"agents: [{kind: ppo}, {kind: dqn, name: PPO}]", "", "agents.PPO: duplicate name"},
		{"agents: [{kind: ppo}, {kind: dqn}]", "agents.dqn.name=ppo", "agents.ppo: duplicate name"},
		{`agents: [{kind: ppo, name: "a\nb"}]`, "", `"a\nb" cannot be a name`},
		{rule + "tests: []", "", "tests: the list has 0 entries"},
		{rule + "tests: [{steps: 5}]", "", "tests[0].name: no value is given"},
		{rule + "tests: [{name: a}, {name: a}]", "", "tests.a: duplicate name"},
		{rule + "tests: [{name: a, env: {phi: 1.01}}]", "", "tests.a.env.phi: 1.01 is out of range; allowed: a number from 0 to 1"},
		{rule + "tests: [{name: a, phi: 1}]", "", "tests.a.phi: unknown key; allowed: name, steps, env"},
		{rule + "env: {kind: chess}", "", `env.kind: "chess" is unknown; allowed: one of cartpole, `},
		{rule + "name: ../up", "", `name: "../up" cannot name a folder`},
		{rule, "env.phi=NaN", `--set: env.phi: "NaN" is not a number`},
		{rule, "env.phii=1", "--set: env.phii: unknown key (did you mean env.phi?); allowed: env.kind, env.phi, "},
		{rule, "agents.ppo.steps=1", "allowed: agents.rule"},
		{rule, "seeds=1000001", "seeds: 1000001 is out of range"},
	} {
		_, err := study.Parse("mine.yaml", strings.NewReader(c.text), sets(strings.Fields(c.set))...)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q with %q gave %v; want %q", c.text, c.set, err, c.want)
		}
	}
}

func TestResolvedConfigMeansTheSame(t *testing.T) {
	want := parse(t, layered, "name=1.10", "agents.dqn.name=null", "tests.weak.name=a: #b", "agents.dqn.rate=1.234567890123e-7")
	var text bytes.Buffer
	if err := want.WriteYAML(&text); err != nil {
		t.Fatal(err)
	}
	if got := parse(t, text.String()); !reflect.DeepEqual(got, want) {
		t.Errorf("this gave %+v; want %+v\n%s", got, want, &text)
	}
}

func TestShippedConfigsLoad(t *testing.T) {
	top, _ := filepath.Glob("../configs/*.yaml")
	nested, _ := filepath.Glob("../configs/*/*.yaml")
	if got := len(configs.Examples()); got == 0 || got != len(top)+len(nested) {
		t.Fatalf("%d of %d configs are embedded", got, len(top)+len(nested))
	}
	for _, e := range configs.Examples() {
		if _, err := study.Parse("../configs/"+e.Name+".yaml", strings.NewReader(e.Text)); errors.Is(err, gymnasium.ErrUnavailable) && os.Getenv("CI") != "true" {
			t.Log(err)
		} else if err != nil {
			t.Error(err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(layered)
	f.Add(layered + "compare: [[dqn, PPO-0.5]]\ngrid: [{key: env.phi, values: [0.995, .5]}, {key: agents.dqn.hidden, values: [[1], []]}]")
	f.Add("{data: {signal: 0.2}, agents: [{kind: mlp}], grid: [{key: agents.mlp.early_stopping, values: [no, yes]}]}")
	f.Add("agents: &a [{<<: {kind: ppo}, hidden: *a}]")
	f.Add("agents: [&a {kind: ppo, <<: *a}]")
	f.Add("{[1]: 2, ~: 3}")
	f.Fuzz(func(t *testing.T, text string) {
		c, err := study.Parse("mine.yaml", strings.NewReader(text))
		if err != nil {
			return
		}
		var resolved bytes.Buffer
		if err := c.WriteYAML(&resolved); err != nil {
			t.Fatal(err)
		}
		again := parse(t, resolved.String())
		for _, point := range again.Points {
			point.Place = c.Place
		}
		if again.Place = c.Place; !reflect.DeepEqual(again, c) {
			t.Errorf("the resolved config differs:\n%s", &resolved)
		}
	})
}

func TestOtherProgramsVariablesStopNoStudy(t *testing.T) {
	for _, name := range strings.Fields("HOME ROOT DIR OPT BIN PATH WORKDIR DATA DATA_DIR ENV ENV_ROOT TEST TESTS TESTS_DIR GRID") {
		t.Setenv("SHOAL_"+name, t.TempDir())
	}
	t.Setenv("SHOAL_VERSION", "1.0")
	t.Setenv("SHOAL_HOME", "~/shoal")
	parse(t, "{data: {signal: 1}, agents: [{kind: linear}]}")
	const text = "{env: {kind: sine}, agents: [{kind: rule}]}"
	if _, ok := parse(t, text).Env.(*spread.Sine); !ok {
		t.Error("the file's env is lost")
	}
	for _, slip := range []string{"SHOAL_SEED", "SHOAL_DEVCIE", "SHOAL_ENV_COSTS", "SHOAL_AGENTS_PPO_STEPS"} {
		t.Setenv(slip, "1")
		if _, err := study.Parse("a.yaml", strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), slip+": matches no key") {
			t.Errorf("%s gave %v", slip, err)
		}
		t.Setenv(slip, "")
	}
}

func TestAMisspeltVariableThatNamesAFileIsRefused(t *testing.T) {
	file, err := filepath.Abs("../configs/pair-hedge.csv")
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("SHOAL_ENV_FIEL", file)
	if _, err := study.Decode("../configs/pair.yaml"); err == nil || !strings.Contains(err.Error(), "the nearest is SHOAL_ENV_FILE") {
		t.Errorf("got %v", err)
	}
}

func TestAVariableThatStandsForTwoKeysIsRefused(t *testing.T) {
	const text = "agents: [{name: a-b, kind: tabular}, {name: a_b, kind: tabular}]"
	parse(t, text, "agents.a-b.steps=9")
	t.Setenv("SHOAL_AGENTS_A_B_STEPS", "9")
	_, err := study.Parse("a.yaml", strings.NewReader(text))
	if err == nil || !strings.Contains(err.Error(), "stands for both agents.a-b.steps and agents.a_b.steps") {
		t.Errorf("got %v", err)
	}
}
