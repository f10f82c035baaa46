package export

import (
	"errors"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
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

// An adapter gives a model the inputs and outputs that suit its environment.
type adapter interface {
	// inputs declares the inputs from which the latest observations are made.
	inputs(steps int) view
	// outputs declares a discrete action, given the share of so many seeds that chose each value.
	outputs(shares string, seeds int)
	// whenInvalid says what the action is if an input is not finite.
	whenInvalid() string
}

// Model is the vote of some seeds of a policy that was planned for env, or the mean of their
// real actions. For one seed either is just that seed.
func Model(name string, policy algos.Policy, env envs.Env, seeds []algos.Trained) (*onnx.Model, error) {
	model := onnx.New(name)
	e := exporter{model.Translation(), graph.NewModule(), &guard{Model: model, fallback: model.Ints(0)}}
	adapter := e.adapterFor(env)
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
	latest := adapter.inputs(steps)
	remember, memory := e.memory(actor.Filter)
	spec := env.Spec()
	act := func(obs envs.Observation) graph.Expr { return spec.ActionRows(actor.Act(obs)) }
	if spec.Market && spec.Controls != nil { // a market's seeds vote on sizes, as they do in a study
		act = func(obs envs.Observation) graph.Expr { return env.Spec().Rounded(actor.Act(obs)) }
		spec.Actions, spec.Controls = envs.RoundedActions, nil
	}
	action := e.module.Float("export.action", 1, spec.ActionWidth())
	program := e.module.Program("act", func(s *graph.Steps) {
		s.Block(func(b *graph.Block) { b.Set(action, act(remember(b, latest(b)))) })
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
	if spec.Controls != nil {
		e.meanAction(spec, stored[action])
	} else {
		e.vote(spec, stored[action], adapter)
	}
	if memory != nil {
		if stored[memory].Seeds > 1 {
			return nil, errors.New("each seed has a memory of its own, so they cannot share one model; export one seed")
		}
		next := e.Op("Where", e.guard.valid, stored[memory].Name, memoryInput)
		e.Output("next_memory", "the memory to pass at the next step", next, onnx.Float32, memory.Size())
	}
	e.Output("valid", "1, or 0 if an input is not finite; "+adapter.whenInvalid(), e.guard.valid, onnx.Int64)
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
