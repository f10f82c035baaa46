package control

import (
	"fmt"
	"math"
	"testing"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/agenttest"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
)

func TestPendulumStepsAsGymnasiumDoes(t *testing.T) {
	rows := gymnasiumSteps(t, "testdata/pendulum.csv")
	for _, executor := range []graph.Executor{graph.Reference(1), cpu.New(1)} {
		m := graph.NewModule()
		v := envs.NewVector(m, "v", testutil.With(func(*Pendulum) {}), 1, envs.Testing)
		torque := m.Float("torque", 1, 1)
		step := testutil.Output(m, "step", func(b *graph.Block) graph.Expr {
			s := v.Step(b, b.Get(torque))
			return graph.Stack(append(s.Next, s.Reward, s.Terminated, s.Truncated)...)
		})
		session := testutil.Start(t, executor, m, 0)
		wraps, atTopSpeed := 0, 0
		for i, row := range rows {
			angle := math.Remainder(row[0], 2*math.Pi)
			session.Set("v.state.angle", float32(angle)).Set("v.state.spin", float32(row[1])).Set("torque", float32(row[2]))
			line := fmt.Sprint("line ", i+2)
			testutil.Near(t, line, session.Run(step, 1).Get("step"), 5e-6, row[3:]...)
			if row[8] == 1 {
				continue
			}
			// The next step's cost depends on the angle itself, and not just on its cosine and sine.
			next := math.Remainder(rows[i+1][0], 2*math.Pi)
			testutil.Near(t, line+"'s next angle", session.Get("v.state.angle"), 5e-6, next)
			if math.Abs(next-angle) > math.Pi {
				wraps++
			}
			if math.Abs(row[5]) == pendulumMaxSpin {
				atTopSpeed++
			}
		}
		if wraps == 0 || atTopSpeed == 0 {
			t.Errorf("the steps pass the bottom %d times, and reach the top speed %d times", wraps, atTopSpeed)
		}
	}
}

func TestPendulumStartsUniformly(t *testing.T) {
	m := graph.NewModule()
	v := envs.NewVector(m, "v", testutil.With(func(*Pendulum) {}), 40000, envs.Testing)
	reset := m.Program("reset", func(s *graph.Steps) { s.Block(v.Reset) })
	moments := testutil.Output(m, "moments", func(b *graph.Block) graph.Expr {
		obs := v.Observe(b)
		cos, sin, spin := obs[0], obs[1], obs[2]
		return graph.Stack(cos.Mean(), sin.Mean(), spin.Mean(), spin.Square().Mean(), spin.Mul(sin).Mean())
	})
	got := testutil.Start(t, cpu.New(1), m, 0).Run(reset, 1).Run(moments, 1).Get("moments")
	testutil.Near(t, "the means of cos, sin, spin, spin² and spin·sin", got, 0.01, 0, 0, 0, 1.0/3, 0)
}

func TestPumpingEnergySwingsThePendulumUp(t *testing.T) {
	env := testutil.With(func(*Pendulum) {})
	for i, path := range agenttest.Of(t, "energy", env).Record(t, env, 100, env.Episode) {
		if height := path.Obs["cos"][env.Episode-1]; height < 0.999 {
			t.Errorf("episode %d ends at the height %v", i, height)
		}
	}
}
