package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// JumpSize is the number of typical moves beyond which a move is a jump.
const JumpSize = 6

// Jumps marks the moves of a price that are far larger than those around them, such as
// splits, bad ticks and crashes. A typical move is the standard deviation that the median
// size of about a hundred neighbours implies. Bars with no move have no say in it.
func Jumps(moves []float64) []bool {
	const (
		neighbours = 100
		medianSize = 0.6745 // of a standard normal number
	)
	jumps := make([]bool, len(moves))
	groups := max(1, len(moves)/neighbours)
	for group := range groups {
		from := group * len(moves) / groups
		to := (group + 1) * len(moves) / groups
		var sizes []float64
		for _, move := range moves[from:to] {
			if move != 0 {
				sizes = append(sizes, math.Abs(move))
			}
		}
		typical := NewSample(sizes).Quantile(0.5) / medianSize
		for bar := from; bar < to; bar++ {
			jumps[bar] = math.Abs(moves[bar]) > JumpSize*typical
		}
	}
	return jumps
}

// Fences returns the bounds beyond which a value is an outlier. They lie three times the range
// of the middle 80% outside that range, which is 9 standard deviations from the mean of normal
// numbers. The median counts only once, so the events of a signal that is mostly 0 are no outliers.
func Fences(values []float64) (low, high float64) {
	const reach = 3
	sample := NewSample(values)
	median := sample.Quantile(0.5)
	others := slices.DeleteFunc(sample.sorted, func(x float64) bool { return x == median })
	middle, _ := slices.BinarySearch(others, median)
	sample.sorted = slices.Insert(others, middle, median)
	low = min(sample.Quantile(0.1), median)
	high = max(sample.Quantile(0.9), median)
	return low - reach*(high-low), high + reach*(high-low)
}

// Inliers returns the values that lie within their [Fences], in their order.
func Inliers(values []float64) []float64 {
	low, high := Fences(values)
	return slices.DeleteFunc(slices.Clone(values), func(x float64) bool { return x < low || x > high })
}

// Moves returns each value less the one before it, and so has one fewer.
func Moves(values []float64) []float64 {
	return floats.SubTo(make([]float64, len(values)-1), values[1:], values[:len(values)-1])
}
