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

// An Env describes an environment. Every expression is a vector with one entry
// for each episode; a scalar stands for the same value in all of them. Where the
// Spec gives an entry a width, it is a matrix with a row of that width for each episode.
type Env interface {
	Spec() Spec
	// Reset returns the state in which an episode starts.
	Reset(b *graph.Block, noise Noise, use Use) State
	// Step applies an action, of the kind that the Spec declares.
	Step(s State, action graph.Expr, noise Noise) Transition
	// Observe returns what the agent sees of a state.
	Observe(s State) Observation
}

// A Spec holds the facts about an environment that fix the shapes of programs.
type Spec struct {
	State    []string       // the name of each entry of a State
	Widths   map[string]int // of those entries that have a row for each episode
	Features []Feature      // one for each entry of an Observation

	// An environment has one of three kinds of action.
	Actions  int       // one integer for each episode, from 0 to Actions−1
	Choices  []int     // a row of integers, each from 0 to its number of choices less 1
	Controls []Control // a row of floats, each within its range

	// Market says that the agent is short, flat or long, that rewards are P&L, and that each
	// Transition has a Trade. It stands for the metrics, baselines and pictures of such a market.
	Market bool
	// BarsPerYear is the number of a market's steps in a year; see [Spec.Annualiser].
	BarsPerYear float64
	// Delay is the number of steps at the start of a market's episode in which no order is filled.
	Delay int
	// RewardScale is the typical size of a step's reward, by which learners divide
	// it, so that their settings suit any units. 0 stands for 1.
	RewardScale float64
	// StandIn, unless empty, says that the reward only stands in for the real one, as when its noise is
	// taken out. No agent may then shun the reward's risk. The text tells the user what to do instead.
	StandIn string
	// MeanRewards, unless nil, has what each of the Actions earns in a step if all else is left to
	// chance, as against rivals that act at random. A table can start from these.
	MeanRewards []float64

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

	// Afterstates, unless nil, lets the value learners play the game.
	Afterstates *Afterstates

	// Info names the entries of an [Outcome]'s Info, in an environment that is plain Go.
	Info []string
	// Metrics and Pictures come after those that Market and Contest stand for.
	Metrics  []Metric
	Pictures []Picture
	// Exact, unless nil, scores a policy with no path noise. It asks the policy all that it needs
	// to know, and returns the rest of the work, which may be done later and on another core.
	// That gives a value, or NaN, for each metric whose role is Exact.
	Exact func(Query) (score func() []float64)
	// Optima, unless nil, solves for the best possible value of some scores.
	Optima func() []Optimum
	// Benchmarks are for a [Game]. A verdict places the outcome between the two values of the first.
	Benchmarks []Benchmark

	plain  *plain  // nil for a graph; see [Plain]
	player *Player // nil unless the environment is one seat of a game
}

// Afterstates describes the boards of a game just after the agent's move, and before the reply.
// A board is a row with the features of an observation.
type Afterstates struct {
	// After applies moves, each a one-hot row, to boards. The two broadcast against each other.
	After func(boards, moves graph.Expr) graph.Expr
	// Won is 1 for each board on which the side that has just moved has won.
	Won func(boards graph.Expr) graph.Expr
	// Number gives each board a number of its own, from 0 to Count−1, as a float.
	Number func(boards graph.Expr) graph.Expr
	Count  int
}

// IsGraph reports whether the environment's steps are a graph, and not plain Go or another process.
func (s Spec) IsGraph() bool { return s.plain == nil }

// IsSeat reports whether the environment is a [Player], whose steps are computed by its game.
func (s Spec) IsSeat() bool { return s.player != nil }

// Ends reports whether an episode can end in either way.
func (s Spec) Ends() bool { return s.Terminates || s.Limit > 0 }

// Episodes is the number of whole episodes that a test of some steps plays: the
// nearest number of time limits. It is 0, for one path of just those steps, if
// the environment has no limit or is a market whose limit the test does not reach.
func (s Spec) Episodes(steps int) int {
	if s.Limit == 0 || s.Market && steps < s.Limit {
		return 0
	}
	return max(1, int(math.RoundToEven(float64(steps)/float64(s.Limit))))
}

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

// Matches reports whether a policy for one environment can act in the other. The ranges
// of their Controls may differ: the policy keeps its own, and the environment clips.
func (s Spec) Matches(other Spec) bool {
	alike := func(a, b Feature) bool { return a.Name == b.Name && a.Levels == b.Levels && a.Width == b.Width }
	return s.Market == other.Market && slices.EqualFunc(s.Features, other.Features, alike) &&
		s.Actions == other.Actions && slices.Equal(s.Choices, other.Choices) && slices.Equal(s.ActionNames(), other.ActionNames())
}

// An Adaptable environment has keys that add features. As a test, it shows the features of the
// training environment whatever its own keys are, so that a policy can meet what its model left out.
type Adaptable interface {
	// TestOf names the environment that the policies were trained in, which may be of any kind.
	TestOf(trained Env)
}

// Adapt prepares an environment to test policies from another, and reports whether they can act in it.
func Adapt(env, trained Env) bool {
	if env, ok := env.(Adaptable); ok {
		env.TestOf(trained)
	}
	return env.Spec().Matches(trained.Spec()) && sameSeats(env, trained)
}

type (
	// A State holds float vectors, in the order of Spec.State.
	State []graph.Expr
	// An Observation holds float vectors, in the order of Spec.Features.
	Observation []graph.Expr
	// Info holds named floats that describe a step, for metrics, pictures and traces. No agent sees it.
	// An entry may have a row for each episode, but then no metric can measure it.
	Info map[string]graph.Expr
)

// FullyObserved, when embedded, gives an environment the Observe that shows its whole state.
type FullyObserved struct{}

// Observe implements [Env].
func (FullyObserved) Observe(s State) Observation { return Observation(s) }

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
	Info      Info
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

// PnL is what the trade earns when the price moves, net of its cost.
func (t Trade) PnL(move graph.Expr) graph.Expr { return t.Position.Mul(move).Sub(t.Cost) }

// A Use says what episodes are for, since tests may start from a fixed state.
type Use int

// The uses of an episode.
const (
	Training Use = iota
	// SharedTraining gives every seed the same random numbers. An Env sees it as Training.
	SharedTraining
	Testing
)

// Defaults are the values that some keys of a study take on one environment, unless the config sets them.
// A field that is 0 changes nothing.
type Defaults struct {
	// Gamma is the learners' discount. It is 1 where the objective is the plain sum over an episode of fixed length.
	Gamma float64
	// TestSteps is the length of a test and of a validation, for an objective that needs long ones.
	TestSteps int
}

// DefaultsOf returns what an environment's optional method Defaults does. That may be called before Check.
func DefaultsOf(env Env) Defaults {
	if env, ok := env.(interface{ Defaults() Defaults }); ok {
		return env.Defaults()
	}
	return Defaults{}
}
