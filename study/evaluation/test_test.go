package evaluation_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/spread"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/agenttest"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
	"github.com/shoal-rl/shoal/study/evaluation"
)

func TestFiguresAreThoseOfTheRecordedPath(t *testing.T) {
	const steps = 3000
	market := testutil.With(func(o *spread.OU) { o.Mean, o.Proportional, o.Impact = 100, 0.001, 0.02 })
	rule := agenttest.Of(t, "rule", market)
	var want struct{ Turnover, Costs, Exposure, Drawdown float64 }
	var held, total, peak float64
	path := rule.Record(t, market, 1, steps+1)[0]
	prices := path.Info["price"]
	for i, reward := range path.Reward[:steps] {
		position, price := float64(path.Info["position"][i]), float64(prices[i])
		traded := math.Abs(position - held)
		cost := traded * (0.05 + 0.001*price + 0.02*traded)
		if pnl := position*(float64(prices[i+1])-price) - cost; math.Abs(pnl-float64(reward)) > 1e-4 {
			t.Fatalf("day %d is %+v; want a P&L of %v", i, reward, pnl)
		}
		held, total = position, total+float64(reward)
		peak = max(peak, total)
		want.Turnover, want.Costs, want.Exposure = want.Turnover+traded/steps, want.Costs+cost/steps, want.Exposure+math.Abs(position)/steps
		want.Drawdown = max(want.Drawdown, peak-total)
	}
	closed := math.Abs(held)
	closing := closed * (0.05 + 0.001*float64(prices[steps]) + 0.02)
	if total -= closing; closed == 0 {
		t.Fatal("the path ends flat, so it shows nothing of closing")
	}
	want.Turnover, want.Costs = want.Turnover+closed/steps, want.Costs+closing/steps
	got := rule.Measure(t, market, steps)
	figures := []float32{float32(got["mean_pnl"]), float32(got["turnover"]), float32(got["costs"]), float32(got["time_in_market"]), float32(got["max_drawdown"]), float32(got["episode_return"])}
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
		market := testutil.With(func(s *spread.Sine) {
			s.Amplitude, s.Cost, s.Proportional, s.Impact, s.Delay = 0, 0.25, 0.001, 0.5, 2
			s.Episode, s.FreeClose = c.episode, c.free
		})
		got := always(envs.Short).Measure(t, market, c.steps)
		rate := c.trades / float64(c.steps)
		figures := []float32{float32(got["mean_pnl"]), float32(got["costs"]), float32(got["turnover"])}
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
		got := always(envs.Short).Measure(t, &c.market, 3000)
		figures := []float32{float32(got["mean_pnl"]), float32(got["costs"]), float32(got["turnover"])}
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

func always(action int) agenttest.Agent {
	return agenttest.Fixed(nil, func(obs envs.Observation) graph.Expr { return obs[0].Block().Int(action).Broadcast(obs[0].Size()) })
}

func sine(change func(*spread.Sine)) *spread.Sine { return testutil.With(change) }

// Counting every episode that ends within each path's 4 steps would give 1.53.
func TestReturnsFavourNoShortEpisodes(t *testing.T) {
	const seeds = 100
	agent, sum := always(0), 0.0
	test := evaluation.NewTest(agent.Policy, &coin{}, []envs.Metric{{Over: envs.EpisodeSum}}, "test", 4*256)
	wave := agent.Wave(t, test.Module)
	for seed := range seeds {
		wave.Seeds[0].Seed = seed
		got, err := test.Run(t.Context(), wave)
		testutil.Must(t, err)
		sum += got[0][0]
	}
	if mean := sum / seeds; math.Abs(mean-1.875) > 0.03 {
		t.Errorf("the mean return is %v; want 1.875", mean)
	}
}

func TestAnActionThatTheEnvironmentLacksIsAnError(t *testing.T) {
	for action := -1; action <= 3; action++ {
		test := evaluation.NewTest(always(action).Policy, spread.NewOU(0.9, 0), nil, "test", 10)
		_, err := test.Run(t.Context(), always(action).Wave(t, test.Module))
		if lacks := action < envs.Short || action > envs.Long; lacks != (err != nil) {
			t.Errorf("the action %d gives %v", action, err)
		}
	}
}

func TestEachSeedOfAWaveGetsItsOwnAnswers(t *testing.T) {
	// A seed's one weight is the spread below which it is long.
	policy := func(m *graph.Module) algos.Actor {
		limit := m.Float("limit")
		return algos.Actor{Weights: []*graph.Buffer{limit}, Act: func(obs envs.Observation) graph.Expr {
			return obs[0].Lt(obs[0].Block().Get(limit)).Int()
		}}
	}
	queries := evaluation.NewQueries(policy, spread.NewOU(0.9, 0))
	wave := evaluation.Wave{Machine: testutil.Load(t, graph.Reference(1), queries.Module)}
	limits := []float32{3, 1500, 800}
	for seed, limit := range limits[:min(len(limits), wave.Machine.Wave())] {
		wave.Seeds = append(wave.Seeds, algos.Trained{Seed: seed, Weights: [][]uint32{graph.Words([]float32{limit})}})
	}
	testutil.Must(t, queries.Run(t.Context(), wave, func(at int, q envs.Query) {
		var observations []float32
		for x := range 2 * int(limits[at]) {
			observations = append(observations, float32(x), 0)
		}
		if actions := q.Ask(observations); len(actions) != len(observations)/2 || slices.Index(actions, 0) != int(limits[at]) {
			t.Errorf("seed %d has %d answers, and stops being long at %d", at, len(actions), slices.Index(actions, 0))
		}
	}))
}

func TestEveryEpisodeCountsOnce(t *testing.T) {
	// Half a cycle falls from 102 to 98, and each episode starts again at the top.
	market := sine(func(s *spread.Sine) { s.Episode, s.Window, s.Cost = 314, 0, 0.25 })
	for _, episodes := range []int{1, 7, 257} {
		got := always(envs.Long).Measure(t, market, episodes*314+100)
		testutil.Near(t, "the return, drawdown and trades", []float32{float32(got["episode_return"]), float32(got["max_drawdown"]), float32(got["turnover"] * 314)}, 1e-3, -4.5, 4.5, 2)
	}
	if got := always(envs.Long).Measure(t, market, 157); math.Abs(got["episode_return"]+2.5) > 0.02 {
		t.Errorf("half an episode gives %+v", got)
	}
}

func TestAFilterForgetsWithItsEpisode(t *testing.T) {
	market := sine(func(s *spread.Sine) { s.Episode = 3 })
	positions := agenttest.Of(t, "rule", market).Record(t, market, 1, 6)[0].Info["position"]
	testutil.Near(t, "the positions", positions, 0, 0, -1, -1, 0, -1, -1)
}

func TestAnUnfinishedEpisodeIsLeftOutWhereThereIsNoLimit(t *testing.T) {
	if got := always(0).Measure(t, &envs.CountdownProbe{Length: 7}, 20); got["episode_return"] != 7 || got["episode_length"] != 7 {
		t.Errorf("two episodes of 7 steps and most of a third give %+v", got)
	}
}

// steady pays 0.1 at every step.
type steady struct{ envs.ConstantProbe }

func (*steady) Step(s envs.State, action graph.Expr, _ envs.Noise) envs.Transition {
	return envs.Transition{Next: s, Reward: action.Block().Float(0.1)}
}

// A plain float32 sum of these rewards is 1% too large.
func TestLongPathsLoseNoProfit(t *testing.T) {
	if got := always(0).Measure(t, &steady{}, 1_000_000); math.Abs(got["episode_return"]-1e5) > 1e-2 {
		t.Errorf("got %+v; want a mean of 0.1 and no deviation", got)
	}
}
