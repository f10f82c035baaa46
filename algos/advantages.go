package algos

import (
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

// A cutoff says whether a time limit ended the episode at a step, and what the step led to.
type cutoff struct {
	truncated graph.Expr
	next      envs.Observation
}

func (c *cutoff) record(spec envs.Spec) record {
	return record{}.with(&c.truncated).observation(&c.next, spec)
}

// finalValue is what an episode that ends at a step would still have earned. After a real ending
// that is nothing. A time limit only stops the watching, so the critic stands in for the rest.
func (r *rollout) finalValue(c cutoff) graph.Expr { return c.truncated.Select(r.value(c.next), 0) }

const (
	// fewEnvs are too few rows to be worth a pass through the critic at each step.
	fewEnvs = 8
	// valuedRows is about how many steps the critic then takes at once.
	valuedRows = 512
)

// valuesLater reports whether the critic waits until the rollout has been collected.
// A critic on the actor's trunk does not wait, since it costs next to nothing while that is computed.
func (r *rollout) valuesLater() bool {
	return r.Envs <= fewEnvs && r.net.Critic != nil && !r.SharedTrunk
}

// valueAll fills in the values of a collected rollout.
func (r *rollout) valueAll(s *graph.Steps) {
	parts := (r.size() + valuedRows - 1) / valuedRows
	rows := (r.size() + parts - 1) / parts
	s.Loop(parts, func(part *graph.Buffer) {
		s.Block(func(b *graph.Block) {
			transitions := b.Iota(rows).Add(b.Get(part).Mul(rows)).Min(r.size() - 1)
			var e experience
			r.steps.gather(transitions, e.record(r.spec, r.drops))
			e.value = r.value(e.obs)
			changed := record{}.with(&e.value)
			if r.spec.Limit > 0 {
				var c cutoff
				r.cutoffs.gather(transitions, c.record(r.spec))
				e.finalValue = r.finalValue(c)
				changed = changed.with(&e.finalValue)
			}
			r.steps.rewrite(transitions, e.record(r.spec, r.drops), changed)
		})
	})
}

// estimateAdvantages computes generalised advantage estimates (Schulman et al., 2016):
//
//	δₜ = rₜ + γV(sₜ₊₁) − V(sₜ)
//	Aₜ = δₜ + γλAₜ₊₁
//
// Neither looks across the end of an episode.
func (r *rollout) estimateAdvantages(s *graph.Steps) {
	if r.valuesLater() {
		r.valueAll(s)
	}
	s.Block(func(b *graph.Block) {
		b.Set(r.laterValue, r.value(r.vector.Observe(b)))
		b.Set(r.laterAdvantage, 0)
	})
	s.Reverse(r.Horizon, func(t *graph.Buffer) {
		s.Block(func(b *graph.Block) {
			var e experience
			r.steps.read(b.Get(t), e.record(r.spec, r.drops))
			laterValue, laterAdvantage := b.Get(r.laterValue), b.Get(r.laterAdvantage)
			if r.spec.Ends() {
				laterValue = e.ended.Select(e.finalValue, laterValue)
				laterAdvantage = e.ended.Select(0, laterAdvantage)
			}
			gamma := r.spec.Discount(r.Gamma)
			delta := r.shaper.of(e.reward).Add(laterValue.Mul(graph.Input("gamma", gamma))).Sub(e.value)
			advantage := delta.Add(laterAdvantage.Mul(graph.Input("gamma lambda", gamma*r.Lambda)))

			b.SetAt(r.advantages, b.Get(t), advantage)
			b.Set(r.laterValue, e.value)
			b.Set(r.laterAdvantage, advantage)
		})
	})
	if r.popArt != nil {
		s.Block(func(b *graph.Block) {
			e := r.all(b)
			r.popArt.Follow(e.lambdaReturn(), e.advantage)
		})
	}
}
