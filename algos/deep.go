package algos

import (
	"cmp"
	"fmt"
	"math"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/models"
)

// measuredRows is the most transitions that metrics are computed from.
const measuredRows = 1024

// Deep holds the keys that every learner with a network has.
type Deep struct {
	Bands  int `key:"bands" default:"0" range:"[0, 255]" help:"Number of ranges that each continuous feature is cut into; with 0 the network sees the feature itself, scaled."`
	Window int `key:"window" default:"0" range:"[0, 256]" unit:"steps" help:"How many of its latest observations the agent keeps and shows its network; with 0 it sees just what the environment shows now. Of a market's position it keeps only the latest."`
	models.Architecture
	models.Optimiser
}

// Windowed is the environment as the network sees it, and so the one to train in.
// The other methods that take an environment take the plain one.
func (d *Deep) Windowed(env envs.Env) envs.Env { return envs.Window(d.Window).Wrap(env) }

// Encoder makes the inputs of the network, for the Spec that [Deep.Windowed] gives.
func (d *Deep) Encoder(spec envs.Spec) Encoder { return Encoder{spec.Features, d.Bands} }

// Greedy is the policy that takes the action with the network's largest output.
func (d *Deep) Greedy(env envs.Env) Policy {
	spec, architecture := d.Windowed(env).Spec(), d.Architecture
	inputs := d.Encoder(spec).Layout()
	return d.greedyBy(env, func(m *graph.Module, name string) models.Network {
		return architecture.New(m, name, inputs, spec.Actions)
	})
}

func (d *Deep) greedyBy(env envs.Env, declare func(m *graph.Module, name string) models.Network) Policy {
	spec := env.Spec()
	encoder, filter := d.Encoder(d.Windowed(env).Spec()), envs.Window(d.Window).Filter(spec)
	return func(m *graph.Module) Actor {
		network := declare(m, "policy")
		return Actor{Weights: network.Params(), Filter: filter, Act: func(obs envs.Observation) graph.Expr {
			// A window of the agent's own follows the environment's features, and stands for them.
			return masked(spec, obs, network.Forward(encoder.Inputs(obs[len(obs)-len(encoder.Features):]))).Argmax()
		}}
	}
}

// CheckNetwork checks the window and the network, given the most rows in one
// pass through it and the run's number of updates.
func (d *Deep) CheckNetwork(env envs.Env, rows, updates int) error {
	if err := cmp.Or(checkUpdates(updates), envs.Window(d.Window).Check(env.Spec())); err != nil {
		return err
	}
	spec := d.Windowed(env).Spec()
	return d.Check(d.Encoder(spec).Layout(), spec.Actions, rows)
}

func checkUpdates(updates int) error {
	if updates > math.MaxInt32 {
		return fmt.Errorf("steps: the run takes %d updates; allowed: up to %d", updates, math.MaxInt32)
	}
	return nil
}
