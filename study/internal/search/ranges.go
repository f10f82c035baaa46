// Package search draws an agent's settings from ranges, and narrows them down by successive
// halving (Jamieson and Talwalkar, 2016). It trains nothing, and is told each round's scores.
package search

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/shoal-rl/shoal/internal/settings"
	"github.com/shoal-rl/shoal/study/results"
)

// A Range is what one key is drawn from: its Values, or else the numbers between its Bounds.
type Range struct {
	Key    string // in full, such as agents.ppo.rate
	Values []string
	results.Bounds
}

func (r Range) String() string {
	if r.Values != nil {
		return "one of " + strings.Join(r.Values, ", ")
	}
	return fmt.Sprintf("%v to %v, %s", r.From, r.To, r.Scale)
}

// Check reports a range that does not suit its key, which it overwrites. The error starts with a key of the range.
func (r Range) Check(key settings.Key) error {
	var seen []string
	for _, value := range r.Values {
		if err := key.Set(value); err != nil {
			return fmt.Errorf("values: %w", err)
		}
		if slices.Contains(seen, key.Value()) {
			return fmt.Errorf("values: %s is given twice; keep one", value)
		}
		seen = append(seen, key.Value())
	}
	switch {
	case r.Values != nil:
		return nil
	case !key.IsFloat() && !key.IsWhole():
		return fmt.Errorf("values: no value is given; the key takes %s, so list its choices in place of from and to", key.Allowed())
	case r.From >= r.To:
		return fmt.Errorf("to: %v is not above from; allowed: a number above %v", r.To, r.From)
	case r.Scale == results.LogScale && r.From <= 0:
		return errors.New("from: a log scale never reaches 0; allowed: a number above 0, or scale: uniform")
	case r.Scale == results.LogComplementScale && (r.To >= 1 || key.IsWhole()):
		return errors.New("to: a log scale of 1 − value never reaches 1; allowed: a fraction below 1, or scale: uniform")
	}
	if err := key.Set(format(key, r.From)); err != nil {
		return fmt.Errorf("from: %w", err)
	}
	if err := key.Set(format(key, r.To)); err != nil {
		return fmt.Errorf("to: %w", err)
	}
	return nil
}

// limits lists the edges at which a range cannot be widened. It overwrites the key.
func (r Range) limits(key settings.Key) (edges []string) {
	if r.Values != nil {
		return nil
	}
	below, above := math.Nextafter(r.From, math.Inf(-1)), math.Nextafter(r.To, math.Inf(1))
	if key.IsWhole() {
		below, above = r.From-1, r.To+1
	}
	if key.Set(format(key, below)) != nil {
		edges = append(edges, results.LowEdge)
	}
	if key.Set(format(key, above)) != nil {
		edges = append(edges, results.HighEdge)
	}
	return edges
}

// format writes a number as a value of a key. A list, such as hidden, keeps its length and has the number in every entry.
func format(key settings.Key, x float64) string {
	text := strconv.FormatFloat(x, 'f', -1, 64)
	if now := key.Value(); strings.HasPrefix(now, "[") {
		return "[" + text + strings.Repeat(", "+text, strings.Count(now, ",")) + "]"
	}
	return text
}

// resolution is the share of a range that a drawn number is rounded to, at worst. It keeps values short enough to type.
const resolution = 0.005

// pick returns the value that lies a share of the way through the range, and its exact place there.
// The place of one of Values is its index.
func (r Range) pick(key settings.Key, share float64) (value string, place float64) {
	if r.Values != nil {
		index := int(share * float64(len(r.Values)))
		return r.Values[index], float64(index)
	}
	x := r.Round(share, resolution)
	if key.IsWhole() {
		widened := results.Bounds{From: r.From - 0.5, To: r.To + 0.5, Scale: r.Scale} // so that each end is as likely as its neighbour
		x = min(max(math.Round(widened.At(share)), r.From), r.To)
	}
	return format(key, x), r.PlaceOf(x)
}

// shares returns a number in each n-th of [0, 1), in a random order. Over several keys that is a Latin hypercube.
// The numbers come from a hash, so that they depend on nothing but the arguments.
func shares(seed int, key string, n int) []float64 {
	uniform := func(purpose string, i int) float64 {
		sum := sha256.Sum256(fmt.Appendln(nil, seed, key, purpose, i))
		return float64(binary.BigEndian.Uint32(sum[:])) / (1 << 32)
	}
	type stratum struct{ order, share float64 }
	strata := make([]stratum, n)
	for i := range strata {
		strata[i] = stratum{uniform("order", i), (float64(i) + uniform("share", i)) / float64(n)}
	}
	slices.SortStableFunc(strata, func(a, b stratum) int { return cmp.Compare(a.order, b.order) })
	list := make([]float64, n)
	for i, s := range strata {
		list[i] = s.share
	}
	return list
}
