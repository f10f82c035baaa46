package evaluation

import (
	"fmt"
	"maps"
	"slices"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/figure"
	"github.com/shoal-rl/shoal/internal/panics"
)

// DrawPolicy draws a picture OfPolicy. A panic or a malformed figure is an error.
func DrawPolicy(picture envs.Picture, q envs.Query) (figure.Figure, error) {
	return draw(func() figure.Figure { return picture.OfPolicy(q) })
}

// DrawPaths draws a picture OfPaths from its part of a recording. A panic or a malformed figure is an error.
func DrawPaths(picture envs.Picture, recorded []envs.Path) (figure.Figure, error) {
	var paths []envs.Path
	for _, path := range recorded[:picture.Paths] {
		paths = append(paths, path.First(picture.Steps))
	}
	f, err := draw(func() figure.Figure { return picture.OfPaths(paths) })
	if err != nil {
		// The usual cause is a name that a path lacks, which gives no values.
		names := func(series map[string][]float32) []string { return slices.Sorted(maps.Keys(series)) }
		p := paths[0]
		err = fmt.Errorf("%w; a path has the Obs %q, the Action %q and the Info %q", err, names(p.Obs), names(p.Action), names(p.Info))
	}
	return f, err
}

func draw(picture func() figure.Figure) (f figure.Figure, err error) {
	err = panics.Catch(func() error {
		f = picture()
		return figure.Check(f)
	})
	return f, err
}
