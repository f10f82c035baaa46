package algos

import (
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

// forbidden is the value, or the logit, of an illegal action. It is finite, so that
// its probability of 0 times its logarithm is 0.
const forbidden = -1e30

// masked gives illegal actions a value that no maximum or softmax can choose.
func masked(spec envs.Spec, obs envs.Observation, values graph.Expr) graph.Expr {
	if spec.Legal == nil {
		return values
	}
	return spec.Legal(obs).Select(values, forbidden)
}

// epsilonGreedy picks each row's best action, or with probability epsilon any legal one.
func epsilonGreedy(spec envs.Spec, values, epsilon graph.Expr, draw graph.Draw) graph.Expr {
	rows, actions := values.Dim(0), values.Dim(1)
	// One draw makes both choices: given that it is below epsilon, it is uniform there.
	u := draw.Uniform(rows)
	random := u.Mul(u.Block().Float(float64(actions)).Div(epsilon)).Min(actions - 1).Int()
	if spec.Legal != nil {
		random = envs.Among(values.Gt(forbidden), u.Div(epsilon))
	}
	return u.Lt(epsilon).Select(random, values.Argmax())
}

// explored is 1 where an action is worth less than its row's best.
func explored(values, action graph.Expr) graph.Expr { return values.Pick(action).Lt(values.MaxLast()) }

// ramp moves in a line from start to end over a span of the clock, and then stays.
func ramp(name string, clock graph.Expr, start, end float64, span int) graph.Expr {
	b := clock.Block()
	if span == 0 || start == end {
		return b.Input(name, end)
	}
	done := clock.Float().Div(b.Input(name+" span", float64(span))).Min(1)
	return done.Mul(b.Input(name+" change", end-start)).Add(b.Input(name, start))
}
