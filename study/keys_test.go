package study

import (
	"slices"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/study/internal/training"
)

func TestAKeyThatALaterVersionAddsCountsOnlyAwayFromItsDefault(t *testing.T) {
	under := func(text string, kinds map[string][]string) (*jobKeys, *Config) {
		c, err := Parse("a.yaml", strings.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		keys, err := newJobKeys(c, kinds)
		if err != nil {
			t.Fatal(err)
		}
		return keys, c
	}
	today, _ := under("agents: [{kind: tabular}]", nil)
	earlier := map[string][]string{"tabular": slices.DeleteFunc(today.kinds["tabular"], func(key string) bool { return key == "alpha" })}

	keys, plain := under("agents: [{kind: tabular}]", earlier)
	_, changed := under("agents: [{kind: tabular, alpha: 0.5}]", earlier)
	if key := training.Key(plain.study(), keys, 0, 0, ""); strings.Contains(keys.about[key], "alpha") || key == training.Key(changed.study(), keys, 0, 0, "") {
		t.Errorf("the key %s stands for %s", key, keys.about[key])
	}
	saved := keys.settings(plain)
	delete(saved, "agents.tabular.alpha")
	if got := changes(migrateSettings(saved, changed), keys.settings(changed)); !slices.Equal(got, []string{"agents.tabular.alpha is 0.1 there and 0.5 here"}) {
		t.Errorf("the changes are %q", got)
	}
}
