//go:build linux

package main

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/study"
)

func TestASweepHasOneWidthAndOneNumberOfSeeds(t *testing.T) {
	work := func(envs, width, seeds int) workload {
		return workload{label: label{kind: "ppo", envs: envs, width: width}, seeds: seeds}
	}
	rest, sweeps := splitSweeps([]workload{work(16, 64, 2), work(0, 64, 2), work(4, 8, 2), work(4, 64, 3), work(4, 64, 2)})
	want := []sweep{{work(4, 64, 2), work(16, 64, 2)}, {work(4, 8, 2)}, {work(4, 64, 3)}}
	if !reflect.DeepEqual(sweeps, want) || !slices.Equal(rest, []workload{work(0, 64, 2)}) {
		t.Errorf("got the sweeps %v, and beside them %v", sweeps, rest)
	}
}

func TestASweepsRatiosAreToTheMostEnvironments(t *testing.T) {
	s := sweep{{label: label{kind: "ppo", envs: 1}, seeds: 4}, {label: label{kind: "ppo", envs: 64}, seeds: 4}}
	var out strings.Builder
	s.print(&out, []measurement{{Train: 6, Speed: 100, Score: 450}, {Train: 2, Speed: 300, Score: 500}})
	want := strings.Fields(`
		ppo-envs1  4  1 1.500 3.00 100 450.0
		ppo-envs64 4 64 0.500 1.00 300 500.0`)
	if !slices.Equal(strings.Fields(out.String()), want) {
		t.Errorf("unexpected output:\n%s", &out)
	}
}

func TestTheCartPoleConfigsDifferOnlyInHowARolloutIsSplit(t *testing.T) {
	load := func(envs int) *study.Config {
		config, err := study.Load(fmt.Sprintf("../configs/bench/ppo-cartpole-envs%d-64.yaml", envs))
		if err != nil {
			t.Fatal(err)
		}
		return config
	}
	most := load(64)
	for _, envs := range []int{1, 4, 64} {
		want := *most.Agents[0].Algorithm.(*algos.PPO)
		want.Envs, want.Horizon = envs, 4096/envs
		config := load(envs)
		if got := config.Agents[0].Algorithm; !reflect.DeepEqual(got, &want) {
			t.Errorf("with %d environments the learner is %+v; want %+v", envs, got, want)
		}
		if config.Seeds != most.Seeds || !reflect.DeepEqual(config.Env, most.Env) {
			t.Errorf("with %d environments the seeds or the environment differ", envs)
		}
	}
}
