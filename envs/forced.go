package envs

import (
	"github.com/shoal-rl/shoal/figure"
	"github.com/shoal-rl/shoal/graph"
)

// Forced returns the environment in which a picture's paths are played: env itself, unless it has a Force.
func (p Picture) Forced(env Env) Env {
	if p.Force == nil {
		return env
	}
	return forced{env, p.Force}
}

type forced struct {
	Env
	force func(step, action graph.Expr) graph.Expr
}

func (f forced) Step(s State, action graph.Expr, n Noise) Transition {
	return f.Env.Step(s, f.force(n.(noise).vector.Clock(action.Block()), action), n)
}

// A ForcedMove is a picture of a game in which the first seat is made to deviate for one step, and then
// plays as it likes. Rivals that punish answer the move and later relent. Those that have not learnt ignore it.
type ForcedMove struct {
	Title, Caption string
	// Move returns the first seat's action, given what all seats have chosen. Both have a row for each episode.
	Move func(chosen graph.Expr) graph.Expr
	// Series are drawn one above the other.
	Series []Series
	// Levels are drawn across each series.
	Levels figure.Marks
}

// A Series is an entry of Step's Info, with the label of its axis.
type Series struct{ Of, Label string }

// The steps of a forced move's picture.
const (
	forcedStep  = 100 // by when play has found its course
	stepsBefore = 4
	stepsAfter  = 20
)

// Picture returns it for [Spec.Pictures].
func (f ForcedMove) Picture() Picture {
	return Picture{Title: f.Title, Caption: f.Caption, Paths: 1, Steps: forcedStep + stepsAfter + 1, Force: f.force, OfPaths: f.draw}
}

func (f ForcedMove) force(step, chosen graph.Expr) graph.Expr {
	move := f.Move(chosen)
	deviation := graph.Concat(1, move, chosen.Slice(1, move.Dim(1), chosen.Dim(1)))
	return step.Eq(forcedStep).Select(deviation, chosen)
}

func (f ForcedMove) draw(paths []Path) figure.Figure {
	var steps []float32
	for step := -stepsBefore; step <= stepsAfter; step++ {
		steps = append(steps, float32(step))
	}
	path := paths[0].Slice(forcedStep-stepsBefore, forcedStep+stepsAfter+1)
	drawn := figure.Figure{X: "steps after the forced move"}
	for _, series := range f.Series {
		pane := figure.Pane{Y: series.Label, Lines: []figure.Line{{X: steps, Y: path.Info[series.Of]}}}
		for _, level := range f.Levels {
			at := float32(level.At)
			pane.Lines = append(pane.Lines, figure.Line{
				Label: level.Label, Style: figure.Reference, X: []float32{-stepsBefore, stepsAfter}, Y: []float32{at, at},
			})
		}
		drawn.Panes = append(drawn.Panes, pane)
	}
	return drawn
}
