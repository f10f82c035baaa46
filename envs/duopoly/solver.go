package duopoly

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/shoal-rl/shoal/graph"
)

// A solution has the two prices that a market is judged between, and the grid that they span.
type solution struct {
	*Market
	nash, cartel  float64
	lowest, notch float64
}

func (m *Market) solve() solution {
	s := solution{Market: m, nash: m.markUp(1), cartel: m.markUp(2)}
	gap := s.cartel - s.nash
	s.lowest = s.nash - m.Margin*gap
	s.notch = (1 + 2*m.Margin) * gap / float64(m.Prices-1)
	return s
}

// share is the part of all buyers that a firm gets.
func (m *Market) share(price, rivals float64) float64 {
	appeal := func(p float64) float64 { return math.Exp((m.Quality - p) / m.Differentiation) }
	return appeal(price) / (appeal(price) + appeal(rivals) + 1)
}

func (m *Market) profit(price, rivals float64) float64 {
	return (price - m.Cost) * m.share(price, rivals)
}

// markUp is the common price at which an owner of so many firms gains nothing by moving theirs. That is
// where (p − cost)·(1 − firms·share) = differentiation, whose left side rises with p.
func (m *Market) markUp(firms float64) float64 {
	low, high := m.Cost, m.Quality+4*m.Differentiation
	for range 64 {
		middle := (low + high) / 2
		if (middle-m.Cost)*(1-firms*m.share(middle, middle)) < m.Differentiation {
			low = middle
		} else {
			high = middle
		}
	}
	return low
}

func (s solution) price(place int) float64 { return s.lowest + s.notch*float64(place) }

// profitsAgainst returns what each price on the grid earns against one of them.
func (s solution) profitsAgainst(rivals int) []float64 {
	profits := make([]float64, s.Prices)
	for place := range profits {
		profits[place] = s.profit(s.price(place), s.price(rivals))
	}
	return profits
}

// meanProfits is what each price earns against a rival that chooses at random.
func (s solution) meanProfits() []float64 {
	means := make([]float64, s.Prices)
	for rivals := range s.Prices {
		floats.AddScaled(means, 1/float64(s.Prices), s.profitsAgainst(rivals))
	}
	return means
}

// nearest is the place on the grid that is nearest to a price.
func (s solution) nearest(b *graph.Block, price float64) graph.Expr {
	return b.Input("fixed price", math.Round((price-s.lowest)/s.notch)).Int()
}

// bestReply is the place on the grid that earns most in one step against each of the rival's.
func (s solution) bestReply(rivals graph.Expr) graph.Expr {
	replies := make([]float32, s.Prices)
	for place := range replies {
		replies[place] = float32(floats.MaxIdx(s.profitsAgainst(place)))
	}
	return rivals.Block().Const(replies, len(replies)).At(rivals).Int()
}

// cut is the first firm's best reply, or one notch below its own choice if that is lower.
func (s solution) cut(chosen graph.Expr) graph.Expr {
	return s.bestReply(chosen.Column(1)).Min(chosen.Column(0).Sub(1)).Max(0).Unsqueeze()
}
