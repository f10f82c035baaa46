package results

import (
	"math"
	"strconv"
)

// The scales of a range, beside uniform.
const (
	LogScale           = "log"
	LogComplementScale = "log-complement" // the logarithm of 1 − value
)

// Bounds are a range of numbers that a search draws from.
type Bounds struct {
	From  float64 `json:"from" key:"from" range:"[-1e12, 1e12]" help:"The lowest value."`
	To    float64 `json:"to" key:"to" range:"[-1e12, 1e12]" help:"The highest value."`
	Scale string  `json:"scale,omitempty" key:"scale" default:"uniform" oneof:"uniform log log-complement" help:"What is spread evenly: the value, its logarithm, or the logarithm of 1 − value, which suits gamma."`
}

// stretch maps a value to the line on which the scale spreads values evenly.
func (b Bounds) stretch(x float64) float64 {
	switch b.Scale {
	case LogScale:
		return math.Log(x)
	case LogComplementScale:
		return -math.Log(1 - x)
	}
	return x
}

// At returns the number that lies a share of the way through the range.
func (b Bounds) At(share float64) float64 {
	x := b.stretch(b.From) + share*(b.stretch(b.To)-b.stretch(b.From))
	switch b.Scale {
	case LogScale:
		return math.Exp(x)
	case LogComplementScale:
		return 1 - math.Exp(-x)
	}
	return x
}

// PlaceOf is the inverse of [Bounds.At].
func (b Bounds) PlaceOf(x float64) float64 {
	return (b.stretch(x) - b.stretch(b.From)) / (b.stretch(b.To) - b.stretch(b.From))
}

// Round is [Bounds.At] with the fewest decimals that resolve a given share of the range. It stays within the range.
func (b Bounds) Round(share, resolution float64) float64 {
	decimals := math.Ceil(-math.Log10(b.At(share+resolution) - b.At(share)))
	text := strconv.FormatFloat(b.At(share), 'f', int(min(max(decimals, 0), 300)), 64)
	x, _ := strconv.ParseFloat(text, 64) // a number, so it parses
	return min(max(x, b.From), b.To)
}
