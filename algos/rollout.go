package algos

import (
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/models"
)

// A rollout is a stretch of an actor-critic's own experience, with the advantage
// of every action in it.
type rollout struct {
	spec    envs.Spec
	encoder Encoder
	net     models.ActorCritic
	world   *envs.Vector
	payoff  *payoff
	horizon int

	steps      memory
	advantages *graph.Buffer // [horizon, episodes]
	// The value and the advantage of the following step, during the backward scan.
	laterValue, laterAdvantage *graph.Buffer
}

func newRollout(m *graph.Module, env envs.Env, encoder Encoder, net models.ActorCritic, payoff *payoff, horizon, episodes int) *rollout {
	spec := env.Spec()
	return &rollout{
		spec: spec, encoder: encoder, net: net, payoff: payoff, horizon: horizon,
		world:          envs.NewVector(m, "train", env, episodes, envs.Training),
		steps:          newMemory(m, "rollout", horizon, episodes, new(experience).record(spec)),
		advantages:     m.Float("rollout.advantages", horizon, episodes),
		laterValue:     m.Float("rollout.later-value", episodes),
		laterAdvantage: m.Float("rollout.later-advantage", episodes),
	}
}

type experience struct {
	seen                        envs.Observation
	action, logp, value, reward graph.Expr
	// Where the episode ended, finalValue is the worth of what it ended in.
	ended, finalValue graph.Expr
	advantage         graph.Expr // stored apart, since it is known last
}

func (e *experience) record(spec envs.Spec) record {
	r := record{&e.action, &e.logp, &e.value, &e.reward}.observation(&e.seen, spec)
	if spec.Ends() {
		r = append(r, &e.ended, &e.finalValue)
	}
	return r
}

func (r *rollout) value(seen envs.Observation) graph.Expr { return r.net.Value(r.encoder.Inputs(seen)) }

// collect samples actions from the policy for the whole horizon.
func (r *rollout) collect(s *graph.Steps) {
	s.Loop(r.horizon, func(t *graph.Buffer) {
		s.Block(func(b *graph.Block) {
			seen := r.world.Observe(b)
			logp := r.net.LogPolicy(r.encoder.Inputs(seen))
			action := b.Random("action", r.world.Clock(b)).Categorical(logp.Exp())
			step := r.world.Step(b, action)
			r.payoff.observe(step.Reward)

			e := experience{
				seen: seen, action: action.Float(), logp: logp.Pick(action), value: r.value(seen), reward: step.Reward,
				ended: step.Ended(), finalValue: b.Zeros(action.Size()),
			}
			// After a real ending nothing is left to earn. A time limit only stops
			// the watching, so the critic stands in for the rest.
			if r.spec.Limit > 0 {
				e.finalValue = step.Truncated.Select(r.value(step.Next), 0)
			}
			r.steps.write(b.Get(t), e.record(r.spec))
		})
	})
}

// estimate computes generalised advantage estimates (Schulman et al., 2016):
//
//	δₜ = rₜ + γV(sₜ₊₁) − V(sₜ)
//	Aₜ = δₜ + γλAₜ₊₁
//
// Neither looks across the end of an episode.
func (r *rollout) estimate(s *graph.Steps, gamma, lambda float64) {
	s.Block(func(b *graph.Block) {
		b.Set(r.laterValue, r.value(r.world.Observe(b)))
		b.Set(r.laterAdvantage, 0)
	})
	s.Reverse(r.horizon, func(t *graph.Buffer) {
		s.Block(func(b *graph.Block) {
			var e experience
			r.steps.read(b.Get(t), e.record(r.spec))
			laterValue, laterAdvantage := b.Get(r.laterValue), b.Get(r.laterAdvantage)
			if r.spec.Ends() {
				laterValue, laterAdvantage = e.ended.Select(e.finalValue, laterValue), e.ended.Select(0, laterAdvantage)
			}
			delta := r.payoff.of(e.reward).Add(laterValue.Mul(gamma)).Sub(e.value)
			advantage := delta.Add(laterAdvantage.Mul(gamma * lambda))

			b.SetAt(r.advantages, b.Get(t), advantage)
			b.Set(r.laterValue, e.value)
			b.Set(r.laterAdvantage, advantage)
		})
	})
}

// gather returns the given transitions, which count from 0 to horizon × episodes.
func (r *rollout) gather(transitions graph.Expr) experience {
	var e experience
	r.steps.gather(transitions, e.record(r.spec))
	e.advantage = transitions.Block().Get(r.advantages).Reshape(-1).At(transitions)
	return e
}

// sample returns transitions from all through the rollout, for metrics.
func (r *rollout) sample(b *graph.Block) experience {
	size := r.advantages.Size()
	rows := min(size, measuredRows)
	return r.gather(b.Iota(rows).Float().Mul(float64(size) / float64(rows)).Int())
}

// measure compares the networks, as the updates left them, with the latest rollout.
func (r *rollout) measure(b *graph.Block) []Metric {
	old := r.sample(b)
	logp := r.net.LogPolicy(r.encoder.Inputs(old.seen))
	// This estimate of the KL divergence is unbiased, and never negative.
	logRatio := logp.Pick(old.action.Int()).Sub(old.logp)
	return r.payoff.measure(b,
		Metric{"value_loss", r.value(old.seen).Sub(old.advantage.Add(old.value)).Square().Mean()},
		Metric{"entropy", entropy(logp).Mean()},
		Metric{"kl", logRatio.Expm1().Sub(logRatio).Mean()},
	)
}

// entropy is that of each row of log-probabilities.
func entropy(logp graph.Expr) graph.Expr { return logp.Exp().Mul(logp).Sum(-1).Neg() }
