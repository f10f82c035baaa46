package envs

import (
	"cmp"
	"math"

	"github.com/shoal-rl/shoal/graph"
)

// This file carries the trade of a market in plain Go to the device, as further values of a step.

func (p *plain) tradeNames() []string {
	if !p.spec.Market {
		return nil
	}
	return []string{"Price", "Position", "Traded", "Cost", "Closing"}
}

// trade reads those values, which start at some column.
func (p *plain) trade(rows graph.Expr, column int) (t Trade) {
	parts := []*graph.Expr{&t.Price, &t.Position, &t.Traded, &t.Cost, &t.Closing}
	for i := range p.tradeNames() {
		*parts[i] = rows.Column(column + i)
	}
	if p.freeClose {
		t.Closing = graph.Expr{}
	}
	return t
}

// A tradeHistory remembers what an episode's latest trade cost for each unit; see [Outcome].
type tradeHistory struct{ unitCost float64 }

// appendTrade appends an outcome's values in the order of [plain.tradeNames].
func (h *tradeHistory) appendTrade(values []float64, o *Outcome) []float64 {
	if o.Traded > 0 {
		h.unitCost = max(0, o.Cost/o.Traded)
	}
	return append(values, o.Price, o.Position, o.Traded, o.Cost, cmp.Or(o.Closing, h.unitCost*math.Abs(o.Position)))
}
