package protocol

import (
	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
)

// Viewer is what an [envs.Personal] environment is told of the agent.
func (a Agent) Viewer() envs.Viewer {
	if a.Algorithm == nil {
		return envs.Viewer{}
	}
	v := envs.Viewer{Kind: a.Kind(), Keys: a.Keys}
	if baseline, ok := a.Algorithm.(*algos.Baseline); ok {
		v.IsBaseline, v.OfKind = true, baseline.Keys
	}
	return v
}

// In returns an environment, which has passed its Check, as the agent meets it. Its error starts with a key of the agent and a colon.
func (a Agent) In(env envs.Env) (envs.Env, error) {
	if personal, ok := env.(envs.Personal); ok {
		return personal.ForAgent(a.Viewer())
	}
	return env, nil
}

// View is [Agent.In] for a study that is valid.
func (a Agent) View(env envs.Env) envs.Env {
	own, _ := a.In(env) // validation has reported any error
	return own
}
