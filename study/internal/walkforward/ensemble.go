package walkforward

import (
	"slices"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/study/evaluation"
)

// An ensemble is the seeds of one training, with their responses on one market.
type ensemble struct {
	market    *history.Market
	trainBars int
	seen      []history.Fold // the bars that they trained on
	unseen    []history.Fold // in time order

	inSample  []tally  // by seed
	first     int      // the first unseen bar
	responses [][]byte // by seed, from that bar on; nil for a seed that failed
}

// newEnsemble starts with every seed failed, until its responses are added.
func newEnsemble(m *history.Market, seeds, trainBars int, seen, unseen []history.Fold) *ensemble {
	e := &ensemble{
		market: m, trainBars: trainBars, seen: seen, unseen: unseen,
		inSample: make([]tally, seeds), first: m.Len(), responses: make([][]byte, seeds),
	}
	if len(unseen) > 0 {
		e.first = unseen[0].Start
	}
	return e
}

// add takes a seed's responses at every bar of the market.
func (e *ensemble) add(seed int, responses []byte) {
	e.inSample[seed] = e.tally(following(responses, 0), e.seen...)
	e.responses[seed] = slices.Clone(responses[e.first:])
}

func (e *ensemble) tally(strategy history.Strategy, folds ...history.Fold) (t tally) {
	for _, fold := range folds {
		for bar, entry := range e.market.Book(fold, strategy, true) {
			t.add(entry, e.market.Gross(bar))
		}
	}
	return t
}

// vote stands for the vote of all seeds, where one seed may be asked for.
const vote = -1

// strategy trades as a seed that did not fail, or as the vote. The vote is long if more than half of the
// seeds would be, short likewise, and otherwise flat. Each answers as if the vote's last order had been its own.
func (e *ensemble) strategy(seed int) history.Strategy {
	if seed != vote {
		return following(e.responses[seed], e.first)
	}
	voters := slices.DeleteFunc(slices.Clone(e.responses), func(r []byte) bool { return r == nil })
	return func(bar int, last int8) int8 {
		var votes [3]int
		for _, responses := range voters {
			votes[order(responses[bar-e.first], last)+envs.Flat]++
		}
		for action, count := range votes {
			if 2*count > len(voters) {
				return int8(action - envs.Flat)
			}
		}
		return 0
	}
}

// following trades by responses that start at a bar.
func following(responses []byte, first int) history.Strategy {
	return func(bar int, last int8) int8 { return order(responses[bar-first], last) }
}

// order reads one bar's response: the position that is ordered, given the last one ordered.
func order(response byte, last int8) int8 {
	return int8(evaluation.Response(response, int(last)+envs.Flat) - envs.Flat)
}
