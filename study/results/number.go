package results

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
)

// A Number is a float that may be missing. JSON has null for NaN and the infinities.
type Number float64

// Known reports whether the number is finite.
func (n Number) Known() bool { return !math.IsNaN(float64(n)) && !math.IsInf(float64(n), 0) }

// Large is the size from which on [Number.Fixed] groups the digits.
const Large = 10_000

// Fixed writes the number for people. What rounds to zero has no sign. What is
// large has the seven digits of a float32, and what is huge has an exponent.
func (n Number) Fixed(decimals int) string {
	size := math.Abs(float64(n))
	if size >= 1e10 {
		return strconv.FormatFloat(float64(n), 'e', 2, 64)
	}
	if size >= Large {
		decimals = max(0, min(decimals, 6-int(math.Log10(size))))
		return humanize.FormatFloat("#,###."+strings.Repeat("#", decimals), float64(n))
	}
	text := strconv.FormatFloat(float64(n), 'f', decimals, 64)
	if strings.Trim(text, "-0.") == "" {
		return strings.TrimPrefix(text, "-")
	}
	return text
}

// MarshalJSON implements [json.Marshaler].
func (n Number) MarshalJSON() ([]byte, error) {
	if !n.Known() {
		return []byte("null"), nil
	}
	return json.Marshal(float64(n))
}

// UnmarshalJSON implements [json.Unmarshaler].
func (n *Number) UnmarshalJSON(text []byte) error {
	*n = Number(math.NaN()) // which null leaves as it is
	return json.Unmarshal(text, (*float64)(n))
}

// Missing returns n values that are all NaN.
func Missing(n int) []float64 { return slices.Repeat([]float64{math.NaN()}, n) }

// Round keeps the digits of x that float32 arithmetic can vouch for. Values that
// went through it are the same after saving and reading.
func Round(x float64) float64 {
	rounded := float64(float32(x))
	if !Number(rounded).Known() {
		return math.NaN()
	}
	return rounded + 0 // which turns −0 into 0
}
