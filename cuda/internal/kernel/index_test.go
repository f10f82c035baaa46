package kernel

import (
	"fmt"
	"go/constant"
	"go/token"
	"go/types"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// The expressions of an index mean the same in Go as in C.
func evaluate(t *rapid.T, x index, variables *strings.Replacer) int {
	result, err := types.Eval(token.NewFileSet(), nil, token.NoPos, variables.Replace(x.String()))
	if err != nil {
		t.Fatal(err)
	}
	value, _ := constant.Int64Val(result.Value)
	return int(value)
}

func TestIndexArithmeticMatchesIntegers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		factor := rapid.SampledFrom([]int{1, 2, 3, 4, 6, 8, 12, 17, 64, 256})
		want := rapid.IntRange(0, 20).Draw(t, "offset")
		x := index{offset: want}
		var pairs []string
		for _, name := range []string{"a", "b", "c"} {
			count, stride := factor.Draw(t, "count"), factor.Draw(t, "stride")
			value := rapid.IntRange(0, count-1).Draw(t, name)
			x, want = x.plus(variable(name, count).times(stride)), want+value*stride
			pairs = append(pairs, name, fmt.Sprint(value))
		}
		for range 3 {
			switch d := factor.Draw(t, "d"); rapid.IntRange(0, 2).Draw(t, "operation") {
			case 0:
				x, want = x.div(d), want/d
			case 1:
				x, want = x.mod(d), want%d
			default:
				x, want = x.plus(x.div(d).times(4)), want+want/d*4
			}
			if got := evaluate(t, x, strings.NewReplacer(pairs...)); got != want || got >= x.count() {
				t.Fatalf("%v is %d of %d values, want %d", x, got, x.count(), want)
			}
		}
	})
}

func TestAPaddedTileNeedsNoDivision(t *testing.T) {
	row := variable("tile", 32).times(64).plus(variable("r", 64))
	element := row.times(64).plus(variable("f", 64))
	m := newMemory(&Layout{Lanes: 1})
	if got := m.element(&slot{name: "x", words: 64 * 64, tile: true, period: 64, space: inShared}, element); got != "x[r * 68 + f]" {
		t.Errorf("got %s", got)
	}
}
