package evaluation

import (
	"context"
	"fmt"
	"slices"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

// Responses is the module that asks a policy, at every step of one path, what it would do at each
// level of one discrete feature. Where actions change nothing but that feature, the answers tell
// what a seed does from any step on, and what a vote of seeds does.
type Responses struct {
	runner
	steps       int
	start, step *graph.Program
	answers     *graph.Buffer // a ring, so that a long path takes little of a device's memory
	actions     *actionCheck
}

const answersKept = 4096

// Response reads the action at one level, counted from 0, out of a step's response.
func Response(response byte, level int) int { return int(response >> (2 * level) & 3) }

// NewResponses follows the first steps of an environment that draws no random numbers.
// A response is one byte, so there may be up to four levels and four actions.
func NewResponses(policy algos.Policy, env envs.Env, feature, steps int) *Responses {
	r := &Responses{runner: newRunner(policy), steps: steps}
	spec := env.Spec()
	r.answers = r.Module.Float("answers", min(steps, answersKept), 1)
	r.actions = newActionCheck(r.Module, spec, 1)
	var paths []*envs.Vector
	for level := range spec.Features[feature].Levels {
		shown := r.actor.Filter.Wrap(pinned{env, feature, float64(spec.Features[feature].Lowest + level)})
		paths = append(paths, envs.NewVector(r.Module, fmt.Sprint("level", level), shown, 1, envs.Testing))
	}
	r.start = r.program("start", func(b *graph.Block) {
		for _, path := range paths {
			path.Reset(b)
		}
	})
	r.step = r.program("step", func(b *graph.Block) {
		response := b.Float(0)
		var actions []graph.Expr
		for _, path := range slices.Backward(paths) {
			action := r.actor.Act(path.Observe(b))
			actions = append(actions, action)
			response = response.Mul(4).Add(action.Float())
			path.Step(b, action)
		}
		r.actions.note(actions...)
		b.SetAt(r.answers, paths[0].Clock(b).Mod(r.answers.Size()), response)
	})
	return r
}

// pinned is an environment in which one feature always has the same value.
type pinned struct {
	envs.Env
	feature int
	value   float64
}

func (p pinned) Observe(s envs.State) envs.Observation {
	obs := slices.Clone(p.Env.Observe(s))
	obs[p.feature] = s[0].Block().Float(p.value)
	return obs
}

// Run returns each seed's response at each step; see [Response].
func (r *Responses) Run(ctx context.Context, wave Wave) ([][]byte, error) {
	responses, ring := make([][]byte, len(wave.Seeds)), r.answers.Size()
	return responses, r.with(ctx, wave, func(s *session) {
		s.Run(r.start)
		for done := 0; done < r.steps; done += ring {
			steps := min(ring, r.steps-done)
			s.Repeat(r.step, steps, r.steps)
			for i, answer := range s.Floats(r.answers) {
				if i%ring < steps {
					responses[i/ring] = append(responses[i/ring], byte(answer))
				}
			}
		}
		r.actions.verify(s, func(int) bool { return true })
	})
}
