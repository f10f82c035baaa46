package walkforward

import (
	"math"
	"slices"

	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/study/results"
)

// A listing is one agent's rows of bars.csv and trades.csv.
type listing struct {
	*trackRecord
	agent, test string
	point       int
	blind       bool // a benchmark looks at nothing
}

// mostAssetRows is the most rows that bars.csv spends on single assets in one market. Beyond it, it lists each agent's total.
const mostAssetRows = 2_000_000

// listsAssets reports whether bars.csv has a row for each of a market's instruments, given the number of agents.
func listsAssets(m *history.Market, agents int) bool {
	bars := 0
	for _, i := range m.Instruments {
		bars += i.Len()
	}
	return len(m.Instruments) == 1 || bars*agents <= mostAssetRows
}

// ledger lists what the agents did, once all have been added.
func (c *collector) ledger() *results.Ledger {
	l := &results.Ledger{}
	for _, listed := range c.listed {
		for _, f := range listed.folds {
			for _, input := range listed.inputs(f.market) {
				if !slices.Contains(l.Inputs, input.Name) {
					l.Inputs = append(l.Inputs, input.Name)
				}
			}
		}
	}
	agents := len(c.run.Record.Agents)
	l.Bars = func(yield func(results.Bar) bool) {
		for _, listed := range c.listed {
			byAsset := len(listed.folds) > 0 && listsAssets(listed.folds[len(listed.folds)-1].market, agents)
			if !listed.barRows(l.Inputs, byAsset, yield) {
				return
			}
		}
	}
	l.Trades = func(yield func(results.Trade) bool) {
		for _, listed := range c.listed {
			if !listed.tradeRows(yield) {
				return
			}
		}
	}
	return l
}

func (l listing) inputs(m *history.Market) []history.Input {
	if l.blind {
		return nil
	}
	return m.Shown()
}

// seedMeans has the mean over the seeds of each row's position and P&L, by the index of its close and its asset. A total has no asset.
func (l listing) seedMeans(byAsset bool) func(index int, asset string) (position, pnl float64) {
	type row struct{ position, pnl float64 }
	sums := map[string][]row{}
	seeds := 0.0
	for seed, copies := range l.distinctSeeds() {
		seeds += copies
		for index, c := range l.closes(seed) {
			for at := range c.Entries {
				e := &c.Entries[at]
				asset, position := "", e.Weight
				if byAsset {
					asset, position = e.Name, e.Position
				}
				if sums[asset] == nil {
					sums[asset] = make([]row, l.bars)
				}
				sum := &sums[asset][index]
				sum.position += copies * position
				sum.pnl += copies * e.PnL
			}
		}
	}
	return func(index int, asset string) (float64, float64) {
		if sums[asset] == nil {
			return 0, 0
		}
		sum := sums[asset][index]
		return sum.position / seeds, sum.pnl / seeds
	}
}

// barRows lists the bars as the vote traded them, with the means over the seeds. It returns false once yield has.
func (l listing) barRows(inputs []string, byAsset bool, yield func(results.Bar) bool) bool {
	means := l.seedMeans(byAsset)
	var seen [][][]float64 // in the present fold: by input, then instrument, then bar
	stage := -1
	for index, c := range l.closes(vote) {
		m := l.folds[c.Stage].market
		if c.Stage != stage && byAsset {
			stage, seen = c.Stage, l.seen(m, inputs)
		}
		row := results.Bar{Agent: l.agent, Point: l.point, Test: l.test, Fold: c.Stage + 1, Date: m.Date(c.Bar)}
		if !byAsset {
			row.MeanPosition, row.MeanPnL = means(index, "")
			if !yield(withTotals(row, c, len(inputs))) {
				return false
			}
			continue
		}
		for at := range c.Entries {
			e := &c.Entries[at]
			row.MeanPosition, row.MeanPnL = means(index, e.Name)
			if !yield(withEntry(row, e, seen)) {
				return false
			}
		}
	}
	return true
}

// seen has the values of some inputs in their scales, or nil for one that the agent does not see.
func (l listing) seen(m *history.Market, names []string) [][][]float64 {
	seen := make([][][]float64, len(names))
	for _, input := range l.inputs(m) {
		values := m.Values(input)
		for _, series := range values {
			for bar := range series {
				series[bar] /= input.Scale
			}
		}
		seen[slices.Index(names, input.Name)] = values
	}
	return seen
}

func withEntry(row results.Bar, e *history.Entry, seen [][][]float64) results.Bar {
	prices := e.Prices(e.Bar)
	row.Asset = e.Name
	row.Price, row.Hedge = prices.Asset, prices.Hedge
	row.Order, row.Position = e.Order, e.Position
	row.Weight, row.Ratio = e.Weight, e.Ratio
	row.Units, row.HedgeUnits = e.Units.Asset, e.Units.Hedge
	row.Cost, row.PnL = e.Cost, e.PnL
	row.Seen = slices.Repeat([]float64{math.NaN()}, len(seen))
	for input, values := range seen {
		if values != nil && e.Place >= 0 {
			row.Seen[input] = values[e.Place][e.Bar]
		}
	}
	return row
}

// withTotals fills in a row that stands for all the assets. Its position is the sum of their weights.
func withTotals(row results.Bar, c *history.Close, inputs int) results.Bar {
	none := math.NaN()
	row.Price, row.Hedge, row.Ratio, row.Order, row.Units, row.HedgeUnits = none, none, none, none, none, none
	row.Cost, row.PnL = c.Cost, c.PnL
	for at := range c.Entries {
		row.Position += c.Entries[at].Weight
	}
	row.Weight = row.Position
	row.Seen = slices.Repeat([]float64{none}, inputs)
	return row
}

// tradeRows lists the vote's trades as they close. It returns false once yield has.
func (l listing) tradeRows(yield func(results.Trade) bool) bool {
	for _, c := range l.closes(vote) {
		for at := range c.Entries {
			e := &c.Entries[at]
			t := e.Closed
			if t == nil {
				continue
			}
			row := results.Trade{
				Agent: l.agent, Test: l.test, Point: l.point, Asset: e.Name, Side: history.SideName(float64(t.Side)),
				EntryDate: e.Date(t.Entry), ExitDate: e.Date(t.Exit), Entry: e.Prices(t.Entry).Asset, Exit: e.Prices(t.Exit).Asset,
				Bars: t.Exit - t.Entry, PnL: t.PnL, Reason: t.Reason,
			}
			if !yield(row) {
				return false
			}
		}
	}
	return true
}
