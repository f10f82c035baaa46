package execution

import (
	"fmt"
	"math"

	"github.com/shoal-rl/shoal/envs"
)

func init() {
	envs.Kinds.Register("execution", "A large order to sell by a deadline, trading its impact on the price against risk.", &Market{})
}

// A Market is one order and the price that it is sold at.
type Market struct {
	Shares       float64 `key:"shares" default:"1e6" range:"[1e-3, 1e10]" help:"Size of the order."`
	Days         float64 `key:"days" default:"5" range:"[1e-4, 1000]" unit:"days" help:"Time to the deadline."`
	Episode      int     `key:"episode" default:"20" range:"[1, 2000]" unit:"steps" help:"Number of sales, each τ = days/episode apart. The last sells all that is left."`
	Price        float64 `key:"price" default:"50" range:"[1e-6, 1e7]" help:"Price of a share at the start. It only turns costs into basis points."`
	Volatility   float64 `key:"volatility" default:"0.95" range:"[0, 1e6]" unit:"price units" help:"Deviation of a day's move of the price."`
	RiskAversion float64 `key:"risk_aversion" default:"1e-6" range:"[0, 1000]" help:"Weight of the shortfall's variance in the cost."`
	Fixed        float64 `key:"fixed" default:"0.0625" range:"[0, 1e6]" unit:"price units" help:"Cost of each share sold: fees and half the spread."`
	Temporary    float64 `key:"temporary" default:"2.5e-6" range:"[0, 1e6]" help:"A sale's own price falls by this times its rate, in shares a day."`
	Permanent    float64 `key:"permanent" default:"2.5e-7" range:"[0, 1e6]" help:"Lasting fall of the price for each share sold."`
	SquareRoot   float64 `key:"square_root" default:"0" range:"[0, 1e6]" help:"A sale's own price also falls by this times the square root of its rate."`
	Transient    float64 `key:"transient" default:"0" range:"[0, 1e6]" help:"Fall of the price for each share sold, which then decays. Above 0, the agent sees how much of its sales still weighs on the price."`
	HalfLife     float64 `key:"half_life" default:"0.5" range:"[1e-6, 1e4]" unit:"days" help:"Time in which half of the transient impact decays."`
	Signal       float64 `key:"signal" default:"0" range:"[-1e6, 1e6]" unit:"price units" help:"Drift of the price in a day, for each unit of a signal of variance 1. Unless this is 0, the agent sees the signal."`
	Persistence  float64 `key:"persistence" default:"0.8" range:"[0, 1)" help:"Share of the signal that is left after a step."`
	Feedback     string  `key:"feedback" default:"expected" oneof:"expected realised" help:"Whether learners are paid what a sale saves on average against selling evenly, or pay what the step happened to cost. The best policy is the same."`

	trained *Market // nil unless the market tests policies from another
}

// The entries of the state. An observation has those that [Market.shown] lists.
const (
	left     = iota // as a share of the order
	clock           // steps taken; observed as a share of the episode
	signal          // of variance 1
	pressure        // earlier sales as a share of the order, each decayed as its impact has
)

// Check implements [envs.Checker].
func (m *Market) Check() error {
	// Squares of costs must fit in a float32.
	if cost := m.costs().worst(m.Episode); cost > 1e15 {
		return fmt.Errorf("shares: selling %g with these costs could come to %.3g; allowed: up to 1e15, so use larger units", m.Shares, cost)
	}
	return nil
}

// Defaults gives tests of 10,000 episodes, or fewer if those are long.
func (m *Market) Defaults() envs.Defaults {
	return envs.Defaults{Gamma: 1, TestSteps: min(10_000*m.Episode, 1e6)}
}

// TestOf implements [envs.Adaptable].
func (m *Market) TestOf(trained envs.Env) { m.trained, _ = trained.(*Market) }

// shown lists the entries of the state that the agent sees: those that mattered in training.
func (m *Market) shown() []int {
	if m.trained != nil {
		m = m.trained
	}
	entries := []int{left, clock}
	if m.Signal != 0 {
		entries = append(entries, signal)
	}
	if m.Transient > 0 {
		entries = append(entries, pressure)
	}
	return entries
}

// Spec implements [envs.Env].
func (m *Market) Spec() envs.Spec {
	features := []envs.Feature{
		left:     {Name: "left", Centre: 0.4, Scale: 0.3},
		clock:    {Name: "time", Centre: 0.5, Scale: 0.25},
		signal:   {Name: "signal", Scale: 1},
		pressure: {Name: "pressure", Centre: m.evenPressure(), Scale: m.evenPressure()},
	}
	spec := envs.Spec{
		State:       []string{"left", "clock", "signal", "pressure"},
		Controls:    []envs.Control{{Name: "urgency", Low: -3, High: 3, OpenBelow: true, OpenAbove: true}},
		RewardScale: max(m.costs().typical(m.Episode), 1e-12),
		Terminates:  true,
		Limit:       m.Episode,
		Metrics:     m.metrics(),
		Pictures:    m.pictures(),
	}
	if m.Feedback == "expected" {
		spec.StandIn = "set env.feedback to realised"
	}
	for _, entry := range m.shown() {
		spec.Features = append(spec.Features, features[entry])
	}
	if m.checkSolvable() == nil {
		spec.Optima = m.optima
	}
	if m.hasExactScores() {
		spec.Exact = m.exact
	}
	return spec
}

func (m *Market) metrics() []envs.Metric {
	const money = "price units"
	points := m.basisPoints()
	metrics := []envs.Metric{
		{Name: "objective", Label: "objective", Unit: money, Role: envs.Score, Of: "expected"},
		{Name: "shortfall", Label: "shortfall", Unit: "bp", Of: "shortfall-less-noise", Scale: points, Decimals: 1},
		{
			Name: "shortfall_deviation", Label: "deviation of shortfall", Unit: "bp",
			Of: "shortfall", Statistic: envs.Deviation, Scale: points, Decimals: 1,
		},
		{Name: "risk_penalty", Label: "risk penalty", Unit: "bp", Of: "penalty", Scale: points, Decimals: 1},
		{Name: "days_held", Label: "mean wait of a share", Unit: "days", Of: "kept", Scale: m.tau(), Decimals: 2},
	}
	for i := range metrics {
		metrics[i].Over = envs.EpisodeSum
	}
	return append(metrics, envs.Metric{Name: "exact_objective", Label: "exact objective", Unit: money, Role: envs.Exact, Of: "objective"})
}

// basisPoints turns a cost into basis points of the order's value.
func (m *Market) basisPoints() float64 { return 1e4 / (m.Shares * m.Price) }

// evenPressure is about what even sales build up.
func (m *Market) evenPressure() float64 { return 1 / (1 + float64(m.Episode)*(1-m.costs().resilience)) }

// tau is the length of a step, in days.
func (m *Market) tau() float64 { return m.Days / float64(m.Episode) }

// costs are the coefficients of a step's cost, with shares counted as parts of the order.
// A step that sells n and keeps x, with the signal z and the pressure p, costs on average
//
//	fixed·n + temporary·n² + root·n^1.5 + permanent·n·x + transient·n·(p + n/2) − drift·z·x + risk·x²
type costs struct {
	fixed, temporary, root, permanent, transient, drift, risk float64

	shock      float64 // the deviation of a step's cost, over x
	resilience float64 // the share of the pressure that outlasts a step
}

func (m *Market) costs() costs {
	square := m.Shares * m.Shares
	shock := m.Shares * m.Volatility * math.Sqrt(m.tau())
	return costs{
		fixed:      m.Fixed * m.Shares,
		temporary:  m.Temporary * square / m.tau(),
		root:       m.SquareRoot * m.Shares * math.Sqrt(m.Shares/m.tau()),
		permanent:  m.Permanent * square,
		transient:  m.Transient * square,
		drift:      m.Signal * m.Shares * m.tau(),
		risk:       m.RiskAversion * shock * shock,
		shock:      shock,
		resilience: math.Exp2(-m.tau() / m.HalfLife),
	}
}

// worst is more than any episode of some steps is likely to cost.
func (c costs) worst(steps int) float64 {
	return c.fixed + c.temporary + c.root + c.permanent + c.transient + float64(steps)*(c.risk+math.Abs(c.drift)+c.shock)
}

// typical is about what a step costs when sales are even, leaving out what no schedule changes.
func (c costs) typical(steps int) float64 {
	n := 1 / float64(steps)
	impact := c.temporary*n*n + c.root*n*math.Sqrt(n) + c.transient*n/(1+(1-c.resilience)/n)
	return impact + c.permanent*n*n + c.risk/3 + math.Abs(c.drift)/4
}
