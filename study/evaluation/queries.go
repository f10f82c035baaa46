package evaluation

import (
	"context"
	"iter"
	"slices"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

// Queries is the module that answers an [envs.Query] for each seed of a wave.
type Queries struct {
	runner
	spec                  envs.Spec
	observations, actions *graph.Buffer
	answer                *graph.Program
}

// queryRows is the number of observations that are answered at once.
const queryRows = 768

// Askable is false for a policy that remembers or acts at random.
func Askable(actor algos.Actor) bool { return actor.Filter == nil && !actor.Random }

// NewQueries returns nil for a policy that is not [Askable]. Env is the one that it trained in.
func NewQueries(policy algos.Policy, env envs.Env) *Queries {
	q := &Queries{runner: newRunner(policy), spec: env.Spec()}
	if !Askable(q.actor) {
		return nil
	}
	columns := make([]graph.Expr, len(envs.Columns(q.spec.Features)))
	q.observations = q.Module.Float("observations", queryRows, len(columns))
	q.actions = q.Module.Float("actions", queryRows, q.spec.ActionWidth())
	q.answer = q.program("answer", func(b *graph.Block) {
		for i := range columns {
			columns[i] = b.Get(q.observations).Column(i)
		}
		action := q.actor.Act(envs.Unflatten(q.spec.Features, columns))
		b.Set(q.actions, q.spec.ActionRows(q.spec.Bounded(action)))
	})
	return q
}

// Run calls use for each seed of a wave, with its place there. The calls take turns, as
// coroutines, so that one run of the program answers a question of each.
func (q *Queries) Run(ctx context.Context, wave Wave, use func(at int, query envs.Query)) error {
	in, out := q.observations.Size(), q.actions.Size()
	questions := make([]float32, len(wave.Seeds)*in)
	answers := make([]float32, len(wave.Seeds)*out)

	var asking []func() (struct{}, bool)
	for at := range wave.Seeds {
		resume, stop := iter.Pull(func(wait func(struct{}) bool) {
			use(at, envs.Query{Trained: q.spec, Ask: func(observations []float32) (actions []float32) {
				for question := range slices.Chunk(observations, in) {
					copy(questions[at*in:], question)
					wait(struct{}{})
					actions = append(actions, answers[at*out:][:len(question)*out/in]...)
				}
				return actions
			}})
		})
		defer stop()
		asking = append(asking, resume)
	}
	return q.with(ctx, wave, func(s *session) {
		for s.Err == nil {
			asking = slices.DeleteFunc(asking, func(resume func() (struct{}, bool)) bool {
				_, asks := resume()
				return !asks
			})
			if len(asking) == 0 {
				return
			}
			s.Write(q.observations, graph.Words(questions))
			s.Run(q.answer)
			copy(answers, s.Floats(q.actions))
		}
	})
}
