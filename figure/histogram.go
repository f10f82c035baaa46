package figure

import (
	"math"
	"slices"
)

// Histogram gives the percentage of the finite values in each bin. Bins have the given width, so that those of
// all agents line up, unless that would take too many. The outer thousandths count towards the bins at the ends.
func Histogram(values []float64, width float64) Line {
	const maxBins = 120
	bars := Line{Style: Bars}
	sorted := slices.DeleteFunc(slices.Sorted(slices.Values(values)), func(x float64) bool { return !finite(x) })
	if len(sorted) == 0 {
		return bars
	}
	outliers := len(sorted) / 1000
	low, high := sorted[outliers], sorted[len(sorted)-1-outliers]
	width = max(width, (high-low)/maxBins)
	low = width * math.Floor(low/width)
	for i := range max(2, int((high-low)/width)+1) {
		bars.X = append(bars.X, float32(low+(float64(i)+0.5)*width))
	}
	bars.Y = make([]float32, len(bars.X))
	for _, x := range sorted {
		bars.Y[int(min(max((x-low)/width, 0), float64(len(bars.Y)-1)))] += 100 / float32(len(sorted))
	}
	return bars
}
