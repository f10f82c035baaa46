package history

import "math"

// trailingSums has, at each bar, the sum of a value over the latest bars up to it: so many, or all that
// there are. Nothing is subtracted, so one huge value leaves no trace once it has left the window.
func trailingSums(bars, window int, value func(bar int) float64) []float64 {
	sums := make([]float64, bars)
	tails := make([]float64, window+1) // of the stretch before, from each of its bars to its end
	for start := 0; start < bars; start += window {
		head := 0.0
		for bar := start; bar < min(start+window, bars); bar++ {
			head += value(bar)
			sums[bar] = tails[bar-start+1] + head
		}
		for i := min(window, bars-start) - 1; i >= 0; i-- {
			tails[i] = tails[i+1] + value(start+i)
		}
	}
	return sums
}

// trailingSizes has the root mean square of the latest moves, each being that into its bar.
func trailingSizes(moves []float64, window int) []float64 {
	sizes := trailingSums(len(moves), window, func(bar int) float64 { return moves[bar] * moves[bar] })
	for bar, squares := range sizes {
		sizes[bar] = math.Sqrt(squares / float64(max(1, min(bar, window))))
	}
	return sizes
}

// over divides, and gives 0 for a price that has not moved.
func over(x, size float64) float64 {
	if size == 0 {
		return 0
	}
	return x / size
}

// moments are the trailing sums from which two series' means, variances and covariance follow.
// Each series is taken less its first value, so that a high level costs no digits.
type moments struct {
	y, x                  []float64
	window                int
	sy, sx, syy, sxx, sxy []float64
}

// trailingMoments takes a nil x for one that is always 0.
func trailingMoments(y, x []float64, window int) moments {
	m := moments{y: y, x: x, window: window}
	sums := func(value func(bar int) float64) []float64 { return trailingSums(len(y), window, value) }
	m.sy = sums(func(bar int) float64 { return y[bar] - y[0] })
	m.syy = sums(func(bar int) float64 { return (y[bar] - y[0]) * (y[bar] - y[0]) })
	if x != nil {
		m.sx = sums(func(bar int) float64 { return x[bar] - x[0] })
		m.sxx = sums(func(bar int) float64 { return (x[bar] - x[0]) * (x[bar] - x[0]) })
		m.sxy = sums(func(bar int) float64 { return (x[bar] - x[0]) * (y[bar] - y[0]) })
	}
	return m
}

// Rounding is the share of a mean square below which a variance counts as 0.
const Rounding = 1e-13

// slope is that of y on x at a bar, by least squares. It is 0 if x has not moved.
func (m moments) slope(bar int) float64 {
	n := float64(min(bar+1, m.window))
	variation := m.sxx[bar] - m.sx[bar]*m.sx[bar]/n
	if variation <= Rounding*m.sxx[bar] {
		return 0
	}
	return (m.sxy[bar] - m.sx[bar]*m.sy[bar]/n) / variation
}

// zScore is that of y − ratio·x at a bar. It is 0 if that has not moved.
func (m moments) zScore(bar int, ratio float64) float64 {
	n := float64(min(bar+1, m.window))
	latest, sum, squares, size := m.y[bar]-m.y[0], m.sy[bar], m.syy[bar], m.syy[bar]
	if m.x != nil {
		latest -= ratio * (m.x[bar] - m.x[0])
		sum -= ratio * m.sx[bar]
		size += ratio * ratio * m.sxx[bar]
		squares = size - 2*ratio*m.sxy[bar]
	}
	variation := squares - sum*sum/n
	if variation <= Rounding*size {
		return 0
	}
	return (latest - sum/n) / math.Sqrt(variation/n)
}
