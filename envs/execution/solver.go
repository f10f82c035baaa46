package execution

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/internal/memo"
)

func (m *Market) checkSolvable() error {
	c := m.costs()
	if c.root > 0 && m.Signal != 0 {
		return errors.New("kind: no optimum is known with both env.square_root and env.signal")
	}
	// The least curvature of each impact, over all schedules.
	transient := c.transient / 2 * (1 - c.resilience) / (1 + c.resilience)
	if c.temporary+transient+c.root*3/8 <= c.permanent/2*(1+1e-9) {
		return errors.New("kind: no optimum is solved, since env.permanent is too large beside env.temporary for the cost to be convex")
	}
	return nil
}

// A rule is a step's sale, as weights of what is left, the signal and the pressure.
type rule struct{ left, signal, pressure float64 }

// A solution is the best policy for a seller who may also buy.
type solution struct {
	rules []rule    // for each step
	sales []float64 // that the rules make while the signal is 0
	cost  float64
}

// solutions solves each market once, since baselines, optima and pictures all need it.
var solutions = memo.Func(1024, func(m Market) solution { return m.solve() })

func (m *Market) solved() solution {
	keys := *m
	keys.trained = nil
	return solutions(keys)
}

// solve is one Riccati recursion if the impact is linear. Otherwise it replaces n^1.5 by the parabola that
// touches it from above at the latest schedule, and solves again. Each round lowers the cost, down to its minimum.
func (m *Market) solve() solution {
	c := m.costs()
	s := m.riccati(func(int) float64 { return c.temporary + c.root })
	if c.root == 0 {
		return s
	}
	for range 60 {
		touching := s.sales
		for i := range touching {
			touching[i] = max(math.Abs(touching[i]), 1e-12)
		}
		s = m.riccati(func(step int) float64 { return c.temporary + c.root*3/4/math.Sqrt(touching[step]) })
		for _, n := range touching {
			s.cost += c.root / 4 * n * math.Sqrt(n)
		}
	}
	return s
}

// riccati solves the linear-quadratic problem in which a step's sale n costs temporary(step)·n².
// The cost from any step on is sᵀ·P·s plus a constant, where s is (left, signal, pressure).
func (m *Market) riccati(temporary func(step int) float64) solution {
	const x, z, p, n = 0, 1, 2, 3
	c := m.costs()
	dynamics := mat.NewDense(3, 4, []float64{
		1, 0, 0, -1,
		0, m.Persistence, 0, 0,
		0, 0, c.resilience, c.resilience,
	})
	s := solution{rules: make([]rule, m.Episode), cost: c.fixed}
	value := mat.NewDense(3, 3, nil)
	for step := m.Episode - 1; step >= 0; step-- {
		s.cost += value.At(z, z) * m.news() * m.news()

		var q mat.Dense // the cost from this step on, over (left, signal, pressure, sale)
		q.Product(dynamics.T(), value, dynamics)
		q.Add(&q, c.quadratic(temporary(step)))

		r := rule{left: 1}
		if step < m.Episode-1 {
			r = rule{-q.At(n, x) / q.At(n, n), -q.At(n, z) / q.At(n, n), -q.At(n, p) / q.At(n, n)}
		}
		s.rules[step] = r
		following := mat.NewDense(4, 3, []float64{
			1, 0, 0,
			0, 1, 0,
			0, 0, 1,
			r.left, r.signal, r.pressure,
		})
		value.Product(following.T(), &q, following)
	}
	s.cost += value.At(x, x) + value.At(z, z)

	kept, pressed := 1.0, 0.0
	for _, r := range s.rules {
		sold := r.left*kept + r.pressure*pressed
		s.sales = append(s.sales, sold)
		kept -= sold
		pressed = (pressed + sold) * c.resilience
	}
	return s
}

// quadratic is a step's cost over (left, signal, pressure, sale), without its fixed part and its root.
func (c costs) quadratic(temporary float64) *mat.SymDense {
	cross := c.permanent/2 - c.risk
	return mat.NewSymDense(4, []float64{
		c.risk, -c.drift / 2, 0, cross,
		-c.drift / 2, 0, 0, c.drift / 2,
		0, 0, 0, c.transient / 2,
		cross, c.drift / 2, c.transient / 2, temporary + c.transient/2 - c.permanent + c.risk,
	})
}

func (m *Market) optima() []envs.Optimum {
	s := m.solved()
	best := envs.Optimum{Metric: "objective", Value: -s.cost, Bound: m.Signal != 0 || floats.Min(s.sales) < -1e-9}
	if best.Bound {
		best.Policy = "that of a seller who may also buy"
	}
	return []envs.Optimum{best}
}
