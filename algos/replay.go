package algos

import (
	"fmt"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

// A transition is one step of experience or, in a sample, a leap of up to n steps.
type transition struct {
	obs, next                  envs.Observation
	action, reward, terminated graph.Expr
	discount                   graph.Expr // of the worth of next; set in a sample
}

func (t *transition) record(spec envs.Spec) record {
	r := record{}.action(&t.action, spec).with(&t.reward).observation(&t.obs, spec).observation(&t.next, spec)
	if spec.Terminates {
		r = r.with(&t.terminated)
	}
	return r
}

// target is the reward plus the discounted future, which is what next is worth.
// Only a real ending stops the future. After a time limit it is still there.
func (t *transition) target(spec envs.Spec, future graph.Expr) graph.Expr {
	if spec.Terminates {
		future = t.terminated.Select(0, future)
	}
	return t.reward.Add(future.Mul(t.discount)).StopGrad()
}

// maxReplay is the most values that a replay stores.
const maxReplay = 1 << 29

// replaySettings are the keys of a learner that its replay depends on.
type replaySettings struct {
	capacity, steps, envs, nStep int
	gamma                        float64
	utility                      envs.Utility
}

func (s replaySettings) check(spec envs.Spec) error {
	if s.capacity < s.envs {
		return fmt.Errorf("replay: %d does not hold one step of every environment; allowed: at least envs (%d)", s.capacity, s.envs)
	}
	if most := maxReplay / new(transition).record(spec).size(); min(s.capacity, s.steps) > most {
		return fmt.Errorf("replay: %d transitions of this environment take over 2 GiB for each seed; allowed: up to %d", s.capacity, most)
	}
	return s.utility.CheckReward()
}

// A replay is a ring of the latest transitions of a vector of environments.
type replay struct {
	replaySettings
	spec   envs.Spec
	vector *envs.Vector
	slots  int
	ring   memory
	shaper *shaper
	ahead  *lookahead // nil for one-step targets
}

func newReplay(m *graph.Module, s replaySettings, spec envs.Spec, vector *envs.Vector) *replay {
	vectorSteps := iterations(s.steps, s.envs)
	r := &replay{replaySettings: s, spec: spec, vector: vector, slots: min(s.capacity/s.envs, vectorSteps)}
	r.ring = newMemory(m, "replay", r.slots, s.envs, new(transition).record(spec))
	r.shaper = newShaper(m, s.utility, spec, s.envs, vectorSteps)
	if s.nStep > 1 {
		r.ahead = newLookahead(m, s.nStep, r.slots, s.envs, spec.Discount(s.gamma), r.shaper)
	}
	return r
}

// remember stores the step that the vector takes in this block. No earlier
// step's target passes through one where explored is 1.
func (r *replay) remember(obs envs.Observation, action graph.Expr, step envs.Step, explored graph.Expr) {
	clock := r.vector.Clock(action.Block())
	r.shaper.observe(step.Reward, explored)
	t := transition{obs: obs, next: step.Next, action: action.Float(), reward: step.Reward, terminated: step.Terminated}
	r.ring.write(clock.Mod(r.slots), t.record(r.spec))
	if r.ahead != nil {
		r.ahead.write(clock, link{step.Reward, step.Ended(), explored})
	}
}

// sample draws transitions uniformly, with replacement, and shapes their rewards.
func (r *replay) sample(b *graph.Block, draw graph.Draw, rows int) (t transition) {
	clock := r.vector.Clock(b)
	first := draw.Below(clock.Min(r.slots).Mul(r.envs), rows)
	r.ring.gather(first, t.record(r.spec))
	t.reward = r.shaper.of(t.reward)
	t.discount = b.Input("gamma", r.spec.Discount(r.gamma))
	if r.ahead != nil {
		var last transition
		span := r.ahead.from(first, clock)
		r.ring.gather(span.last, last.record(r.spec))
		t.reward, t.discount = span.reward, span.discount
		t.next, t.terminated = last.next, last.terminated
	}
	return t
}
