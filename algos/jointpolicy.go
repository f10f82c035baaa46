package algos

import (
	"slices"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

// A seatedActor is one seat's part of the actor that plays a whole game.
type seatedActor struct {
	Actor
	player *envs.Player
	memory int // where its filter's numbers start, among those of all seats
}

func (a seatedActor) ownMemory(all []graph.Expr) []graph.Expr {
	if a.Filter == nil {
		return nil
	}
	return all[a.memory:][:a.Filter.Size]
}

// jointActor declares each seat's policy in a module, and returns the actor that plays all of them.
func jointActor(m *graph.Module, game envs.Spec, players []*envs.Player, policies []Policy) Actor {
	var joint Actor
	var seats []seatedActor
	memory := 0
	for i, player := range players {
		own := graph.NewModule()
		actor := policies[i](own)
		m.Adopt(player.Name()+".", own)
		seats = append(seats, seatedActor{actor, player, memory})
		joint.Weights = append(joint.Weights, actor.Weights...)
		joint.Random = joint.Random || actor.Random
		if actor.Filter != nil {
			memory += actor.Filter.Size
		}
	}
	joint.Filter = jointFilter(seats)
	joint.Act = func(obs envs.Observation) graph.Expr {
		defer m.PrefixDraws("")
		var rows []graph.Expr
		for _, seat := range seats {
			m.PrefixDraws(seat.player.DrawPrefix())
			action := seat.Act(slices.Concat(seat.player.View(obs), seat.ownMemory(obs[len(game.Features):])))
			spec := seat.player.Spec()
			rows = append(rows, spec.ActionRows(action).Broadcast(obs[0].Dim(0), spec.ActionWidth()))
		}
		return game.ActionOf(graph.Concat(1, rows...))
	}
	return joint
}

// jointFilter is the seats' memories one after another, or nil if none has any.
func jointFilter(seats []seatedActor) *envs.Filter {
	seats = slices.DeleteFunc(slices.Clone(seats), func(a seatedActor) bool { return a.Filter == nil })
	if len(seats) == 0 {
		return nil
	}
	joint := &envs.Filter{
		Start: func(obs envs.Observation) (memory envs.State) {
			for _, seat := range seats {
				memory = append(memory, seat.Filter.Start(seat.player.View(obs))...)
			}
			return memory
		},
		Update: func(before envs.State, obs envs.Observation) (memory envs.State) {
			for _, seat := range seats {
				memory = append(memory, seat.Filter.Update(seat.ownMemory(before), seat.player.View(obs))...)
			}
			return memory
		},
	}
	for _, seat := range seats {
		joint.Size += seat.Filter.Size
		joint.Steps = max(joint.Steps, seat.Filter.Steps)
	}
	if slices.ContainsFunc(seats, func(a seatedActor) bool { return a.Filter.Steps == 0 }) {
		joint.Steps = 0
	}
	return joint
}
