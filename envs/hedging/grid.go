package hedging

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// Wealth drops out of the exponential objective. So the price that a policy must
// ask in a state (days left, S, h), net of the option's intrinsic value, is
//
//	ask(S, h) = cost·S·|h′ − h| + hold(S, h′)
//	hold(S, h′) = ln E[exp(a·(Δpayoff − h′·ΔS + tomorrow's ask(S + ΔS, h′)))]/a
//
// where h′ is the policy's choice, and nothing is asked at the expiry.

// A grid has the prices and the hedges on which that recursion runs, for a stock with constant volatility and no jumps.
type grid struct {
	*Market
	perMove   int       // nodes in one deviation of a day's log return
	spacing   float64   // of the log prices
	logPrices []float64 // ln(S/strike), with the spot in the middle
	hedges    []float64
}

// reach is the number of deviations, of a day's return and of the whole life's, that the grid covers.
const reach = 6.5

func (m *Market) grid() *grid {
	if m.Days > 60 {
		return m.gridOf(2, 41) // the kinks that call for a finer one matter less over many days
	}
	return m.gridOf(4, 41)
}

func (m *Market) gridOf(perMove, hedges int) *grid {
	g := &grid{Market: m, perMove: perMove, spacing: m.Volatility * math.Sqrt(day) / float64(perMove)}
	side := int(math.Ceil(reach * math.Sqrt(float64(m.Days)) * float64(perMove)))
	for i := -side; i <= side; i++ {
		g.logPrices = append(g.logPrices, math.Log(m.Spot/m.Strike)+float64(i)*g.spacing)
	}
	g.hedges = floats.Span(make([]float64, hedges), m.lowestHedge(), m.lowestHedge()+1)
	return g
}

// A chooser fills in the next hedge for each of the grid's hedges, at one of its prices.
type chooser func(daysLeft, node int, hold, next []float64)

// induct runs the recursion back from the expiry, and returns the price that is asked at the start.
func (g *grid) induct(choose chooser) float64 {
	ask, tomorrow := g.table(), g.table()
	hold, next := make([]float64, len(g.hedges)), make([]float64, len(g.hedges))
	for days := 1; days <= g.Days; days++ {
		ask, tomorrow = tomorrow, ask
		moves := g.moves(days)
		for node, logPrice := range g.logPrices {
			g.hold(hold, node, moves, tomorrow)
			choose(days, node, hold, next)
			for i, held := range g.hedges {
				ask[node][i] = g.Cost*g.stock(logPrice)*math.Abs(next[i]-held) + g.interpolate(hold, next[i])
			}
		}
	}
	start := len(g.logPrices) / 2
	return g.intrinsic(g.stock(g.logPrices[start])) + g.interpolate(ask[start], 0)
}

func (g *grid) table() [][]float64 {
	rows := make([][]float64, len(g.logPrices))
	for i := range rows {
		rows[i] = make([]float64, len(g.hedges))
	}
	return rows
}

func (g *grid) stock(logPrice float64) float64 { return g.Strike * math.Exp(logPrice) }

func (g *grid) intrinsic(stock float64) float64 {
	return max(stock-g.Strike, 0) + g.lowestHedge()*(stock-g.Strike)
}

// A move is one outcome of a day.
type move struct {
	nodes          int     // by which the price moves on the grid
	change         float64 // ΔS/S
	logProbability float64
}

// moves lists a day's outcomes, for the trapezoid rule.
func (g *grid) moves(daysLeft int) (moves []move) {
	parts := 1
	if daysLeft == 1 {
		parts = 8 // for the payoff's kink; tomorrow's ask is then 0 between the nodes too
	}
	// Aversion gives large moves more weight than their probability does.
	side := int((reach + g.tilt()/2) * float64(g.perMove*parts))
	deviation := g.Volatility * math.Sqrt(day)
	var logDensities []float64
	for i := -side; i <= side; i++ {
		logReturn := float64(i) * g.spacing / float64(parts)
		shock := logReturn/deviation + deviation/2
		moves = append(moves, move{i / parts, math.Expm1(logReturn), -shock * shock / 2})
		logDensities = append(logDensities, -shock*shock/2)
	}
	total := floats.LogSumExp(logDensities)
	for i := range moves {
		moves[i].logProbability -= total
	}
	return moves
}

// tilt is the aversion, in units of a day's move.
func (m *Market) tilt() float64 { return m.RiskAversion * m.dailyMove() }

// hold computes the recursion's second line at one price. Beyond the grid, tomorrow's ask stays as at its edge.
func (g *grid) hold(hold []float64, node int, moves []move, tomorrow [][]float64) {
	stock := g.stock(g.logPrices[node])
	exponents := make([]float64, len(moves))
	for i, held := range g.hedges {
		for j, move := range moves {
			change := stock * move.change
			then := tomorrow[min(max(node+move.nodes, 0), len(tomorrow)-1)]
			loss := g.intrinsic(stock+change) - g.intrinsic(stock) - held*change + then[i]
			exponents[j] = move.logProbability + g.RiskAversion*loss
		}
		hold[i] = floats.LogSumExp(exponents) / g.RiskAversion
	}
}

// interpolate evaluates, at any hedge, the parabola through the three nearest of some values on the grid's hedges.
func (g *grid) interpolate(values []float64, hedge float64) float64 {
	at := (hedge - g.hedges[0]) * float64(len(values)-1)
	i := min(max(int(math.Round(at)), 1), len(values)-2)
	slope, curvature := parabola(values, i)
	x := at - float64(i)
	return values[i] + x*(slope+x*curvature/2)
}

// parabola returns the central differences at position i.
func parabola(values []float64, i int) (slope, curvature float64) {
	return (values[i+1] - values[i-1]) / 2, values[i+1] - 2*values[i] + values[i-1]
}
