package envs

import (
	"fmt"
	"maps"

	"github.com/shoal-rl/shoal/graph"
)

// A Vector runs episodes of an environment side by side, and starts a new one
// wherever one ends. For an environment that never ends it adds no work.
type Vector struct {
	env  Env
	spec Spec
	name string
	size int
	use  Use

	state  []*graph.Buffer
	clock  *graph.Buffer // steps taken
	age    *graph.Buffer // steps taken in each episode; nil without a time limit
	client *client       // nil unless the environment is plain Go
	port   *Port         // nil unless it is one seat of a game
}

// NewVector declares the buffers of size episodes. The name prefixes those
// buffers and chooses the random numbers: for one seed, vectors of one name see
// the same shocks, in whatever module, and vectors of different names
// independent ones. A module calls Reset and Step in one block each.
func NewVector(m *graph.Module, name string, env Env, size int, use Use) *Vector {
	v := &Vector{env: env, spec: env.Spec(), name: name, size: size, use: use}
	v.clock = m.Int(name + ".clock")
	for _, entry := range v.spec.State {
		v.state = append(v.state, m.Float(name+".state."+entry, shapeOf(size, v.spec.Widths[entry])...))
	}
	if v.spec.Limit > 0 {
		v.age = m.Int(name+".age", size)
	}
	if v.spec.plain != nil {
		v.client = newClient(m, v)
	}
	if v.spec.player != nil {
		v.port = v.spec.player.newPort(m, v)
	}
	return v
}

// A Step is what the agent learns from acting once in every episode.
type Step struct {
	Reward graph.Expr
	// Next is what the action led to. Where an episode ended it is that episode's
	// final observation, and not the first of the one that replaces it.
	Next Observation
	// Terminated is 1 where the episode really ended, so that Next is worth
	// nothing. Truncated is 1 where only the time limit ended it, so that Next is
	// worth what it would have earned. They are never both 1.
	Terminated, Truncated graph.Expr
	// Trade is set in a market. Its entries may be scalars.
	Trade Trade

	info    Info
	contest bool
}

// Info returns the environment's own, with the entries that a market or a contest adds.
func (s Step) Info() Info {
	info := Info{}
	if isSet(s.Trade.Position) {
		info = s.Trade.info()
	}
	if s.contest {
		info["won"] = s.Reward.Gt(0)
		info["lost"] = s.Reward.Lt(0)
		info["drawn"] = s.Reward.Eq(0).Mul(s.Ended())
	}
	maps.Copy(info, s.info)
	return info
}

// Ended is 1 where the episode ended in either way.
func (s Step) Ended() graph.Expr { return s.Terminated.Add(s.Truncated) }

// Close returns the step with a market's position sold out at its end, wherever where is 1.
func (s Step) Close(where graph.Expr) Step {
	if !isSet(s.Trade.Closing) {
		return s
	}
	cost := where.Select(s.Trade.Closing, 0)
	s.Reward = s.Reward.Sub(cost)
	s.Trade.Cost = s.Trade.Cost.Add(cost)
	s.Trade.Traded = s.Trade.Traded.Add(where.Select(s.Trade.Position.Abs(), 0))
	return s
}

// Reset starts new episodes everywhere. The clock runs on, so they differ from earlier ones.
func (v *Vector) Reset(b *graph.Block) {
	v.set(b, v.start(b, "start"))
	if v.age != nil {
		b.Set(v.age, 0)
	}
}

// Clock is the number of steps taken before this block, an integer scalar.
func (v *Vector) Clock(b *graph.Block) graph.Expr { return b.Get(v.clock) }

// Observe returns what the agent sees at the start of the block.
func (v *Vector) Observe(b *graph.Block) Observation { return v.observe(b, v.get(b)) }

// Step acts in every episode. The new state is there from the next block on.
func (v *Vector) Step(b *graph.Block, action graph.Expr) Step {
	step, next := v.Try(b, action)
	v.set(b, next)
	b.Set(v.clock, v.Clock(b).Add(1))
	if v.age != nil {
		b.Set(v.age, step.Ended().Select(0, b.Get(v.age).Add(1)))
	}
	return step
}

// Try returns what [Vector.Step] would, and the state that it would leave. It changes nothing.
func (v *Vector) Try(b *graph.Block, action graph.Expr) (Step, State) {
	v.checkAction(action)
	t := v.env.Step(v.get(b), v.spec.Bounded(action), v.noise(b, "step"))
	v.checkTransition(b, t)
	next := v.spreadState(b, "Step", t.Next)
	step := Step{
		Reward:     t.Reward.Broadcast(v.size),
		Next:       v.observe(b, next),
		Terminated: b.Zeros(v.size),
		Truncated:  b.Zeros(v.size),
		Trade:      t.Trade,
		info:       t.Info,
		contest:    v.spec.Contest,
	}
	if v.spec.Terminates {
		step.Terminated = t.Terminated.Broadcast(v.size)
	}
	if v.spec.Limit > 0 {
		cut := v.last(b)
		if isSet(t.Truncated) {
			cut = cut.Max(t.Truncated)
		}
		step.Truncated = step.Terminated.Select(0, cut)
	}
	if v.spec.Ends() {
		for i, fresh := range v.start(b, restart) {
			ended := step.Ended()
			if len(fresh.Shape()) > 1 {
				ended = ended.Unsqueeze()
			}
			next[i] = ended.Select(fresh, next[i])
		}
	}
	return step, next
}

// last is 1 where this block's step reaches the time limit.
func (v *Vector) last(b *graph.Block) graph.Expr {
	if v.spec.Limit == 0 {
		return b.Zeros(v.size)
	}
	return b.Get(v.age).Add(1).Ge(v.spec.Limit)
}

// restart is the purpose of the resets within a step.
const restart = "restart"

func (v *Vector) start(b *graph.Block, purpose string) State {
	return v.spreadState(b, "Reset", v.env.Reset(b, v.noise(b, purpose), v.use.seen()))
}

func (v *Vector) noise(b *graph.Block, purpose string) Noise {
	return noise{vector: v, block: b, purpose: purpose}
}

func (v *Vector) spreadState(b *graph.Block, method string, s State) State {
	widths := make([]int, len(v.state))
	for i, name := range v.spec.State {
		widths[i] = v.spec.Widths[name]
	}
	return v.spread(b, method, "Spec.State", s, widths)
}

// seen is the use that an environment is told.
func (u Use) seen() Use {
	if u == SharedTraining {
		return Training
	}
	return u
}

func (v *Vector) observe(b *graph.Block, s State) Observation {
	widths := make([]int, len(v.spec.Features))
	for i, f := range v.spec.Features {
		widths[i] = f.Width
	}
	return v.spread(b, "Observe", "Spec.Features", v.env.Observe(s), widths)
}

// spread copies what a method returned, with scalars spread over the episodes.
func (v *Vector) spread(b *graph.Block, method, list string, values []graph.Expr, widths []int) []graph.Expr {
	if len(values) != len(widths) {
		b.Failf("%s gives %d entries, but %s has %d; return one for each, in that order", method, len(values), list, len(widths))
	}
	spread := make([]graph.Expr, len(values))
	for i, value := range values {
		v.checkValue(b, fmt.Sprintf("entry %d from %s", i, method), value, widths[i])
		spread[i] = value.Broadcast(shapeOf(v.size, widths[i])...)
	}
	return spread
}

// State returns the buffers that hold the state, in the order of Spec.State.
func (v *Vector) State() []*graph.Buffer { return v.state }

func (v *Vector) get(b *graph.Block) State { return read(b, v.state) }

func (v *Vector) set(b *graph.Block, s State) {
	for i, buffer := range v.state {
		b.Set(buffer, s[i])
	}
}
