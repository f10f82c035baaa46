package algos

import (
	"fmt"
	"math"
	"slices"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/settings"
	"github.com/shoal-rl/shoal/models"
)

// RealActions holds the keys of a policy whose actions are real numbers.
type RealActions struct {
	Distribution string  `key:"distribution" default:"gaussian" oneof:"gaussian squashed" help:"Law of a real action: a Gaussian that is clipped to the action's range, or one that a tanh squashes into it."`
	Deviation    float64 `key:"deviation" default:"0.5" range:"[0.01, 1]" help:"Roughly the Gaussian's first deviation, as a share of half the action's range. The policy learns it from there."`
}

// checkActions refuses keys that the environment's actions would ignore.
func (r RealActions) checkActions(spec envs.Spec) error {
	for _, key := range settings.Keys(&r) {
		if spec.Controls == nil && key.Value() != key.Default {
			return fmt.Errorf("%s: it is for real actions, and this environment's are discrete; leave it out", key.Name)
		}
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
		return models.NewSquashedGaussian(h.narrowed(outputs))
	}
	return models.NewGaussian(h.narrowed(outputs))
}

// narrowed shifts the log deviations, so that a new network, whose outputs are near 0, has the first deviation.
func (h head) narrowed(outputs graph.Expr) graph.Expr {
	b, controls := outputs.Block(), len(h.spec.Controls)
	isDeviation := append(make([]float32, controls), slices.Repeat([]float32{1}, controls)...)
	shift := b.Const(isDeviation, 2*controls).Mul(graph.Input("log deviation", math.Log(h.Deviation)))
	return outputs.Add(shift)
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
