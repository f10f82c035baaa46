package results

import (
	"encoding/json"
	"math"
	"strconv"
	"strings"
)

// A Number is a float that may be missing. JSON has null for NaN and the infinities.
type Number float64

// Known reports whether the number is finite.
func (n Number) Known() bool { return !math.IsNaN(float64(n)) && !math.IsInf(float64(n), 0) }

// Fixed writes the number for people. What rounds to zero has no sign, and what is huge has an exponent.
func (n Number) Fixed(decimals int) string {
	if math.Abs(float64(n)) >= 1e7 {
		return strconv.FormatFloat(float64(n), 'e', 2, 64)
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

// Missing returns n figures that are all NaN.
func Missing(n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = math.NaN()
	}
	return values
}

// Round keeps the digits of x that float32 arithmetic can vouch for. Figures that
// went through it are the same after saving and reading.
func Round(x float64) float64 {
	if rounded := float64(float32(x)); !Number(rounded).Known() {
		return math.NaN()
	} else if rounded != 0 {
		return rounded
	}
	return 0 // never −0
}
