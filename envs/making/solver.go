package making

import (
	"errors"
	"fmt"
	"math"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/internal/memo"
)

// maxStates is the most pairs of a step and an inventory that backward induction visits.
const maxStates = 1 << 19

func (m *Market) inventories() int { return 2*m.Limit + 1 }

func (m *Market) checkSolvable() error {
	if m.Clustering > 0 {
		return errors.New("kind: no optimum is known where env.clustering is above 0")
	}
	if states := m.Episode * m.inventories(); states > maxStates {
		return fmt.Errorf("kind: env.episode and env.limit make %d states, and at most %d are solved; lower one of them", states, maxStates)
	}
	return nil
}

// unclustered is the nearest market that has no more state than the step and the inventory.
func (m *Market) unclustered() *Market {
	steady := *m
	steady.Clustering = 0
	return &steady
}

// A choice is what is at stake at one step and inventory, apart from the depths earned.
// It is linear in each side's chance of a fill.
type choice struct {
	none      float64 // the value if nothing fills
	buy, sell float64 // what a fill on one side adds to it
	both      float64 // what two fills add beyond that, since they cancel
	// The chances of a fill at a depth of 0. At the limit one of them is 0.
	bidArrival, askArrival float64
	decay                  float64
}

// value is the expected objective from here on, for two depths.
func (c choice) value(depths [2]float64) float64 {
	buys := c.bidArrival * math.Exp(-c.decay*depths[bid])
	sells := c.askArrival * math.Exp(-c.decay*depths[ask])
	return c.none + buys*(depths[bid]+c.buy) + sells*(depths[ask]+c.sell) + buys*sells*c.both
}

// best maximises the value. Given the other side, the best depth is 1/decay less what a fill is worth.
// Under a steep penalty, two tight quotes and two wide ones can each be a local maximum, so it climbs from both.
func (c choice) best() [2]float64 {
	tight, wide := c.climb(0), c.climb(math.Inf(1))
	if c.value(tight) > c.value(wide) {
		return tight
	}
	return wide
}

// climb improves each side in turn, from some depth of the ask.
func (c choice) climb(askDepth float64) [2]float64 {
	var bidDepth float64
	for range 100 {
		before := askDepth
		bidDepth = max(0, 1/c.decay-c.buy-c.both*c.askArrival*math.Exp(-c.decay*askDepth))
		askDepth = max(0, 1/c.decay-c.sell-c.both*c.bidArrival*math.Exp(-c.decay*bidDepth))
		if math.Abs(askDepth-before)*c.decay < 1e-7 {
			break
		}
	}
	return [2]float64{bidDepth, askDepth}
}

// induct returns the expected objective of a policy, by backward induction. States are
// numbered by step and then by inventory, from −Limit up.
func (m *Market) induct(policy func(state int, c choice) (depths [2]float64)) float64 {
	later, now := make([]float64, m.inventories()), make([]float64, m.inventories())
	for step := m.Episode - 1; step >= 0; step-- {
		for i := range now {
			c := m.choiceAt(step, i-m.Limit, later)
			now[i] = c.value(policy(step*m.inventories()+i, c))
		}
		later, now = now, later
	}
	return later[m.Limit]
}

// choiceAt needs the value of each inventory at the next step.
func (m *Market) choiceAt(step, q int, later []float64) choice {
	rate := m.RunningPenalty / float64(m.Episode)
	if step == m.Episode-1 {
		rate += m.TerminalPenalty
	}
	after := func(bought int) float64 {
		held := q + bought
		return later[held+m.Limit] - rate*float64(held*held) - m.Adverse*float64(held*bought)
	}
	c := choice{none: after(0), decay: m.Decay}
	if q < m.Limit {
		c.buy, c.bidArrival = after(1)-c.none, m.arrival()
	}
	if q > -m.Limit {
		c.sell, c.askArrival = after(-1)-c.none, m.arrival()
	}
	c.both = -c.buy - c.sell
	return c
}

// A solution is the optimal policy, with its objective.
type solution struct {
	depths []float32 // a bid's and an ask's for each state
	value  float64
}

// solutions solves each market once, since baselines, optima and pictures all need it. One takes up to 4 MB.
var solutions = memo.Func(32, func(m Market) solution { return m.solve() })

func (m *Market) solved() solution {
	keys := *m
	keys.trained = nil
	return solutions(keys)
}

func (m *Market) solve() solution {
	table := make([]float32, 2*m.Episode*m.inventories())
	value := m.induct(func(state int, c choice) [2]float64 {
		depths := c.best()
		table[2*state+bid], table[2*state+ask] = float32(depths[bid]), float32(depths[ask])
		return depths
	})
	return solution{table, value}
}

// exact scores a policy by its quotes in every state.
func (m *Market) exact(query envs.Query) func() []float64 {
	var observations []float32
	for step := range m.Episode {
		for q := -m.Limit; q <= m.Limit; q++ {
			observations = m.appendObservation(observations, step, q)
		}
	}
	table := query.Ask(observations)
	return func() []float64 {
		return []float64{m.induct(func(state int, _ choice) [2]float64 {
			return [2]float64{float64(table[2*state+bid]), float64(table[2*state+ask])}
		})}
	}
}

// appendObservation has orders arrive at their mean rate.
func (m *Market) appendObservation(to []float32, step, q int) []float32 {
	to = append(to, float32(q), float32(step)/float32(m.Episode))
	if m.showsFlow() {
		to = append(to, float32(m.Arrivals), float32(m.Arrivals))
	}
	return to
}
