package figure

import "slices"

// AddMean gives each pane of the first figure one more line: the mean over the figures of that pane's first line. The
// figures have passed [Check]. A pane is left as it is unless that line is the agent's, with the same X in all.
func AddMean(figures []Figure, label string) {
	if len(figures) < 2 {
		return
	}
	for i := range figures[0].Panes {
		if mean, ok := meanLine(figures, i); ok {
			mean.Label = label
			figures[0].Panes[i].Lines = append(slices.Clip(figures[0].Panes[i].Lines), mean)
		}
	}
}

func meanLine(figures []Figure, pane int) (mean Line, ok bool) {
	for i, f := range figures {
		lines := f.Panes[pane].Lines
		if len(lines) == 0 || lines[0].Style != "" {
			return mean, false
		}
		if i == 0 {
			mean = Line{X: lines[0].X, Y: make(Values, len(lines[0].Y))}
		}
		if !slices.Equal(lines[0].X, mean.X) {
			return mean, false
		}
		for point, y := range lines[0].Y {
			mean.Y[point] += y / float32(len(figures))
		}
	}
	return mean, true
}
