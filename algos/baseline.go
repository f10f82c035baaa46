package algos

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/settings"
)

// A Baseline is the agent that follows one of its environment's [envs.Baselines].
type Baseline struct {
	Kind string
	Keys any `keys:"inline"` // nil stands for the defaults
}

// New returns an agent with its defaults: one of an environment's baselines, or else a learner.
// The environment need not have passed its Check.
func New(kind string, env envs.Env) (Algorithm, error) {
	var names []string
	for _, declared := range envs.Baselines(env) {
		if declared.Name == kind {
			baseline := &Baseline{Kind: kind, Keys: declared.Keys}
			settings.SetDefaults(baseline)
			return baseline, nil
		}
		names = append(names, declared.Name)
	}
	return Kinds.New(kind, names...)
}

// KindOf returns an agent's kind, or "" for a learner that is not registered.
func KindOf(a Algorithm) string {
	a = Lead(a)
	if baseline, ok := a.(*Baseline); ok {
		return baseline.Kind
	}
	return Kinds.NameOf(a)
}

// UtilityOf returns what an agent aims at.
func UtilityOf(a Algorithm) envs.Utility {
	a = Lead(a)
	if baseline, ok := a.(*Baseline); ok {
		return envs.UtilityOf(baseline.Keys)
	}
	return envs.UtilityOf(a)
}

// find returns the environment's baseline of this kind, with these keys.
func (b *Baseline) find(env envs.Env) (envs.Baseline, error) {
	all := envs.Baselines(env)
	i := slices.IndexFunc(all, func(declared envs.Baseline) bool { return declared.Name == b.Kind })
	if i < 0 {
		return envs.Baseline{}, fmt.Errorf("kind: this environment has no baseline %s", b.Kind)
	}
	settings.SetDefaults(all[i].Keys)
	if b.Keys != nil {
		settings.Copy(all[i].Keys, b.Keys)
	}
	return all[i], nil
}

// Check implements [Algorithm].
func (b *Baseline) Check(env envs.Env) error {
	declared, err := b.find(env)
	if err == nil && declared.Check != nil {
		err = declared.Check()
	}
	if err != nil && strings.HasPrefix(err.Error(), "kind:") {
		return unsuited(err, env)
	}
	return err
}

// unsuited adds the remedy to the error for an agent that makes no sense in an environment.
func unsuited(reason error, env envs.Env) error {
	var kinds []string
	for _, declared := range envs.Baselines(env) {
		if declared.Check == nil || declared.Keys == nil && declared.Check() == nil {
			kinds = append(kinds, declared.Name)
		}
	}
	return fmt.Errorf("%w; allowed here: %s, or a learner such as ppo", reason, strings.Join(kinds, ", "))
}

// Plan implements [Algorithm].
func (b *Baseline) Plan(env envs.Env) Plan {
	declared, _ := b.find(env) // Check has reported any error
	return Plan{Policy: func(m *graph.Module) Actor {
		if declared.Sample == nil {
			return Actor{Act: declared.Act, Filter: declared.Memory}
		}
		clock := m.Int("policy.clock")
		return Actor{Filter: declared.Memory, Random: true, Act: func(obs envs.Observation) graph.Expr {
			block := obs[0].Block()
			block.Set(clock, block.Get(clock).Add(1))
			return declared.Sample(obs, block.Random("policy", block.Get(clock)))
		}}
	}}
}
