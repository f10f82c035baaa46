package hedging

import (
	"math"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

// To a very averse seller, the exponential objective rests on moves that are too rare for a batch
// of episodes to hold. Training then uses importance sampling: about one day in an episode
// has a wider shock, and the day is weighted by its likelihood ratio. Tests are never stressed.

// tilt is the aversion in units of a day's move. Against a hedge
// that is wholly wrong, the move that matters most is of so many deviations.
func (m *Market) tilt() float64 { return m.RiskAversion * m.dailyMove() }

func (m *Market) stressesTraining() bool { return m.Objective != shortfall && m.tilt() > 2 }

// shock draws the day's normal shock to the price, and the logarithm of its weight.
func (m *Market) shock(s envs.State, noise envs.Noise) (shock, logWeight graph.Expr) {
	shock = noise.Normal("price")
	if !m.stressesTraining() {
		return shock, shock.Block().Float(0)
	}
	chance, width := 1/float64(m.Days+1), min(1+m.tilt()/3, 5)
	wide := noise.Uniform("stress").Lt(chance).Mul(s[stressed])
	shock = wide.Select(shock.Mul(graph.Input("stress", width)), shock)

	// The mixture's density over the normal one is (1 − chance)·(1 + the odds that this shock was a wide one).
	logOdds := shock.Square().Mul(graph.Input("stress's slope", (1-1/(width*width))/2))
	logOdds = logOdds.Add(graph.Input("stress's odds", math.Log(chance/(1-chance)/width)))
	return shock, s[stressed].Select(logOdds.Softplus().Add(math.Log1p(-chance)).Neg(), 0)
}
