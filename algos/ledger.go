package algos

import (
	"math"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

// Rewards describes one seed's test.
type Rewards struct {
	Mean      float64 // for each step
	Deviation float64 // of the population

	// The rest are 0 outside a market.
	Turnover float64 // mean size of the change of position in a step
	Costs    float64 // mean paid in a step, which Mean is net of
	Exposure float64 // share of the steps with a position: the time in the market
	Drawdown float64 // largest fall of the summed P&L from an earlier peak
}

// A ledger keeps a test's accounts on the device.
type ledger struct {
	market                    bool
	rewards, squares          compensated
	turnover, costs, exposure compensated
	fall, deepest             *graph.Buffer
}

func newLedger(m *graph.Module, spec envs.Spec) *ledger {
	return &ledger{
		market: spec.Market, rewards: newCompensated(m, "rewards"), squares: newCompensated(m, "squares"),
		turnover: newCompensated(m, "turnover"), costs: newCompensated(m, "costs"), exposure: newCompensated(m, "exposure"),
		fall: m.Float("fall", 1), deepest: m.Float("deepest", 1),
	}
}

func (l *ledger) book(step envs.Step) {
	l.rewards.add(step.Reward)
	l.squares.add(step.Reward.Square())
	if !l.market {
		return
	}
	l.turnover.add(step.Trade.Traded)
	l.costs.add(step.Trade.Cost)
	l.exposure.add(step.Trade.Position.Abs().Sign())
	// The distance below the peak keeps its digits, however large the sum grows.
	b := step.Reward.Block()
	fall := b.Get(l.fall).Sub(step.Reward).Max(0)
	b.Set(l.fall, fall)
	b.Set(l.deepest, fall.Max(b.Get(l.deepest)))
}

func (l *ledger) read(session graph.Session, steps int) ([]Rewards, error) {
	r := reader{session: session}
	sums, squares, deepest := r.sum(l.rewards), r.sum(l.squares), r.floats(l.deepest)
	turnover, costs, exposure := r.sum(l.turnover), r.sum(l.costs), r.sum(l.exposure)
	if r.err != nil {
		return nil, r.err
	}
	rewards, n := make([]Rewards, len(sums)), float64(steps)
	for i := range rewards {
		mean, square := sums[i]/n, squares[i]/n
		variance := square - mean*mean
		// Constant rewards leave only the rounding of their squares.
		if variance < 1e-6*square {
			variance = 0
		}
		rewards[i] = Rewards{mean, math.Sqrt(variance), turnover[i] / n, costs[i] / n, exposure[i] / n, float64(deepest[i])}
	}
	return rewards, nil
}

// compensated is Kahan's sum. A plain float32 sum would lose whole days of P&L
// on a long path.
type compensated struct{ sum, excess *graph.Buffer }

func newCompensated(m *graph.Module, name string) compensated {
	return compensated{m.Float(name+".sum", 1), m.Float(name+".excess", 1)}
}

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

func (r *reader) floats(b *graph.Buffer) []float32 {
	var words []uint32
	if r.err == nil {
		words, r.err = r.session.Read(b)
	}
	return graph.Floats(words)
}

func (r *reader) sum(c compensated) []float64 {
	sums, excess := r.floats(c.sum), r.floats(c.excess)
	totals := make([]float64, len(excess))
	for i := range totals {
		totals[i] = float64(sums[i]) - float64(excess[i])
	}
	return totals
}
