//go:build linux

package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph/ir"
	"github.com/shoal-rl/shoal/study"
)

// A workload is a config named KIND or KIND-WIDTH, with one learner named KIND.
type workload struct {
	path, kind          string
	width, seeds, steps int // width is 0 without a network
	small               bool
	training            *algos.Training
	score               string // the column of the environment's objective
}

func (w workload) name() string {
	if w.width == 0 {
		return w.kind
	}
	return fmt.Sprint(w.kind, "-", w.width)
}

// overrides makes the config do this workload, where flags have changed it.
func (w workload) overrides() []study.Override {
	var all []study.Override
	set := func(key, format string, n int) {
		if n > 0 {
			all = append(all, study.Override{Key: key, Value: fmt.Sprintf(format, n), Flag: "--set"})
		}
	}
	set("seeds", "%d", w.seeds)
	set("agents."+w.kind+".steps", "%d", w.steps)
	set("agents."+w.kind+".hidden", "[%d, %[1]d]", w.width)
	if w.small {
		set("tests.same.steps", "%d", 10)
	}
	if w.small && w.kind == "ppo" {
		set("agents.ppo.horizon", "%d", 1)
		set("agents.ppo.epochs", "%d", 1)
	}
	if w.small && w.kind == "pathwise" {
		set("agents.pathwise.envs", "%d", 8)
	}
	if w.small && w.kind == "sac" {
		set("agents.sac.batch", "%d", 8)
	}
	return all
}

// load fills in what the flags left to the config.
func (w workload) load() (workload, error) {
	config, err := study.Load(w.path, w.overrides()...)
	if err != nil {
		return w, err
	}
	// The environment may have added its baselines.
	if i := slices.IndexFunc(config.Agents, func(a study.Agent) bool { return a.Name == w.kind }); i >= 0 {
		w.training = config.Agents[i].Algorithm.Plan(config.Env).Training
	}
	if w.training == nil {
		return w, fmt.Errorf("%s: there is no learner named %s", w.path, w.kind)
	}
	spec := config.Env.Spec()
	metrics := spec.AllMetrics(spec.Ends())
	w.score = metrics[slices.IndexFunc(metrics, func(m envs.Metric) bool { return m.Role == envs.Score })].Name
	w.seeds, w.steps = config.Seeds, w.training.Steps
	return w, w.training.Module.Err()
}

// flopsPerStep counts the matrix products alone.
func (w workload) flopsPerStep() float64 {
	return ir.ProductFLOPs(w.training.Iterate.Steps) * float64(w.training.Iterations) / float64(w.steps)
}

// names lists the configs that --only asks for, by their own names or by their learner's kind.
func (o options) names() (names []string, err error) {
	paths, err := filepath.Glob(filepath.Join(o.configs, "*.yaml"))
	if err != nil || len(paths) == 0 {
		return nil, fmt.Errorf("%s holds no workloads; run from the top of the clone, or give --configs", o.configs)
	}
	var all []string
	for _, path := range paths {
		all = append(all, strings.TrimSuffix(filepath.Base(path), ".yaml"))
	}
	if o.only == nil {
		return all, nil
	}
	for _, wanted := range o.only {
		found := slices.DeleteFunc(slices.Clone(all), func(name string) bool { return !strings.HasPrefix(name+"-", wanted+"-") })
		if len(found) == 0 {
			return nil, fmt.Errorf("there is no workload %s; allowed: %s", wanted, strings.Join(all, ", "))
		}
		names = append(names, found...)
	}
	return names, nil
}

// workloads lists the work that the flags ask for, the fewest seeds first.
func (o options) workloads() ([]workload, error) {
	names, err := o.names()
	if err != nil {
		return nil, err
	}
	var all []workload
	for _, seeds := range orOwn(o.seeds) {
		for _, name := range names {
			kind, digits, deep := strings.Cut(name, "-")
			w := workload{path: filepath.Join(o.configs, name+".yaml"), kind: kind, seeds: seeds, steps: o.steps}
			if o.small {
				w.small, w.seeds, w.steps = true, 2, 16
			}
			own := 0
			widths := []int{0}
			if deep {
				if own, err = strconv.Atoi(digits); err != nil {
					return nil, fmt.Errorf("workload %s: %w", name, err)
				}
				widths = orOwn(o.widths)
			}
			for _, width := range widths {
				w.width = cmp.Or(width, own)
				loaded, err := w.load()
				if err != nil {
					return nil, fmt.Errorf("workload %s: %w", name, err)
				}
				all = append(all, loaded)
			}
		}
	}
	return all, nil
}

// orOwn sorts the values of a flag. With none it gives 0, which stands for a workload's own.
func orOwn(values []int) []int {
	if len(values) == 0 {
		return []int{0}
	}
	return slices.Sorted(slices.Values(values))
}
