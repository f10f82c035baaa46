package envs

import (
	"cmp"
	"math"
	"slices"

	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/settings"
)

// Kinds holds the environments that a config can name.
var Kinds settings.Kinds[Env]

func init() {
	Kinds.Register("ou", "A mean-reverting spread, x' = phi·x + shock·N(0, 1), traded short, flat or long.", &OU{})
	Kinds.Register("sine", "A price on a spring, with noise and damping as options, traded short, flat or long.", &Sine{})
	Kinds.Register("cartpole", "A pole to balance on a cart, equal to Gymnasium's CartPole-v1.", &CartPole{})
	Kinds.Register("tictactoe", "Noughts and crosses, against a random, perfect or flawed opponent or by self-play.", &TicTacToe{})
}

// An Env describes an environment. Every expression is a vector with one entry
// for each episode; a scalar stands for the same value in all of them.
type Env interface {
	Spec() Spec
	// Reset returns the state in which an episode starts.
	Reset(b *graph.Block, noise Noise, use Use) State
	// Step applies an action, an integer from 0 to Spec().Actions−1.
	Step(s State, action graph.Expr, noise Noise) Transition
	// Observe returns what the agent sees of a state.
	Observe(s State) Observation
}

// A Spec holds the facts about an environment that fix the shapes of programs.
type Spec struct {
	State    []string  // the name of each entry of a State
	Features []Feature // one for each entry of an Observation
	Actions  int

	// Market says that rewards are P&L, and that each Transition has a Trade.
	Market bool
	// BarsPerYear is the number of a market's steps in a year; see [Spec.Annualiser].
	BarsPerYear float64
	// Delay is the number of steps at the start of a market's episode in which no order is filled.
	Delay int
	// RewardScale is the typical size of a step's reward, by which learners divide
	// it, so that their settings suit any units. 0 stands for 1.
	RewardScale float64

	// Terminates says that an episode can really end, with nothing more to earn.
	Terminates bool
	// Limit is the number of steps after which an episode is cut short, although
	// it could have gone on. 0 means never.
	Limit int

	// Legal, unless nil, returns a row for each episode with a 1 for every action
	// that is allowed and a 0 for the others, which no agent then takes.
	Legal func(seen Observation) graph.Expr
	// Contest says that an episode's only reward is its last: 1 for a win, −1 for a loss, or 0.
	Contest bool
	// Alternates says that in training the agent plays both sides of a zero-sum game in
	// turn. Each observation and reward is then that of the side to move.
	Alternates bool

	plain *plain // nil for a graph; see [Plain]
}

// Ends reports whether an episode can end in either way.
func (s Spec) Ends() bool { return s.Terminates || s.Limit > 0 }

// Annualiser turns a step's Sharpe ratio into a year's. A year has 252 steps unless the Spec says otherwise.
func (s Spec) Annualiser() float64 { return math.Sqrt(cmp.Or(s.BarsPerYear, 252)) }

// Discount is what a learner multiplies the next state's value by. Where sides
// alternate that value is the opponent's, and so counts against the agent.
func (s Spec) Discount(gamma float64) float64 {
	if s.Alternates {
		return -gamma
	}
	return gamma
}

// Matches reports whether a policy for one environment can act in the other.
func (s Spec) Matches(other Spec) bool {
	return s.Market == other.Market && s.Actions == other.Actions && slices.EqualFunc(s.Features, other.Features, func(a, b Feature) bool {
		return a.Name == b.Name && a.Levels == b.Levels
	})
}

// A Feature describes one observed number.
type Feature struct {
	Name string

	// A continuous feature typically lies within Scale of Centre.
	Centre, Scale float64

	// A discrete feature takes Levels whole values, from Lowest up. Levels is 0
	// for a continuous one.
	Lowest, Levels int

	// Windowed says that the feature is part of a window of history, Lag steps before
	// the latest. Sequence networks need the same features, in one order, at every lag.
	Windowed bool
	Lag      int
}

type (
	// A State holds float vectors, in the order of Spec.State.
	State []graph.Expr
	// An Observation holds float vectors, in the order of Spec.Features.
	Observation []graph.Expr
)

// A Transition is the result of one step.
type Transition struct {
	Next   State
	Reward graph.Expr
	// Terminated is 1 where the episode has really ended, and 0 elsewhere. It is
	// left unset unless Spec.Terminates.
	Terminated graph.Expr
	// Truncated is 1 where the environment itself cuts the episode short, before
	// Spec.Limit. It may be left unset, and must be if there is no limit.
	Truncated graph.Expr
	// Trade is left unset unless Spec.Market.
	Trade Trade
}

// A Trade is what a market books for one step.
type Trade struct {
	Price    graph.Expr // at which the order was filled
	Position graph.Expr // held over the step
	Traded   graph.Expr // size of the change of position
	Cost     graph.Expr // which the reward is already net of
	// Closing is what it would cost to close Position after the step. A test pays it
	// where an episode or its path ends. Left unset, the position is dropped for free.
	Closing graph.Expr
}

// Noise draws one fresh random number for each episode. Each draw within a
// Reset or a Step needs a name of its own.
type Noise interface {
	Normal(name string) graph.Expr
	Uniform(name string) graph.Expr
	// Steps is no draw, but the number of steps taken so far over all episodes, as a
	// float scalar. By it an environment can change while an agent trains.
	Steps() graph.Expr
}

// A Use says what episodes are for, since tests may start from a fixed state.
type Use int

// The uses of an episode.
const (
	Training Use = iota
	// SharedTraining gives every seed the same random numbers. An Env sees it as Training.
	SharedTraining
	Testing
)
