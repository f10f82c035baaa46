package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/shoal-rl/shoal/models"
	"github.com/shoal-rl/shoal/report/network"
	"github.com/shoal-rl/shoal/study"
)

const describeHelp = `Print each agent's layers, and the parameters, arithmetic and memory that one seed
takes. Nothing is trained. FLOPs are those of matrix products. Memory is the state of
training (weights, optimiser, rollout or replay) and what one update passes between
its stages. Of a grid the first point is shown, and --set chooses another.`

const describeExamples = `  shoal describe configs/depth.yaml
  shoal describe configs/depth.yaml --agent conv --dot | dot -Tsvg > conv.svg`

func newDescribe() *cobra.Command {
	var (
		overrides []study.Override
		wanted    []string
		dot       bool
	)
	cmd := &cobra.Command{
		Use:     "describe STUDY.yaml",
		Short:   "Show the layers, parameters, FLOPs and memory of a study's agents",
		Long:    describeHelp,
		Example: describeExamples,
		Args:    oneStudy,
		RunE: func(cmd *cobra.Command, args []string) error {
			config, err := load(cmd, args[0], overrides)
			if err != nil {
				return err
			}
			defer exitAtInterrupt(cmd.Context())()
			agents, err := dissect(config, wanted)
			if err != nil {
				return err
			}
			var text strings.Builder
			if dot {
				for _, a := range agents {
					text.WriteString(a.DOT(a.name))
				}
			} else {
				describe(&text, config, agents)
			}
			if _, err := io.WriteString(cmd.OutOrStdout(), text.String()); err != nil {
				return failure{err}
			}
			return nil
		},
	}
	addSet(cmd, &overrides)
	cmd.Flags().StringSliceVar(&wanted, "agent", nil, "Show only the agents of these `NAMES`.")
	cmd.Flags().BoolVar(&dot, "dot", false, "Print the graph of each agent's decision as DOT, for Graphviz, in place of the tables.")
	return cmd
}

type dissected struct {
	name string
	*network.Agent
}

// dissect measures the wanted agents, or all if none is named.
func dissect(c *study.Config, wanted []string) ([]dissected, error) {
	var names []string
	for _, a := range c.Agents {
		names = append(names, a.Name)
	}
	for _, name := range wanted {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("--agent: %q is not in the study; allowed: one of %s", name, strings.Join(names, ", "))
		}
	}
	var agents []dissected
	for _, a := range c.Agents {
		if len(wanted) > 0 && !slices.Contains(wanted, a.Name) {
			continue
		}
		d := dissected{name: a.Name}
		var err error
		if a.Model != nil {
			d.Agent, err = network.Model(a.Model, c.Data)
		} else {
			d.Agent, err = network.Trader(a.Algorithm, c.Env)
		}
		if err != nil {
			return nil, failure{fmt.Errorf("agents.%s: %w", a.Name, err)}
		}
		agents = append(agents, d)
	}
	return agents, nil
}

func describe(text *strings.Builder, c *study.Config, agents []dissected) {
	if len(c.Points) > 1 {
		var first []string
		for _, axis := range c.Grid {
			first = append(first, axis.Key+"="+axis.Values[0])
		}
		fmt.Fprintf(text, "The first of %d points: %s. Choose another with --set.\n\n", len(c.Points), strings.Join(first, ", "))
	}
	if p := c.Prices(); p != nil {
		fmt.Fprintf(text, "Figures are for one training. Each agent has one for each of %s, and one on all the data.\n\n", count(len(p.Walk()), "fold"))
	}
	table := tabwriter.NewWriter(text, 0, 0, 2, ' ', 0)
	for _, a := range agents {
		if len(a.Layers) == 0 {
			continue
		}
		fmt.Fprintf(table, "Layers of %s\nlayer\tparameters\tshapes\n", a.name)
		for _, layer := range a.Layers {
			var shapes []string
			for _, p := range layer.Params {
				part := strings.TrimPrefix(strings.TrimPrefix(p.Name, layer.Name), ".")
				shapes = append(shapes, strings.TrimSpace(part+" "+network.Shape(p)))
			}
			fmt.Fprintf(table, "%s\t%s\t%s\n", layer.Name, commas(models.Count(layer.Params)), strings.Join(shapes, ", "))
		}
		fmt.Fprintln(table)
	}

	steps, decision := "steps", "a decision"
	if c.Data != nil {
		steps, decision = "examples × epochs", "a prediction"
	}
	fmt.Fprintf(table, "For each seed\nagent\tparameters\tall trained\t%s\tFLOPs %s\tFLOPs in training\tmemory\n", steps, decision)
	for _, a := range agents {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\t%s\n", a.name, commas(a.Parameters), commas(a.Trained), commas(a.Steps),
			commas(int(a.DecisionFLOPs)), strings.TrimSpace(humanize.SIWithDigits(a.TrainingFLOPs, 1, "")), humanize.Bytes(uint64(a.StateBytes+a.WorkBytes)))
	}
	_ = table.Flush() // a Builder cannot fail
}

func commas(n int) string { return humanize.Comma(int64(n)) }
