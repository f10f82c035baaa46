package models

import (
	"slices"

	"github.com/shoal-rl/shoal/graph"
)

// A QNetwork values each action, and keeps an older copy of itself for targets.
type QNetwork struct {
	Online, Target Network
}

// NewQNetwork declares the networks q and q-target, by a function that declares one.
func NewQNetwork(m *graph.Module, declare func(m *graph.Module, name string) Network) QNetwork {
	return QNetwork{declare(m, "q"), declare(m, "q-target")}
}

// Initialise draws the online weights, and copies them to the target.
func (q QNetwork) Initialise(s *graph.Steps) {
	q.Online.Initialise(s, 1)
	s.Block(func(b *graph.Block) { q.Refresh(b.Float(1), Read(b, q.Online.Params())) })
}

// Refresh sets the target's parameters to the given ones, if the scalar due is not 0.
func (q QNetwork) Refresh(due graph.Expr, params []graph.Expr) { Copy(due, q.Target.Params(), params) }

// An ActorCritic gives the outputs that a policy's [Distribution] is made from, and a state's value.
// If Critic is nil, every state is worth 0.
type ActorCritic struct {
	Actor, Critic Network
}

// NewActorCritic declares the networks actor and critic. If they share a trunk, the
// hidden layers are among the actor's parameters, and the critic has just its last
// layer. Equal nodes of a block merge, so the trunk is computed once for both.
func NewActorCritic(m *graph.Module, a Architecture, inputs Inputs, outputs int, shareTrunk bool) ActorCritic {
	actor := a.declare(m, "actor", inputs, outputs)
	if shareTrunk {
		return ActorCritic{actor, actor.head(m, "critic", 1)}
	}
	return ActorCritic{actor, a.New(m, "critic", inputs, 1)}
}

// Initialise draws the weights. The actor's last layer starts small, so that the
// first policy is nearly uniform.
func (ac ActorCritic) Initialise(s *graph.Steps) {
	ac.Actor.Initialise(s, 0.01)
	if ac.Critic != nil {
		ac.Critic.Initialise(s, 1)
	}
}

// Value is one number for each row.
func (ac ActorCritic) Value(x graph.Expr, dropout Dropout) graph.Expr {
	if ac.Critic == nil {
		return x.Block().Zeros(x.Dim(0))
	}
	return ac.Critic.Train(x, dropout).Reshape(x.Dim(0))
}

// Params lists the actor's parameters and then the critic's.
func (ac ActorCritic) Params() []*graph.Buffer {
	if ac.Critic == nil {
		return ac.Actor.Params()
	}
	return slices.Concat(ac.Actor.Params(), ac.Critic.Params())
}

// Copy sets the buffers to the values, if the scalar due is not 0.
func Copy(due graph.Expr, buffers []*graph.Buffer, values []graph.Expr) {
	b := due.Block()
	for i, buffer := range buffers {
		b.Set(buffer, due.Select(values[i], b.Get(buffer)))
	}
}

// Read returns the contents of the buffers.
func Read(b *graph.Block, buffers []*graph.Buffer) []graph.Expr {
	values := make([]graph.Expr, len(buffers))
	for i, buffer := range buffers {
		values[i] = b.Get(buffer)
	}
	return values
}
