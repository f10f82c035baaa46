package models

import "github.com/shoal-rl/shoal/graph"

// A Distribution is a policy's distribution of actions for each row of a batch. It is
// made from a network's outputs, of the shape [rows, outputs], and passes gradients to them.
type Distribution interface {
	// Sample draws an action for each row. A real action passes gradients to the outputs.
	Sample(draw graph.Draw) graph.Expr
	// LogProb is the logarithm of the probability, or the density, of each row's action.
	LogProb(sample graph.Expr) graph.Expr
	// Entropy is that of each row, in nats.
	Entropy() graph.Expr
	// Mode is the action that each row takes when it does not explore.
	Mode() graph.Expr
	// KL is each row's divergence KL(this ‖ other). The other is of the same type.
	KL(other Distribution) graph.Expr
	// Fisher multiplies each row of v, which has the shape of the outputs, by that row's
	// Fisher matrix: the second derivative of KL by the other's outputs, where the two are equal.
	Fisher(v graph.Expr) graph.Expr
}

// sameType returns other as the type of this. If it has another, the block fails.
func sameType[D Distribution](b *graph.Block, this D, other Distribution) D {
	same, ok := other.(D)
	if !ok {
		b.Failf("a %T has no KL divergence from a %T", this, other)
	}
	return same
}
