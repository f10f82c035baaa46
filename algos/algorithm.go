package algos

import (
	"errors"
	"fmt"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/settings"
)

// Kinds holds the algorithms that a config can name. Kinds.New returns one with
// its defaults.
var Kinds settings.Kinds[Algorithm]

// ErrLearnsNothing is wrapped by Check's error for keys with which a learner would run, but never change its policy.
var ErrLearnsNothing = errors.New("it would learn nothing")

func init() {
	Kinds.Register("rule", "A fixed rule. On ou and prices it enters beyond one stationary deviation and leaves within 0.4; on sine it follows the last change. It has no keys.", &Rule{})
	Kinds.Register("flat", "Never trades. It has no keys.", &Flat{})
	Kinds.Register("buy-and-hold", "Always long; in a pair, long the spread. It has no keys.", &BuyAndHold{})
	Kinds.Register("optimal", "The best policy for its reward on the training market, solved and not learnt.", &Optimal{})
	Kinds.Register("random", "A baseline for games, which takes any legal action with equal probability. It has no keys.", &Random{})
	Kinds.Register("lean", "A fixed rule for cartpole, which pushes the cart to the side that the pole is falling to. It has no keys.", &Lean{})
	Kinds.Register("minimax", "A perfect player of tictactoe, which picks at random among equal moves. It has no keys.", &Minimax{})
	Kinds.Register("tabular", "Q-learning or SARSA in a table, along one path.", &Tabular{})
	Kinds.Register("dqn", "Deep Q-learning, with a replay and a target network.", &DQN{})
	Kinds.Register("ppo", "Proximal policy optimisation, with an actor and a critic.", &PPO{})
	Kinds.Register("reinforce", "The Monte Carlo policy gradient, on standardised returns.", &Reinforce{})
	Kinds.Register("a2c", "Advantage actor-critic, with one-step, n-step or λ returns.", &A2C{})
	Kinds.Register("trpo", "Trust region policy optimisation: natural gradient steps within a KL bound.", &TRPO{})
	Kinds.Register("value-table", "For tictactoe: a table of what each board is worth to the side that has just moved.", &ValueTable{})
	Kinds.Register("value-network", "For tictactoe: a network fitted to what each board turned out to be worth.", &ValueNetwork{})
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

// unsuited is the error for an agent that makes no sense in an environment.
func unsuited(reason string, env envs.Env) error {
	own := "random"
	switch env.(type) {
	case *envs.CartPole:
		own = "lean, random"
	case *envs.TicTacToe:
		own = "minimax, random, value-table, value-network"
	}
	if env.Spec().Market {
		own = "rule"
	}
	return fmt.Errorf("kind: %s; allowed here: %s, or a learner such as dqn or ppo", reason, own)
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
	Act func(seen envs.Observation) graph.Expr
	// Filter is nil unless the agent has a memory of its own.
	Filter *Filter
}

// fixed is the plan of an agent that learns nothing.
func fixed(act func(envs.Observation) graph.Expr) Plan {
	return Plan{Policy: func(*graph.Module) Actor { return Actor{Act: act} }}
}
