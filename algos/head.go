package algos

import (
	"fmt"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/settings"
	"github.com/shoal-rl/shoal/models"
)

// RealActions holds the keys of a policy whose actions are real numbers.
type RealActions struct {
	Distribution   string  `key:"distribution" default:"gaussian" oneof:"gaussian squashed" help:"Law of a real action: a Gaussian that is clipped to the action's range, or one that a tanh squashes into it."`
	Deviation      float64 `key:"deviation" default:"0.5" range:"[0.001, 1]" help:"The Gaussian's first deviation, as a share of half the action's range. The policy learns it from there, up to nearly twice this."`
	LeastDeviation float64 `key:"least_deviation" default:"0.1" range:"[0.001, 1]" help:"The lowest that the deviation falls in training. The final policy acts by the mean, so it is more precise than this."`
}

// checkActions refuses keys that contradict each other, or that the environment's actions would ignore.
func (r RealActions) checkActions(spec envs.Spec) error {
	for _, key := range settings.Keys(&r) {
		if spec.Controls == nil && key.Value() != key.Default {
			return fmt.Errorf("%s: it is for real actions, and this environment's are discrete; leave it out", key.Name)
		}
	}
	if r.Deviation < r.LeastDeviation {
		return fmt.Errorf("deviation: %g is below least_deviation (%g); allowed: at least that, so lower both",
			r.Deviation, r.LeastDeviation)
	}
	return nil
}

// A head turns an actor's outputs into a distribution over an environment's kind of action.
// The distributions of real actions are over the range from −1 to 1.
type head struct {
	spec envs.Spec
	RealActions
}

// outputs is the number that the actor needs: a logit for each action of each
// choice, or a mean and a log deviation for each control.
func (h head) outputs() int {
	outputs := h.spec.Actions + 2*len(h.spec.Controls)
	for _, actions := range h.spec.Choices {
		outputs += actions
	}
	return outputs
}

// distribution is over all actions, legal or not.
func (h head) distribution(outputs graph.Expr) models.Distribution {
	switch {
	case h.spec.Actions > 0:
		return models.NewCategorical(outputs)
	case h.spec.Choices != nil:
		return models.NewMultiCategorical(outputs, h.spec.Choices)
	case h.Distribution == "squashed":
		return h.gaussian(outputs).Squashed()
	}
	return h.gaussian(outputs)
}

// gaussian has a least deviation, since a policy gains at once by shedding its noise, and would then stop learning.
func (h head) gaussian(outputs graph.Expr) models.Gaussian {
	b := outputs.Block()
	return models.NewNarrowGaussian(outputs, b.Input("least deviation", h.LeastDeviation), b.Input("first deviation", h.Deviation))
}

// policy is the distribution over the actions that are legal at each observation.
func (h head) policy(obs envs.Observation, outputs graph.Expr) models.Distribution {
	if h.spec.Legal != nil {
		return models.NewCategorical(outputs).Masked(h.spec.Legal(obs))
	}
	return h.distribution(outputs)
}

// usefulEntropy is the part of a policy's entropy that spreads the actions that the environment takes.
func usefulEntropy(policy models.Distribution) graph.Expr {
	if gaussian, ok := policy.(models.Gaussian); ok {
		return gaussian.ClippedEntropy()
	}
	return policy.Entropy()
}

// action is a sample of the policy as the environment takes it.
func (h head) action(sample graph.Expr) graph.Expr {
	if h.spec.Controls == nil {
		return sample
	}
	return h.spec.Bounded(h.spec.FromUnit(sample))
}

// mode is the action of a policy that does not explore.
func (h head) mode(obs envs.Observation, outputs graph.Expr) graph.Expr {
	return h.action(h.policy(obs, outputs).Mode())
}
