package hedging

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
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

// grid is good to about four digits. The kinks that call for close prices matter less over many days.
func (m *Market) grid() *grid {
	return m.gridOf(min(max(int(24/math.Sqrt(float64(m.Days))), 2), 12), 81)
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
	var outcomes [][]outcome
	for days := 1; days <= g.Days; days++ {
		for node, asks := range ask {
			for i := range asks {
				tomorrow[node][i] = math.Exp(g.RiskAversion * asks[i])
			}
		}
		if days <= 2 { // only the last day has moves of its own
			outcomes = g.outcomes(g.moves(days))
		}
		for node, logPrice := range g.logPrices {
			g.hold(hold, outcomes[node], tomorrow)
			choose(days, node, hold, next)
			cost := g.Cost * g.stock(logPrice)
			for i, held := range g.hedges {
				ask[node][i] = cost*math.Abs(next[i]-held) + g.interpolate(hold, next[i])
			}
		}
	}
	return g.intrinsic(g.Spot) + g.interpolate(ask[len(ask)/2], 0)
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
	nodes       int     // by which the price moves on the grid
	change      float64 // ΔS/S
	probability float64
}

// moves lists a day's outcomes, for the trapezoid rule.
func (g *grid) moves(daysLeft int) (moves []move) {
	parts := 1
	if daysLeft == 1 {
		parts = 4 // for the payoff's kink; tomorrow's ask is then 0 between the nodes too
	}
	side := int(g.dailyReach() * float64(g.perMove*parts))
	deviation := g.Volatility * math.Sqrt(day)
	total := 0.0
	for i := -side; i <= side; i++ {
		logReturn := float64(i) * g.spacing / float64(parts)
		density := distuv.UnitNormal.Prob(logReturn/deviation + deviation/2)
		moves = append(moves, move{i / parts, math.Expm1(logReturn), density})
		total += density
	}
	for i := range moves {
		moves[i].probability /= total
	}
	return moves
}

// dailyReach is the largest move, in deviations. Aversion gives large moves more weight than their probability does.
func (m *Market) dailyReach() float64 { return reach + m.tilt()/2 }

// An outcome is a move from one of the grid's prices.
type outcome struct {
	node   int     // of tomorrow's price, or the grid's edge if that is beyond it
	weight float64 // the probability times exp(a·(Δpayoff − h′·ΔS)), at the lowest hedge
	factor float64 // by which the weight changes from each hedge to the next
}

// outcomes lists those of each price.
func (g *grid) outcomes(moves []move) [][]outcome {
	outcomes, a := make([][]outcome, len(g.logPrices)), g.RiskAversion
	for node, logPrice := range g.logPrices {
		stock := g.stock(logPrice)
		outcomes[node] = make([]outcome, len(moves))
		for i, move := range moves {
			change := stock * move.change
			outcomes[node][i] = outcome{
				node:   min(max(node+move.nodes, 0), len(g.logPrices)-1),
				weight: move.probability * math.Exp(a*(g.intrinsic(stock+change)-g.intrinsic(stock)-g.hedges[0]*change)),
				factor: math.Exp(-a * change / float64(len(g.hedges)-1)),
			}
		}
	}
	return outcomes
}

// hold computes the recursion's second line at one price. Tomorrow has exp(a·ask).
func (g *grid) hold(hold []float64, outcomes []outcome, tomorrow [][]float64) {
	clear(hold)
	// Each weight waits for the one before, so the processor is given four outcomes to work on at once.
	for ; len(outcomes) >= 4; outcomes = outcomes[4:] {
		p, q, r, s := outcomes[0], outcomes[1], outcomes[2], outcomes[3]
		afterP, afterQ, afterR, afterS := tomorrow[p.node], tomorrow[q.node], tomorrow[r.node], tomorrow[s.node]
		for i, sum := range hold {
			hold[i] = sum + p.weight*afterP[i] + q.weight*afterQ[i] + r.weight*afterR[i] + s.weight*afterS[i]
			p.weight *= p.factor
			q.weight *= q.factor
			r.weight *= r.factor
			s.weight *= s.factor
		}
	}
	for _, o := range outcomes {
		for i, later := range tomorrow[o.node] {
			hold[i] += o.weight * later
			o.weight *= o.factor
		}
	}
	for i, mean := range hold {
		hold[i] = math.Log(mean) / g.RiskAversion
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
