//go:build linux

package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph/ir"
	"github.com/shoal-rl/shoal/study"
)

// A workload is a config with one learner, which is named after its kind.
type workload struct {
	label
	path         string
	seeds, steps int
	small        bool
	training     *algos.Training
	score        string // the column of the environment's objective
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
		horizon := 1
		if w.envs > 0 { // One environment must still give a minibatch two rows.
			horizon = 2
			set("agents.ppo.minibatches", "%d", 1)
		}
		set("agents.ppo.horizon", "%d", horizon)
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

// names lists the configs that --only asks for, by their whole names or by the first parts, such as ppo.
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
			own, err := parseLabel(name)
			if err != nil {
				return nil, err
			}
			w := workload{label: own, path: filepath.Join(o.configs, name+".yaml"), seeds: seeds, steps: o.steps}
			if o.small {
				w.small, w.seeds, w.steps = true, 2, 16
			}
			widths := []int{0}
			if own.width > 0 {
				widths = orOwn(o.widths)
			}
			for _, width := range widths {
				w.width = cmp.Or(width, own.width)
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
