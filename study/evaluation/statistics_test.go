package evaluation_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/agenttest"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
	"github.com/shoal-rl/shoal/study/evaluation"
)

// walk pays a normal number less 5 at each step, and ends with the chance 1/4 or after 6 steps.
type walk struct{ envs.FullyObserved }

func (walk) Spec() envs.Spec {
	return envs.Spec{
		State: []string{"x"}, Widths: map[string]int{"x": 2}, Features: []envs.Feature{{Name: "x", Width: 2, Scale: 1}},
		Controls: []envs.Control{{Name: "push", Low: 1, High: 2}}, Terminates: true, Limit: 6,
	}
}

func (walk) Reset(b *graph.Block, _ envs.Noise, _ envs.Use) envs.State { return envs.State{b.Float(0)} }

func (walk) Step(s envs.State, action graph.Expr, noise envs.Noise) envs.Transition {
	next := s[0].Add(noise.Wide(2).Normal("move")).Add(action)
	return envs.Transition{
		Next: envs.State{next}, Reward: noise.Normal("reward").Sub(5), Terminated: noise.Uniform("end").Lt(0.25),
		Info: envs.Info{"first": next.Column(0), "both": next},
	}
}

func pushing() agenttest.Agent {
	return agenttest.Fixed(walk{}, func(obs envs.Observation) graph.Expr { return obs[0].Block().Zeros(obs[0].Dim(0), 1) })
}

func TestEveryStatisticIsThatOfTheRecordedEpisodes(t *testing.T) {
	const episodes, paths = 600, 256 // so some paths play three episodes, and the rest two
	samples := map[envs.Samples][]float64{}
	for i, path := range pushing().Record(t, walk{}, paths, 18) {
		sum, length, peak := 0.0, 0.0, 0.0
		for step, episode := 0, i; episode < episodes; step++ {
			reward := float64(path.Reward[step])
			sum, length = sum+reward, length+1
			peak = max(peak, sum)
			samples[envs.EachStep] = append(samples[envs.EachStep], reward)
			samples[envs.Drawdown] = append(samples[envs.Drawdown], peak-sum)
			if path.Ended[step] == 1 {
				samples[envs.EpisodeSum] = append(samples[envs.EpisodeSum], sum)
				samples[envs.EpisodeEnd] = append(samples[envs.EpisodeEnd], reward)
				samples[envs.EpisodeLength] = append(samples[envs.EpisodeLength], length)
				sum, length, peak, episode = 0, 0, 0, episode+paths
			}
		}
	}

	var metrics []envs.Metric
	var want []float64
	for over, x := range samples {
		slices.Sort(x)
		mean, deviation := stat.PopMeanStdDev(x, nil)
		utility := 0.0
		for _, value := range x {
			utility += math.Exp(-0.3*value) / float64(len(x))
		}
		quarter := float64(len(x)/4) / float64(len(x))
		for statistic, value := range map[envs.Statistic]float64{
			envs.Mean: mean, envs.Deviation: deviation, envs.Ratio: mean / deviation, envs.Largest: x[len(x)-1],
			envs.Quantile(0.5): x[(len(x)-1)/2], envs.Shortfall(quarter): stat.Mean(x[:len(x)/4], nil),
			envs.CertaintyEquivalent(0.3): -math.Log(utility) / 0.3,
		} {
			metrics = append(metrics, envs.Metric{Over: over, Statistic: statistic, Scale: -2})
			want = append(want, -2*value)
		}
	}
	test := evaluation.NewTest(pushing().Policy, walk{}, metrics, "test", 6*episodes)
	got, err := test.Run(t.Context(), pushing().Wave(t, test.Module))
	testutil.Must(t, err)
	for i, m := range metrics {
		if !(math.Abs(got[0][i]-want[i]) < 1e-4) {
			t.Errorf("%+v is %v; want %v", m, got[0][i], want[i])
		}
	}
}

func TestAPathNamesEachNumberOfARow(t *testing.T) {
	path := pushing().Record(t, walk{}, 3, 2)[2]
	if !slices.Equal(path.Info["first"], path.Info["both-1"]) || path.Info["both-2"][0] == path.Info["both-1"][0] {
		t.Errorf("the info is %v", path.Info)
	}
	if path.Ended[0] == 0 && path.Obs["x-2"][1] != path.Info["both-2"][0] || path.Obs["x-1"][0] != 0 {
		t.Errorf("the observations are %v, and the info %v", path.Obs, path.Info)
	}
	testutil.Near(t, "the actions, which are clipped", path.Action["push"], 0, 1, 1)
}

func TestATestIsRefusedIfItsSamplesCannotBeKept(t *testing.T) {
	spec := walk{}.Spec()
	spec.Metrics = []envs.Metric{{Name: "tail", Over: envs.EpisodeSum, Statistic: envs.Quantile(0.1)}}
	if err := evaluation.CheckSteps(spec, 6<<20); err != nil {
		t.Error(err)
	}
	if err := evaluation.CheckSteps(spec, 7<<20); err == nil || !strings.Contains(err.Error(), "tail") {
		t.Errorf("got %v", err)
	}
}
