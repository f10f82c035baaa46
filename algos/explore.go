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
