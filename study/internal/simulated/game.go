package simulated

import (
	"slices"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/report/verdict"
	"github.com/shoal-rl/shoal/study/internal/protocol"
	"github.com/shoal-rl/shoal/study/results"
)

// game returns nil unless the environment has several players.
func (p *plan) game() *verdict.Game {
	if _, ok := p.study.Points[0].Env.(envs.Game); !ok {
		return nil
	}
	return &verdict.Game{Seats: p.seats, Benchmarks: p.benchmarks}
}

func (p *plan) seats(agent string, point int) (kinds []string) {
	at := p.study.Points[point]
	a := at.Agents[slices.IndexFunc(at.Agents, func(a protocol.Agent) bool { return a.Name == agent })]
	for seat := range at.Env.(envs.Game).Seats() {
		kinds = append(kinds, algos.KindOf(algos.InSeat(a.Algorithm, seat)))
	}
	return kinds
}

func (p *plan) benchmarks(point int, test string) (benchmarks []results.Benchmark) {
	tests := p.study.Points[point].Tests
	env := tests[slices.IndexFunc(tests, func(t protocol.Test) bool { return t.Name == test })].Env
	for _, b := range env.Spec().Benchmarks {
		benchmarks = append(benchmarks, results.Benchmark{
			Metric: b.Metric, Competitive: results.Number(b.Competitive), Cartel: results.Number(b.Cartel),
		})
	}
	return benchmarks
}
