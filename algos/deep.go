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

// Greedy is the policy that takes the action with the network's largest output. For other
// kinds of action it takes the mode of a [models.MultiCategorical] or a [models.Gaussian].
func (d *Deep) Greedy(env envs.Env) Policy { return d.modal(env, RealActions{}) }

// modal is the policy that takes the mode of an actor's distribution.
func (d *Deep) modal(env envs.Env, keys RealActions) Policy {
	h := head{env.Spec(), keys}
	architecture := d.Architecture
	inputs := d.Encoder(d.Windowed(env).Spec()).Layout()
	declare := func(m *graph.Module, name string) models.Network {
		return architecture.New(m, name, inputs, h.outputs())
	}
	return d.networkPolicy(env, declare, h.mode)
}

// greedyBy is [Deep.Greedy] for a network of action values that the learner declares itself.
func (d *Deep) greedyBy(env envs.Env, declare func(m *graph.Module, name string) models.Network) Policy {
	return d.networkPolicy(env, declare, head{spec: env.Spec()}.mode)
}

// networkPolicy is the policy that chooses its action from a network's outputs.
func (d *Deep) networkPolicy(
	env envs.Env,
	declare func(m *graph.Module, name string) models.Network,
	choose func(obs envs.Observation, outputs graph.Expr) graph.Expr,
) Policy {
	encoder := d.Encoder(d.Windowed(env).Spec())
	filter := envs.Window(d.Window).Filter(env.Spec())
	return func(m *graph.Module) Actor {
		network := declare(m, "policy")
		return Actor{Weights: network.Params(), Filter: filter, Act: func(obs envs.Observation) graph.Expr {
			// A window of the agent's own follows the environment's features, and stands for them.
			seen := obs[len(obs)-len(encoder.Features):]
			return choose(obs, network.Forward(encoder.Inputs(seen)))
		}}
	}
}

// CheckNetwork checks the window and a network with one output for each discrete action, given
// the most rows in one pass through it and the run's number of updates. It refuses other kinds of action.
func (d *Deep) CheckNetwork(env envs.Env, rows, updates int) error {
	spec := env.Spec()
	if spec.Actions == 0 {
		given := "real numbers"
		if spec.Choices != nil {
			given = "several choices at once"
		}
		return fmt.Errorf("kind: this learner picks one of a list of actions, and the environment takes %s; "+
			"allowed here: a learner such as ppo", given)
	}
	return d.checkOutputs(env, spec.Actions, rows, updates)
}

// checkOutputs is [Deep.CheckNetwork] for any kind of action, and any number of outputs.
func (d *Deep) checkOutputs(env envs.Env, outputs, rows, updates int) error {
	if err := cmp.Or(checkUpdates(updates), envs.Window(d.Window).Check(env.Spec())); err != nil {
		return err
	}
	return d.Check(d.Encoder(d.Windowed(env).Spec()).Layout(), outputs, rows)
}

// checkActor checks the keys of a network that gives a distribution of actions.
func (d *Deep) checkActor(env envs.Env, keys RealActions, rows, updates int) error {
	h := head{env.Spec(), keys}
	return cmp.Or(keys.checkActions(h.spec), d.checkOutputs(env, h.outputs(), rows, updates))
}

func checkUpdates(updates int) error {
	if updates > math.MaxInt32 {
		return fmt.Errorf("steps: the run takes %d updates; allowed: up to %d, so lower steps, or raise envs", updates, math.MaxInt32)
	}
	return nil
}
