package study

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/study/evaluation"
	"github.com/shoal-rl/shoal/study/results"
)

// MaxTraceCells is the most cells that a trace may have, if each episode lasts to its time limit.
const MaxTraceCells = 50_000_000

// A Trace is the first episodes that an [Eval] scores, step by step.
type Trace struct {
	header []string
	agents []tracedAgent
}

type tracedAgent struct {
	name     string
	episodes *evaluation.Episodes
	seeds    []algos.Trained
}

// Trace plans a trace of up to so many seeds of each agent, and episodes of each seed. Its errors are bad input.
func (e *Eval) Trace(seeds, episodes int) (*Trace, error) {
	switch {
	case len(e.config.Tests) == 0:
		return nil, fmt.Errorf("--trace is for simulated environments; on a price file %s is the trace, so give --out DIR",
			results.BarsFile)
	case seeds < 1:
		return nil, fmt.Errorf("--trace-seeds: it is %d; allowed: 1 or more", seeds)
	case episodes < 1:
		return nil, fmt.Errorf("--trace-episodes: it is %d; allowed: 1 or more", episodes)
	}
	t, test, rows := new(Trace), e.config.Tests[0], 0.0
	for _, agent := range e.config.Agents {
		policy := agent.Algorithm.Plan(e.config.Env).Policy
		a := tracedAgent{
			name:     agent.Name,
			episodes: evaluation.NewEpisodes(policy, test.Env, test.Name, test.Steps, episodes),
			seeds:    e.policies[agent.Name][:min(seeds, e.config.Seeds)],
		}
		t.agents = append(t.agents, a)
		rows += float64(len(a.seeds)) * float64(a.episodes.MostSteps)
	}
	t.header = traceHeader(t.agents[0].episodes.Recording)
	if rows*float64(len(t.header)) > MaxTraceCells {
		return nil, fmt.Errorf("--trace: it may take %.0f rows of %d columns; allowed: up to %d million cells, "+
			"so lower --trace-seeds, --trace-episodes or --steps", rows, len(t.header), MaxTraceCells/1_000_000)
	}
	return t, nil
}

// traceHeader gives each name of the environment's a prefix, so that none is taken for
// another column, or by a spreadsheet for a formula.
func traceHeader(r *evaluation.Recording) []string {
	header := []string{"agent", "seed", "episode", "step"}
	for _, name := range r.Obs {
		header = append(header, "obs."+name)
	}
	for _, name := range r.Action {
		if name != "action" {
			name = "action." + strings.TrimPrefix(name, "action-")
		}
		header = append(header, name)
	}
	header = append(header, "reward", "ending")
	for _, name := range r.Info {
		header = append(header, "info."+name)
	}
	return evaluation.Distinct(header)
}

// Write plays the episodes, and writes them as CSV. A seed that diverged in training has no rows.
func (t *Trace) Write(ctx context.Context, executor graph.Executor, w io.Writer) error {
	out := csv.NewWriter(w)
	if err := out.Write(t.header); err != nil {
		return err
	}
	for _, a := range t.agents {
		if err := a.write(ctx, executor, out); err != nil {
			return fmt.Errorf("agent %s: %w", a.name, err)
		}
	}
	out.Flush()
	return out.Error()
}

func (a tracedAgent) write(ctx context.Context, executor graph.Executor, out *csv.Writer) (err error) {
	machine, err := executor.Load(a.episodes.Module)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, machine.Close()) }()
	for _, seed := range a.seeds {
		if !seed.Finite {
			continue
		}
		episodes, err := a.episodes.Run(ctx, evaluation.Wave{Machine: machine, Seeds: []algos.Trained{seed}})
		if err != nil {
			return err
		}
		for number, episode := range episodes {
			start := []string{results.AsText(a.name), strconv.Itoa(seed.Seed), strconv.Itoa(number)}
			for step := range episode.Reward {
				if err := errors.Join(ctx.Err(), out.Write(slices.Concat(start, a.cells(episode, step)))); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// cells returns a step's row, from the column step on.
func (a tracedAgent) cells(episode envs.Path, step int) []string {
	row := []string{strconv.Itoa(step)}
	add := func(series map[string][]float32, names []string) {
		for _, name := range names {
			row = append(row, traceNumber(series[name][step]))
		}
	}
	ending := ""
	switch {
	case episode.Terminated[step] == 1:
		ending = "terminated"
	case episode.Ended[step] == 1:
		ending = "truncated"
	}
	add(episode.Obs, a.episodes.Obs)
	add(episode.Action, a.episodes.Action)
	row = append(row, traceNumber(episode.Reward[step]), ending)
	add(episode.Info, a.episodes.Info)
	return row
}

// traceNumber leaves a value that is not finite empty, as results.csv does.
func traceNumber(x float32) string {
	if !results.Number(x).Known() {
		return ""
	}
	return strconv.FormatFloat(results.Round(float64(x)), 'g', -1, 32)
}
