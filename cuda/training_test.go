//go:build gpu

package cuda

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/shoal-rl/shoal/configs"
	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/conformance"
	"github.com/shoal-rl/shoal/study"
	"github.com/shoal-rl/shoal/study/results"
)

// shortStudy has the benchmarks' networks, and few enough updates that rounding
// does not yet send two executors down different paths.
const shortStudy = `
seeds: 3
curves: {points: 2, steps: 50}
drawn_seeds: 1
agents:
  - {kind: rule}
  - {kind: tabular, steps: 2000}
  - {kind: dqn, steps: 320, envs: 16, batch: 64, replay: 256, target_every: 5, hidden: [64, 64]}
  - {kind: ppo, steps: 1024, envs: 64, horizon: 8, epochs: 2, minibatches: 2, hidden: [64, 64]}
  - {name: narrow, kind: ppo, steps: 600, envs: 10, horizon: 30, epochs: 2, minibatches: 3, hidden: [16, 16]}
tests:
  - {name: same, steps: 200}
`

// shortRealStudies are the same for the benchmarks whose actions are real.
var shortRealStudies = []string{
	`{env: {kind: pendulum}, agents: [{kind: sac, steps: 48, envs: 16, batch: 100, hidden: [64, 64], rate: 0.001}]}`,
	`{env: {kind: hedging, episode: 5}, agents: [{kind: pathwise, steps: 3840, envs: 256, hidden: [32, 32], rate: 0.001}]}`,
}

// parseBesidePrices reads a study in a folder that has the shipped price files.
// They come from the test binary itself, which the GPU bundle runs with no checkout.
func parseBesidePrices(t *testing.T, text string) *study.Config {
	t.Helper()
	dir := t.TempDir()
	for _, example := range configs.Examples() {
		for name, content := range example.Data {
			check(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
		}
	}
	path := filepath.Join(dir, "study.yaml")
	check(t, os.WriteFile(path, []byte(text), 0o600))
	c, err := study.Load(path)
	check(t, err)
	return c
}

func parseShortStudy() *study.Config {
	c := must(study.Parse("short.yaml", strings.NewReader(shortStudy)))
	if testing.Short() {
		c.Extras = study.Extras{} // whose maps of the policies are most of the work
	}
	return c
}

// otherStudies have the other learners and environments, as small as they come.
var otherStudies = map[string]string{
	"sine": `{env: {kind: sine, window: 2, episode: 20, price_noise: 0.1}, agents: [
  {kind: reinforce, steps: 80, envs: 2, baseline: true, hidden: [8]},
  {kind: dqn, steps: 40, envs: 4, batch: 8, n_step: 3, dueling: true, hidden: [8]}]}`,
	"prices": `{env: {kind: prices, file: pair-asset.csv, hedge: pair-hedge.csv, features: [Close], window: 2, borrow: 0.1, episode: 20}, agents: [
  {kind: tabular, steps: 100, bands: 2},
  {kind: ppo, steps: 128, envs: 4, horizon: 16, epochs: 1, hidden: [8]}]}`,
	"sized-prices": `{env: {kind: prices, file: ., sizes: 0, volatility_target: 0.1, episode: 20}, agents: [
  {kind: ppo, steps: 128, envs: 4, horizon: 16, epochs: 1, hidden: [8]}]}`,
	"making": `{env: {kind: market-making, episode: 10, arrivals: 7, limit: 2, adverse: 0.1, clustering: 0.5}, agents: [
  {kind: ppo, steps: 128, envs: 4, horizon: 16, epochs: 1, hidden: [8]}]}`,
	"execution": `{env: {kind: execution, episode: 5, signal: 0.5, transient: 1e-6, square_root: 0.001}, agents: [
  {kind: ppo, steps: 128, envs: 4, horizon: 16, epochs: 1, hidden: [8]}]}`,
	"cartpole": `{env: {kind: cartpole}, agents: [
  {kind: a2c, steps: 256, envs: 4, horizon: 16, hidden: [8]},
  {name: traces, kind: tabular, steps: 100, bands: 2, update: sarsa, lambda: 0.8}]}`,
	"off-policy": `{env: {kind: pendulum, episode: 6}, agents: [
  {kind: sac, steps: 32, envs: 4, batch: 8, n_step: 2, hidden: [8]},
  {kind: td3, steps: 32, envs: 4, batch: 8, warmup: 0.3, hidden: [8]},
  {kind: dqn, steps: 32, envs: 4, batch: 8, levels: 3, hidden: [8]},
  {kind: tabular, steps: 100, bands: 2, levels: 3}]}`,
	"pathwise": `{env: {kind: execution, episode: 4, signal: 0.5, feedback: realised}, agents: [
  {kind: pathwise, steps: 96, envs: 8, hidden: [8]},
  {name: stretches, kind: pathwise, steps: 72, envs: 8, horizon: 3, reward: sharpe, dropout: 0.1, hidden: [8]}]}`,
	"hedging": `{env: {kind: hedging, episode: 4, vol_of_vol: 0.5, jump_rate: 25, risk_aversion: 2}, agents: [
  {kind: pathwise, steps: 64, envs: 8, hidden: [8]}]}`,
	"portfolio": `{env: {kind: portfolio, assets: 3, leverage: 2, proportional_cost: 0.01}, agents: [
  {kind: pathwise, steps: 64, envs: 4, horizon: 8, hidden: [8]}]}`,
	"pendulum": `{env: {kind: pendulum, episode: 10}, agents: [
  {kind: ppo, steps: 128, envs: 4, horizon: 16, epochs: 1, hidden: [8]},
  {kind: trpo, steps: 64, envs: 4, horizon: 8, cg_iterations: 2, backtracks: 2, epochs: 1, distribution: squashed, hidden: [8]}]}`,
	"self-play": `{env: {kind: tictactoe, self_play: true}, agents: [
  {kind: value-table, steps: 180},
  {kind: trpo, steps: 64, envs: 4, horizon: 8, cg_iterations: 2, backtracks: 2, epochs: 1, minibatches: 2, hidden: [8]}]}`,
	"duopoly": `{env: {kind: duopoly}, agents: [{kind: tabular, steps: 100, epsilon: 1, epsilon_rate: 0.02, initial: mean-reward}]}`,
	"dilemma": `{env: {kind: dilemma, episode: 5}, agents: [
  {kind: ppo, steps: 64, envs: 2, horizon: 8, epochs: 1, hidden: [8], rivals: [{kind: dqn, batch: 8, hidden: [8]}]}]}`,
	"dealers": `{env: {kind: dealers, dealers: 4, feedback: realised}, agents: [
  {kind: dqn, steps: 30, batch: 8, hidden: [8], rivals: [{kind: tabular}, {kind: undercut}, {kind: random}]}]}`,
	"flawed": `{env: {kind: tictactoe, opponent: flawed, first_flaw: left, change_at: 30}, agents: [
  {kind: value-network, steps: 72, envs: 4, updates: 2, batch: 8, hidden: [8]}]}`,
}

func TestCardTrainsAsTheCPUDoes(t *testing.T) {
	atBothPrecisions(t, func(t *testing.T, precision graph.Precision) {
		e, c := open(t, precision, allShared), parseShortStudy()
		trainAlike(t, e, c.Env, c.Agents[1:])
		for _, text := range shortRealStudies {
			c := must(study.Parse("short.yaml", strings.NewReader(text)))
			trainAlike(t, e, c.Env, c.Agents)
		}
	})
}

func TestCardTrainsOtherLearnersAsTheCPUDoes(t *testing.T) {
	atBothPrecisions(t, func(t *testing.T, precision graph.Precision) {
		e := open(t, precision, allShared)
		for name, text := range otherStudies {
			c := parseBesidePrices(t, text)
			t.Run(name, func(t *testing.T) { trainAlike(t, e, c.Env, c.Agents) })
		}
	})
}

func trainAlike(t *testing.T, e graph.Executor, env envs.Env, agents []study.Agent) {
	for _, agent := range agents {
		t.Run(agent.Name, func(t *testing.T) {
			t.Parallel()
			training := agent.Algorithm.Plan(env).Training
			if training == nil {
				return
			}
			train := func(e graph.Executor, iterations int) (buffers [][]uint32) {
				machine := must(e.Load(training.Module))
				for _, seed := range []int{0, 1} {
					session := must(machine.Start(0, []int{seed}))
					check(t, session.Run(training.Start, 1))
					check(t, session.Run(training.Iterate, iterations))
					for _, b := range training.Module.Buffers() {
						buffers = append(buffers, must(session.Read(b)))
					}
					check(t, session.Close())
				}
				check(t, machine.Close())
				return buffers
			}
			got, want := train(e, training.Iterations), train(cpu.New(1), training.Iterations)
			buffers := slices.Repeat(training.Module.Buffers(), 2)
			if graph.PrecisionOf(e) == graph.Float32 {
				for i, b := range buffers {
					check(t, conformance.Case{Tolerance: 1e-3, Floor: 1}.Compare(b, got[i], want[i]))
				}
				return
			}
			// TF32 breaks some near ties between actions the other way, and the paths then
			// part. The weights must still have moved nearly as they do on the CPU.
			start := train(cpu.New(1), 0)
			apart, moved := 0.0, 0.0
			for i, b := range buffers {
				if slices.Contains(training.Weights, b) {
					apart += squaredDistance(got[i], want[i])
					moved += squaredDistance(start[i], want[i])
				}
			}
			share := math.Sqrt(apart / moved)
			if t.Logf("apart by %.2g of the way moved", share); !(share < 0.25) {
				t.Fail()
			}
		})
	}
}

func squaredDistance(a, b []uint32) (sum float64) {
	for i := range a {
		d := float64(math.Float32frombits(a[i]) - math.Float32frombits(b[i]))
		sum += d * d
	}
	return sum
}

func TestCardWalksForwardAsTheCPUDoes(t *testing.T) {
	atBothPrecisions(t, func(t *testing.T, precision graph.Precision) {
		record := func(e graph.Executor) string {
			const text = "{seeds: 2, env: {kind: prices, file: pair-asset.csv, folds: 1, until: 2010-12-31}, agents: [{kind: tabular, steps: 200}]}"
			var csv strings.Builder
			check(t, run(t, parseBesidePrices(t, text), e).Ledger.WriteFile(&csv, results.BarsFile))
			return csv.String()
		}
		if got, want := record(open(t, precision, allShared)), record(cpu.New(1)); got != want {
			t.Errorf("on the card:\n%s\non the CPU:\n%s", got, want)
		}
	})
}

// The market has metrics that keep every sample, exact scores, and pictures of policies and of paths.
func TestCardMeasuresAMarketAsTheCPUDoes(t *testing.T) {
	const text = `{seeds: 2, drawn_seeds: 1, env: {kind: hedging, episode: 3}, agents: [{kind: delta}],
  tests: [{name: same, steps: 900}]}`
	measure := func(e graph.Executor) *results.Run {
		return run(t, must(study.Parse("market.yaml", strings.NewReader(text))), e)
	}
	got, want := measure(open(t, graph.Float32, allShared)), measure(cpu.New(1))
	for i, scores := range want.Scores {
		for name, values := range scores.Values {
			if onCard := got.Scores[i].Values[name]; !floats.EqualApprox(onCard, values, 1e-4) {
				t.Errorf("%s has the %s %v on the card, and %v on the CPU", scores.Agent, name, onCard, values)
			}
		}
	}
	if len(got.Pictures) == 0 || len(got.Pictures[0].Pictures) != len(want.Pictures[0].Pictures) {
		t.Errorf("the card draws %+v", got.Pictures)
	}
}

// narrowed is an executor whose waves hold two seeds.
type narrowed struct{ *Executor }

type narrowedMachine struct{ graph.Machine }

func (n narrowed) Load(m *graph.Module) (graph.Machine, error) {
	machine, err := n.Executor.Load(m)
	return narrowedMachine{machine}, err
}

func (narrowedMachine) Wave() int { return 2 }

// run does a study at the executor's precision.
func run(t *testing.T, c *study.Config, e graph.Executor) *results.Run {
	t.Helper()
	c.Precision = string(graph.PrecisionOf(e))
	r, err := study.Run(t.Context(), c, e, nil)
	check(t, err)
	return r
}

func scores(t *testing.T, e graph.Executor) string {
	t.Helper()
	var csv strings.Builder
	c := parseShortStudy()
	check(t, run(t, c, e).WriteScores(&csv))
	if ok := strings.Count(csv.String(), ",ok,"); ok != len(c.Agents)*c.Seeds {
		t.Fatalf("only %d rows are ok:\n%s", ok, &csv)
	}
	return csv.String()
}

func TestCardGivesTheSameResultsInSmallWaves(t *testing.T) {
	atBothPrecisions(t, func(t *testing.T, precision graph.Precision) {
		e := open(t, precision, allShared)
		if got, want := scores(t, narrowed{e}), scores(t, e); got != want {
			t.Errorf("in waves of two:\n%s\nin one wave:\n%s", got, want)
		}
	})
}

func TestTwoCardsGiveTheResultsOfOne(t *testing.T) {
	want := scores(t, open(t, graph.Float32, allShared))
	var got string
	events := during(t, func() {
		both := openAll(t, graph.Float32)
		got = scores(t, both)
		check(t, both.Close())
	})
	if got != want {
		t.Errorf("on two cards:\n%s\non one:\n%s", got, want)
	}
	for _, card := range []string{" 0", " 1"} {
		if events["launch"+card] == 0 || events["alloc"+card] != events["free"+card] {
			t.Errorf("card%s did no work, or kept memory: %v", card, events)
		}
	}
}
