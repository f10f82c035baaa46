// Algorithm is shoal with one more learner: Q-learning with neither a replay nor a
// target network, which many environments side by side keep stable.
package main

import (
	"errors"
	"os"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/cli"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/models"
)

// OnlineQ gets every network, the window, the optimiser and their keys from algos.Deep.
type OnlineQ struct {
	Steps   int     `key:"steps" default:"500000" range:"[1, 2e9]" unit:"steps" help:"Environment steps for each seed."`
	Envs    int     `key:"envs" default:"64" range:"[1, 4096]" help:"Environments that step side by side."`
	Gamma   float64 `key:"gamma" default:"0.95" range:"[0, 1]" help:"Discount for each step."`
	Epsilon float64 `key:"epsilon" default:"0.3" range:"[0, 1]" help:"Probability of a random action."`

	algos.Deep `defaults:"rate=0.003"`
}

func (q *OnlineQ) updates() int { return max(1, q.Steps/q.Envs) }

// Check refuses what the learner cannot do, before any work starts.
func (q *OnlineQ) Check(env envs.Env) error {
	if spec := env.Spec(); spec.Legal != nil || spec.Alternates {
		return errors.New("kind: online-q knows nothing of illegal moves or self-play; allowed here: dqn")
	}
	return q.CheckNetwork(env, q.Envs, q.updates())
}

// Plan builds the programs of one seed. The executor runs them for all.
func (q *OnlineQ) Plan(env envs.Env) algos.Plan {
	m, spec := graph.NewModule(), q.Windowed(env).Spec()
	world, encoder := envs.NewVector(m, "train", q.Windowed(env), q.Envs, envs.Training), q.Encoder(spec)
	network := q.Architecture.New(m, "q", encoder.Layout(), spec.Actions)
	descent := q.Optimiser.New(m, "q", network.Params(), q.updates())

	learn := func(b *graph.Block) {
		clock := world.Clock(b)
		values := network.Train(encoder.Inputs(world.Observe(b)), models.Dropout{Step: clock})
		explore := b.Random("explore", clock).Uniform(q.Envs).Lt(q.Epsilon)
		action := explore.Select(b.Random("action", clock).Below(spec.Actions, q.Envs), values.Argmax())
		step := world.Step(b, action)

		// Only a real ending stops the future. After a time limit it is still there.
		future := step.Terminated.Select(0, network.Forward(encoder.Inputs(step.Next)).MaxLast())
		target := step.Reward.Add(future.Mul(q.Gamma)).StopGrad()
		descent.Minimise(values.Pick(action).Sub(target).Square().Mean())
	}
	return algos.Plan{Policy: q.Greedy(env), Training: algos.NewTraining(m, algos.Learner{
		Start: func(s *graph.Steps) {
			network.Initialise(s, 1)
			s.Block(world.Reset)
		},
		Iterate:    func(s *graph.Steps) { s.Block(learn) },
		Iterations: q.updates(), Stride: q.Envs, Weights: network.Params(), Learnt: descent.Buffers(),
	})}
}

func main() {
	algos.Kinds.Register("online-q", "Q-learning on the latest step of many environments.", &OnlineQ{})
	os.Exit(cli.Main())
}
