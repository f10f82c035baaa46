package backtest

import (
	"context"
	"iter"
	"slices"

	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/study"
	"github.com/shoal-rl/shoal/study/internal/walkforward"
	"github.com/shoal-rl/shoal/study/internal/work"
)

// Orders are what a [Signal] did at each bar, and what it orders at the last.
type Orders struct {
	Closes iter.Seq[*history.Close]
	Next   []Order // for each instrument that has the last bar
}

// An Order is the latest in one instrument.
type Order struct {
	*history.Instrument
	From, To history.Target
	// Trade and Holdings are units, at the last close, for each unit of capital.
	Trade, Holdings history.Legs
	Agreeing        int // of the voters
	// Cases, unless nil, says that the order depends on a position that the file does not settle.
	// It has the order from each position that may be held.
	Cases [][2]float64
}

// Run follows the policy from flat, and leaves its last position open.
func (s *Signal) Run(ctx context.Context, executor graph.Executor) (*Orders, error) {
	options := work.Options{Executor: executor, Version: study.Version(), Cores: executor.Workers(), Seeds: s.Voters}
	poll, err := s.venue.Poll(ctx, s.agent, s.policies, options)
	if err != nil {
		return nil, err
	}
	bars := history.Fold{Start: s.first, End: s.Market.Len()}
	o := &Orders{Closes: history.Book([]history.Stage{{Fold: bars, Market: s.Market, Strategy: poll.Vote(), Held: s.held}}, false)}
	for c := range o.Closes {
		for at := 0; c.Bar == bars.End-1 && at < len(c.Entries); at++ {
			o.Next = append(o.Next, s.order(poll, c.Entries[at]))
		}
	}
	return o, nil
}

func (s *Signal) order(poll walkforward.Poll, last history.Entry) Order {
	m := s.Market
	o := Order{Instrument: last.Instrument, From: last.Previous, To: last.Ordered}
	o.Holdings = o.Instrument.Holdings(last.Bar, o.To.Weight, o.To.Ratio, m.InReturns)
	o.Trade = o.Holdings.Less(o.Instrument.Holdings(last.Bar, o.From.Weight, o.From.Ratio, m.InReturns))
	o.Agreeing = poll.Agreeing(last.Place, last.Bar, last.Seen)
	// About a fixed centre the policy needs no earlier bars, and it starts flat by definition.
	if s.held == nil && m.Centre != history.FixedCentre {
		o.Cases = s.cases(poll.Vote(), last.Place)
	}
	return o
}

// cases follows the vote from every position at the first bar. It returns nil if all come to hold the same one.
func (s *Signal) cases(vote history.Strategy, instrument int) (cases [][2]float64) {
	m := s.Market
	bars := m.Instruments[instrument].Within(history.Fold{Start: s.first, End: m.Len()})
	var reached []float64
	for level := range m.Levels() {
		position := m.Position(level, m.Levels())
		cases = append(cases, [2]float64{position, vote(instrument, bars.End-1, position)})
		for bar := bars.Start; bar < bars.End-1; bar++ {
			position = vote(instrument, bar, position)
		}
		reached = append(reached, position)
	}
	if len(slices.Compact(reached)) == 1 {
		return nil
	}
	return cases
}
