package algos

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

// Tabular is Watkins's Q-learning or SARSA, with a row of the table for each
// combination of bands and discrete features. Of equal values, the first action wins.
type Tabular struct {
	Steps        int     `key:"steps" default:"40000" range:"[1, 2e9]" unit:"steps" help:"Length of the training path."`
	Bands        int     `key:"bands" default:"7" range:"[1, 255]" help:"Number of ranges that each continuous feature is cut into."`
	Epsilon      float64 `key:"epsilon" default:"0.2" range:"[0, 1]" help:"Probability of a random action at the start of training."`
	EpsilonEnd   float64 `key:"epsilon_end" default:"1" range:"[0, 1]" help:"If this is below epsilon, the probability falls to it in a line. By default it stays as it is."`
	EpsilonDecay float64 `key:"epsilon_decay" default:"1" range:"[0, 1]" help:"Share of the run that the fall takes."`
	EpsilonRate  float64 `key:"epsilon_rate" default:"0" range:"[0, 1]" help:"Rate of an exponential fall: the probability is multiplied by exp(−epsilon_rate·step)."`
	Alpha        float64 `key:"alpha" default:"0.1" range:"(0, 1]" help:"Share of its error by which a value moves."`
	Gamma        float64 `key:"gamma" default:"0.95" range:"[0, 1]" help:"Discount for each step."`
	Update       string  `key:"update" default:"q-learning" oneof:"q-learning sarsa" help:"Whether a state is valued by its best action, or by the action that is then taken."`
	NStep        int     `key:"n_step" default:"1" range:"[1, 64]" unit:"steps" help:"Rewards in a target, before the table's own estimate stands in for the rest."`
	Lambda       float64 `key:"lambda" default:"0" range:"[0, 1]" help:"Decay of the eligibility traces: 0 is the one-step update, and 1 the Monte Carlo return."`
	Initial      string  `key:"initial" default:"zero" oneof:"zero mean-reward" help:"What each action's value starts at: 0, or its mean reward over 1 − gamma, in an environment that says what those are."`
	Path         string  `key:"path" default:"fresh" oneof:"fresh shared" help:"Whether each seed trains on its own path, or all on one and differ only in exploration."`

	Discretisation
	envs.Utility
}

const fromMeanRewards = "mean-reward"

const (
	maxStates       = 1 << 20
	maxTracedStates = 1 << 14 // since every step then visits every row
	actionsAtLimit  = 16      // the most joint actions in a table of either size
)

// Check implements [Algorithm].
func (t *Tabular) Check(env envs.Env) error { return t.checkDiscrete(env, t.check) }

func (t *Tabular) check(env envs.Env) error {
	spec, limit := env.Spec(), maxStates
	if t.Lambda > 0 {
		limit = maxTracedStates
	}
	states := Encoder{spec.Features, t.Bands}.States()
	if states > limit {
		return t.tooLarge(spec, limit)
	}
	if _, joint := env.(*jointActions); joint && states*spec.Actions > limit*actionsAtLimit {
		return fmt.Errorf("levels: %d joint actions in %d rows make a table of over %d values; "+
			"allowed: fewer levels or bands, or a network such as dqn", spec.Actions, states, limit*actionsAtLimit)
	}
	if t.Lambda > 0 && t.NStep > 1 {
		return errors.New("n_step: traces already mix returns of every length; allowed: n_step above 1 or lambda above 0, not both")
	}
	err := cmp.Or(t.CheckReward(), t.checkInitial(spec))
	if err == nil && t.Steps < t.NStep {
		return fmt.Errorf("n_step: no target is complete within the training, so %w; allowed: up to steps (%d)", ErrLearnsNothing, t.Steps)
	}
	return err
}

func (t *Tabular) checkInitial(spec envs.Spec) error {
	switch {
	case t.Initial != fromMeanRewards:
	case spec.MeanRewards == nil:
		return errors.New("initial: this environment does not say what its actions earn on average; allowed: zero")
	case t.Gamma == 1:
		return errors.New("initial: with a gamma of 1, a mean reward for ever has no finite value; allowed: zero, or a gamma below 1")
	}
	return nil
}

// tooLarge names only the remedies that would shrink this table.
func (t *Tabular) tooLarge(spec envs.Spec, limit int) error {
	cause, remedies := fmt.Sprintf("kind: %d discrete features", len(spec.Features)), ""
	if t.Lambda > 0 && (Encoder{spec.Features, t.Bands}).States() <= maxStates {
		remedies += "lambda 0, "
	}
	if slices.ContainsFunc(spec.Features, func(f envs.Feature) bool { return f.Levels == 0 }) {
		cause = fmt.Sprintf("bands: %d bands on %d features", t.Bands, len(spec.Features))
		remedies += "fewer bands, "
	}
	if slices.ContainsFunc(spec.Features, func(f envs.Feature) bool { return f.Lag > 0 }) {
		remedies += "an env.window of 0 or 1, "
	}
	if remedies != "" {
		remedies += "or "
	}
	return fmt.Errorf("%s make a table of over %d rows; allowed: %sa network such as dqn", cause, limit, remedies)
}

// tabular is the settings with the buffers of one module.
type tabular struct {
	*Tabular
	spec        envs.Spec
	encoder     Encoder
	vector      *envs.Vector
	shaper      *shaper
	table, loss *graph.Buffer

	promised *graph.Buffer // SARSA's next action plus 1, or 0 at the start of an episode
	traces   *graph.Buffer
	recent   memory // the last NStep visits
	ahead    *lookahead
}

// Plan implements [Algorithm].
func (t *Tabular) Plan(env envs.Env) Plan { return t.planDiscrete(env, t.plan) }

func (t *Tabular) plan(env envs.Env) Plan {
	spec := env.Spec()
	encoder := Encoder{spec.Features, t.Bands}
	policy := func(m *graph.Module) Actor {
		table := m.Float("q", encoder.States(), spec.Actions)
		return Actor{Weights: []*graph.Buffer{table}, Act: func(obs envs.Observation) graph.Expr {
			return masked(spec, obs, obs[0].Block().Get(table).At(encoder.State(obs))).Argmax()
		}}
	}

	m, use := graph.NewModule(), envs.Training
	if t.Path == "shared" {
		use = envs.SharedTraining
	}
	weights := policy(m).Weights
	a := &tabular{
		Tabular: t, spec: spec, encoder: encoder, table: weights[0], loss: m.Float("loss", 1),
		vector: envs.NewVector(m, "train", env, 1, use), shaper: newShaper(m, t.Utility, spec, 1, t.Steps),
	}
	if t.Update == "sarsa" {
		a.promised = m.Int("promised", 1)
	}
	if t.Lambda > 0 {
		a.traces = m.Float("traces", a.table.Shape...)
	}
	if t.NStep > 1 {
		a.recent = newMemory(m, "recent", t.NStep, 1, new(visit).record())
		a.ahead = newLookahead(m, t.NStep, t.NStep, 1, spec.Discount(t.Gamma), a.shaper)
	}
	return Plan{policy, NewTraining(m, Learner{
		Start: a.start, Iterate: a.iterate, Measure: a.measure,
		Iterations: t.Steps, Stride: 1, Weights: weights, Learnt: weights,
	})}
}

func (a *tabular) start(s *graph.Steps) {
	s.Block(a.vector.Reset)
	if a.Initial != fromMeanRewards {
		return
	}
	// A row at a time, since a value as large as the table would keep seeds from running side by side.
	s.Loop(a.table.Shape[0], func(row *graph.Buffer) {
		s.Block(func(b *graph.Block) {
			var values []graph.Expr
			for action, reward := range a.spec.MeanRewards {
				value := reward / a.shaper.scale / (1 - a.spec.Discount(a.Gamma))
				values = append(values, b.Input(fmt.Sprint("first value ", action), value))
			}
			b.SetAt(a.table, b.Get(row), graph.Stack(values...))
		})
	})
}

// A visit is one step along the path.
type visit struct {
	state, action graph.Expr
	future        graph.Expr // what the table then gave for the state that followed
	link
}

func (v *visit) record() record { return record{}.with(&v.state, &v.action, &v.future) }

func (a *tabular) iterate(s *graph.Steps) {
	s.Block(func(b *graph.Block) {
		v := a.act(b)
		if a.ahead == nil {
			gamma := b.Input("gamma", a.spec.Discount(a.Gamma))
			a.learn(v, a.shaper.of(v.reward).Add(v.future.Mul(gamma)))
			return
		}
		v.state, v.action = v.state.Float(), v.action.Float()
		a.recent.write(a.vector.Clock(b).Mod(a.NStep), v.record())
		a.ahead.write(a.vector.Clock(b), v.link)
	})
	if a.ahead != nil {
		s.Block(a.learnOldest)
	}
}

func (a *tabular) epsilon(b *graph.Block) graph.Expr {
	clock := a.vector.Clock(b)
	epsilon := ramp("epsilon", clock, a.Epsilon, min(a.Epsilon, a.EpsilonEnd), int(a.EpsilonDecay*float64(a.Steps)))
	if a.EpsilonRate == 0 {
		return epsilon
	}
	// The exponent stops short of denormal numbers, which are slow.
	return epsilon.Mul(clock.Float().Mul(b.Input("epsilon rate", -a.EpsilonRate)).Max(-50).Exp())
}

// act takes one ε-greedy step.
func (a *tabular) act(b *graph.Block) visit {
	q, obs := b.Get(a.table), a.vector.Observe(b)
	state := a.encoder.State(obs)
	values := masked(a.spec, obs, q.At(state))
	choose := func(values graph.Expr, purpose string) graph.Expr {
		return epsilonGreedy(a.spec, values, a.epsilon(b), b.Random(purpose, a.vector.Clock(b)))
	}
	action := choose(values, "explore")
	if a.promised != nil {
		action = b.Get(a.promised).Gt(0).Select(b.Get(a.promised).Sub(1), action)
	}
	step := a.vector.Step(b, action)
	off := explored(values, action)
	a.shaper.observe(step.Reward, off)

	next := masked(a.spec, step.Next, q.At(a.encoder.State(step.Next)))
	v := visit{state, action, next.MaxLast(), link{step.Reward, step.Ended(), off}}
	// SARSA values the policy that it follows, exploration and all.
	if a.promised != nil {
		promise := choose(next, "promise")
		b.Set(a.promised, v.ended.Select(0, promise.Add(1)))
		v.future, v.explored = next.Pick(promise), b.Zeros(1)
	}
	if a.spec.Terminates {
		v.future = step.Terminated.Select(0, v.future)
	}
	return v
}

// learn moves a visit's value towards a target. With traces, those of the visits
// that led to it move as well, each by γλ times as much as the one after it.
func (a *tabular) learn(v visit, target graph.Expr) {
	b := target.Block()
	q := b.Get(a.table)
	element := v.state.Clip(0, q.Dim(0)-1).Mul(a.spec.Actions).Add(v.action)
	value := q.Reshape(-1).At(element)
	alpha := b.Input("alpha", a.Alpha)
	miss := target.Sub(value)
	b.Set(a.loss, b.Get(a.loss).Mul(1-lossRate).Add(miss.Square()))
	if a.traces == nil {
		// Subtracting the negated step keeps the product and the sum from being fused. Saved runs
		// rounded each on its own, and must go on to the same bits.
		b.SetElements(a.table, element, value.Sub(miss.Mul(alpha).Neg()))
		return
	}
	// A trace is replaced and not added to. A path may stay in one state for many steps,
	// and a trace that grew meanwhile would overshoot.
	here := v.state.OneHot(q.Dim(0)).Reshape(-1, 1).Mul(v.action.OneHot(a.spec.Actions))
	traces := here.Select(1, v.explored.Select(0, b.Get(a.traces)))
	b.Set(a.table, q.Add(traces.Mul(miss.Mul(alpha))))
	decay := b.Input("gamma lambda", a.spec.Discount(a.Gamma)*a.Lambda)
	b.Set(a.traces, v.ended.Select(0, traces.Mul(decay).Flush()))
}

// learnOldest learns from the visit whose n steps have just been completed.
func (a *tabular) learnOldest(b *graph.Block) {
	clock := a.vector.Clock(b)
	oldest := clock.Mod(a.NStep).Reshape(1)
	span := a.ahead.from(oldest, clock)
	var first, last visit
	a.recent.gather(oldest, first.record())
	a.recent.gather(span.last, last.record())
	first.state, first.action = first.state.Int(), first.action.Int()
	// Until there is such a visit, the target is the value itself.
	unmoved := b.Get(a.table).At(first.state).Pick(first.action)
	a.learn(first, clock.Lt(a.NStep).Select(unmoved, span.reward.Add(last.future.Mul(span.discount))))
}

// lossRate is that of the moving average of the squared errors.
const lossRate = 0.001

func (a *tabular) measure(b *graph.Block) []Metric {
	filled := a.vector.Clock(b).Float().Mul(math.Log1p(-lossRate)).Expm1().Neg()
	return a.shaper.measure(b, Metric{"loss", b.Get(a.loss).Mul(lossRate / 2).Div(filled)}, Metric{"epsilon", a.epsilon(b)})
}
