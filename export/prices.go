package export

import (
	"encoding/json"
	"fmt"
	"math"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/onnx"
)

// prices is the adapter for a price history. It takes raw prices, and also gives the units to hold of each leg.
type prices struct {
	market
	trained *history.Market // the final policy's
	instrument
	features string // the tensor of the user's
}

// inputs takes the latest bars as the files have them. As in the market itself, what the agent
// sees is worked out in float64, where a small spread between large prices keeps its digits.
func (p *prices) inputs(steps int) view {
	m := p.trained
	bars := m.Memory() + steps - 1
	p.describe(bars)
	p.declarePrices(bars)
	positionInput := p.Input("position", "the last order", p.scale().positionType())
	position := p.feed(positionInput, 1)
	p.guard.keepPosition(positionInput, 1, 0, p.scale())

	shown := map[history.Input]*graph.Buffer{}
	for _, input := range m.Shown() {
		shown[input] = p.feed(p.values(input, steps+m.Lags(input)).name, steps+m.Lags(input))
	}
	return func(b *graph.Block) (obs []envs.Observation) {
		for step := range steps {
			obs = append(obs, m.Show(b.Get(position).Column(0), func(input history.Input, lag int) graph.Expr {
				return b.Get(shown[input]).Column(m.Lags(input) + step - lag)
			}))
		}
		return obs
	}
}

func (p *prices) describe(bars int) {
	m, c := p.trained, p.trained.Calibration
	p.Metadata["bars"] = fmt.Sprint(bars)
	p.Metadata["delay"] = fmt.Sprint(m.Delay)
	p.Metadata["trained_from"] = m.Date(m.Part.Start)
	p.Metadata["trained_until"] = m.Date(m.Part.End - 1)
	if m.Centre == history.FixedCentre {
		p.Metadata["centre"] = fmt.Sprint(c.Centre)
	}
	if c.Pairs != nil {
		pairs, _ := json.Marshal(c.Pairs) // texts and finite numbers cannot fail
		p.Metadata["pairs"] = string(pairs)
	}
}

// declarePrices declares the inputs that hold bars, all of which must be finite.
func (p *prices) declarePrices(bars int) {
	m := p.trained
	declare := func(name, doc string, shape ...int) series {
		tensor := p.Input(name, doc, onnx.Float64, shape...)
		size := 1
		for _, n := range shape {
			size *= n
		}
		p.guard.require(p.guard.finite(tensor, size))
		return series{p.Model, tensor, bars}
	}
	doc := fmt.Sprintf("the latest %d bars, oldest first", bars)
	if bars == 1 {
		doc = "the latest bar"
	}
	if m.Trade == history.Allocate {
		doc += "; the batch is all the assets to allocate among"
	}
	p.instrument = instrument{market: m, price: declare("price", doc, bars), paired: m.Instruments[0].Hedge != nil}
	if p.paired {
		p.hedge = declare("hedge", "the hedge's prices at the same bars", bars)
		ones := p.hedge.with(p.Op("Expand", p.Doubles(1), p.Op("Shape", p.hedge.name)))
		switch {
		case m.HedgeLookback > 0:
			p.roll(m.HedgeWindow())
		case m.Trade == history.Pairs:
			p.ratio = ones.with(p.Op("Mul", ones.name, p.Reshape(declare("ratio", "the pair's hedge ratio, as in the metadata").name, -1, 1)))
		default:
			p.ratio = ones.by("Mul", m.Calibration.Ratio)
			p.Metadata["hedge_ratio"] = fmt.Sprint(m.Calibration.Ratio)
		}
	}
	if features := m.Calibration.Features; len(features) > 0 {
		p.features = declare("features", "as known at the same bars, "+p.featureNames(features), bars, len(features)).name
	}
}

// values has an input at each of the latest bars.
func (p *prices) values(input history.Input, bars int) series {
	c := p.trained.Calibration
	switch {
	case input.Feature >= 0:
		column := p.OpWith("Gather", "axis", 2, p.features, p.Reshape(p.Ints(input.Feature)))
		return p.price.with(column).latest(bars).by("Sub", c.Features[input.Feature].Centre)
	case input.Indicator.Kind == "":
		return p.spread(p.price, p.hedge, p.ratio).latest(bars).by("Sub", c.Centre)
	}
	values := p.indicator(input.Indicator, bars)
	if input.Relative {
		ones := values.with(p.Op("Expand", p.Doubles(1), p.Op("Shape", values.name)))
		values = values.less(p.total(values).over(p.total(ones)))
	}
	return values
}

// total sums over the valid examples of the batch.
func (p *prices) total(s series) series {
	valid := p.Op("Where", p.Reshape(p.guard.valid, -1, 1), s.name, p.Doubles(0))
	return s.with(p.Op("ReduceSum", valid, p.Ints(0)))
}

func (p *prices) scale() scale {
	if p.trained.Sizes == 0 {
		return scale{p.trained.Lowest(), envs.RoundedActions}
	}
	return scale{p.trained.Lowest(), p.trained.Levels()}
}

func (p *prices) outputs(shares string, seeds int) {
	m := p.trained
	remark := ""
	if m.StopLoss > 0 || m.MaxHolding > 0 {
		remark = ", before the study's stop_loss and max_holding, which the caller has to apply"
	}
	order := series{p.Model, p.Reshape(p.order(shares, seeds, p.scale(), remark), -1, 1), 1}
	p.legs("holdings", "the order, and for a pair the units of the hedge beside so many of the asset", order)
	if !m.InReturns && m.VolatilityTarget == 0 {
		return
	}
	units := order
	switch {
	case m.VolatilityTarget > 0:
		ones := order.by("Mul", 0).by("Add", 1)
		leverage := ones.by("Mul", m.VolatilityTarget/math.Sqrt(m.BarsPerYear)).over(p.volatility())
		units = units.times(leverage.by("Min", m.MaxLeverage))
	case m.WeighsByVolatility():
		units = units.over(p.volatility())
	}
	if m.Trade == history.Allocate {
		units = units.over(p.total(units))
	}
	if m.InReturns {
		units = units.over(p.gross())
	}
	unknown := p.Op("Where", p.Reshape(p.guard.valid, -1, 1), units.name, p.Doubles(math.NaN()))
	p.legs("units", "of each leg to hold for each unit of capital, at the latest close; NaN unless valid", units.with(unknown))
}

// legs declares an output with some units of the asset, and those of any hedge that go with them.
func (p *prices) legs(name, doc string, units series) {
	if !p.paired {
		p.Output(name, doc, units.name, onnx.Float64, 1)
		return
	}
	p.Output(name, doc, p.OpWith("Concat", "axis", 1, units.name, units.times(p.ratio).apply("Neg").name), onnx.Float64, 2)
}
