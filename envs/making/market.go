package making

import (
	"fmt"
	"math"

	"github.com/shoal-rl/shoal/envs"
)

func init() {
	envs.Kinds.Register("market-making", "A dealer quotes a bid and an ask, earns the spread, and pays for its inventory.", &Market{})
}

// A Market is an episode of one unit of time, which starts with no inventory.
type Market struct {
	Episode         int     `key:"episode" default:"200" range:"[1, 1e5]" unit:"steps" help:"Number of steps, each of dt = 1/episode."`
	Arrivals        float64 `key:"arrivals" default:"140" range:"[0.001, 1e5]" help:"Market orders on each side in an episode, and so the fills of a quote at the mid. At most one a step."`
	Decay           float64 `key:"decay" default:"1.5" range:"[1e-4, 1e6]" help:"An order fills a quote at the depth δ with probability exp(−decay·δ)."`
	Volatility      float64 `key:"volatility" default:"2" range:"[0, 1e4]" unit:"price units" help:"Deviation of the mid's move over an episode."`
	Limit           int     `key:"limit" default:"20" range:"[1, 1000]" help:"Largest inventory, long or short. There the quote that would add to it is withdrawn."`
	RunningPenalty  float64 `key:"running_penalty" default:"1" range:"[0, 1e6]" help:"Each step pays this times dt times the squared inventory."`
	TerminalPenalty float64 `key:"terminal_penalty" default:"0.1" range:"[0, 1e6]" help:"The last step also pays this times the squared inventory."`
	Adverse         float64 `key:"adverse" default:"0" range:"[0, 1e4]" unit:"price units" help:"Move of the mid after each fill: down after the dealer buys, and up after it sells."`
	Clustering      float64 `key:"clustering" default:"0" range:"[0, 1)" help:"Share of the orders that earlier ones on the same side set off. Above 0, the agent sees each side's rate of arrival."`
	Memory          float64 `key:"memory" default:"0.02" range:"[1e-6, 1]" unit:"episodes" help:"Time in which an order's effect on later arrivals falls by a factor of e."`
	Feedback        string  `key:"feedback" default:"expected" oneof:"expected realised" help:"Whether learners are paid what a step's quotes earn on average, or what they happened to earn. The best policy is the same."`

	trained *Market // nil unless the market tests policies from another
}

// The entries of the state, and of an observation, which may leave out the last two.
const (
	inventory = iota
	clock     // steps taken; observed as a share of the episode
	bidFlow   // the rate at which sell orders arrive at the bid, in orders an episode
	askFlow
)

// The entries of an action, each a depth from the mid.
const (
	bid = iota
	ask
)

// Check implements [envs.Checker].
func (m *Market) Check() error {
	if m.arrival() > 1 {
		return fmt.Errorf("arrivals: %g in %d steps make a fill probability of %.3g; allowed: up to episode (%d)",
			m.Arrivals, m.Episode, m.arrival(), m.Episode)
	}
	return nil
}

// Defaults gives tests of 1,000 episodes, or fewer if those are long.
func (m *Market) Defaults() envs.Defaults {
	return envs.Defaults{Gamma: 1, TestSteps: min(1000*m.Episode, 1e6)}
}

// TestOf implements [envs.Adaptable].
func (m *Market) TestOf(trained envs.Env) { m.trained, _ = trained.(*Market) }

func (m *Market) showsFlow() bool {
	if m.trained != nil {
		return m.trained.Clustering > 0
	}
	return m.Clustering > 0
}

// Spec implements [envs.Env].
func (m *Market) Spec() envs.Spec {
	deepest := 3 * (1/m.Decay + m.Adverse/2 + m.inventoryCost())
	spec := envs.Spec{
		State:    []string{"inventory", "clock", "bid-flow", "ask-flow"},
		Features: []envs.Feature{{Name: "inventory", Scale: m.typicalInventory()}, {Name: "time", Centre: 0.5, Scale: 0.25}},
		Controls: []envs.Control{
			{Name: "bid-depth", High: deepest, OpenAbove: true},
			{Name: "ask-depth", High: deepest, OpenAbove: true},
		},
		RewardScale: m.typicalIncome(),
		Terminates:  true,
		Limit:       m.Episode,
		Metrics:     m.metrics(),
		Pictures:    m.pictures(),
	}
	if m.Feedback == "expected" {
		spec.StandIn = "set env.feedback to realised"
	}
	if m.showsFlow() {
		for _, name := range spec.State[bidFlow:] {
			spec.Features = append(spec.Features, envs.Feature{Name: name, Centre: m.Arrivals, Scale: m.flowDeviation()})
		}
	}
	if m.checkSolvable() == nil {
		spec.Exact = m.exact
		spec.Optima = func() []envs.Optimum { return []envs.Optimum{{Metric: "objective", Value: m.solved().value}} }
	}
	return spec
}

func (m *Market) metrics() []envs.Metric {
	const money = "price units"
	return []envs.Metric{
		{Name: "objective", Label: "objective", Unit: money, Role: envs.Score, Of: "expected", Over: envs.EpisodeSum, Decimals: 2},
		{Name: "exact_objective", Label: "exact objective", Unit: money, Role: envs.Exact, Of: "objective", Decimals: 2},
		{Name: "pnl", Label: "P&L", Unit: money, Of: "pnl", Over: envs.EpisodeSum, Decimals: 2},
		{Name: "pnl_deviation", Label: "deviation of P&L", Unit: money, Of: "pnl", Over: envs.EpisodeSum, Statistic: envs.Deviation, Decimals: 2},
		{Name: "penalty", Label: "inventory penalty", Unit: money, Of: "penalty", Over: envs.EpisodeSum, Decimals: 2},
		{Name: "fills", Label: "fills an episode", Of: "fills", Over: envs.EpisodeSum, Decimals: 1},
		{
			Name: "inventory_deviation", Label: "deviation of last inventory",
			Of: "held", Over: envs.EpisodeEnd, Statistic: envs.Deviation, Decimals: 2,
		},
	}
}

// arrival is the mean probability that an order arrives on one side in a step.
func (m *Market) arrival() float64 { return m.Arrivals / float64(m.Episode) }

// The sizes below only scale what learners see and do. They are those of the
// market in continuous time, with quotes near 1/decay, which earn most.

// typicalIncome is what both quotes earn in a step.
func (m *Market) typicalIncome() float64 { return 2 * m.arrival() / (math.E * m.Decay) }

// inventoryCost is about what an inventory of q costs in the middle of an episode, over q².
func (m *Market) inventoryCost() float64 {
	unwinding := 4 * m.Arrivals * m.Decay / math.E
	terminal := m.TerminalPenalty + m.Adverse/2
	return math.Sqrt(m.RunningPenalty/unwinding) + terminal/(1+terminal*unwinding/2)
}

// typicalInventory is held down by its cost, by the number of fills, and by the limit.
func (m *Market) typicalInventory() float64 {
	precision := 4*m.Decay*m.inventoryCost() + math.E/m.Arrivals + 3/float64(m.Limit*m.Limit)
	return max(1, 1/math.Sqrt(precision))
}
