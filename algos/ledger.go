package algos

import (
	"math"
	"slices"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

// Rewards describes one seed's test.
type Rewards struct {
	Mean      float64 // for each step
	Deviation float64 // of the population
	// Return and Length are means over the episodes that ended. If none did, the path counts as one.
	Return, Length float64
	// Wins and Losses are shares of those episodes, and 0 outside a contest.
	Wins, Losses float64

	// The rest are 0 outside a market.
	Sharpe   float64 // annualised
	Turnover float64 // mean size of the change of position in a step
	Costs    float64 // mean paid in a step, which Mean is net of
	Exposure float64 // share of the steps with a position: the time in the market
	Drawdown float64 // largest fall of the summed P&L from an earlier peak in the same episode
}

// A ledger keeps a test's accounts on the device, one for each path.
//
// Each path counts its share of the episodes and then no more, however early
// they end. Counting all that fit in the time would favour the short ones.
type ledger struct {
	spec            envs.Spec
	paths, episodes int

	wins, losses              *graph.Buffer
	steps, finished           *graph.Buffer
	rewards, squares          compensated
	openSteps, openRewards    *graph.Buffer // of the episode under way, where episodes have no limit
	turnover, costs, exposure compensated
	fall, deepest             *graph.Buffer
}

func newLedger(m *graph.Module, spec envs.Spec, paths, episodes int) *ledger {
	sum := func(name string) compensated {
		return compensated{m.Float(name+".sum", paths), m.Float(name+".excess", paths)}
	}
	return &ledger{
		spec: spec, paths: paths, episodes: episodes, steps: m.Int("steps", paths), finished: m.Int("finished", paths),
		rewards: sum("rewards"), squares: sum("squares"), turnover: sum("turnover"), costs: sum("costs"), exposure: sum("exposure"),
		openSteps: m.Int("open.steps", paths), openRewards: m.Float("open.rewards", paths),
		wins: m.Int("wins", paths), losses: m.Int("losses", paths),
		fall: m.Float("fall", paths), deepest: m.Float("deepest", paths),
	}
}

func (l *ledger) book(step envs.Step) {
	b := step.Reward.Block()
	counted := func(x graph.Expr) graph.Expr { return x }
	if l.episodes > 0 {
		open := b.Get(l.finished).Mul(l.paths).Add(b.Iota(l.paths)).Lt(l.episodes)
		counted = func(x graph.Expr) graph.Expr { return open.Select(x, 0) }
	} else if l.spec.Terminates {
		b.Set(l.openSteps, step.Ended().Select(0, b.Get(l.openSteps).Add(1)))
		b.Set(l.openRewards, step.Ended().Select(0, b.Get(l.openRewards).Add(step.Reward)))
	}
	if l.spec.Ends() {
		b.Set(l.finished, b.Get(l.finished).Add(counted(step.Ended()).Int()))
	}
	b.Set(l.steps, b.Get(l.steps).Add(counted(b.Float(1)).Int()))
	reward := counted(step.Reward)
	l.rewards.add(reward)
	l.squares.add(reward.Square())
	if l.spec.Contest {
		b.Set(l.wins, b.Get(l.wins).Add(reward.Gt(0).Int()))
		b.Set(l.losses, b.Get(l.losses).Add(reward.Lt(0).Int()))
	}
	if !l.spec.Market {
		return
	}
	l.turnover.add(counted(step.Trade.Traded))
	l.costs.add(counted(step.Trade.Cost))
	l.exposure.add(counted(step.Trade.Position.Abs().Sign()))
	// The distance below the peak keeps its digits, however large the sum grows.
	fall := b.Get(l.fall).Sub(reward).Max(0)
	b.Set(l.deepest, fall.Max(b.Get(l.deepest)))
	if l.spec.Ends() {
		fall = step.Ended().Select(0, fall)
	}
	b.Set(l.fall, fall)
}

func (l *ledger) read(session graph.Session) ([]Rewards, error) {
	r := reader{session: session}
	steps, finished, deepest := r.count(l.steps), r.count(l.finished), r.floats(l.deepest)
	openSteps, openRewards := r.count(l.openSteps), r.floats(l.openRewards)
	wins, losses := r.count(l.wins), r.count(l.losses)
	sums, squares := r.sum(l.rewards), r.sum(l.squares)
	turnover, costs, exposure := r.sum(l.turnover), r.sum(l.costs), r.sum(l.exposure)
	if r.err != nil {
		return nil, r.err
	}
	rewards := make([]Rewards, len(sums))
	for i := range rewards {
		n := steps[i]
		mean, square := sums[i]/n, squares[i]/n
		variance := square - mean*mean
		// Constant rewards leave only the rounding of their squares.
		if variance < 1e-6*square {
			variance = 0
		}
		rewards[i] = Rewards{
			Mean: mean, Deviation: math.Sqrt(variance), Turnover: turnover[i] / n, Costs: costs[i] / n, Exposure: exposure[i] / n,
			Drawdown: float64(slices.Max(deepest[i*l.paths:][:l.paths])),
		}
		if l.spec.Market {
			rewards[i].Sharpe = Objective{Reward: Sharpe}.Value(mean, rewards[i].Deviation) * l.spec.Annualiser()
		}
		if rewards[i].Return, rewards[i].Length = sums[i], n; finished[i] > 0 {
			rewards[i].Return, rewards[i].Length = (sums[i]-float64(openRewards[i*l.paths]))/finished[i], (n-openSteps[i])/finished[i]
			rewards[i].Wins, rewards[i].Losses = wins[i]/finished[i], losses[i]/finished[i]
		}
	}
	return rewards, nil
}

// compensated is Kahan's sum. A plain float32 sum would lose whole days of P&L
// on a long path.
type compensated struct{ sum, excess *graph.Buffer }

func (c compensated) add(x graph.Expr) {
	b := x.Block()
	before, term := b.Get(c.sum), x.Sub(b.Get(c.excess))
	after := before.Add(term)
	b.Set(c.sum, after)
	b.Set(c.excess, after.Sub(before).Sub(term))
}

// A reader copies buffers to the host, and keeps the first error.
type reader struct {
	session graph.Session
	err     error
}

func (r *reader) words(b *graph.Buffer) (words []uint32) {
	if r.err == nil {
		words, r.err = r.session.Read(b)
	}
	return words
}

func (r *reader) floats(b *graph.Buffer) []float32 { return graph.Floats(r.words(b)) }

// count returns each seed's total of a counter over its paths.
func (r *reader) count(b *graph.Buffer) []float64 {
	counts := graph.Ints(r.words(b))
	totals := make([]float64, len(counts)/b.Size())
	for i, count := range counts {
		totals[i/b.Size()] += float64(count)
	}
	return totals
}

// sum returns each seed's total over its paths.
func (r *reader) sum(c compensated) []float64 {
	sums, excess := r.floats(c.sum), r.floats(c.excess)
	totals := make([]float64, len(excess)/c.sum.Size())
	for i := range excess {
		totals[i/c.sum.Size()] += float64(sums[i]) - float64(excess[i])
	}
	return totals
}
