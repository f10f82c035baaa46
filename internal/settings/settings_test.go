package settings_test

import (
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/shoal-rl/shoal/internal/settings"
)

type Shared struct {
	Rate float64 `key:"rate" default:"0.5" range:"(0, 1]" help:"A rate."`
}

type sample struct {
	Shared
	Steps  int    `key:"steps" default:"100" range:"[1, 1e6]" unit:"days" help:"A count."`
	Double bool   `key:"double" default:"false" help:"A switch."`
	Shape  string `key:"shape" default:"round" oneof:"round square" help:"A choice."`
	Label  string `key:"label" help:"Any text."`
	Hidden []int  `key:"hidden" default:"[4, 4]" range:"[1, 9]" length:"[1, 3]" help:"A list."`
}

func decode(text string, overrides ...settings.Override) (sample, error) {
	var s sample
	settings.SetDefaults(&s)
	source, err := settings.Read("s.yaml", strings.NewReader(text), overrides)
	if err != nil {
		return s, err
	}
	root, err := source.Root()
	if err != nil {
		return s, err
	}
	if err := root.Decode(nil, &s); err != nil {
		return s, err
	}
	return s, source.Unused()
}

func TestValuesAreReadAsPeopleMeanThem(t *testing.T) {
	for text, change := range map[string]func(*sample){
		"{}":                                func(*sample) {},
		"steps: 1e3":                        func(s *sample) { s.Steps = 1000 },
		"steps: 250_000":                    func(s *sample) { s.Steps = 250000 },
		"steps: 010":                        func(s *sample) { s.Steps = 10 },
		`steps: "7"`:                        func(s *sample) { s.Steps = 7 },
		"rate: 1":                           func(s *sample) { s.Rate = 1 },
		"rate: .25":                         func(s *sample) { s.Rate = 0.25 },
		"double: yes":                       func(s *sample) { s.Double = true },
		"label: 1.10":                       func(s *sample) { s.Label = "1.10" },
		"label: No":                         func(s *sample) { s.Label = "No" },
		"steps: &n 3\nhidden: [*n]":         func(s *sample) { s.Steps, s.Hidden = 3, []int{3} },
		"<<: {steps: 3, rate: 1}\nsteps: 4": func(s *sample) { s.Steps, s.Rate = 4, 1 },
		"\ufeff---\r\nsteps: 2\r\n---\r\n":  func(s *sample) { s.Steps = 2 },
	} {
		want := sample{Shared: Shared{0.5}, Steps: 100, Shape: "round", Hidden: []int{4, 4}}
		change(&want)
		if got, err := decode(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q gave %+v, %v; want %+v", text, got, err, want)
		}
	}
}

func TestMistakesNameTheKeyAndWhatIsAllowed(t *testing.T) {
	const steps = "; allowed: a whole number from 1 to 1000000"
	for text, want := range map[string]string{
		"\nstpes: 1":             "s.yaml:2: stpes: unknown key (did you mean steps?); allowed: rate, steps, double, shape, label, hidden",
		"Steps: 1":               "Steps: unknown key (did you mean steps?)",
		"steps: 0":               "s.yaml:1: steps: 0 is out of range" + steps,
		"steps: 1e99":            "steps: 1e99 is out of range" + steps,
		"steps: 2.5":             "steps: 2.5 is not a whole number" + steps,
		"steps: true":            `steps: "true" is not a number` + steps,
		"steps: 1,000":           `steps: "1,000" is not a number` + steps,
		"steps: [1]":             "steps: a list is not a number" + steps,
		"steps:":                 "steps: no value is given" + steps,
		"rate: 0":                "rate: 0 is out of range; allowed: a number above 0, up to 1",
		"rate: .nan":             `rate: ".nan" is not a number`,
		"rate: NaN":              `rate: "NaN" is not a number`,
		"rate: .inf":             `rate: ".inf" is not a number`,
		"rate: Inf":              "rate: Inf is out of range",
		"double: 1":              `double: "1" is not a truth value; allowed: true or false`,
		`double: ""`:             `double: "" is not a truth value`,
		"shape: sqare":           `shape: "sqare" is unknown (did you mean square?); allowed: one of round, square`,
		"label: {a: b}":          "label: a mapping is not text",
		"hidden: []":             "hidden: the list has 0 entries; allowed: a list of 1 to 3 whole numbers, each from 1 to 9",
		"hidden: 4":              `hidden: "4" is not a list`,
		"hidden: [4, 0]":         "hidden: 0 is out of range",
		"steps: 1\nsteps: 2":     "s.yaml:2: steps: the key is given twice",
		"steps: 1\n---\nrate: 1": "a second YAML document starts at line 2",
		"# nothing":              "s.yaml: the config is empty",
		"- 1":                    "the config: a list is not a mapping",
		"steps: [1":              "s.yaml: not valid YAML",
		strings.Repeat("#", settings.MaxFileSize+1): "at most 1048576 bytes",
	} {
		if _, err := decode(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q gave %v; want %q", text, err, want)
		}
	}
}

func TestFlagBeatsVariableBeatsFileBeatsDefault(t *testing.T) {
	t.Setenv("SHOAL_STEPS", "2")
	t.Setenv("SHOAL_HIDDEN", "[2, 2, 2]")
	got, err := decode("{steps: 1, hidden: [1], rate: 1}",
		settings.Override{Key: "steps", Value: "9"}, settings.Override{Key: "steps", Value: "3"},
		settings.Override{Key: "label", Value: "a: #b"})
	want := sample{Shared: Shared{1}, Steps: 3, Shape: "round", Label: "a: #b", Hidden: []int{2, 2, 2}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
}

func TestMisspeltVariableIsRefusedAndAForeignOneIsNot(t *testing.T) {
	t.Setenv("SHOAL_CACHE_FOLDER", "x")
	if _, err := decode("{}"); err != nil {
		t.Error(err)
	}
	t.Setenv("SHOAL_STEP", "2")
	if _, err := decode("{}"); err == nil || !strings.Contains(err.Error(), "the nearest is SHOAL_STEPS") {
		t.Errorf("got %v", err)
	}
}

func TestCheckHoldsGoValuesToTheSameRanges(t *testing.T) {
	var s sample
	settings.SetDefaults(&s)
	if err := settings.Check("a", &s); err != nil {
		t.Error(err)
	}
	s.Rate = math.NaN()
	if err := settings.Check("a", &s); err == nil || !strings.HasPrefix(err.Error(), "a.rate: ") {
		t.Errorf("got %v", err)
	}
}

func TestValuesSurviveBeingWrittenAsText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := sample{
			Shared: Shared{rapid.Float64Range(math.SmallestNonzeroFloat64, 1).Draw(t, "rate")},
			Steps:  rapid.IntRange(1, 1e6).Draw(t, "steps"),
			Double: rapid.Bool().Draw(t, "double"),
			Shape:  "square",
			Label:  rapid.String().Draw(t, "label"),
			Hidden: rapid.SliceOfN(rapid.IntRange(1, 9), 1, 3).Draw(t, "hidden"),
		}
		var overrides []settings.Override
		for _, k := range settings.Keys(&want) {
			overrides = append(overrides, settings.Override{Key: k.Name, Value: k.Value()})
		}
		if got, err := decode("{}", overrides...); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("got %+v, %v; want %+v", got, err, want)
		}
	})
}

func ExampleKeys() {
	var market struct {
		Phi float64 `key:"phi" default:"0.97" range:"[0, 1)" help:"Persistence."`
	}
	settings.SetDefaults(&market)
	for _, k := range settings.Keys(&market) {
		fmt.Printf("%s = %s: %s\n", k.Name, k.Value(), k.Allowed())
	}
	// Output: phi = 0.97: a number from 0 to below 1
}

func TestADocumentPastItsLimitsIsRefused(t *testing.T) {
	laughs := "a0: &a0 [x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		laughs += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 8))
	}
	nested := func(depth int) string {
		return "label: " + strings.Repeat("[", depth) + "1" + strings.Repeat("]", depth)
	}
	for text, want := range map[string]string{
		laughs:                                      "too many values",
		"label: &self [*self]":                      "nested too deeply",
		nested(settings.MaxDepth):                   "line 1 is nested too deeply; allowed: up to 32",
		nested(settings.MaxDepth - 1):               "label: a list is not",
		strings.Repeat("#", settings.MaxFileSize+1): "at most 1048576 bytes",
	} {
		if _, err := decode(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v; want %q", text, err, want)
		}
	}
}

func TestAMappingInAFlagBeatsVariablesAndYieldsToAFlagForItsKey(t *testing.T) {
	t.Setenv("SHOAL_A_STEPS", "2")
	t.Setenv("SHOAL_A_LABEL", "variable")
	source, err := settings.Read("s.yaml", strings.NewReader("a: {double: true}"), []settings.Override{
		{Key: "A.Rate", Value: "0.25"}, {Key: "a", Value: "{steps: 3, rate: 1}"},
	})
	if err != nil {
		t.Fatal(err)
	}
	root, _ := source.Root()
	child, _ := root.Child("a")
	var got sample
	want := sample{Shared: Shared{0.25}, Steps: 3, Label: "variable"}
	if err := child.Decode(nil, &got); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
	if !source.Overridden("a.label") || source.Sealed().Overridden("a.label") || source.Overridden("a.double") {
		t.Error("only a.label is overridden, and not once the source is sealed")
	}
}

func TestAKeyInTheFileDoesNotSetOneThatDiffersInCase(t *testing.T) {
	var got struct {
		Strike float64 `key:"K" range:"[0, 1000]"`
		Decay  float64 `key:"k" range:"[0, 1000]"`
	}
	source, _ := settings.Read("s.yaml", strings.NewReader("K: 100"), nil)
	root, _ := source.Root()
	if err := root.Decode(nil, &got); err != nil || got.Strike != 100 || got.Decay != 0 {
		t.Errorf("got %+v, %v", got, err)
	}
}
