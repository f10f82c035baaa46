package history

import (
	"math"
	"slices"

	"github.com/shoal-rl/shoal/envs"
)

// Inputs holds the keys that say what an agent sees of the prices.
type Inputs struct {
	Centre         string `key:"centre" default:"trailing" oneof:"trailing fixed" help:"Whether the agent sees the price, or a pair's spread, as a z-score over the latest lookback bars, or less its mean over the training part."`
	Lookback       int    `key:"lookback" default:"500" range:"[2, 100000]" unit:"bars" help:"Length of the trailing z-score's window."`
	Horizons       []int  `key:"horizons" default:"[5, 20, 60]" range:"[1, 100000]" length:"[0, 16]" unit:"bars" help:"A network also sees the return over each of these, scaled by volatility. A table does not, since its rows would be too many."`
	VolatilityBars int    `key:"volatility_bars" default:"60" range:"[10, 100000]" unit:"bars" help:"How many of the latest moves volatility is measured over."`
	Window         int    `key:"window" default:"0" range:"[0, 256]" unit:"bars" help:"How many of the latest spreads, and of the latest changes, the agent sees; with 0 it sees just the spread."`
}

// FixedCentre is the value of [Inputs.Centre] that takes it from the training part.
const FixedCentre = "fixed"

// An Input is one number that the agent sees at each bar, beside its position and any earlier values.
type Input struct {
	Name string
	// Indicator has no Kind for the spread about a fixed centre, or for one of the user's features.
	Indicator Indicator
	// Relative takes off the indicator's mean over all the assets that have that bar.
	Relative bool
	// Feature is the place of one of the user's features, or else −1.
	Feature int
	Scale   float64
}

// Inputs lists the spread, then the indicators, and then the user's features.
func (m *Market) Inputs() []Input {
	spread := Input{Name: "spread", Feature: -1, Scale: m.Calibration.Sizes.Spread}
	if m.Centre != FixedCentre {
		spread = inputOf(Indicator{ZScore, m.Lookback})
	}
	inputs := []Input{spread}
	for _, n := range m.indicators {
		input := inputOf(n)
		input.Relative = m.Trade == Allocate && slices.Contains(m.Horizons, n.Bars) && n.Kind == Return
		if !slices.ContainsFunc(inputs, func(other Input) bool { return other.Name == input.Name }) {
			inputs = append(inputs, input)
		}
	}
	for place, f := range m.Calibration.Features {
		inputs = append(inputs, Input{Name: f.Name, Feature: place, Scale: f.Scale})
	}
	return inputs
}

func inputOf(n Indicator) Input { return Input{Name: n.String(), Indicator: n, Feature: -1, Scale: 1} }

// Change is the latest move as a window shows it beside a trailing z-score.
var Change = inputOf(Indicator{Return, 1})

// Shown lists the inputs, with any change that a window adds to them.
func (m *Market) Shown() []Input {
	inputs := m.Inputs()
	if m.Window > 0 && m.Centre != FixedCentre && !slices.Contains(inputs, Change) {
		inputs = append(inputs, Change)
	}
	return inputs
}

// Lags is the most bars back at which an observation has an input.
func (m *Market) Lags(input Input) int {
	if input == m.Inputs()[0] || input == Change {
		return m.Window
	}
	return 0
}

// features describes an observation: the spread, the position, any window, and then the other inputs.
func (m *Market) features() []envs.Feature {
	inputs := m.Inputs()
	sizes := envs.Sizes{Spread: inputs[0].Scale, Change: Change.Scale}
	if m.Centre == FixedCentre {
		sizes.Change = m.Calibration.Sizes.Change
	}
	features := (&envs.Trading{Window: m.Window}).Market(sizes).Features
	features[envs.Spread].Name = inputs[0].Name
	features[envs.Position].Lowest = m.Lowest() * m.Steps()
	features[envs.Position].Levels = m.Levels()
	for _, input := range inputs[1:] {
		features = append(features, envs.Feature{Name: input.Name, Scale: input.Scale})
	}
	return features
}

// Values computes an input for each instrument, at each of its bars up to the end of the market.
func (m *Market) Values(input Input) [][]float64 {
	values := make([][]float64, len(m.Instruments))
	for at, i := range m.Instruments {
		bars := i.Within(m.Part).End
		if input.Indicator.Kind != "" {
			values[at] = m.indicator(input.Indicator, i, bars)
			continue
		}
		values[at] = make([]float64, bars)
		for bar := range bars {
			values[at][bar] = m.centred(input, i, bar)
		}
	}
	if input.Relative {
		m.subtractMeans(values)
	}
	return values
}

// centred is an input less its centre in the training part. A feature is at its centre until it is known.
func (m *Market) centred(input Input, i *Instrument, bar int) float64 {
	if input.Feature < 0 {
		return i.Spread(bar, i.Ratio) - m.Calibration.Centre
	}
	value := i.Features[input.Feature].Values[bar] - m.Calibration.Features[input.Feature].Centre
	if math.IsNaN(value) {
		return 0
	}
	return value
}

func (m *Market) subtractMeans(values [][]float64) {
	sums := make([]float64, m.Part.End)
	counts := make([]float64, m.Part.End)
	for at, i := range m.Instruments {
		for bar, x := range values[at] {
			sums[i.Bars[bar]] += x
			counts[i.Bars[bar]]++
		}
	}
	for at, i := range m.Instruments {
		for bar := range values[at] {
			values[at][bar] -= sums[i.Bars[bar]] / counts[i.Bars[bar]]
		}
	}
}

// shortened cuts a window to the longest that the calibration allows.
func (m *Market) shortened(window int) int {
	if m.Calibration.Longest > 0 {
		return min(window, m.Calibration.Longest)
	}
	return window
}

// HedgeWindow is the number of bars that a rolling hedge ratio is fitted to, or 0.
func (m *Market) HedgeWindow() int { return m.shortened(m.HedgeLookback) }

// Memory is the number of the latest bars that an observation, and the size of an order, depend on.
func (m *Market) Memory() int {
	forRatio := max(1, m.HedgeWindow()) // each move is that of the ratio at its start
	bars := 1
	for _, input := range m.Shown() {
		needed := 1
		switch own, scale := m.Windows(input.Indicator); input.Indicator.Kind {
		case "":
		case ZScore:
			needed = max(own, forRatio)
		default:
			needed = scale + forRatio
		}
		bars = max(bars, needed+m.Lags(input))
	}
	if m.VolatilityTarget > 0 || m.WeighsByVolatility() {
		bars = max(bars, m.shortened(m.VolatilityBars)+forRatio)
	}
	return bars
}
