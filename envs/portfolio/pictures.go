package portfolio

import (
	"fmt"
	"slices"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/figure"
)

func (m *Market) pictures() []envs.Picture {
	return []envs.Picture{
		{
			Title: "Holdings against their aim",
			Caption: "The start of one test path, for the assets with the fastest and the slowest signal. " +
				"The aim is Gârleanu and Pedersen's: with no limits and no proportional cost, " +
				"the optimum trades a fixed share of the way towards it in every step.",
			OfPaths: m.drawHoldings, Paths: 1, Steps: 100,
		},
		{
			Title:   "P&L before and after costs",
			Caption: "The gap between the lines is what trading cost. One short path is no evidence of which agent is better.",
			OfPaths: drawProfits, Paths: 1, Steps: 1000,
		},
	}
}

func (m *Market) drawHoldings(paths []envs.Path) figure.Figure {
	info, steps := paths[0].Info, paths[0].Steps()
	f := figure.Figure{X: "step"}
	for _, asset := range slices.Compact([]int{1, m.Assets}) {
		f.Panes = append(f.Panes, figure.Pane{Y: fmt.Sprintf("asset %d (units)", asset), Lines: []figure.Line{
			{Label: "aim", X: steps, Y: info[fmt.Sprint("aim-", asset)], Style: figure.Reference},
			{X: steps, Y: info[fmt.Sprint("held-", asset)]},
		}})
	}
	return f
}

func drawProfits(paths []envs.Path) figure.Figure {
	info, steps := paths[0].Info, paths[0].Steps()
	return figure.Figure{X: "step", Panes: []figure.Pane{{Y: "P&L so far (price units)", Lines: []figure.Line{
		{Label: "before costs", X: steps, Y: runningSum(info["gross-pnl"]), Style: figure.Context},
		{X: steps, Y: runningSum(info["pnl"])},
	}}}}
}

func runningSum(values []float32) []float32 {
	sums := slices.Clone(values)
	for i := 1; i < len(sums); i++ {
		sums[i] += sums[i-1]
	}
	return sums
}
