package export

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/onnx"
)

// prices takes the latest bars as the files have them, and also returns each leg's units
// in a long position. As in the market itself, the hedge and the centres are taken off in
// float64, where a small spread between large prices keeps its digits.
func (e exporter) prices(p *history.Prices, steps int) (latest view, legs []float64) {
	h, bars := p.History(), p.Window+steps
	c, oldestFirst := p.Calibrate(h.Len()), fmt.Sprintf("the latest %d bars, oldest first", bars)
	if bars == 1 {
		oldestFirst = "the latest bar"
	}
	e.Metadata["bars"], e.Metadata["delay"], e.Metadata["centre"] = fmt.Sprint(bars), fmt.Sprint(p.Delay), fmt.Sprint(c.Centre)
	e.Metadata["trained_from"], e.Metadata["trained_until"] = h.Date(0), h.Date(h.Len()-1)

	spread, legs := e.Input("price", oldestFirst, onnx.Float64, bars), []float64{1}
	if h.Hedge != nil {
		spread = e.Op("Sub", spread, e.Op("Mul", e.Input("hedge", "the hedge's prices at the same bars", onnx.Float64, bars), e.Doubles(c.Ratio)))
		e.Metadata["hedge_ratio"], legs = fmt.Sprint(c.Ratio), append(legs, -c.Ratio)
	}
	spreads := e.feed(e.Op("Sub", spread, e.Doubles(c.Centre)), bars)

	var features *graph.Buffer
	var names []string
	var centres []float64
	for _, f := range c.Features {
		names, centres = append(names, f.Name), append(centres, f.Centre)
	}
	if len(names) > 0 {
		raw := e.Input("features", "as known at the same bars, unscaled: "+e.list("features", names), onnx.Float64, bars, len(names))
		features = e.feed(e.Op("Sub", raw, e.Doubles(centres...)), bars*len(names))
	}
	positionInput := e.Input("position", "the last order: -1, 0 or 1", onnx.Int64)
	position := e.feed(positionInput, 1)
	e.guard.keepPosition(positionInput, 1, 0)

	return func(b *graph.Block) (seen []envs.Observation) {
		market, all := envs.Trading{Window: p.Window}, columns(b.Get(spreads))
		for bar := p.Window; bar < bars; bar++ {
			window := slices.Clone(all[bar-p.Window : bar+1])
			slices.Reverse(window)
			shown := market.Show(window, b.Get(position).Column(0))
			for i := range names {
				shown = append(shown, b.Get(features).Column(bar*len(names)+i))
			}
			seen = append(seen, shown)
		}
		return seen
	}, legs
}

// list keeps names in the metadata as JSON, and returns them as people read them.
func (e exporter) list(key string, names []string) string {
	text, _ := json.Marshal(names) // strings always can be
	e.Metadata[key] = string(text)
	return strings.Join(names, ", ")
}
