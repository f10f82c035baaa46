package algos

import (
	"slices"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/models"
)

// A stretch is some steps of many episodes, through which a gradient can be taken.
//
// Going forward it keeps each state. Going back it repeats one step at a time, with the same
// random numbers, and differentiates that. So its programs are no longer for more steps.
type stretch struct {
	steps     int
	objective objective
	vector    *envs.Vector
	tape      envs.Tape
	// policy gives actions that depend on params.
	policy func(obs envs.Observation) graph.Expr
	params []*graph.Buffer
	// firstOnly says that a step counts only if no episode has ended before it, in its place in the vector.
	firstOnly bool

	values  *graph.Buffer // [steps, episodes]: what each step gave to the objective
	counted *graph.Buffer // [steps, episodes]: 1 where that counts; nil unless firstOnly
	over    *graph.Buffer // [episodes]: 1 once an episode has ended; nil unless firstOnly

	// moved lists the entries of the state that depend on params and feed the values. Others, such as a price, need no gradient.
	moved []int
	// The gradient of the loss by values, by those entries after a step, and by params.
	byValues          *graph.Buffer
	byState, byParams []*graph.Buffer
}

// newStretch leaves the policy to be set.
func newStretch(m *graph.Module, env envs.Env, o objective, params []*graph.Buffer, episodes, steps int, firstOnly bool) *stretch {
	r := &stretch{steps: steps, objective: o, params: params, firstOnly: firstOnly}
	r.vector = envs.NewVector(m, "train", env, episodes, envs.Training)
	r.tape = envs.NewTape(m, "tape", r.vector, steps+1)
	r.values = m.Float("stretch.values", steps, episodes)
	if firstOnly {
		r.counted = m.Float("stretch.counted", steps, episodes)
		r.over = m.Float("stretch.over", episodes)
	}
	r.byValues = m.Float("gradient.values", steps, episodes)
	for _, p := range params {
		r.byParams = append(r.byParams, m.Float("gradient."+p.Name, p.Shape...))
	}
	return r
}

// forward plays the steps. A module declares it once, and before backward.
func (r *stretch) forward(s *graph.Steps) {
	if r.firstOnly {
		s.Block(func(b *graph.Block) { b.Set(r.over, 0) })
	}
	s.Loop(r.steps, func(t *graph.Buffer) {
		s.Block(func(b *graph.Block) {
			r.tape.Save(b, b.Get(t))
			step := r.vector.Step(b, r.policy(r.vector.Observe(b)))
			b.SetAt(r.values, b.Get(t), r.objective.value(step))
			if r.firstOnly {
				b.SetAt(r.counted, b.Get(t), b.Get(r.over).Not())
				b.Set(r.over, b.Get(r.over).Max(step.Ended()))
			}
		})
	})
	m, state := s.Module(), r.vector.State()
	for entry, moved := range m.Flow().Between(r.params, r.values, state) {
		if moved {
			r.moved = append(r.moved, entry)
			r.byState = append(r.byState, m.Float("gradient."+state[entry].Name, state[entry].Shape...))
		}
	}
}

// countedValues returns the values of the latest steps, with 0 for those that do not count.
func (r *stretch) countedValues(b *graph.Block) graph.Expr {
	if r.firstOnly {
		return b.Get(r.counted).Select(b.Get(r.values), 0)
	}
	return b.Get(r.values)
}

// backward fills byParams with the gradient of a loss, which is a function of the counted
// values. It leaves the vector where forward did. No gradient passes the end of an episode,
// since the next one's first state does not depend on the last one's.
func (r *stretch) backward(s *graph.Steps, loss func(values graph.Expr) graph.Expr) {
	s.Block(func(b *graph.Block) {
		r.tape.Save(b, r.steps)
		b.Set(r.byValues, b.Grad(loss(r.countedValues(b)), b.Get(r.values))[0])
		for _, gradient := range slices.Concat(r.byState, r.byParams) {
			b.Set(gradient, 0)
		}
	})
	s.Reverse(r.steps, func(t *graph.Buffer) {
		s.Block(func(b *graph.Block) { r.tape.Restore(b, b.Get(t)) })
		s.Block(func(b *graph.Block) { r.stepBack(b, b.Get(t)) })
	})
	s.Block(func(b *graph.Block) { r.tape.Restore(b, r.steps) })
}

// stepBack applies the chain rule to one step, which reaches the loss by its value and by its next state.
func (r *stretch) stepBack(b *graph.Block, t graph.Expr) {
	b.Redraw()
	step, next := r.vector.Try(b, r.policy(r.vector.Observe(b)))
	loss := r.objective.value(step).Mul(b.Get(r.byValues).At(t)).Sum()
	var state []graph.Expr
	for i, entry := range r.moved {
		loss = loss.Add(next[entry].Mul(b.Get(r.byState[i])).Sum())
		state = append(state, b.Get(r.vector.State()[entry]))
	}

	gradients := b.GradOrZero(loss, slices.Concat(state, models.Read(b, r.params))...)
	for i, buffer := range r.byState {
		b.Set(buffer, gradients[i].Flush())
	}
	for i, buffer := range r.byParams {
		b.Set(buffer, b.Get(buffer).Add(gradients[len(state)+i]))
	}
}
