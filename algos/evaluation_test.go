package algos

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
)

func recordDays(t *testing.T, policy Policy, env envs.Env, steps int) []Day {
	r := NewRecording(policy, env, "test", steps)
	days, err := r.Run(t.Context(), testutil.Load(t, cpu.New(1), r.Module), 0, Trained{})
	if err != nil {
		t.Fatal(err)
	}
	return days
}

func TestFiguresAreThoseOfTheRecordedPath(t *testing.T) {
	const steps = 3000
	market := testutil.With(func(o *envs.OU) { o.Mean, o.Proportional, o.Impact = 100, 0.001, 0.02 })
	policy := new(Rule).Plan(market).Policy
	var want Rewards
	var held, total, peak float64
	days := recordDays(t, policy, market, steps+1)
	for i, day := range days[:steps] {
		position, price := float64(day.Position), float64(day.Price)
		traded := math.Abs(position - held)
		cost := traded * (0.05 + 0.001*price + 0.02*traded)
		if pnl := position*(float64(days[i+1].Price)-price) - cost; math.Abs(pnl-float64(day.PnL)) > 1e-4 {
			t.Fatalf("day %d is %+v; want a P&L of %v", i, day, pnl)
		}
		held, total = position, total+float64(day.PnL)
		peak = max(peak, total)
		want.Turnover, want.Costs, want.Exposure = want.Turnover+traded/steps, want.Costs+cost/steps, want.Exposure+math.Abs(position)/steps
		want.Drawdown = max(want.Drawdown, peak-total)
	}
	closed := math.Abs(held)
	closing := closed * (0.05 + 0.001*float64(days[steps].Price) + 0.02)
	if total -= closing; closed == 0 {
		t.Fatal("the path ends flat, so it shows nothing of closing")
	}
	want.Turnover, want.Costs = want.Turnover+closed/steps, want.Costs+closing/steps
	got := test(t, policy, Trained{}, market, steps)
	figures := []float32{float32(got.Mean), float32(got.Turnover), float32(got.Costs), float32(got.Exposure), float32(got.Drawdown), float32(got.Return)}
	testutil.Near(t, "the figures", figures, 1e-5, total/steps, want.Turnover, want.Costs, want.Exposure, want.Drawdown, total)
}

func TestEachEpisodeAndPathPaysToClose(t *testing.T) {
	// The price stays at 100, so a unit costs 0.25 + 0.1 + 0.5 to open, and as much to close.
	const unit = 0.85
	for _, c := range []struct {
		episode, steps int
		free           bool
		trades         float64
	}{
		{episode: 10, steps: 3000, trades: 600},
		{episode: 10, steps: 3000, free: true, trades: 300},
		{episode: 10, steps: 5, trades: 2},
		{episode: 0, steps: 10, trades: 2},
		{episode: 0, steps: 10, free: true, trades: 1},
	} {
		market := testutil.With(func(s *envs.Sine) {
			s.Amplitude, s.Cost, s.Proportional, s.Impact, s.Delay = 0, 0.25, 0.001, 0.5, 2
			s.Episode, s.FreeClose = c.episode, c.free
		})
		got := test(t, always(envs.Short), Trained{}, market, c.steps)
		rate := c.trades / float64(c.steps)
		figures := []float32{float32(got.Mean), float32(got.Costs), float32(got.Turnover)}
		testutil.Near(t, fmt.Sprintf("%+v", c), figures, 1e-6, -unit*rate, unit*rate, rate)
	}
}

// A desk is a market in plain Go whose price stands still. A unit costs 0.25 to trade.
type desk struct {
	envs.Plain
	closing float64
}

type dealer struct{ closing, position float64 }

func (d *desk) Spec() envs.Spec {
	features := []envs.Feature{{Name: "spread", Scale: 1}, {Name: "position", Lowest: -1, Levels: 3}}
	spec := envs.Spec{Features: features, Actions: 3, Market: true, Limit: 10}
	return d.Simulate(spec, func() envs.Simulator { return &dealer{closing: d.closing} })
}

func (d *dealer) Reset(*rand.Rand, envs.Use) ([]float32, error) {
	d.position = 0
	return []float32{0, 0}, nil
}

func (d *dealer) Step(action int, _ *rand.Rand) (envs.Outcome, error) {
	position := float64(action - envs.Flat)
	traded := math.Abs(position - d.position)
	d.position = position
	return envs.Outcome{
		Seen: []float32{0, float32(position)}, Reward: -0.25 * traded,
		Position: position, Traded: traded, Cost: 0.25 * traded, Closing: d.closing,
	}, nil
}

func TestAMarketInPlainGoPaysToClose(t *testing.T) {
	for _, c := range []struct {
		name          string
		market        desk
		costs, trades float64 // of an episode
	}{
		{"at its last trade's cost", desk{}, 0.5, 2},
		{"at its own", desk{closing: 1}, 1.25, 2},
		{"for free", desk{Plain: envs.Plain{FreeClose: true}, closing: 1}, 0.25, 1},
	} {
		got := test(t, always(envs.Short), Trained{}, &c.market, 3000)
		figures := []float32{float32(got.Mean), float32(got.Costs), float32(got.Turnover)}
		testutil.Near(t, c.name, figures, 1e-6, -c.costs/10, c.costs/10, c.trades/10)
	}
}

// coin pays 1 a step, and ends with the chance 1/2, or after 4 steps.
type coin struct{ envs.CueProbe }

func (c *coin) Spec() envs.Spec {
	spec := c.CueProbe.Spec()
	spec.Limit = 4
	return spec
}

func (*coin) Step(s envs.State, action graph.Expr, noise envs.Noise) envs.Transition {
	return envs.Transition{Next: s, Reward: action.Block().Float(1), Terminated: noise.Uniform("end").Lt(0.5)}
}

func always(action int) Policy {
	return fixed(func(seen envs.Observation) graph.Expr { return seen[0].Block().Int(action).Broadcast(seen[0].Size()) }).Policy
}

// Counting every episode that ends within each path's 4 steps would give 1.53.
func TestReturnsFavourNoShortEpisodes(t *testing.T) {
	const seeds = 100
	e, sum := NewEvaluation(always(0), &coin{}, "test", 4*maxPaths), 0.0
	machine := testutil.Load(t, cpu.New(1), e.Module)
	for seed := range seeds {
		got, err := e.Run(t.Context(), machine, 0, Untrained([]int{seed}), nil)
		if err != nil || got[0].Mean != 1 {
			t.Fatalf("got %+v, %v", got, err)
		}
		sum += got[0].Return
	}
	if mean := sum / seeds; math.Abs(mean-1.875) > 0.03 {
		t.Errorf("the mean return is %v; want 1.875", mean)
	}
}

func TestAnActionThatTheEnvironmentLacksIsAnError(t *testing.T) {
	for action := -1; action <= 3; action++ {
		e := NewEvaluation(always(action), envs.NewOU(0.9, 0), "test", 10)
		_, err := e.Run(t.Context(), testutil.Load(t, cpu.New(1), e.Module), 0, Untrained([]int{0, 1}), nil)
		if lacks := action < envs.Short || action > envs.Long; lacks != (err != nil) {
			t.Errorf("the action %d gives %v", action, err)
		}
	}
}

func TestEveryEpisodeCountsOnce(t *testing.T) {
	// Half a cycle falls from 102 to 98, and each episode starts again at the top.
	market := sine(func(s *envs.Sine) { s.Episode, s.Window, s.Cost = 314, 0, 0.25 })
	for _, episodes := range []int{1, 7, maxPaths + 1} {
		got := test(t, always(envs.Long), Trained{}, market, episodes*314+100)
		testutil.Near(t, "the return, drawdown and trades", []float32{float32(got.Return), float32(got.Drawdown), float32(got.Turnover * 314)}, 1e-3, -4.5, 4.5, 2)
	}
	if got := test(t, always(envs.Long), Trained{}, market, 157); got.Length != 157 || math.Abs(got.Return+2.5) > 0.02 {
		t.Errorf("half an episode gives %+v", got)
	}
}

func TestAFilterForgetsWithItsEpisode(t *testing.T) {
	market := sine(func(s *envs.Sine) { s.Episode = 3 })
	var positions []float32
	for _, day := range recordDays(t, new(Rule).Plan(market).Policy, market, 6) {
		positions = append(positions, day.Position)
	}
	testutil.Near(t, "the positions", positions, 0, 0, -1, -1, 0, -1, -1)
}

func TestExactScoresApplyOnlyWhereTheyAreRight(t *testing.T) {
	noisy := testutil.With(func(o *envs.OU) { o.Noise = 1 })
	for _, env := range []envs.Env{envs.NewOU(1, 0), limited(50), noisy, testutil.With(func(o *envs.OU) { o.Window = 1 }), noisySine(), &coin{}} {
		if NewScorer(env) != nil {
			t.Errorf("%+v has a scorer", env)
		}
	}
	if NewSurvey(testutil.With(func(*Optimal) {}).Plan(noisy).Policy, noisy) != nil {
		t.Error("a policy with a memory has a survey")
	}
}

func TestAnUnfinishedEpisodeIsLeftOutWhereThereIsNoLimit(t *testing.T) {
	if got := test(t, always(0), Trained{}, &envs.CountdownProbe{Length: 7}, 20); got.Return != 7 || got.Length != 7 {
		t.Errorf("two episodes of 7 steps and most of a third give %+v", got)
	}
}
