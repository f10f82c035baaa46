package evaluation

import (
	"context"
	"fmt"
	"slices"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

// A Questionnaire asks a policy, at every step of some paths, what it would do at each level of one
// discrete feature. Where actions change nothing but that feature, the responses tell what a seed
// does from any step on, and what a vote of seeds does.
type Questionnaire struct {
	Env          envs.Env // which draws no random numbers, and has one action
	Feature      int
	Paths, Steps int

	Levels  int // of the feature
	Actions int // the values of an answer: see [envs.Spec.Rounded] for a real action
}

// packable is the most levels, and the most actions, whose answers at one step fit one byte.
const packable = 4

// NewQuestionnaire fills in the levels and the actions.
func NewQuestionnaire(env envs.Env, feature, paths, steps int) *Questionnaire {
	spec := env.Spec()
	q := &Questionnaire{Env: env, Feature: feature, Paths: paths, Steps: steps, Levels: spec.Features[feature].Levels, Actions: spec.Actions}
	if spec.Controls != nil {
		q.Actions = envs.RoundedActions
	}
	return q
}

func (q *Questionnaire) packed() bool { return max(q.Levels, q.Actions) <= packable }

// StepBytes is the size of one seed's responses at one step of all the paths.
func (q *Questionnaire) StepBytes() int {
	if q.packed() {
		return q.Paths
	}
	return q.Paths * q.Levels
}

// Bytes is the size of one seed's responses.
func (q *Questionnaire) Bytes() int { return q.Steps * q.StepBytes() }

// Answer reads the action at one level, counted from 0, out of a seed's responses.
func (q *Questionnaire) Answer(responses []byte, step, path, level int) int {
	at := step*q.Paths + path
	if q.packed() {
		return int(responses[at] >> (2 * level) & 3)
	}
	return int(responses[at*q.Levels+level])
}

// Responses is the module that puts a [Questionnaire] to a policy.
type Responses struct {
	runner
	*Questionnaire
	start, step *graph.Program
	answers     *graph.Buffer // a ring of steps, so that a long path takes little of a device's memory
	actions     *actionCheck
}

// NewResponses builds that module.
func NewResponses(policy algos.Policy, q *Questionnaire) *Responses {
	const answersKept, fewestSteps = 4096, 16
	r := &Responses{runner: newRunner(policy), Questionnaire: q}
	spec := q.Env.Spec()
	ring := min(q.Steps, max(fewestSteps, answersKept/q.StepBytes()))
	r.answers = r.Module.Float("answers", ring, q.Paths, q.StepBytes()/q.Paths)
	r.actions = newActionCheck(r.Module, spec, q.Paths)
	var vectors []*envs.Vector
	for level := range q.Levels {
		shown := r.actor.Filter.Wrap(pinned{q.Env, q.Feature, float64(spec.Features[q.Feature].Lowest + level)})
		vectors = append(vectors, envs.NewVector(r.Module, fmt.Sprint("level", level), shown, q.Paths, envs.Testing))
	}
	r.start = r.program("start", func(b *graph.Block) {
		for _, vector := range vectors {
			vector.Reset(b)
		}
	})
	r.step = r.program("step", func(b *graph.Block) {
		var actions []graph.Expr
		for _, vector := range vectors {
			action := r.actor.Act(vector.Observe(b))
			actions = append(actions, action)
			vector.Step(b, action)
		}
		r.actions.note(actions...)
		b.SetAt(r.answers, vectors[0].Clock(b).Mod(ring), q.encode(spec, actions))
	})
	return r
}

// encode has a row of bytes for each path, given the action at each level.
func (q *Questionnaire) encode(spec envs.Spec, actions []graph.Expr) graph.Expr {
	var answers []graph.Expr
	for _, action := range actions {
		if spec.Controls != nil {
			action = spec.Rounded(action)
		}
		answers = append(answers, action.Float().Reshape(-1, 1).Broadcast(q.Paths, 1))
	}
	if !q.packed() {
		return graph.Concat(1, answers...)
	}
	response := answers[0].Block().Float(0)
	for _, answer := range slices.Backward(answers) {
		response = response.Mul(packable).Add(answer)
	}
	return response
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

// Run returns each seed's responses; see [Questionnaire.Answer].
func (r *Responses) Run(ctx context.Context, wave Wave) ([][]byte, error) {
	responses := make([][]byte, len(wave.Seeds))
	ring := r.answers.Shape[0]
	return responses, r.with(ctx, wave, func(s *session) {
		s.Run(r.start)
		for done := 0; done < r.Steps && s.Err == nil; done += ring {
			steps := min(ring, r.Steps-done)
			s.Repeat(r.step, steps, r.Steps)
			for seed, answers := range slices.Collect(slices.Chunk(s.Floats(r.answers), r.answers.Size())) {
				responses[seed] = slices.Grow(responses[seed], r.Bytes()-len(responses[seed]))
				for _, answer := range answers[:steps*r.StepBytes()] {
					responses[seed] = append(responses[seed], byte(answer))
				}
			}
		}
		r.actions.verify(s, func(int) bool { return true })
	})
}
