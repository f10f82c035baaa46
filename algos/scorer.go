package algos

import (
	"fmt"
	"sync"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/spread/exact"
)

// A Scorer gives exact scores on one market, and is safe for concurrent use.
type Scorer struct {
	market exact.Market
	mu     sync.Mutex
	scores map[string]exact.Score
}

// maxScores is how many policies a scorer remembers.
const maxScores = 1 << 14

// NewScorer returns nil for an environment on which exact scores do not apply:
// all but an OU market that reverts, never ends, has no delay, and shows just its
// true spread and the position.
func NewScorer(env envs.Env) *Scorer {
	ou, ok := env.(*envs.OU)
	if !ok || ou.Phi == 1 || ou.Episode > 0 || ou.Window > 0 || ou.Noise > 0 || ou.Delay > 0 {
		return nil
	}
	return &Scorer{market: solvable(ou), scores: map[string]exact.Score{}}
}

// Score scores a policy from a [Survey]. Equal policies share the work.
func (s *Scorer) Score(p exact.Policy) exact.Score {
	key := fmt.Sprintf("%b%d", p.Edges, p.Moves)
	s.mu.Lock()
	score, known := s.scores[key]
	s.mu.Unlock()
	if known {
		return score
	}
	score = s.market.Score(p)
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.scores) < maxScores {
		s.scores[key] = score
	}
	return score
}
