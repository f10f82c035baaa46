package export

import (
	"errors"
	"fmt"
	"slices"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/graph/ir"
	"github.com/shoal-rl/shoal/internal/onnx"
)

// An exporter builds a model beside the module that it is translated from.
type exporter struct {
	*onnx.Translation
	module *graph.Module
	guard  *guard
}

// A view gives the observations of the latest steps, the oldest first.
type view func(b *graph.Block) []envs.Observation

// Model is the vote of some seeds of a policy that was planned for env. The vote of one seed is that seed.
func Model(name string, policy algos.Policy, env envs.Env, seeds []algos.Trained) (*onnx.Model, error) {
	model, spec := onnx.New(name), env.Spec()
	e := exporter{model.Translation(), graph.NewModule(), newGuard(model, spec)}
	actor := policy(e.module)
	for i, buffer := range actor.Weights {
		var words []uint32
		for _, seed := range seeds {
			words = append(words, seed.Weights[i]...)
		}
		e.BindWeights(buffer, words)
	}

	steps := 1
	if actor.Filter != nil {
		steps = max(1, actor.Filter.Steps)
	}
	var latest view
	var legs []float64
	if market, ok := env.(*history.Prices); ok {
		latest, legs = e.prices(market, steps)
	} else {
		latest = e.observations(spec, steps)
	}
	remember, memory := e.memory(actor.Filter)
	action := e.module.Int("export.action", 1)
	program := e.module.Program("act", func(s *graph.Steps) {
		s.Block(func(b *graph.Block) { b.Set(action, actor.Act(remember(b, latest(b)))) })
	})
	if _, err := e.module.Lower(); err != nil {
		return nil, err
	}
	if e.module.CallsHosts() {
		return nil, errors.New("the policy calls Go code, which ONNX cannot hold; write it with the operations of package graph")
	}
	stored, err := e.Block(ir.Blocks(program.Steps)[0])
	if err != nil {
		return nil, err
	}
	e.vote(e.guard.actions(stored[action]), spec, legs)
	if memory != nil {
		if stored[memory].Seeds > 1 {
			return nil, errors.New("each seed has a memory of its own, so they cannot share one model; export one seed")
		}
		next := e.Op("Where", e.guard.valid, stored[memory].Name, memoryInput)
		e.Output("next_memory", "the memory to pass at the next step", next, onnx.Float32, memory.Size())
	}
	doc := "1, or 0 if an input is not finite; the action then means nothing"
	if spec.Market {
		doc = "1, or 0 if an input is not finite; the order then keeps the position"
	}
	e.Output("valid", doc, e.guard.valid, onnx.Int64)
	return e.Model, nil
}

// feed declares a buffer that holds one example of a tensor, which must be finite.
func (e exporter) feed(tensor string, size int) *graph.Buffer {
	e.guard.require(e.guard.finite(tensor, size))
	return e.feedUnchecked(tensor, size)
}

func (e exporter) feedUnchecked(tensor string, size int) *graph.Buffer {
	buffer := e.module.Float("export."+tensor, 1, size)
	e.BindInput(buffer, tensor)
	return buffer
}

func columns(x graph.Expr) []graph.Expr {
	all := make([]graph.Expr, x.Dim(1))
	for i := range all {
		all[i] = x.Column(i)
	}
	return all
}

// observations takes what the environment shows, unscaled.
func (e exporter) observations(spec envs.Spec, steps int) view {
	var names []string
	for _, f := range spec.Features {
		names = append(names, f.Name)
	}
	doc, shape := "unscaled: "+e.list("features", names), []int{len(names)}
	if steps > 1 {
		doc, shape = fmt.Sprintf("the latest %d steps, oldest first, %s", steps, doc), []int{steps, len(names)}
	}
	input, size := e.Input("observation", doc, onnx.Float32, shape...), steps*len(names)
	buffer := e.feed(input, size)
	if place := positionIn(spec); place >= 0 {
		e.guard.keepPosition(input, size, size-len(names)+place)
	}
	return func(b *graph.Block) (seen []envs.Observation) {
		for step := range slices.Chunk(columns(b.Get(buffer)), len(names)) {
			seen = append(seen, step)
		}
		return seen
	}
}

const memoryInput = "memory"

// memory returns how an agent's memory joins its latest observation. A memory of some steps is
// rebuilt from those steps. One with no end passes through the caller, by way of the buffer returned.
func (e exporter) memory(f *algos.Filter) (func(*graph.Block, []envs.Observation) envs.Observation, *graph.Buffer) {
	if f == nil || f.Steps > 0 {
		return func(_ *graph.Block, seen []envs.Observation) envs.Observation {
			if f == nil {
				return seen[0]
			}
			memory := f.Start(seen[0])
			for _, next := range seen[1:] {
				memory = f.Update(memory, next)
			}
			return slices.Concat(seen[len(seen)-1], envs.Observation(memory))
		}, nil
	}
	last := e.feedUnchecked(e.Input(memoryInput, "next_memory of the step before; anything at a start", onnx.Float32, f.Size), f.Size)
	startInput := e.Input("start", "1 at an episode's first step, and otherwise 0", onnx.Int64)
	start := e.feed(startInput, 1)
	starting := e.Reshape(e.Cast(startInput, onnx.Bool), 1, -1, 1)
	e.guard.require(e.Op("Or", starting, e.guard.finite(memoryInput, f.Size)))
	next := e.module.Float("export.next_memory", 1, f.Size)
	return func(b *graph.Block, seen []envs.Observation) envs.Observation {
		fresh, memory := f.Start(seen[0]), slices.Clone(f.Update(columns(b.Get(last)), seen[0]))
		for i := range memory {
			memory[i] = b.Get(start).Column(0).Select(fresh[i], memory[i])
		}
		b.Set(next, graph.Stack(memory...))
		return slices.Concat(seen[0], envs.Observation(memory))
	}, next
}

// vote declares the outputs. A market's order needs more than half of the seeds, and is
// otherwise flat. Elsewhere the action with most votes wins, and of equals the first.
func (e exporter) vote(actions onnx.Value, spec envs.Spec, legs []float64) {
	choices := make([]int, spec.Actions)
	for i := range choices {
		choices[i] = i
	}
	chosen := e.Cast(e.Op("Equal", actions.Name, e.Ints(choices...)), onnx.Float32)
	shares := e.Op("Div", e.Op("ReduceSum", chosen, e.Ints(0)), e.Float(float32(actions.Seeds)))
	if spec.Market {
		majority := func(action int) string {
			return e.Cast(e.Op("Greater", e.OpWith("Gather", "axis", 2, shares, e.Ints(action)), e.Float(0.5)), onnx.Int64)
		}
		order := e.Op("Sub", majority(envs.Long), majority(envs.Short))
		e.Output("action", "0 for short, 1 for flat, 2 for long", e.Op("Add", order, e.Ints(envs.Flat)), onnx.Int64)
		e.Output("order", "the position to take: -1, 0 or 1", order, onnx.Int64)
		if legs != nil {
			holdings := e.Op("Mul", e.Cast(order, onnx.Float64), e.Doubles(legs...))
			e.Output("holdings", "units of each leg for that position", holdings, onnx.Float64, len(legs))
		}
	} else {
		e.Output("action", fmt.Sprint("from 0 to ", spec.Actions-1), e.OpWith("ArgMax", "axis", 2, shares), onnx.Int64)
	}
	e.Output("votes", "the share of the seeds that chose each action", shares, onnx.Float32, spec.Actions)
}
