package spread

import (
	"fmt"
	"math"
	"sync"
	"sync/atomic"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/spread/exact"
)

// hasExactScores is true if the market reverts, never ends, has no delay, and shows just its true spread and the position.
func (o *OU) hasExactScores() bool {
	return o.Phi < 1 && o.Episode == 0 && o.Window == 0 && o.Noise == 0 && o.Delay == 0
}

// A scorer gives exact scores on one market, and is safe for concurrent use.
type scorer struct {
	market     *OU
	annualiser float64
	scores     sync.Map // by policy, since many seeds learn the same
	remembered atomic.Int32
}

// maxScores is how many policies a scorer remembers.
const maxScores = 1 << 14

// exact is [envs.Spec.Exact].
func (s *scorer) exact(q envs.Query) func() []float64 {
	policy := survey(q)
	return func() []float64 { return s.score(policy) }
}

// score returns the mean P&L and the Sharpe ratio.
func (s *scorer) score(p exact.Policy) []float64 {
	key := fmt.Sprintf("%b%d", p.Edges, p.Moves)
	if known, ok := s.scores.Load(key); ok {
		return known.([]float64)
	}
	day := s.market.filtered().Score(p)
	scores := []float64{day.Mean, envs.Utility{Reward: envs.Sharpe}.Value(day.Mean, day.Deviation) * s.annualiser}
	if s.remembered.Add(1) <= maxScores {
		s.scores.Store(key, scores)
	}
	return scores
}

// optima is [envs.Spec.Optima]. Each optimum fades the spread beyond ±enter. It goes flat once the
// spread is within ±exit, or has crossed zero; where exit is −enter it holds until it reverses.
func (s *scorer) optima() (optima []envs.Optimum) {
	for i, aim := range []struct{ reward, metric string }{{envs.RiskNeutral, envs.MeanPnL}, {envs.Sharpe, envs.SharpeRatio}} {
		best := s.market.Thresholds(envs.Utility{Reward: aim.reward})
		optima = append(optima, envs.Optimum{
			Metric:     aim.metric,
			Value:      s.score(best.Policy())[i],
			Policy:     inWords(best),
			Parameters: map[string]float64{"enter": best.Enter, "exit": -best.Leave},
		})
	}
	return optima
}

// inWords is empty for the policy that never trades.
func inWords(t exact.Thresholds) string {
	switch {
	case math.IsInf(t.Enter, 0):
		return ""
	case t.Leave < t.Enter && t.Leave > 0:
		return fmt.Sprintf("enter beyond ±%.3g, go flat %.3g past the mean", t.Enter, t.Leave)
	case t.Leave < t.Enter:
		return fmt.Sprintf("enter beyond ±%.3g, go flat within ±%.3g", t.Enter, -t.Leave)
	}
	return fmt.Sprintf("enter beyond ±%.3g", t.Enter)
}
