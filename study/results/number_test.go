package results

import (
	"encoding/json"
	"fmt"
	"math"
	"testing"
)

func TestNumbersForPeople(t *testing.T) {
	for want, x := range map[string]Number{
		"0.000": -0.0004, "-0.001": -0.0006, "9999.500": 9999.5, "12,345.68": 12345.678,
		"-1,578,752": -1578752.25, "15,787,520": 15787520, "-1.58e+12": -1578752e6,
	} {
		if got := x.Fixed(3); got != want {
			t.Errorf("%v is written %s; want %s", x, got, want)
		}
	}
}

func TestWhatIsNotFiniteIsNullInJSON(t *testing.T) {
	text, err := json.Marshal([]Number{0.1, Number(math.NaN()), Number(math.Inf(-1))})
	if err != nil || string(text) != "[0.1,null,null]" {
		t.Fatal(string(text), err)
	}
	var read []Number
	if err := json.Unmarshal(text, &read); err != nil || fmt.Sprint(read) != "[0.1 NaN NaN]" {
		t.Error(read, err)
	}
}

func TestRoundKeepsWhatAFloat32Holds(t *testing.T) {
	if got := fmt.Sprint(Round(0.1), Round(-1e-60), Round(1e60)); got != "0.10000000149011612 0 NaN" {
		t.Error(got)
	}
}

func TestAnOptimumsParametersStandBesideItsValue(t *testing.T) {
	text, err := json.Marshal(Optimum{Metric: "gain", Value: 2, Policy: "wait", Parameters: map[string]Number{"enter": 1, "value": 9}})
	if err != nil || string(text) != `{"enter":1,"metric":"gain","policy":"wait","value":2}` {
		t.Error(string(text), err)
	}
}
