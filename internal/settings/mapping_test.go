package settings_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/shoal-rl/shoal/internal/settings"
)

type passedOn struct {
	Options json.RawMessage `key:"options" default:"{}" help:"Any mapping."`
}

func TestAMappingThatIsPassedOnIsReadLikeTheRestOfAConfig(t *testing.T) {
	for text, want := range map[string]string{
		"{a: no, b: Yes, c: off, d: false}":          `{"a":false,"b":true,"c":false,"d":false}`,
		"{a: 010, b: -09, c: 250_000, d: 0x10}":      `{"a":10,"b":-9,"c":250000,"d":16}`,
		`{a: "no", b: '010', c: !!str no, d: none}`:  `{"a":"no","b":"010","c":"no","d":"none"}`,
		"{a: 1.0, b: 2.5e5, c: 2020-01-02, d: null}": `{"a":1.0,"b":250000.0,"c":"2020-01-02","d":null}`,
		"{a: [no, {b: 010}], no: 1, c: []}":          `{"a":[false,{"b":10}],"c":[],"no":1}`,
		"{a: &x {b: 1, c: 1}, d: {<<: *x, c: no}}":   `{"a":{"b":1,"c":1},"d":{"b":1,"c":false}}`,
		"{<<: [{a: 1}, {a: 2, b: 2}]}":               `{"a":1,"b":2}`,
		"{a: n}":                                     `n may be a truth value or a letter; write false or "n"`,
		"{a: 1, a: 2}":                               "the key a is given twice",
		"{a: {1: b}}":                                "JSON cannot hold the number 1",
		"{a: .nan}":                                  "JSON cannot hold it",
		"&self {a: *self}":                           "is not a mapping",
	} {
		var got, again passedOn
		if err := settings.Keys(&got)[0].Set(text); err != nil {
			if !strings.Contains(err.Error(), want) {
				t.Errorf("%s gave %v; want %s", text, err, want)
			}
			continue
		}
		err := settings.Keys(&again)[0].Set(string(got.Options))
		if string(got.Options) != want || string(again.Options) != want || err != nil {
			t.Errorf("%s gave %s, and that %s, %v; want %s", text, got.Options, again.Options, err, want)
		}
	}
}

// The keys fill a config. Comparing each with every other would take minutes.
func TestVeryManyKeysAreReadPromptly(t *testing.T) {
	var keys strings.Builder
	for i := range 100_000 {
		fmt.Fprintf(&keys, "k%x: 1,", i)
	}
	began := time.Now()
	for _, text := range []string{"{%s}", "{<<: {%s}}"} {
		if _, err := decode(fmt.Sprintf(text, &keys)); err == nil || !strings.Contains(err.Error(), "k0: unknown key") {
			t.Errorf("got %v", err)
		}
	}
	if err := settings.Keys(new(passedOn))[0].Set("{" + keys.String() + "}"); err != nil {
		t.Error(err)
	}
	if took := time.Since(began); took > 30*time.Second {
		t.Errorf("it took %v", took)
	}
}
