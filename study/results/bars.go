package results

import (
	"encoding/csv"
	"io"
	"strconv"
)

// BarsFile has a row for each agent and bar of a study on a price history.
const BarsFile = "bars.csv"

// A Bar is what one agent did at one close. Order, Position, Cost and PnL are those of the majority vote of its seeds.
type Bar struct {
	Agent, Test, Date   string
	Point, Fold         int
	Price, Hedge, Ratio float64 // the last two are 0 with no hedge

	Order, Position       int8
	Cost, PnL             float64
	MeanPosition, MeanPnL float64 // over the seeds
}

// WriteBars writes bars.csv: by agent, then market, then date.
func (r *Run) WriteBars(w io.Writer) error {
	out := csv.NewWriter(w)
	err := out.Write([]string{
		"agent", "point", "test", "fold", "date", "price", "hedge_price",
		"order", "position", "hedge_position", "cost", "pnl", "mean_position", "mean_pnl",
	})
	for b := range r.Bars {
		if err != nil {
			return err
		}
		row := []string{AsText(b.Agent), strconv.Itoa(b.Point), b.Test, strconv.Itoa(b.Fold), b.Date}
		position := float64(b.Position)
		for _, x := range []float64{b.Price, b.Hedge, float64(b.Order), position, -b.Ratio * position, b.Cost, b.PnL, b.MeanPosition, b.MeanPnL} {
			row = append(row, strconv.FormatFloat(x+0, 'g', 12, 64)) // adding 0 turns −0 into 0
		}
		err = out.Write(row)
	}
	out.Flush()
	return out.Error()
}
