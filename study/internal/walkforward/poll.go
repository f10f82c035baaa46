package walkforward

import (
	"cmp"
	"context"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/study/internal/protocol"
	"github.com/shoal-rl/shoal/study/internal/work"
)

// A Poll has the responses of some policies at every bar of a market.
type Poll struct{ ensemble *ensemble }

// Poll asks an agent's policies, none of which may have diverged.
func (v Venue) Poll(ctx context.Context, a protocol.Agent, voters []algos.Trained, o work.Options) (Poll, error) {
	e := newEnsemble(v.Market, len(voters), 0, nil, []history.Fold{v.Market.Part})
	job := v.job(a, e, e.add)
	job.Given = voters
	_, err := work.Run(ctx, []work.Agent{{Name: a.Name, Jobs: []work.Job{job}}}, o)
	return Poll{e}, err
}

// Vote trades as the majority of the policies.
func (p Poll) Vote() history.Strategy { return p.ensemble.strategy(vote) }

// Agreeing counts the policies that would do as their vote does. With real positions, it counts those on the same side.
func (p Poll) Agreeing(instrument, bar int, last float64) (agreeing int) {
	e, m := p.ensemble, p.ensemble.market
	counts := e.poll(make([]int, e.asked.Actions), instrument, bar, last)
	chosen := e.majority(counts)
	side := func(action int) int { return cmp.Compare(m.Position(action, len(counts)), 0) }
	for action, count := range counts {
		if action == chosen || m.Sizes == 0 && side(action) == side(chosen) {
			agreeing += count
		}
	}
	return agreeing
}
