package walkforward

import (
	"slices"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/study/evaluation"
)

// A Part is the seeds of one training, on one market.
type Part struct {
	Market    *history.Market
	TrainBars int
	Seen      []history.Fold // the bars that they trained on
	Unseen    []history.Fold // in time order

	inSample  []tally  // by seed
	responses [][]byte // by seed, from the first unseen bar on; nil for a seed that failed
}

// NewPart waits for [Part.Follow] to be told of each seed that did not fail.
func NewPart(m *history.Market, seeds, trainBars int, seen, unseen []history.Fold) *Part {
	return &Part{Market: m, TrainBars: trainBars, Seen: seen, Unseen: unseen, inSample: make([]tally, seeds), responses: make([][]byte, seeds)}
}

// Follow takes a seed's responses at every bar of the market.
func (p *Part) Follow(seed int, responses []byte) {
	p.inSample[seed] = p.tally(p.Seen, func(bar int, last int8) int8 { return order(responses[bar], last) })
	p.responses[seed] = slices.Clone(responses[p.first():])
}

func (p *Part) first() int {
	if len(p.Unseen) == 0 {
		return p.Market.Len()
	}
	return p.Unseen[0].Start
}

func (p *Part) tally(folds []history.Fold, trader history.Trader) (t tally) {
	for _, fold := range folds {
		for bar, e := range p.Market.Book(fold, trader, true) {
			t.add(e, p.Market.Gross(bar))
		}
	}
	return t
}

// seed returns nil for one that failed.
func (p *Part) seed(seed int) history.Trader {
	responses, first := p.responses[seed], p.first()
	if responses == nil {
		return nil
	}
	return func(bar int, last int8) int8 { return order(responses[bar-first], last) }
}

// vote is long if more than half of the seeds would be, short likewise, and otherwise flat.
// Each seed answers as if the vote's last order had been its own.
func (p *Part) vote() history.Trader {
	voters, first := slices.DeleteFunc(slices.Clone(p.responses), func(r []byte) bool { return r == nil }), p.first()
	return func(bar int, last int8) int8 {
		var votes [3]int
		for _, seed := range voters {
			votes[order(seed[bar-first], last)+1]++
		}
		for i, count := range votes {
			if 2*count > len(voters) {
				return int8(i - 1)
			}
		}
		return 0
	}
}

// order reads one bar's response: the position that is ordered, given the last one ordered.
func order(response byte, last int8) int8 {
	return int8(evaluation.Response(response, int(last)+envs.Flat) - envs.Flat)
}
