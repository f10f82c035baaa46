package study_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/internal/settings"
	"github.com/shoal-rl/shoal/internal/translate"
	"github.com/shoal-rl/shoal/study"
)

// refusal returns the error for a study with an optional flag.
func refusal(text, set string) string {
	var overrides []study.Override
	if set != "" {
		overrides = append(overrides, study.Override{Key: set, Value: "1", Flag: "--set"})
	}
	_, err := study.Parse("mine.yaml", strings.NewReader(text), overrides...)
	return fmt.Sprint(err)
}

func TestOtherLibrariesNamesAreAnsweredWithOurs(t *testing.T) {
	for _, c := range [][3]string{
		{"ppo", "lr", "rate? "}, {"ppo", "learning_rate", "rate? "}, {"tabular", "learning_rate", "alpha?)"},
		{"ppo", "n_steps", "horizon?)"}, {"dqn", "n_steps", "n_step?)"},
		{"ppo", "batch_size", "minibatches? It is their number and not their size"}, {"sac", "batch_size", "batch?)"},
		{"a2c", "ent_coef", "entropy?)"}, {"sac", "ent_coef", "temperature? "},
		{"dqn", "target_update_interval", "target_every? It counts updates"}, {"dqn", "tau", "target_every? "},
		{"td3", "learning_starts", "warmup? It is a share"},
	} {
		kind, theirs, ours := c[0], c[1], c[2]
		plain, key := "agents: [{kind: "+kind+"}]", "agents."+kind+"."
		for got, want := range map[string]string{
			refusal(fmt.Sprintf("agents: [{kind: %s, %s: 1}]", kind, theirs), ""): "did you mean " + ours,
			refusal(plain, key+theirs): "did you mean " + key + ours,
			refusal(plain+"\ngrid: [{key: "+key+theirs+", values: [1, 2]}]", ""): "did you mean " + key + ours,
		} {
			if !strings.Contains(got, want) {
				t.Errorf("got %s; want %s", got, want)
			}
		}
	}
}

func TestAdviceOnKeysInTheWrongPlace(t *testing.T) {
	const ppo, prices = "agents: [{kind: ppo}]\n", "{env: {kind: prices, file: absent.csv}, agents: [{kind: ppo}]}"
	for _, c := range [][3]string{
		{ppo + "total_timesteps: 5", "", "did you mean agents.NAME.steps?"},
		{ppo + "env_id: Hopper-v4", "", "did you mean env.id? It needs env.kind: gymnasium"},
		{ppo + "seed: 5", "", "did you mean seeds? It is the number of seeds"},
		{ppo, "agents.ppo.policy_kwargs.activation_fn", "did you mean agents.ppo.activation?"},
		{ppo, "agents.ppo.buffer_size", "that is replay, which this kind of agent does not have"},
		{ppo, "agents.ppo.target_kl", "shoal has no such setting. Every update"},
		{ppo + "search: {ranges: [{key: agents.ppo.n_steps, from: 8, to: 64}]}", "", "key: agents.ppo.n_steps is an unknown key (did you mean horizon?"},
		{ppo + "search: {n_trials: 5}", "", "did you mean search.points?"},
		{ppo + "search: {ranges: [{key: agents.ppo.rate, log: true}]}", "", "did you mean scale? Write scale: log"},
		{ppo + "search: {ranges: [{key: agents.ppo.rate, low: 1}]}", "", "did you mean from?"},
		{ppo, "agents.ppo.step", "did you mean agents.ppo.steps?"},
		{ppo, "agents.ppo.start_hold", "start_hold: it goes with start_from, which is not given"},
		{ppo, "agent.ppo.rate", "did you mean agents.ppo.rate?"},
		{ppo, "phi", "did you mean env.phi?"},
		// None of these may be called both unknown and allowed.
		{prices, "validation.steps", "--set: validation.steps: a study on prices is tested walk-forward"},
		{prices, "tests.same.steps", "--set: tests.same.steps: a study on prices is tested walk-forward"},
		{ppo, "data.signal", "--set: data.signal: a study has either env or data"},
		{ppo, "grid.env.phi.values", "in this study grid has no keys within it; give it as a whole"},
		{ppo, "agents.ppo.hidden.0", "agents.ppo.hidden has no keys within it"},
		{ppo, "agents.ppo", "it is a group of keys, which are set one by one; allowed: agents.ppo.kind, "},
	} {
		if got := refusal(c[0], c[1]); !strings.Contains(got, c[2]) {
			t.Errorf("got %s; want %s", got, c[2])
		}
	}
	if got := refusal(prices, "nonsense"); strings.Contains(got, "tests") {
		t.Errorf("a key that is refused is listed as allowed: %s", got)
	}
}

func TestALimitOnActivationsNamesTheKeysThatCureIt(t *testing.T) {
	const want = "so make hidden, envs or horizon smaller, or minibatches larger"
	if got := refusal("agents: [{kind: ppo, envs: 4096, horizon: 1024, minibatches: 1, hidden: [512, 512]}]", ""); !strings.Contains(got, want) {
		t.Errorf("got %s; want %s", got, want)
	}
}

// kindsFor lists the kinds of agent for which a row answers one of its names.
func kindsFor(row translate.Row) (kinds []string) {
	for _, kind := range algos.Kinds.List() {
		var keys []string
		for _, k := range settings.Keys(kind.New()) {
			keys = append(keys, k.Name)
		}
		answers := func(name string) bool {
			found, suits := translate.Find(name, keys)
			return suits && *found == row && !slices.Contains(keys, name)
		}
		if slices.ContainsFunc(row.Names(), answers) {
			kinds = append(kinds, kind.Name)
		}
	}
	return kinds
}

func isFullKey(key string) bool {
	return slices.ContainsFunc(study.KeyGroups(), func(g study.KeyGroup) bool {
		place, _, _ := strings.Cut(g.Title, ",")
		return slices.ContainsFunc(g.Keys, func(k study.Key) bool { return strings.TrimPrefix(place+"."+k.Name, "Top level.") == key })
	})
}

func TestReferencePageOfTranslationsIsCurrent(t *testing.T) {
	const (
		path   = "../docs/stable-baselines3.md"
		marker = "<!-- From here on the page is generated: go test ./study -run ReferencePage -update -->\n"
	)
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	want, _, _ := strings.Cut(string(page), marker)
	want += marker + "\n| Theirs | shoal's | For | Difference |\n|---|---|---|---|\n"
	for _, row := range translate.Table {
		kinds := kindsFor(row)
		if row.Outside && (row.Ours == "" || isFullKey(row.Ours)) {
			kinds = []string{"the study"}
		}
		if row.InRange {
			kinds = []string{"a search's range"}
		}
		if kinds == nil {
			t.Errorf("nothing has the keys of %+v", row)
		}
		if len(kinds) > 6 {
			kinds = []string{"most kinds"}
		}
		ours, note := "`"+row.Ours+"`", strings.TrimPrefix(row.Note+".", ".")
		if row.Ours == "" {
			ours = "None"
		}
		want += fmt.Sprintf("| `%s` | %s | %s | %s |\n", strings.Join(row.Names(), "`, `"), ours, strings.Join(kinds, ", "), note)
	}
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o666); err != nil {
			t.Fatal(err)
		}
	} else if string(page) != want {
		t.Error("the translations have changed; run go test ./study -run ReferencePage -update")
	}
}
