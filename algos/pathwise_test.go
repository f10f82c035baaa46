package algos

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/control"
	"github.com/shoal-rl/shoal/envs/execution"
	"github.com/shoal-rl/shoal/envs/making"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
)

// A drifter has two coordinates that the action pushes and noise shakes. Its episodes may end at random.
type drifter struct {
	score envs.Metric
	limit int
	dies  bool
}

func (d drifter) Spec() envs.Spec {
	d.score.Name, d.score.Role = "objective", envs.Score
	return envs.Spec{
		State: []string{"place", "unused", "earned"}, Widths: map[string]int{"place": 2},
		Features: []envs.Feature{{Name: "place", Width: 2, Scale: 1}},
		Controls: []envs.Control{{Name: "x", Low: -3, High: 5}, {Name: "y", Low: -4, High: 4}},
		Limit:    d.limit, Terminates: d.dies, RewardScale: 2, Metrics: []envs.Metric{d.score},
	}
}

func (drifter) Reset(b *graph.Block, noise envs.Noise, _ envs.Use) envs.State {
	return envs.State{noise.Wide(2).Normal("place"), b.Float(0), b.Float(0)}
}

func (drifter) Observe(s envs.State) envs.Observation { return envs.Observation{s[0]} }

func (d drifter) Step(s envs.State, action graph.Expr, noise envs.Noise) envs.Transition {
	place := s[0].Mul(0.8).Add(action.Mul(noise.Wide(2).Uniform("shake")).Mul(0.5))
	reward := place.Sin().Sum(-1).Mul(noise.Normal("luck").Add(1))
	earned := s[2].Add(reward)
	t := envs.Transition{Next: envs.State{place, reward, earned}, Reward: reward, Info: envs.Info{"earned": earned, "square": reward.Square()}}
	if d.dies {
		t.Terminated = noise.Uniform("death").Lt(0.3)
	}
	return t
}

func smallPathwise(change func(*Pathwise)) *Pathwise {
	return testutil.With(func(p *Pathwise) {
		p.Envs, p.Hidden = 6, []int{3}
		change(p)
	})
}

func TestPathwiseGradientMatchesFiniteDifferences(t *testing.T) {
	sum := envs.Metric{Over: envs.EpisodeSum}
	with := func(s envs.Statistic) envs.Metric { return envs.Metric{Over: envs.EpisodeSum, Statistic: s} }
	plain := func(*Pathwise) {}
	for name, c := range map[string]struct {
		env    drifter
		change func(*Pathwise)
	}{
		"early endings":        {drifter{sum, 4, true}, plain},
		"certainty equivalent": {drifter{with(envs.CertaintyEquivalent(0.7)), 4, true}, plain},
		"shortfall":            {drifter{with(envs.Shortfall(0.4)), 3, false}, plain},
		"last value":           {drifter{envs.Metric{Of: "earned", Over: envs.EpisodeEnd, Scale: -3}, 4, true}, plain},
		"no ending":            {drifter{envs.Metric{Of: "square"}, 0, false}, func(p *Pathwise) { p.Horizon = 4 }},
		"restarts":             {drifter{sum, 6, true}, func(p *Pathwise) { p.Horizon = 4 }},
		"window and dropout":   {drifter{sum, 4, true}, func(p *Pathwise) { p.Window, p.Dropout = 2, 0.3 }},
		"mean-variance":        {drifter{sum, 3, true}, func(p *Pathwise) { p.Reward = envs.MeanVariance }},
		"sharpe":               {drifter{sum, 3, false}, func(p *Pathwise) { p.Reward = envs.Sharpe }},
	} {
		t.Run(name, func(t *testing.T) {
			p := smallPathwise(c.change)
			testutil.Must(t, p.Check(c.env))
			m := graph.NewModule()
			a := newPathwise(m, p, c.env)
			start := m.Program("start", func(s *graph.Steps) {
				a.network.Initialise(s, 0.3)
				s.Block(a.stretch.vector.Reset)
			})
			forward := m.Program("forward", a.stretch.forward)
			backward := m.Program("backward", func(s *graph.Steps) { a.stretch.backward(s, a.loss) })
			rewind := m.Program("rewind", func(s *graph.Steps) { s.Block(func(b *graph.Block) { a.stretch.tape.Restore(b, 0) }) })
			loss := testutil.Output(m, "loss", func(b *graph.Block) graph.Expr { return a.loss(a.stretch.countedValues(b)) })

			session := testutil.Start(t, graph.Reference(1), m, 1).Run(start, 1).Run(forward, 1)
			after := session.Get("train.state.place")
			if !slices.Equal(session.Run(backward, 1).Get("train.state.place"), after) {
				t.Error("going back has moved the episodes")
			}
			for _, param := range a.network.Params() {
				weights, gradient := session.Get(param.Name), session.Get("gradient."+param.Name)
				last := len(weights) - 1
				lossAt := func(shift float32) float64 {
					shifted := slices.Clone(weights)
					shifted[last] += shift
					return float64(session.Set(param.Name, shifted...).Run(rewind, 1).Run(forward, 1).Run(loss, 1).Get("loss")[0])
				}
				const h = 1e-3
				want := (lossAt(h) - lossAt(-h)) / (2 * h)
				session.Set(param.Name, weights...)
				testutil.Near(t, "the gradient by "+param.Name, gradient[last:], 1e-3+2e-3*math.Abs(want), want)
			}
		})
	}
}

func TestPathwiseCountsEachEpisodeOnce(t *testing.T) {
	// The sum of an episode's rewards is also its last "earned", whenever it ends.
	var losses []float32
	for _, score := range []envs.Metric{{Over: envs.EpisodeSum}, {Of: "earned", Over: envs.EpisodeEnd}} {
		p := smallPathwise(func(p *Pathwise) { p.Steps = 3 * 6 * 8 })
		losses = append(losses, learn(t, p.Plan(drifter{score, 8, true})).Metrics[0])
	}
	testutil.Near(t, "the loss by sums", losses[:1], 1e-4, float64(losses[1]))
}

// A dial pays a function of its one action, from 0 to 1, and keeps another as its hidden state.
type dial struct {
	reward, keep func(action, kept graph.Expr, noise envs.Noise) graph.Expr
	limit        int
}

func (d dial) Spec() envs.Spec {
	return envs.Spec{
		State: []string{"time", "kept"}, Features: []envs.Feature{{Name: "time", Scale: 100}},
		Controls: []envs.Control{{Name: "level", High: 1}}, Limit: max(1, d.limit),
	}
}

func (dial) Reset(b *graph.Block, _ envs.Noise, _ envs.Use) envs.State {
	return envs.State{b.Float(0), b.Float(0)}
}

func (dial) Observe(s envs.State) envs.Observation { return envs.Observation{s[0]} }

func (d dial) Step(s envs.State, action graph.Expr, noise envs.Noise) envs.Transition {
	t := envs.Transition{Next: envs.State{s[0].Add(1), s[1]}, Reward: d.reward(action.Column(0), s[1], noise)}
	if d.keep != nil {
		t.Next[1] = d.keep(action.Column(0), s[1], noise)
	}
	if d.limit > 1 {
		t.Reward = s[0].Eq(d.limit-1).Select(t.Reward, 0)
	}
	return t
}

func paying(f func(action graph.Expr) graph.Expr) dial {
	return dial{reward: func(action, _ graph.Expr, _ envs.Noise) graph.Expr { return f(action) }}
}

type plainDial struct{ envs.Plain }

func (p plainDial) Spec() envs.Spec { return p.Simulate(dial{}.Spec(), nil) }

func TestPathwiseReachesABoundAndReturnsFromBeyondIt(t *testing.T) {
	for name, c := range map[string]struct {
		env             dial
		start, low, top float32 // outputs: −1 and 1 are the bounds
	}{
		"best at the top":             {paying(func(a graph.Expr) graph.Expr { return a }), 0, 1, 2.01},
		"best where a root is steep":  {paying(func(a graph.Expr) graph.Expr { return a.Add(a.Sqrt().Mul(a)).Neg() }), 0, -9, -1},
		"best inside, from far above": {paying(func(a graph.Expr) graph.Expr { return a.Sub(0.25).Square().Neg() }), 3, -0.51, -0.49},
	} {
		training := smallPathwise(func(p *Pathwise) { p.Steps, p.Rate = 6*500, 0.05 }).Plan(c.env).Training
		session := testutil.Start(t, cpu.New(1), training.Module, 0).Run(training.Start, 1).Set("actor.1.bias", c.start)
		session.Run(training.Iterate, training.Iterations)
		output := float64(session.Get("actor.1.bias")[0])
		for i, w := range session.Get("actor.1.weight") {
			output += float64(w) * math.Tanh(float64(session.Get("actor.0.bias")[i]))
		}
		if !(output >= float64(c.low) && output <= float64(c.top)) {
			t.Errorf("%s: the output is %g; want from %g to %g", name, output, c.low, c.top)
		}
	}
}

func TestPathwiseFailsASeedWhoseRewardsAreNotFinite(t *testing.T) {
	env := paying(func(a graph.Expr) graph.Expr { return a.Sub(2).Sqrt() })
	if learn(t, smallPathwise(func(p *Pathwise) { p.Steps = 12 }).Plan(env)).Finite {
		t.Error("the seed counts as finite")
	}
}

func TestPathwiseRefusesWhatHasNoUsefulGradient(t *testing.T) {
	const jumps = "kind: the objective jumps"
	dealer := func(feedback string) envs.Env { return testutil.With(func(m *making.Market) { m.Feedback = feedback }) }
	scoring := func(score envs.Metric, limit int) envs.Env { return drifter{score: score, limit: limit} }
	for name, c := range map[string]struct {
		env  envs.Env
		want string
	}{
		"discrete actions":  {limited(10), "actions are discrete"},
		"realised fills":    {dealer("realised"), jumps},
		"expected fills":    {dealer("expected"), jumps},
		"a small fee":       {paying(func(a graph.Expr) graph.Expr { return a.Square().Sub(a.Gt(0).Mul(0.002)) }), jumps},
		"a fee by a choice": {paying(func(a graph.Expr) graph.Expr { return a.Sub(a.Select(0.1, 0)) }), jumps},
		"a fee above 0":     {paying(func(a graph.Expr) graph.Expr { return a.Sub(a.Le(0).Select(0, 0.1)) }), jumps},
		"plain Go":          {plainDial{}, "not a graph"},
		"whole shares":      {paying(func(a graph.Expr) graph.Expr { return a.Mul(1e6).Floor().Sub(a.Square().Mul(5e5)) }), jumps},
		"a count of fills":  {dial{reward: func(a, _ graph.Expr, noise envs.Noise) graph.Expr { return noise.Poisson("fills", a, 1).Mul(a) }}, jumps},
		"hidden until the end": {dial{
			limit:  100,
			keep:   func(a, kept graph.Expr, noise envs.Noise) graph.Expr { return kept.Add(noise.Uniform("fill").Lt(a)) },
			reward: func(a, kept graph.Expr, _ envs.Noise) graph.Expr { return kept.Add(a) },
		}, jumps},
		"a quantile":      {scoring(envs.Metric{Statistic: envs.Quantile(0.1)}, 5), "a single sample"},
		"a drawdown":      {scoring(envs.Metric{Over: envs.Drawdown}, 5), "a drawdown"},
		"endless episode": {scoring(envs.Metric{Over: envs.EpisodeEnd}, 0), "needs whole episodes"},
	} {
		if err := smallPathwise(func(*Pathwise) {}).Check(c.env); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v; want %q", name, err, c.want)
		}
	}
}

func TestPathwiseAcceptsWhatIsContinuous(t *testing.T) {
	for name, env := range map[string]envs.Env{
		"a wrapped angle": testutil.With(func(*control.Pendulum) {}),
		"a fast pendulum": testutil.With(func(p *control.Pendulum) { p.Gravity, p.Torque = 25, 8 }),
		"execution":       testutil.With(func(m *execution.Market) { m.SquareRoot = 1e-3 }),
		"kinks":           paying(func(a graph.Expr) graph.Expr { return a.Sub(0.3).Abs().Add(a.Clip(0.2, 0.6)) }),
		"a signed root":   paying(func(a graph.Expr) graph.Expr { return a.Sub(0.3).Abs().Pow(0.5).Mul(a.Sub(0.3).Sign()) }),
		"pieces that meet": paying(func(a graph.Expr) graph.Expr {
			return a.Lt(0.5).Select(a.Square(), a.Mul(40).Sub(19.75))
		}),
	} {
		if err := smallPathwise(func(*Pathwise) {}).Check(env); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}
