package cli

import (
	"encoding/csv"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/export"
	"github.com/shoal-rl/shoal/internal/filename"
	"github.com/shoal-rl/shoal/study"
	"github.com/shoal-rl/shoal/study/results"
)

const exportHelp = `Write a run's policies as ONNX models, and print their paths. A model holds the scaling,
the window and the hedge ratio, so it takes raw prices or observations and needs nothing
of shoal. Standard error lists its inputs and outputs.

A model is the vote of all seeds unless --seed names one. Of a prices study it is the
policy that was trained on all the data, and of a grid the point chosen for the agent.`

const exportExamples = `  shoal export runs/pair
  shoal export runs/pair --agent ppo --seed 3 --out ppo.onnx`

// An exportChoice says which of a run's policies to write, and where.
type exportChoice struct {
	agents       []string
	seed, market int
	vote         bool
	out          string
}

func newExport() *cobra.Command {
	var c exportChoice
	cmd := &cobra.Command{
		Use:     "export DIR",
		Short:   "Write a run's policies as ONNX",
		Long:    exportHelp,
		Example: exportExamples,
		Args:    oneFolder,

		ValidArgsFunction: completeFolders,
		RunE: func(cmd *cobra.Command, args []string) error {
			c.vote = !cmd.Flags().Changed("seed")
			return c.run(cmd, args[0])
		},
	}
	cmd.Flags().StringArrayVar(&c.agents, "agent", nil, "Export the agents of these `NAMES`, between commas. The default is every agent that learns.")
	cmd.Flags().IntVar(&c.seed, "seed", 0, "Export just seed `N`, and not the vote of all.")
	cmd.Flags().IntVar(&c.market, "market", -1, "Where a grid sweeps the market, the number of the one that is meant, from 0.")
	cmd.Flags().Lookup("market").DefValue = "0" // which help does not show
	cmd.Flags().StringVar(&c.out, "out", "", "The `FILE` to write, for one agent; it is never replaced. The default is DIR/onnx/AGENT.onnx.")
	return cmd
}

func (c *exportChoice) run(cmd *cobra.Command, dir string) error {
	saved, err := study.Open(dir)
	if err != nil {
		return err
	}
	run, err := results.Read(dir)
	if err != nil {
		return err
	}
	if err := c.settle(&run.Record); err != nil {
		return err
	}
	for _, agent := range c.agents {
		data, signature, err := c.model(saved, agent, run.PointOf(agent, c.market))
		if err != nil {
			return err
		}
		path, err := c.write(dir, agent, data)
		if err != nil {
			return err
		}
		table := tabwriter.NewWriter(cmd.ErrOrStderr(), 0, 0, 2, ' ', 0)
		fmt.Fprint(table, signature)
		_ = table.Flush() // a failed write to the terminal has no remedy
		fmt.Fprintln(cmd.OutOrStdout(), path)
	}
	return nil
}

// settle fills in the default agents: those that learn, or if none does, all.
func (c *exportChoice) settle(r *results.Record) (err error) {
	var all, learners []string
	for _, a := range r.Agents {
		if all = append(all, a.Name); a.Steps > 0 {
			learners = append(learners, a.Name)
		}
	}
	c.agents = splitNames(c.agents, all)
	if len(c.agents) == 0 {
		if c.agents = learners; len(learners) == 0 {
			c.agents = all
		}
	}
	if c.out != "" && len(c.agents) > 1 {
		return fmt.Errorf("--out is one file, and there are %d agents to export; choose one with --agent: %s", len(c.agents), strings.Join(c.agents, ", "))
	}
	c.market, err = study.MarketAt(r, c.market)
	return err
}

// splitNames cuts the values of a flag at their commas, unless they are names as they stand.
func splitNames(values, known []string) (names []string) {
	for _, value := range values {
		parts, err := csv.NewReader(strings.NewReader(value)).Read()
		if err != nil || slices.Contains(known, value) {
			parts = []string{value}
		}
		names = append(names, parts...)
	}
	return names
}

// model returns an agent's file, and a description of it for people.
func (c *exportChoice) model(saved *study.Saved, agent string, point int) (data []byte, signature string, err error) {
	config, seeds := saved.Config.At(point), []int{c.seed}
	if c.vote {
		seeds = saved.AllSeeds()
	}
	chosen, wave, err := saved.ForUse(agent, point, seeds)
	if err != nil {
		return nil, "", err
	}
	wave = slices.DeleteFunc(wave, func(t algos.Trained) bool { return !t.Finite })
	who := fmt.Sprint("seed ", c.seed)
	if c.vote {
		who = "the vote of " + english.Plural(len(wave), "seed", "")
	}
	if len(wave) == 0 {
		return nil, "", fmt.Errorf("%s diverged in every seed asked for, so it has no policy; choose another seed, or train with a lower rate", agent)
	} else if len(wave) < len(seeds) {
		who += fmt.Sprintf(", without %d that diverged", len(seeds)-len(wave))
	}

	model, err := export.Model(agent, chosen.Algorithm.Plan(config.Env).Policy, config.Env, wave)
	if err == nil {
		model.Metadata["study"], model.Metadata["agent"], model.Metadata["seeds"] = config.Name, agent, who
		data, err = model.Marshal(study.Version())
	}
	if err != nil {
		return nil, "", fmt.Errorf("%s cannot be exported: %w", agent, err)
	}
	return data, fmt.Sprintf("%s, %s:\n%s", agent, who, model.Signature()), nil
}

// write replaces a model in the run folder, which is shoal's own, but never a file elsewhere.
func (c *exportChoice) write(dir, agent string, data []byte) (string, error) {
	if c.out != "" {
		if holds(c.out, string(data)) {
			return c.out, nil
		}
		return c.out, create(c.out, string(data))
	}
	path := filepath.Join(dir, study.ExportFolder, c.fileName(agent))
	err := os.MkdirAll(filepath.Dir(path), 0o777)
	if err == nil {
		err = results.WriteFile(path, func(w io.Writer) error {
			_, err := w.Write(data)
			return err
		})
	}
	if err != nil {
		return "", failure{fmt.Errorf("%w; choose another file with --out", err)}
	}
	return path, nil
}

// fileName differs for each agent, market and seed.
func (c *exportChoice) fileName(agent string) string {
	suffix := ""
	if c.market > 0 {
		suffix += fmt.Sprint(".market-", c.market)
	}
	if !c.vote {
		suffix += fmt.Sprint(".seed-", c.seed)
	}
	// An agent's name must not pass for another's with a suffix.
	name := strings.NewReplacer(".market-", "%2Emarket-", ".seed-", "%2Eseed-").Replace(filename.Escape(agent))
	return filename.Fit(name, suffix+".onnx")
}
