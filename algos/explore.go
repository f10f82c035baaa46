package algos

import "github.com/shoal-rl/shoal/graph"

// epsilonGreedy picks each row's best action, or with probability epsilon any.
func epsilonGreedy(values, epsilon graph.Expr, draw graph.Draw) graph.Expr {
	rows, actions := values.Dim(0), values.Dim(1)
	// One draw makes both choices: given that it is below epsilon, it is uniform there.
	u := draw.Uniform(rows)
	random := u.Mul(u.Block().Float(float64(actions)).Div(epsilon)).Min(actions - 1).Int()
	return u.Lt(epsilon).Select(random, values.Argmax())
}

// explored is 1 where an action is worth less than its row's best.
func explored(values, action graph.Expr) graph.Expr { return values.Pick(action).Lt(values.MaxLast()) }

// ramp moves in a line from start to end over a span of the clock, and then stays.
func ramp(clock graph.Expr, start, end float64, span int) graph.Expr {
	if span == 0 || start == end {
		return clock.Block().Float(end)
	}
	return clock.Float().Div(span).Min(1).Mul(end - start).Add(start)
}
