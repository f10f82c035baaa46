package algos

import (
	"errors"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/settings"
	"github.com/shoal-rl/shoal/models"
)

// Kinds holds the learners that a config can name. Baselines belong to their environments: see [New].
var Kinds settings.Kinds[Algorithm]

// ErrLearnsNothing is wrapped by Check's error for keys with which a learner would run, but never change its policy.
var ErrLearnsNothing = errors.New("it would learn nothing")

func init() {
	Kinds.Register("tabular", "Q-learning or SARSA in a table, along one path.", &Tabular{})
	Kinds.Register("dqn", "Deep Q-learning, with a replay and a target network.", &DQN{})
	Kinds.Register("ppo", "Proximal policy optimisation, with an actor and a critic.", &PPO{})
	Kinds.Register("reinforce", "The Monte Carlo policy gradient, on standardised returns.", &Reinforce{})
	Kinds.Register("a2c", "Advantage actor-critic, with one-step, n-step or λ returns.", &A2C{})
	Kinds.Register("trpo", "Trust region policy optimisation: natural gradient steps within a KL bound.", &TRPO{})
	Kinds.Register("sac", "For real actions: soft actor-critic, with twin critics and a tuned temperature.", &SAC{})
	Kinds.Register("td3", "For real actions: a deterministic actor, with twin critics and delayed updates.", &TD3{})
	Kinds.Register("pathwise", "For real actions: the objective's own gradient, taken through the simulator.", &Pathwise{})
	Kinds.Register("value-table", "For board games: a table of what each board is worth to the side that has just moved.", &ValueTable{})
	Kinds.Register("value-network", "For board games: a network fitted to what each board turned out to be worth.", &ValueNetwork{})
}

// An Algorithm is a pointer to a struct whose tagged fields are its keys.
type Algorithm interface {
	// Check reports keys that are each within range but do not suit each other or
	// the environment. It is cheap, and its error starts with a key and a colon.
	Check(env envs.Env) error
	// Plan builds the agent for a training environment that passed Check.
	// Mistakes in its graphs come out when an executor loads them.
	Plan(env envs.Env) Plan
}

// A Plan is an agent, ready to compile.
type Plan struct {
	Policy   Policy
	Training *Training // nil if there is nothing to learn
}

// A Policy declares a trained agent in a module. Whatever it took from the
// training environment, such as scales and thresholds, is fixed within it.
type Policy func(m *graph.Module) Actor

// An Actor is a policy within one module.
type Actor struct {
	// Weights match the training's, in order and in shape.
	Weights []*graph.Buffer
	// Act returns the greedy action, an integer for each episode.
	Act func(obs envs.Observation) graph.Expr
	// Filter is nil unless the agent has a memory of its own.
	Filter *envs.Filter
	// Random says that Act draws random numbers, so that one observation may lead to several actions.
	Random bool
	// Start, unless nil, is the state from which tests go on, in place of a reset. It is among the Weights.
	Start []*graph.Buffer
}

// Parameters is the number of learnt values that the actor plays with.
func (a Actor) Parameters() int { return models.Count(a.Weights) - models.Count(a.Start) }
