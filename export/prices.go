package export

import (
	"fmt"
	"slices"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/onnx"
)

// prices is the adapter for a price history. It takes raw prices, and also gives the units to hold of each leg.
type prices struct {
	market
	trained *history.Market // all the bars, with their calibration
}

// inputs takes the latest bars as the files have them. As in the market itself, the hedge and the
// centres are taken off in float64, where a small spread between large prices keeps its digits.
func (p prices) inputs(steps int) view {
	m := p.trained
	c := m.Calibration
	bars := m.Window + steps
	p.Metadata["bars"] = fmt.Sprint(bars)
	p.Metadata["delay"] = fmt.Sprint(m.Delay)
	p.Metadata["centre"] = fmt.Sprint(c.Centre)
	p.Metadata["trained_from"] = m.Date(0)
	p.Metadata["trained_until"] = m.Date(m.Len() - 1)

	doc := fmt.Sprintf("the latest %d bars, oldest first", bars)
	if bars == 1 {
		doc = "the latest bar"
	}
	spread := p.Input("price", doc, onnx.Float64, bars)
	if m.Hedge != nil {
		hedge := p.Input("hedge", "the hedge's prices at the same bars", onnx.Float64, bars)
		spread = p.Op("Sub", spread, p.Op("Mul", hedge, p.Doubles(c.Ratio)))
		p.Metadata["hedge_ratio"] = fmt.Sprint(c.Ratio)
	}
	spreads := p.feed(p.Op("Sub", spread, p.Doubles(c.Centre)), bars)

	var features *graph.Buffer
	var centres []float64
	for _, f := range c.Features {
		centres = append(centres, f.Centre)
	}
	width := len(centres)
	if width > 0 {
		raw := p.Input("features", "as known at the same bars, "+p.featureNames(c.Features), onnx.Float64, bars, width)
		features = p.feed(p.Op("Sub", raw, p.Doubles(centres...)), bars*width)
	}
	positionInput := p.Input("position", "the last order: -1, 0 or 1", onnx.Int64)
	position := p.feed(positionInput, 1)
	p.guard.keepPosition(positionInput, 1, 0)

	return func(b *graph.Block) (obs []envs.Observation) {
		trading := envs.Trading{Window: m.Window}
		all := columns(b.Get(spreads))
		for bar := m.Window; bar < bars; bar++ {
			window := slices.Clone(all[bar-m.Window : bar+1])
			slices.Reverse(window)
			shown := trading.Show(window, b.Get(position).Column(0))
			for i := range width {
				shown = append(shown, b.Get(features).Column(bar*width+i))
			}
			obs = append(obs, shown)
		}
		return obs
	}
}

func (p prices) outputs(shares string) {
	legs := p.trained.Holdings(1)
	holdings := p.Op("Mul", p.Cast(p.order(shares), onnx.Float64), p.Doubles(legs...))
	p.Output("holdings", "units of each leg for that position", holdings, onnx.Float64, len(legs))
}
