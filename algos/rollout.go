package algos

import (
	"fmt"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/models"
)

// Rollouts holds the keys of a learner that collects its own policy's experience,
// learns from it, and throws it away.
type Rollouts struct {
	Steps       int     `key:"steps" default:"2000000" range:"[1, 2e9]" unit:"steps" help:"Environment steps for each seed, over all its environments; rounded to a multiple of envs × horizon."`
	Envs        int     `key:"envs" default:"64" range:"[1, 65536]" help:"Environments that step side by side."`
	Horizon     int     `key:"horizon" default:"32" range:"[1, 65536]" unit:"steps" help:"Length of each environment's rollout."`
	Gamma       float64 `key:"gamma" default:"0.98" range:"[0, 1]" help:"Discount for each step."`
	Lambda      float64 `key:"lambda" default:"0.7" range:"[0, 1]" help:"Reach of the advantage estimate: 0 is one step, and 1 the rest of the rollout."`
	Entropy     float64 `key:"entropy" default:"0.01" range:"[0, 100]" help:"Weight of the policy's entropy in the objective."`
	RiskEntropy float64 `key:"risk_entropy" default:"0.3" range:"[0, 100]" help:"Further weight of the entropy while the reward is averse to risk, which falls to 0 over the first half of the run. It keeps the safe action, such as not trading, among the choices."`

	Critic
	RealActions
}

// Critic holds the keys of a learnt value of states.
type Critic struct {
	SharedTrunk bool `key:"shared_trunk" default:"false" help:"Let the critic be one more output of the actor's hidden layers, and not a network of its own."`
}

// maxRollout is the most values that a rollout stores.
const maxRollout = 1 << 27

func (r Rollouts) size() int       { return r.Envs * r.Horizon }
func (r Rollouts) iterations() int { return iterations(r.Steps, r.size()) }

// checkRollout is for a learner that splits each rollout into minibatches.
func (r Rollouts) checkRollout(spec envs.Spec, minibatches int) error {
	values := new(experience).record(spec, true).size()
	if r.size() > maxRollout/values {
		return fmt.Errorf("horizon: envs × horizon is %d, and each step keeps %d numbers; allowed: up to %d steps, or 2²⁷ numbers, "+
			"so lower envs or horizon",
			r.size(), values, maxRollout/values)
	}
	if r.size()%minibatches != 0 {
		return fmt.Errorf("minibatches: %d does not split a rollout evenly; allowed: a divisor of envs × horizon (%d)",
			minibatches, r.size())
	}
	return nil
}

// A rollout is a stretch of an actor-critic's own experience, with the advantage
// of every action in it.
type rollout struct {
	Rollouts
	spec    envs.Spec
	encoder Encoder
	head    head
	net     models.ActorCritic
	popArt  *models.PopArt // nil for discrete actions, where the critic learns returns as they are
	vector  *envs.Vector
	shaper  *shaper
	drops   bool // whether the networks have dropout

	steps      memory
	cutoffs    memory        // only where steps have a time limit, and are valued later
	advantages *graph.Buffer // [horizon, envs]
	// The value and the advantage of the following step, during the backward scan.
	laterValue, laterAdvantage *graph.Buffer
}

func newRollout(m *graph.Module, env envs.Env, keys Rollouts, u envs.Utility, d *Deep) *rollout {
	env = d.Windowed(env)
	spec := env.Spec()
	h := head{spec, keys.RealActions}
	encoder := d.Encoder(spec)
	drops := d.Dropout > 0
	r := &rollout{
		Rollouts:       keys,
		spec:           spec,
		encoder:        encoder,
		head:           h,
		drops:          drops,
		net:            models.NewActorCritic(m, d.Architecture, encoder.Layout(), h.outputs(), keys.SharedTrunk),
		vector:         envs.NewVector(m, "train", env, keys.Envs, envs.Training),
		shaper:         newShaper(m, u, spec, keys.Envs, keys.iterations()*keys.Horizon),
		steps:          newMemory(m, "rollout", keys.Horizon, keys.Envs, new(experience).record(spec, drops)),
		advantages:     m.Float("rollout.advantages", keys.Horizon, keys.Envs),
		laterValue:     m.Float("rollout.later-value", keys.Envs),
		laterAdvantage: m.Float("rollout.later-advantage", keys.Envs),
	}
	if spec.Controls != nil {
		r.popArt = models.NewPopArt(m, "returns", r.net.Critic)
	}
	return r
}

// dropCritic leaves every state worth 0.
func (r *rollout) dropCritic() {
	r.net.Critic = nil
	r.popArt = nil
}

// training is that of a learner whose iterations each collect one rollout. The
// learner's own metrics come before those that all such learners have.
func (r *rollout) training(m *graph.Module, iterate func(*graph.Steps), learnt []*graph.Buffer, own func(*graph.Block) []Metric) *Training {
	return NewTraining(m, Learner{
		Start: func(s *graph.Steps) {
			r.net.Initialise(s)
			s.Block(r.vector.Reset)
		},
		Iterate:    iterate,
		Measure:    func(b *graph.Block) []Metric { return append(own(b), r.measure(b)...) },
		Iterations: r.iterations(), Stride: r.size(), Weights: r.net.Actor.Params(), Learnt: learnt,
	})
}

type experience struct {
	obs                 envs.Observation
	action              graph.Expr // as the policy drew it, before it was fitted to the environment's ranges
	logp, value, reward graph.Expr
	// Where the episode ended, finalValue is the worth of what it ended in.
	ended, finalValue graph.Expr
	advantage         graph.Expr // stored apart, since it is known last
	// The policy leaves out the same units whenever it meets this step again as it
	// did when it acted, so a ratio of probabilities moves only with the weights.
	dropout models.Dropout
}

// lambdaReturn is the critic's target.
func (e *experience) lambdaReturn() graph.Expr { return e.advantage.Add(e.value) }

func (e *experience) record(spec envs.Spec, drops bool) record {
	r := record{}.action(&e.action, spec).with(&e.logp, &e.value, &e.reward).observation(&e.obs, spec)
	if spec.Ends() {
		r = r.with(&e.ended, &e.finalValue)
	}
	if drops {
		r = r.with(&e.dropout.Keys)
	}
	return r
}

// value goes into targets, and so has no dropout.
func (r *rollout) value(obs envs.Observation) graph.Expr {
	return r.popArt.Value(r.net.Value(r.encoder.Inputs(obs), models.Dropout{}))
}

// outputs are the actor's, with the dropout that each step had.
func (r *rollout) outputs(e experience) graph.Expr {
	return r.net.Actor.Train(r.encoder.Inputs(e.obs), e.dropout)
}

func (r *rollout) policy(e experience) models.Distribution { return r.head.policy(e.obs, r.outputs(e)) }

// valueError is the critic's distance from each λ-return.
func (r *rollout) valueError(old experience) graph.Expr {
	output := r.net.Value(r.encoder.Inputs(old.obs), old.dropout)
	return r.popArt.Value(output).Sub(old.lambdaReturn())
}

// valueLoss is the square of each error, scaled where the critic has a PopArt.
func (r *rollout) valueLoss(old experience) graph.Expr {
	return r.popArt.Scaled(r.valueError(old)).Square()
}

// collect samples actions from the policy for the whole horizon.
func (r *rollout) collect(s *graph.Steps) {
	if r.spec.Limit > 0 && r.valuesLater() {
		r.cutoffs = memory{s.Module().Scratch("rollout.cutoffs", r.Horizon, r.Envs, new(cutoff).record(r.spec).size())}
	}
	s.Loop(r.Horizon, func(t *graph.Buffer) {
		s.Block(func(b *graph.Block) {
			e := experience{obs: r.vector.Observe(b)}
			if r.drops {
				e.dropout.Keys = models.DropoutKeys(b.Random("dropout", r.vector.Clock(b)), r.Envs)
			}
			policy := r.policy(e)
			sample := policy.Sample(b.Random("action", r.vector.Clock(b)))
			step := r.vector.Step(b, r.head.action(sample))
			r.shaper.observe(step.Reward, b.Zeros(r.Envs))

			e.action = sample.Float()
			e.logp = policy.LogProb(sample)
			e.reward = step.Reward
			e.ended = step.Ended()
			e.value, e.finalValue = b.Zeros(r.Envs), b.Zeros(r.Envs)
			if !r.valuesLater() {
				e.value = r.value(e.obs)
			}
			c := cutoff{step.Truncated, step.Next}
			if r.spec.Limit > 0 && r.valuesLater() {
				r.cutoffs.write(b.Get(t), c.record(r.spec))
			} else if r.spec.Limit > 0 {
				e.finalValue = r.finalValue(c)
			}
			r.steps.write(b.Get(t), e.record(r.spec, r.drops))
		})
	})
}

// gather returns the given transitions, which count from 0 to horizon × envs.
func (r *rollout) gather(transitions graph.Expr) experience {
	var e experience
	r.steps.gather(transitions, e.record(r.spec, r.drops))
	e.advantage = transitions.Block().Get(r.advantages).Reshape(-1).At(transitions)
	return e
}

func (r *rollout) all(b *graph.Block) experience { return r.gather(b.Iota(r.size())) }

// minibatch is one of some parts of the rollout, which every epoch of the run shuffles anew.
func (r *rollout) minibatch(epoch graph.Expr, epochs int, part graph.Expr, parts int) experience {
	b := epoch.Block()
	rows := r.size() / parts
	iteration := r.vector.Clock(b).Div(r.Horizon).Sub(1)
	shuffle := b.Random("shuffle", iteration.Mul(epochs).Add(epoch))
	return r.gather(shuffle.Permute(b.Iota(rows).Add(part.Mul(rows)), r.size()))
}

// sample returns transitions from all through the rollout, for metrics.
func (r *rollout) sample(b *graph.Block) experience {
	rows := min(r.size(), measuredRows)
	return r.gather(b.Iota(rows).Float().Mul(float64(r.size()) / float64(rows)).Int())
}

// measure compares the networks, as the update left them, with the latest rollout.
func (r *rollout) measure(b *graph.Block) []Metric {
	old := r.sample(b)
	policy := r.policy(old)
	// This estimate of the KL divergence is unbiased, and never negative.
	logRatio := policy.LogProb(old.action).Sub(old.logp)
	metrics := []Metric{{"entropy", policy.Entropy().Mean()}, {"kl", logRatio.Expm1().Sub(logRatio).Mean()}}
	if r.net.Critic != nil {
		metrics = append(metrics, Metric{"value_loss", r.valueError(old).Square().Mean()})
	}
	return r.shaper.measure(b, metrics...)
}

// entropyBonus is the weighted entropy of each row of the policy.
//
// A new policy soon stops trying the safe action, such as not trading, because it earns
// nothing. A policy that shuns risk needs that action later, so it explores for longer.
func (r *rollout) entropyBonus(policy models.Distribution) graph.Expr {
	entropy := usefulEntropy(policy)
	b := entropy.Block()
	weight := b.Input("entropy", r.Entropy)
	if !r.shaper.Averse() {
		return entropy.Mul(weight)
	}
	extra := ramp("risk entropy", r.vector.Clock(b), r.RiskEntropy, 0, r.iterations()*r.Horizon/2)
	return entropy.Mul(r.shaper.aversion(b).Gt(0).Select(extra, 0).Add(weight))
}

// standardise gives x mean 0 and deviation 1. One value, or equal ones, give zeros.
func standardise(x graph.Expr) graph.Expr {
	centred := x.Sub(x.Mean())
	return centred.Div(centred.Square().Mean().Sqrt().Add(1e-8))
}
