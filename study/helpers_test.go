package study_test

import (
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/study"
	"github.com/shoal-rl/shoal/study/results"
)

func sets(pairs []string) []study.Override {
	var overrides []study.Override
	for _, pair := range pairs {
		key, value, _ := strings.Cut(pair, "=")
		overrides = append(overrides, study.Override{Key: key, Value: value, Flag: "--set"})
	}
	return overrides
}

func parse(t testing.TB, text string, pairs ...string) *study.Config {
	t.Helper()
	c, err := study.Parse("mine.yaml", strings.NewReader(text), sets(pairs)...)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func shipped(t *testing.T, name string, pairs ...string) *study.Config {
	t.Helper()
	c, err := study.Load("../configs/"+name+".yaml", sets(pairs)...)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func run(t *testing.T, c *study.Config, workers int) *results.Run {
	t.Helper()
	r, err := study.Run(t.Context(), c, cpu.New(workers), nil)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// linesOf returns what a function writes, such as a run's WriteScores.
func linesOf(t *testing.T, write func(io.Writer) error) []string {
	t.Helper()
	var text strings.Builder
	if err := write(&text); err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(text.String()), "\n")
}

// distribution describes a metric in the first test of the first market.
func distribution(r *results.Run, agent, metric string) results.Statistics {
	return r.Summary.CellOf(agent, r.PointOf(agent, 0), r.Record.Tests[0]).Spread(metric)
}

func verdictOn(r *results.Run, agent string) results.Verdict {
	return r.Summary.Verdicts[slices.IndexFunc(r.Summary.Verdicts, func(v results.Verdict) bool { return v.Agent == agent })]
}
