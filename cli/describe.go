package cli

import (
	"fmt"
	"slices"
	"strings"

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
			defer exitAtInterrupt(cmd.Context())()
			config, err := study.Load(args[0], overrides...)
			if err != nil {
				return err
			}
			agents, err := measure(config, wanted)
			if err != nil {
				return err
			}
			if !dot {
				printAligned(cmd.OutOrStdout(), describe(config, agents))
				return nil
			}
			for _, a := range agents {
				fmt.Fprint(cmd.OutOrStdout(), a.DOT(a.name))
			}
			return nil
		},
	}
	addSet(cmd, &overrides)
	cmd.Flags().StringSliceVar(&wanted, "agent", nil, "Show only the agents of these `NAMES`.")
	cmd.Flags().BoolVar(&dot, "dot", false, "Print the graph of each agent's decision as DOT, for Graphviz, in place of the tables.")
	return cmd
}

type namedAgent struct {
	name string
	*network.Agent
}

// measure builds the graphs of the wanted agents, or all if none is named.
func measure(c *study.Config, wanted []string) ([]namedAgent, error) {
	var names []string
	for _, a := range c.Agents {
		names = append(names, a.Name)
	}
	for _, name := range wanted {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("--agent: %q is not in the study; allowed: one of %s", name, strings.Join(names, ", "))
		}
	}
	var agents []namedAgent
	for _, a := range c.Agents {
		if len(wanted) > 0 && !slices.Contains(wanted, a.Name) {
			continue
		}
		measured := namedAgent{name: a.Name}
		var err error
		if a.Model != nil {
			measured.Agent, err = network.Model(a.Model, c.Data)
		} else {
			measured.Agent, err = network.Algorithm(a.Algorithm, a.View(c.Env))
		}
		if err != nil {
			return nil, failure{fmt.Errorf("agents.%s: %w", a.Name, err)}
		}
		agents = append(agents, measured)
	}
	return agents, nil
}

func describe(c *study.Config, agents []namedAgent) string {
	text := new(strings.Builder)
	if len(c.Points) > 1 {
		var first []string
		for _, axis := range c.Grid {
			first = append(first, axis.Key+"="+axis.Values[0])
		}
		fmt.Fprintf(text, "The first of %d points: %s. Choose another with --set.\n\n", len(c.Points), strings.Join(first, ", "))
	}
	if folds := c.Size().Folds; folds > 0 {
		fmt.Fprintf(text, "Figures are for one training. Each agent has one for each of %s, and one on all the data.\n\n", count(folds, "fold"))
	}
	for _, a := range agents {
		if len(a.Layers) == 0 {
			continue
		}
		fmt.Fprintf(text, "Layers of %s\nlayer\tparameters\tshapes\n", a.name)
		for _, layer := range a.Layers {
			var shapes []string
			for _, p := range layer.Params {
				part := strings.TrimPrefix(strings.TrimPrefix(p.Name, layer.Name), ".")
				shapes = append(shapes, strings.TrimSpace(part+" "+network.Shape(p)))
			}
			fmt.Fprintf(text, "%s\t%s\t%s\n", layer.Name, commas(models.Count(layer.Params)), strings.Join(shapes, ", "))
		}
		fmt.Fprintln(text)
	}

	steps, decision := "steps", "a decision"
	if c.Data != nil {
		steps, decision = "examples × epochs", "a prediction"
	}
	fmt.Fprintf(text, "For each seed\nagent\tparameters\tall trained\t%s\tFLOPs %s\tFLOPs in training\tmemory\n", steps, decision)
	for _, a := range agents {
		training := strings.TrimSpace(humanize.SIWithDigits(a.TrainingFLOPs, 1, ""))
		memory := humanize.Bytes(uint64(a.StateBytes + a.WorkBytes))
		row := []string{a.name, commas(a.Parameters), commas(a.Trained), commas(a.Steps), commas(int(a.DecisionFLOPs)), training, memory}
		fmt.Fprintln(text, strings.Join(row, "\t"))
	}
	return text.String()
}
