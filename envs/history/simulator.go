package history

import (
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/spread"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/prices"
	"github.com/shoal-rl/shoal/internal/reversion"
)

// simulator is an OU process that is fitted to the market's one instrument. Where the market of kind ou can
// show and pay what this one does, each seed draws its own paths there. Otherwise one long path is replayed.
func (m *Market) simulator() envs.Env {
	i := m.Instruments[0]
	h := i.Slice(m.Part.Start, m.Part.End)
	ratio := i.RatioAt(m.Part.End - 1)
	if m.Centre != FixedCentre || m.indicators != nil || m.Calibration.Returns || m.Sizing != (Sizing{Sizes: 1}) || m.VolatilityTarget > 0 {
		return m.drawn(h, ratio)
	}
	fit := reversion.Fit(m.usable(h.spread(ratio)))
	// A spread that never surprises would give the agent nothing to scale its inputs by.
	shock := max(fit.Shock, 1e-3*m.Calibration.Sizes.Change)
	trading := envs.Trading{Mean: m.Calibration.Centre, Delay: m.Delay, Window: m.Window}
	s := borrowingOU{OU: &spread.OU{Phi: fit.Phi, Shock: shock, Trading: trading}}
	moves := float64(h.Len() - 1)
	long := Legs{1, -ratio}
	for bar := m.Part.Start; bar < m.Part.End-1; bar++ {
		s.Cost += m.fee(i, bar, long) / moves
		s.borrowLong += m.borrowCost(i, bar, long) / moves
		s.borrowShort += m.borrowCost(i, bar, long.Times(-1)) / moves
	}
	return s
}

// A borrowingOU is an OU market that also charges for borrowing.
type borrowingOU struct {
	*spread.OU
	borrowLong, borrowShort float64
}

// Step implements [envs.Env].
func (s borrowingOU) Step(state envs.State, action graph.Expr, noise envs.Noise) envs.Transition {
	t := s.OU.Step(state, action, noise)
	borrow := t.Trade.Position.Gt(0).Select(s.borrowLong, s.borrowShort).Mul(t.Trade.Position.Abs())
	t.Reward = t.Reward.Sub(borrow)
	t.Trade.Cost = t.Trade.Cost.Add(borrow)
	return t
}

// MaxDrawn is the most bars of a simulated price.
const MaxDrawn = 100_000

// drawn replays a long path of the process in the place of a history. The process is that of a pair's spread, beside a
// hedge that stands still, or of a lone price, whose logarithm serves if its moves are returns. Quotes keep their mean distance.
func (m *Market) drawn(h *History, ratio float64) *Market {
	const bars = MaxDrawn
	levels := h.spread(ratio)
	logarithmic := h.Hedge == nil && m.Calibration.Returns
	if logarithmic {
		levels = slices.Clone(levels)
		for bar, price := range levels {
			levels[bar] = math.Log(price)
		}
	}
	fit := reversion.Fit(m.usable(levels))
	steady := func(values []float64) []float64 {
		if values == nil {
			return nil
		}
		return slices.Repeat([]float64{stat.Mean(values, nil)}, bars)
	}
	path := &History{Price: &prices.Series{}, HalfSpread: steady(h.HalfSpread), HedgeHalfSpread: steady(h.HedgeHalfSpread)}
	hedged := 0.0
	if h.Hedge != nil {
		path.Hedge = &prices.Series{Values: steady(h.Hedge.Values)}
		hedged = ratio * path.Hedge.Values[0]
	}
	random := rand.New(rand.NewPCG(0, 0))
	gap := (h.Price.Times[h.Len()-1] - h.Price.Times[0]) / int64(h.Len()-1)
	level := fit.Mean
	for bar := range int64(bars) {
		level = fit.Mean + fit.Phi*(level-fit.Mean) + fit.Shock*random.NormFloat64()
		price := level + hedged
		if logarithmic {
			price = math.Exp(level)
		}
		path.Price.Values = append(path.Price.Values, price)
		path.Price.Times = append(path.Price.Times, bar*gap) // only differences are used, and they survive an overflow
	}
	for bar := 0; logarithmic && h.HalfSpread != nil && bar < bars; bar++ {
		path.HalfSpread[bar] *= path.Price.Values[bar] / math.Exp(fit.Mean)
	}

	replay := *m
	replay.Panel = panelOfOne(path)
	replay.Instruments = []*Instrument{{History: path, Bars: replay.Bars[0], Ratio: ratio}}
	return replay.Over(Fold{End: bars}, 0)
}

// OpenPath is [Prices.Open] for a simulated price in the place of the files. It has a bar on every day
// from 1970 on, is traded in price units, and costs so much for each unit beside the terms' costs.
func (p *Prices) OpenPath(price []float32, cost float64) error {
	path := &History{Price: &prices.Series{}, HalfSpread: slices.Repeat([]float64{cost}, len(price))}
	for bar, x := range price {
		path.Price.Values = append(path.Price.Values, float64(x))
		path.Price.Times = append(path.Price.Times, int64(bar)*int64(24*time.Hour))
	}
	p.Source = Source{Features: p.Features}
	p.Units, p.Trade, p.HedgeRatio, p.HedgeLookback = PriceUnits, Each, 0, 0
	p.latest = &reading{keys: p.keys(), history: path, panel: panelOfOne(path)}
	return p.Open()
}
