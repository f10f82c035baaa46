package study_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/study"
)

// The most profitable policy has a lower Sharpe ratio than the rule.
func Example() {
	config, err := study.Parse("baselines.yaml", strings.NewReader(`
seeds: 200
env: {kind: ou, phi: 0.97, cost: 0.05}
agents: [{kind: rule}, {kind: optimal}]
`))
	if err != nil {
		log.Fatal(err)
	}
	run, err := study.Run(context.Background(), config, cpu.New(2), nil)
	if err != nil {
		log.Fatal(err)
	}
	for _, cell := range run.Summary.Cells {
		fmt.Printf("%s earns %.2f a day; Sharpe above 1.6: %v\n", cell.Agent, cell.Metrics["mean_pnl"].Mean, cell.Metrics["sharpe"].Mean > 1.6)
	}
	for _, c := range run.Summary.Comparisons[:2] {
		fmt.Printf("%s against %s on %s: %s\n", c.Agent, c.Baseline, c.Metric, c.Outcome)
	}
	// Output:
	// rule earns 0.07 a day; Sharpe above 1.6: true
	// optimal earns 0.09 a day; Sharpe above 1.6: false
	// optimal against rule on mean_pnl: better
	// optimal against rule on sharpe: worse
}
