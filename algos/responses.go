package algos

import (
	"context"
	"fmt"
	"slices"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

// Responses is the module that asks a policy, at every step of one test path, what it
// would order from each of the three positions. Load its Module, and call Run.
//
// Orders do not move a market's prices, and no agent remembers its earlier positions.
// So the answers tell what a seed does from any step on, and what a vote of seeds does.
type Responses struct {
	host
	steps       int
	start, step *graph.Program
	answers     *graph.Buffer // a ring, so that a long path takes little of a device's memory
	wrong       *graph.Buffer // the latest action that no market has, or 0
}

const (
	answersKept   = 4096
	marketActions = 3
)

// Order reads one step's response: the position that is ordered, given the last one ordered.
func Order(response byte, last int8) int8 { return int8(response>>(2*(last+1))&3) - envs.Flat }

// NewResponses follows the first steps of a market whose prices are given, and not drawn.
func NewResponses(policy Policy, env envs.Env, steps int) *Responses {
	r := &Responses{host: newHost(policy), steps: steps}
	r.answers = r.Module.Float("answers", min(steps, answersKept), 1)
	r.wrong = r.Module.Float("wrong", 1)
	var paths []*envs.Vector
	for position := -1.0; position <= 1; position++ {
		var seen envs.Env = pinned{env, position}
		if r.actor.Filter != nil {
			seen = filtered{seen, r.actor.Filter}
		}
		paths = append(paths, envs.NewVector(r.Module, fmt.Sprint("from", position), seen, 1, envs.Testing))
	}
	r.start = r.Module.Program("start", func(s *graph.Steps) {
		s.Block(func(b *graph.Block) {
			for _, path := range paths {
				path.Reset(b)
			}
		})
	})
	r.step = r.Module.Program("step", func(s *graph.Steps) {
		s.Block(func(b *graph.Block) {
			response, wrong := b.Float(0), b.Get(r.wrong)
			for _, path := range slices.Backward(paths) {
				action := r.actor.Act(path.Observe(b))
				response, wrong = response.Mul(4).Add(action.Float()), orWrong(wrong, action, marketActions)
				path.Step(b, b.Int(envs.Flat).Broadcast(1))
			}
			b.Set(r.wrong, wrong)
			b.SetAt(r.answers, paths[0].Clock(b).Mod(r.answers.Size()), response)
		})
	})
	return r
}

// pinned is a market that always shows one position.
type pinned struct {
	envs.Env
	position float64
}

func (p pinned) Observe(s envs.State) envs.Observation {
	seen := slices.Clone(p.Env.Observe(s))
	seen[envs.Position] = s[0].Block().Float(p.position)
	return seen
}

// Run returns each seed's response at each step; see [Order]. Report, unless nil, is told
// each further share of the work as it is done.
func (r *Responses) Run(ctx context.Context, machine graph.Machine, worker int, wave []Trained, report func(share float64)) ([][]byte, error) {
	responses, ring := make([][]byte, len(wave)), r.answers.Size()
	err := r.with(machine, worker, wave, func(session graph.Session) error {
		read, pace := reader{session, session.Run(r.start, 1)}, pacer{total: r.steps, report: report}
		for done := 0; done < r.steps && read.err == nil; done += ring {
			steps := min(ring, r.steps-done)
			read.err = pace.repeat(ctx, session, r.step, steps)
			for i, answer := range read.floats(r.answers) {
				if i%ring < steps {
					responses[i/ring] = append(responses[i/ring], byte(answer))
				}
			}
		}
		for _, action := range read.floats(r.wrong) {
			if action != 0 {
				return wrongAction(action, marketActions)
			}
		}
		return read.err
	})
	return responses, err
}
