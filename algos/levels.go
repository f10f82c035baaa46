package algos

import (
	"errors"
	"fmt"
	"slices"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

// Discretisation holds the key that lets a learner of discrete actions act anywhere. Each real action
// is cut into levels, and every combination of levels, or of Choices, is one joint action.
type Discretisation struct {
	Levels int `key:"levels" default:"0" range:"[0, 4096]" help:"Number of evenly spaced values, from the lowest to the highest, that each real action is cut into. With 0 it is 21 for one real action, 11 for two, 5 for three and 3 for more."`
}

// maxJointActions is the most combinations that a learner chooses among.
const maxJointActions = 4096

// defaultLevels is for one, two, three and more real actions. The counts are odd, so that the middle of a range is a level.
var defaultLevels = []int{21, 11, 5, 3}

// counts returns how many values each number of an action takes.
func (d Discretisation) counts(spec envs.Spec) []int {
	if spec.Controls == nil {
		return spec.Choices
	}
	levels := d.Levels
	if levels == 0 {
		levels = defaultLevels[min(len(spec.Controls), len(defaultLevels))-1]
	}
	return slices.Repeat([]int{levels}, len(spec.Controls))
}

// combinations multiplies the counts, and stops just above maxJointActions.
func combinations(counts []int) int {
	product := 1
	for _, n := range counts {
		product = min(product*n, maxJointActions+1)
	}
	return product
}

// checkDiscrete checks the key, and then has a learner check the environment with joint actions.
func (d Discretisation) checkDiscrete(env envs.Env, check func(envs.Env) error) error {
	spec := env.Spec()
	counts := d.counts(spec)
	switch {
	case spec.Controls == nil && d.Levels != 0:
		return errors.New("levels: this environment has no real action to cut; leave it out")
	case d.Levels == 1:
		return errors.New("levels: 1 leaves nothing to choose; allowed: at least 2")
	case combinations(counts) <= maxJointActions:
		return check(d.discrete(env))
	case spec.Controls == nil:
		return fmt.Errorf("kind: this environment's %d choices make over %d joint actions; allowed: a learner such as ppo",
			len(counts), maxJointActions)
	}
	most, remedy := 1, "a learner of real actions such as sac"
	for combinations(slices.Repeat([]int{most + 1}, len(counts))) <= maxJointActions {
		most++
	}
	if most > 1 {
		remedy = fmt.Sprintf("up to %d, or %s", most, remedy)
	}
	return fmt.Errorf("levels: %d for each of %d real actions make over %d joint actions; allowed: %s",
		counts[0], len(counts), maxJointActions, remedy)
}

// planDiscrete has a learner plan for the environment with joint actions, and makes its policy act in the real one.
func (d Discretisation) planDiscrete(env envs.Env, plan func(envs.Env) Plan) Plan {
	env = d.discrete(env)
	inner := plan(env)
	joint, ok := env.(*jointActions)
	if !ok {
		return inner
	}
	policy := func(m *graph.Module) Actor {
		actor := inner.Policy(m)
		choose := actor.Act
		actor.Act = func(obs envs.Observation) graph.Expr { return joint.decode(choose(obs)) }
		return actor
	}
	return Plan{policy, inner.Training}
}

// discrete returns an environment that has Spec.Actions: env itself, if it has them already.
func (d Discretisation) discrete(env envs.Env) envs.Env {
	spec := env.Spec()
	if spec.Actions > 0 {
		return env
	}
	counts := d.counts(spec)
	low, high := spec.ActionBounds()
	j := &jointActions{Env: env, inner: spec, count: combinations(counts)}
	row := make([]float32, len(counts))
	for action := range j.count {
		rest := action
		for i, n := range slices.Backward(counts) {
			span := float64(high[i]) - float64(low[i])
			row[i] = float32(float64(low[i]) + span*float64(rest%n)/float64(n-1))
			rest /= n
		}
		j.table = append(j.table, row...)
	}
	return j
}

// jointActions is an environment whose action is one integer, which stands for a row of a table.
type jointActions struct {
	envs.Env
	inner envs.Spec
	count int
	table []float32 // the inner environment's actions, with their last number running fastest
}

func (j *jointActions) Spec() envs.Spec {
	spec := j.inner
	spec.Actions, spec.Choices, spec.Controls = j.count, nil, nil
	return spec
}

func (j *jointActions) Step(s envs.State, action graph.Expr, noise envs.Noise) envs.Transition {
	return j.Env.Step(s, j.decode(action), noise)
}

func (j *jointActions) decode(action graph.Expr) graph.Expr {
	return j.inner.ActionOf(action.Block().Const(j.table, j.count, j.inner.ActionWidth()).At(action))
}
