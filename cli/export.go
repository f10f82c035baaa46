package cli

import (
	"encoding/csv"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/export"
	"github.com/shoal-rl/shoal/internal/filename"
	"github.com/shoal-rl/shoal/study"
	"github.com/shoal-rl/shoal/study/results"
)

const exportHelp = `Write a run's policies as ONNX models, and print their paths. A model computes what the
policy sees from raw prices or observations, and needs nothing of shoal.
Standard error lists its inputs and outputs.

A model is the vote of all seeds unless --seed names one. Of a prices study it is the
policy that was trained on all the data, and of a grid the point chosen for the agent.`

const exportExamples = `  shoal export runs/pair
  shoal export runs/pair --agent ppo --seed 3 --out ppo.onnx`

// exportFlags say which of a run's policies to write, and where.
type exportFlags struct {
	agents       []string
	seed, market int
	vote         bool
	out          string
}

func newExport() *cobra.Command {
	var c exportFlags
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
	cmd.Flags().StringArrayVar(&c.agents, "agent", nil,
		"Export the agents of these `NAMES`, between commas. The default is every agent that learns.")
	cmd.Flags().IntVar(&c.seed, "seed", 0, "Export just seed `N`, and not the vote of all.")
	addNumber(cmd, &c.market, "market", marketUsage)
	cmd.Flags().StringVar(&c.out, "out", "", "The `FILE` to write, for one agent; it is never replaced. The default is DIR/onnx/AGENT.onnx.")
	return cmd
}

func (c *exportFlags) run(cmd *cobra.Command, dir string) error {
	final, err := study.OpenFinalPolicies(dir, c.market)
	if err != nil {
		return err
	}
	agents := splitNames(c.agents, &final.Run.Record)
	if agents == nil {
		agents = defaultAgents(&final.Run.Record)
	}
	if c.out != "" && len(agents) > 1 {
		return fmt.Errorf("--out is one file, and there are %d agents to export; choose one with --agent: %s",
			len(agents), strings.Join(agents, ", "))
	}
	for _, agent := range agents {
		data, signature, err := c.model(final, agent)
		if err != nil {
			return err
		}
		path, err := c.write(dir, agent, data)
		if err != nil {
			return err
		}
		printAligned(cmd.ErrOrStderr(), signature)
		fmt.Fprintln(cmd.OutOrStdout(), path)
	}
	return nil
}

// defaultAgents names the agents that learn, or if none does, all.
func defaultAgents(r *results.Record) []string {
	var all, learners []string
	for _, a := range r.Agents {
		all = append(all, a.Name)
		if a.Steps > 0 {
			learners = append(learners, a.Name)
		}
	}
	if learners == nil {
		return all
	}
	return learners
}

// splitNames cuts the values of a flag at their commas, unless they are names as they stand.
func splitNames(values []string, r *results.Record) (names []string) {
	for _, value := range values {
		parts, err := csv.NewReader(strings.NewReader(value)).Read()
		if err != nil || slices.ContainsFunc(r.Agents, func(a results.Agent) bool { return a.Name == value }) {
			parts = []string{value}
		}
		names = append(names, parts...)
	}
	return names
}

// model returns an agent's file, and a description of it for people.
func (c *exportFlags) model(final *study.FinalPolicies, agent string) (data []byte, signature string, err error) {
	config := final.Trained
	seeds := []int{c.seed}
	if c.vote {
		seeds = final.Saved.AllSeeds()
	}
	chosen, policies, err := final.Agent(agent, seeds)
	if err != nil {
		return nil, "", err
	}
	policies = slices.DeleteFunc(policies, func(t algos.Trained) bool { return !t.Finite })
	who := fmt.Sprint("seed ", c.seed)
	if c.vote {
		who = "the vote of " + count(len(policies), "seed")
	}
	if len(policies) == 0 {
		return nil, "", fmt.Errorf("%s diverged in every seed asked for, so it has no policy; "+
			"choose another seed, or train with a lower rate", agent)
	}
	if len(policies) < len(seeds) {
		who += fmt.Sprintf(", without %d that diverged", len(seeds)-len(policies))
	}

	env := chosen.View(config.Env)
	model, err := export.Model(agent, chosen.Algorithm.Plan(env).Policy, env, policies)
	if err == nil {
		model.Metadata["study"] = config.Name
		model.Metadata["agent"] = agent
		model.Metadata["seeds"] = who
		data, err = model.Marshal(study.Version())
	}
	if err != nil {
		return nil, "", fmt.Errorf("%s cannot be exported: %w", agent, err)
	}
	return data, fmt.Sprintf("%s, %s:\n%s", agent, who, model.Signature()), nil
}

// write replaces a model in the run folder, which is shoal's own, but never a file elsewhere.
func (c *exportFlags) write(dir, agent string, data []byte) (string, error) {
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
func (c *exportFlags) fileName(agent string) string {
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
