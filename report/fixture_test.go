package report

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/figure"
	"github.com/shoal-rl/shoal/report/verdict"
	"github.com/shoal-rl/shoal/study"
	"github.com/shoal-rl/shoal/study/results"
)

// A sketch describes a run with made-up scores, of a size or a kind that would take
// too long to train. The first agent is a rule, and each scores 0.01 above the last.
type sketch struct {
	name   string
	seeds  int
	agents []string
	tests  []string
	axes   []results.Axis
	noise  float64 // the scores' deviation
	shift  float64 // added to the learners' scores
	fails  func(agent, seed int) bool
	game   bool // with one score, and no rule, optimum or picture
}

func usual() sketch {
	return sketch{name: "study", seeds: 8, agents: []string{"rule", "dqn", "ppo"}, tests: []string{"same", "weak"}, noise: 0.005}
}

func (s sketch) with(change func(*sketch)) sketch {
	change(&s)
	return s
}

func numbered(format string, n int) []string {
	var names []string
	for i := range n {
		names = append(names, fmt.Sprintf(format, i))
	}
	return names
}

func (s sketch) record() results.Record {
	r := results.Record{
		Name: s.name, Seeds: s.seeds, Tests: s.tests, Axes: s.axes, Device: "cpu", Version: "v0",
		Metrics: []results.Metric{
			{Name: "mean_pnl", Label: "daily P&L", Decimals: 4, Role: results.Score},
			{Name: "sharpe", Label: "Sharpe ratio", Decimals: 3, Role: results.Score},
			{Name: "pnl_share", Label: "share of the best P&L", Decimals: 3, Role: results.Share},
		},
		Settings: map[string]results.Values{"env.phi": {"0.97"}, "tests.same.env.phi": {"0.97"}, "tests.weak.env.phi": {"0.995"}},
	}
	if s.game {
		r.Metrics = []results.Metric{{Name: "episode_return", Label: "return", Decimals: 2, Role: results.Score}}
	}
	r.CurveMetrics = []results.Metric{r.Metrics[0], {Name: "entropy", Label: "entropy", Decimals: 3, Role: results.Diagnosis}}
	for i, name := range s.agents {
		r.Agents = append(r.Agents, results.Agent{Name: name, Kind: "ppo", Steps: 1000})
		if i == 0 && !s.game {
			r.Agents[i].Kind, r.Agents[i].Steps = "rule", 0
		}
	}
	r.Points = []results.Point{{}}
	for _, axis := range s.axes {
		var crossed []results.Point
		for _, p := range r.Points {
			for _, value := range axis.Values {
				crossed = append(crossed, results.Point{Values: append(slices.Clone(p.Values), value)})
			}
		}
		r.Points = crossed
	}
	for i := range r.Points {
		market := results.Market{Label: r.Label(i, "")}
		at := slices.IndexFunc(r.Markets, func(m results.Market) bool { return m.Label == market.Label })
		if at < 0 {
			if !s.game {
				market.Optima = []results.Optimum{{Metric: "mean_pnl", Value: 0.09, Policy: "enter beyond ±0.8"}}
			}
			at, r.Markets = len(r.Markets), append(r.Markets, market)
		}
		r.Points[i].Market = at
	}
	return r
}

func (s sketch) run() *results.Run {
	r := &results.Run{Dir: s.name, Record: s.record(), Config: "name: " + s.name + "\n"}
	random := rand.New(rand.NewPCG(1, 2))
	design := verdict.Design{Entries: map[string][]verdict.Entry{}}
	if !s.game {
		design.Baselines = s.agents[:1]
	}
	for a, agent := range r.Record.Agents {
		failed := func(seed int) bool { return s.fails != nil && s.fails(a, seed) }
		draw := func(values []float64, point int) []float64 {
			for seed := range values {
				if !failed(seed) {
					values[seed] = s.shift*float64(min(agent.Steps, 1)) + s.noise*(2*float64(a)+float64(point%7)+random.NormFloat64())
				}
			}
			return values
		}
		for point := range r.Record.Points {
			for _, test := range s.tests {
				scores := results.NewScores(r.Record.Metrics, s.seeds)
				scores.Agent, scores.Point, scores.Test = agent.Name, point, test
				for _, m := range r.Record.Metrics {
					draw(scores.Values[m.Name], point)
				}
				for seed := range s.seeds {
					if failed(seed) {
						scores.Status[seed] = results.Diverged
					}
				}
				r.Scores = append(r.Scores, scores)
			}
			objective := r.Record.Metrics[0].Name
			design.Entries[agent.Name] = append(design.Entries[agent.Name], verdict.Entry{Objective: objective, Validation: draw(results.Missing(s.seeds), point)})
			if agent.Steps > 0 {
				names, long := []string{objective, "entropy"}, 1+99*(a%2)
				curve := results.NewCurve(names, []int{0, 25 * long, 50 * long, 75 * long, 100 * long}, s.seeds)
				curve.Agent, curve.Point = agent.Name, point
				for _, name := range names {
					for step, values := range curve.Values[name] {
						draw(values, step)
					}
				}
				r.Curves = append(r.Curves, curve)
			}
		}
	}
	verdict.Summarise(r, design)
	for market := range r.Record.Markets {
		for _, agent := range s.agents {
			if point := r.PointOf(agent, market); !s.game && r.Summary.CellOf(agent, point, s.tests[0]).OK > 0 {
				r.Pictures = append(r.Pictures, pictures(agent, market, s.tests[0], min(s.seeds, 8), random))
			}
		}
	}
	return r
}

// pictures has a map for each seed, and one path.
func pictures(agent string, market int, test string, seeds int, random *rand.Rand) results.AgentPictures {
	policies := results.Picture{Title: "Policies"}
	for seed := range seeds {
		m := &figure.Map{From: -10, To: 10, Y: "held", Choices: []string{"sell", "wait", "buy"}}
		for held, name := range m.Choices {
			row := figure.Row{Label: name, Marks: []figure.Mark{{Label: "best", At: 0.8}}}
			edge := random.Float64() * 3
			for x := -10.0; x <= 10; x += 0.125 {
				next := held
				if math.Abs(x) > edge {
					next = 1 - int(math.Copysign(1, x))
				}
				row.Choices = append(row.Choices, next)
			}
			m.Rows = append(m.Rows, row)
		}
		policies.Seeds = append(policies.Seeds, seed)
		policies.Figures = append(policies.Figures, figure.Figure{X: "signal", Map: m})
	}
	path := results.Picture{Title: "A path", Test: test, Seeds: []int{0}, Figures: []figure.Figure{{X: "step", Panes: []figure.Pane{
		{Y: "price", Lines: []figure.Line{randomWalk(500, figure.Context, random)}},
		{Y: "held", Lines: []figure.Line{randomWalk(500, figure.Steps, random)}},
		{Y: "wealth", Lines: []figure.Line{randomWalk(500, "", random)}},
	}}}}
	return results.AgentPictures{Agent: agent, Market: market, Pictures: []results.Picture{policies, path}}
}

func randomWalk(steps int, style figure.Style, random *rand.Rand) figure.Line {
	line := figure.Line{Style: style}
	y := 0
	for x := range steps {
		line.X = append(line.X, float32(x))
		line.Y = append(line.Y, float32(y))
		y += random.IntN(3) - 1
	}
	return line
}

// trained runs a small study in earnest.
func trained(t *testing.T, path string) *results.Run {
	t.Helper()
	config, err := study.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	r, err := study.Run(t.Context(), config, cpu.New(1), nil)
	if err != nil {
		t.Fatal(err)
	}
	r.Dir = path
	return r
}

func render(t testing.TB, runs ...*results.Run) string {
	t.Helper()
	var page strings.Builder
	if err := Write(&page, runs...); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

// markup would make elements or run code wherever a name was not escaped.
var markup = []string{
	`</script><img src=x onerror=alert(1)>`, `"><script>alert(1)</script>`, `</text></svg><img src=y>`, `</title></style><iframe src=z>`, `' onload='alert(1)`,
}

// awkward are the runs that a page must hold up with.
var awkward = map[string]func() []*results.Run{
	"one seed":     sketches(usual().with(func(s *sketch) { s.seeds = 1 })),
	"failed seeds": sketches(usual().with(func(s *sketch) { s.fails = func(a, seed int) bool { return a == 2 || a == 1 && seed < 3 } })),
	"all failed": sketches(usual().with(func(s *sketch) {
		s.fails, s.axes = func(int, int) bool { return true }, []results.Axis{{Key: "agents.ppo.rate", Agent: "ppo", Values: []string{"1", "2"}}}
	})),
	"equal scores": sketches(usual().with(func(s *sketch) { s.noise = 0 })),
	"huge scores":  sketches(usual().with(func(s *sketch) { s.noise = 1e30 })),
	"large costs":  sketches(usual().with(func(s *sketch) { s.noise, s.shift = 1000, -1_578_752 })),
	"30 agents":    sketches(usual().with(func(s *sketch) { s.seeds, s.agents, s.tests = 3, numbered("agent-%d", 30), s.tests[:1] })),
	"many seeds":   sketches(usual().with(func(s *sketch) { s.seeds = 10_000 })),
	"game":         sketches(usual().with(func(s *sketch) { s.game, s.agents, s.tests = true, s.agents[1:], s.tests[:1] })),
	"long names": sketches(usual().with(func(s *sketch) {
		s.name, s.tests = strings.Repeat("W", 100), []string{strings.Repeat("試", 100), strings.Repeat("x", 100)}
		s.agents = []string{strings.Repeat("M", 100), strings.Repeat("強化学習", 25), "وكيل التداول", "агент-Ω", strings.Repeat("🐟", 60)}
		s.axes = []results.Axis{{Key: "agents." + s.agents[1] + ".hidden", Agent: s.agents[1], Values: []string{"[256, 256, 256, 256, 256, 256]", "[8]"}}, {Key: "env.cost", Values: []string{"0", "1"}}}
	})),
	"markup": sketches(usual().with(func(s *sketch) {
		s.name, s.agents, s.tests = markup[3], markup, markup[:2]
		s.axes = []results.Axis{{Key: markup[0], Agent: markup[1], Values: markup[:3]}, {Key: markup[2], Values: markup[3:]}}
	}), usual().with(func(s *sketch) { s.name, s.agents, s.tests = markup[4], markup, markup[:1] })),
	"three keys": sketches(usual().with(func(s *sketch) {
		s.seeds, s.axes = 2, []results.Axis{
			{Key: "agents.ppo.rate", Agent: "ppo", Values: numbered("0.00%d", 9)},
			{Key: "agents.dqn.rate", Agent: "dqn", Values: numbered("0.%d", 2)},
			{Key: "agents.ppo.epochs", Agent: "ppo", Values: numbered("%d", 12)},
			{Key: "env.cost", Values: []string{"0.05", "0.2"}},
		}
	})),
}

func sketches(all ...sketch) func() []*results.Run {
	return func() (runs []*results.Run) {
		for _, s := range all {
			runs = append(runs, s.run())
		}
		return runs
	}
}
