package dealers

import (
	"fmt"
	"math"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

// income is what the dealers together earn in a step, on average, if the best spread is so many ticks.
func (m *Market) income(ticks int) float64 {
	spread := m.Tick * float64(ticks)
	return m.Informed*min(spread/2-m.Move, 0) + (1-m.Informed)*max(1-spread/m.Reservation, 0)*spread/2
}

// competitive is the narrowest spread that loses nothing, which no dealer gains by undercutting. It is 0 if all lose.
func (m *Market) competitive() int {
	for ticks := 1; ticks <= m.Spreads; ticks++ {
		if m.income(ticks) > -1e-9*m.Tick { // an income of 0 may be rounded either way
			return ticks
		}
	}
	return 0
}

// cartel is the spread that earns most.
func (m *Market) cartel() int {
	best := 1
	for ticks := 2; ticks <= m.Spreads; ticks++ {
		if m.income(ticks) > m.income(best) {
			best = ticks
		}
	}
	return best
}

// meanProfits is what each spread earns a dealer whose rivals quote at random.
func (m *Market) meanProfits() (means []float64) {
	dealers, spreads := float64(m.Dealers), float64(m.Spreads)
	noneBelow := func(ticks int) float64 { return math.Pow(float64(m.Spreads-ticks+1)/spreads, dealers) }
	for ticks := 1; ticks <= m.Spreads; ticks++ {
		// If all quoted at random, each dealer would have an even part of what this spread earns when it is the best.
		isBest := noneBelow(ticks) - noneBelow(ticks+1)
		means = append(means, m.income(ticks)*isBest/dealers*spreads)
	}
	return means
}

type fixedKeys struct {
	Ticks int `key:"ticks" default:"5" range:"[1, 256]" help:"The spread that it quotes."`
}

// Baselines implements [envs.Benchmarked].
func (m *Market) Baselines() []envs.Baseline {
	keys := new(fixedKeys)
	quote := func(obs envs.Observation, ticks int) graph.Expr {
		return obs[own].Block().Input("fixed spread", float64(ticks-1)).Int()
	}
	return []envs.Baseline{{
		Name: "nash", Summary: "Always quotes the competitive spread: the narrowest that loses nothing.", Unranked: true,
		Act: func(obs envs.Observation) graph.Expr { return quote(obs, m.competitive()) },
	}, {
		Name: "cartel", Summary: "Always quotes the spread at which the dealers together earn most.", Unranked: true,
		Act: func(obs envs.Observation) graph.Expr { return quote(obs, m.cartel()) },
	}, {
		Name: "fixed-spread", Summary: "Always quotes the same spread.", Unranked: true, Keys: keys,
		Check: func() error {
			if keys.Ticks > m.Spreads {
				return fmt.Errorf("ticks: %d is off the grid; allowed: up to env.spreads (%d)", keys.Ticks, m.Spreads)
			}
			return nil
		},
		Act: func(obs envs.Observation) graph.Expr { return quote(obs, keys.Ticks) },
	}, {
		Name: "undercut", Summary: "Quotes one tick inside its rivals' last best spread, from the competitive spread up to the cartel's.",
		Unranked: true,
		Act: func(obs envs.Observation) graph.Expr {
			return obs[rivals].Sub(1).Clip(m.competitive(), m.cartel()).Sub(1).Int()
		},
	}}
}
