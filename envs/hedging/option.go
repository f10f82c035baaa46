package hedging

import (
	"math"

	"github.com/shoal-rl/shoal/graph"
)

// An Option is the European option on one share that the agent has sold.
type Option struct {
	Right  string  `key:"option" default:"call" oneof:"call put" help:"Kind of the European option that the agent has sold."`
	Strike float64 `key:"strike" default:"100" range:"[1e-3, 1e6]" help:"Strike of the option."`
	Days   int     `key:"episode" default:"20" range:"[1, 250]" unit:"days" help:"Life of the option. A year has 250 days."`
}

// lowestHedge is the least of the option's deltas, which span one share. By parity, a
// put is a call with that many shares, and with minus as many times the strike in cash.
func (o Option) lowestHedge() float64 {
	if o.Right == "put" {
		return -1
	}
	return 0
}

// price undoes ln(S/strike).
func (o Option) price(logPrice graph.Expr) graph.Expr {
	return logPrice.Exp().Mul(graph.Input("strike", o.Strike))
}

func (o Option) payoff(logPrice graph.Expr) graph.Expr {
	excess := logPrice.Expm1().Mul(graph.Input("strike", o.Strike))
	return excess.ReLU().Add(excess.Mul(o.lowestHedge()))
}

// blackScholes holds the terms of Black and Scholes's formulas, with no interest.
type blackScholes struct {
	Option
	logPrice  graph.Expr
	deviation graph.Expr // of the log price at the expiry, σ√τ
	d1        graph.Expr
}

func (m *Market) blackScholes(logPrice, daysLeft graph.Expr) blackScholes {
	deviation := rootYears(daysLeft).Mul(graph.Input("model's volatility", m.model().Volatility))
	return blackScholes{m.Option, logPrice, deviation, logPrice.Div(deviation).Add(deviation.Mul(0.5))}
}

// rootYears is √τ. It counts at least one day, so that formulas stay finite at the expiry.
func rootYears(daysLeft graph.Expr) graph.Expr { return daysLeft.Max(1).Mul(day).Sqrt() }

func (f blackScholes) delta() graph.Expr { return normalCDF(f.d1).Add(f.lowestHedge()) }

func (f blackScholes) value() graph.Expr {
	exercised := normalCDF(f.d1.Sub(f.deviation)).Add(f.lowestHedge())
	return f.price(f.logPrice).Mul(f.delta()).Sub(exercised.Mul(graph.Input("strike", f.Strike)))
}

func (f blackScholes) gamma() graph.Expr {
	density := f.d1.Square().Mul(-0.5).Exp().Mul(1 / math.Sqrt(2*math.Pi))
	return density.Div(f.price(f.logPrice).Mul(f.deviation))
}

func normalCDF(x graph.Expr) graph.Expr { return x.Mul(1 / math.Sqrt2).Erf().Add(1).Mul(0.5) }
