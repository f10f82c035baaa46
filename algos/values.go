package algos

import (
	"cmp"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/models"
)

// ValueTable has an entry for every board of a game. A board that is won is
// worth 1, and the others start at 0.
type ValueTable struct {
	Afterstates

	Alpha float64 `key:"alpha" default:"0.25" range:"(0, 1]" help:"Share of its error by which a value moves."`
}

// Check implements [Algorithm].
func (*ValueTable) Check(env envs.Env) error { return needsBoard("value-table", env) }

func lookUp(boards *envs.Afterstates, table *graph.Buffer) boardValue {
	return func(x graph.Expr) graph.Expr {
		return boards.Won(x).Select(1, x.Block().Get(table).At(boards.Number(x).Int()))
	}
}

// Plan implements [Algorithm].
func (v *ValueTable) Plan(env envs.Env) Plan {
	spec := env.Spec()
	policy := func(m *graph.Module) Actor {
		table := m.Float("values", spec.Afterstates.Count)
		return lookUp(spec.Afterstates, table).actor(spec, []*graph.Buffer{table})
	}
	m := graph.NewModule()
	weights := policy(m).Weights
	table := weights[0]
	game := v.newMatch(m, env, lookUp(spec.Afterstates, table), 1, spec.Limit)
	return Plan{policy, NewTraining(m, Learner{
		Start: func(s *graph.Steps) { s.Block(game.vector.Reset) },
		Iterate: func(s *graph.Steps) {
			game.play(s)
			game.review(s, func(t, board, target graph.Expr) {
				b, row := t.Block(), spec.Afterstates.Number(board).Int()
				value := b.Get(table).At(row)
				b.SetAt(table, row, value.Add(target.Sub(value).Mul(graph.Input("alpha", v.Alpha))).Flush())
			})
		},
		Measure:    func(b *graph.Block) []Metric { return []Metric{{"epsilon", game.epsilon(b)}} },
		Iterations: game.iterations(), Stride: game.stretch, Weights: weights, Learnt: weights,
	})}
}

// ValueNetwork is [ValueTable] with a network for the table, fitted by least
// squares to the boards of its latest games. It is not told which boards are won.
type ValueNetwork struct {
	Afterstates `defaults:"steps=300000"`

	Envs    int `key:"envs" default:"32" range:"[1, 4096]" help:"Games that are played side by side, for the length of the longest game between fits."`
	Updates int `key:"updates" default:"8" range:"[1, 1024]" help:"Updates in each fit."`
	Batch   int `key:"batch" default:"64" range:"[1, 65536]" unit:"boards" help:"Size of the sample in one update."`
	Replay  int `key:"replay" default:"20000" range:"[1, 1e7]" unit:"boards" help:"How many of the latest boards are kept, rounded up to whole fits."`

	models.Architecture `defaults:"hidden=[128,64,32] activation=tanh"`
	models.Optimiser    `defaults:"rate=0.003"`
}

// Check implements [Algorithm].
func (v *ValueNetwork) Check(env envs.Env) error {
	if err := needsBoard("value-network", env); err != nil {
		return err
	}
	spec := env.Spec()
	return cmp.Or(
		checkUpdates(iterations(v.Steps, v.Envs*spec.Limit)*v.Updates),
		v.Architecture.Check(models.Inputs{Width: len(spec.Features)}, 1, max(v.Batch, v.Envs*spec.Actions)),
	)
}

// Plan implements [Algorithm].
func (v *ValueNetwork) Plan(env envs.Env) Plan {
	spec := env.Spec()
	inputs := models.Inputs{Width: len(spec.Features)}
	policy := func(m *graph.Module) Actor {
		network := v.Architecture.New(m, "policy", inputs, 1)
		return boardValue(network.Forward).actor(spec, network.Params())
	}
	m := graph.NewModule()
	network := v.Architecture.New(m, "value", inputs, 1)
	game := v.newMatch(m, env, network.Forward, v.Envs, spec.Limit)
	descent := v.Optimiser.New(m, "value", network.Params(), game.iterations()*v.Updates)

	// Each row of the replay is a board and then its target.
	slots := min((v.Replay-1)/(v.Envs*game.stretch)+1, game.iterations()) * game.stretch
	replay := m.Float("replay", slots, v.Envs, inputs.Width+1)
	loss := func(b *graph.Block, purpose string, rows int, dropout models.Dropout) graph.Expr {
		filled := game.vector.Clock(b).Min(slots).Mul(v.Envs)
		sample := b.Get(replay).Reshape(-1, inputs.Width+1).At(b.Random(purpose, descent.Updates(b)).Below(filled, rows))
		value := network.Train(sample.Slice(1, 0, inputs.Width), dropout).Reshape(rows)
		return value.Sub(sample.Column(inputs.Width)).Square().Mean().Mul(0.5)
	}
	return Plan{policy, NewTraining(m, Learner{
		Start: func(s *graph.Steps) {
			network.Initialise(s, 0.1)
			s.Block(game.vector.Reset)
		},
		Iterate: func(s *graph.Steps) {
			game.play(s)
			game.review(s, func(t, board, target graph.Expr) {
				slot := game.vector.Clock(t.Block()).Sub(game.stretch).Add(t).Mod(slots)
				t.Block().SetAt(replay, slot, graph.Concat(1, board, target.Unsqueeze()))
			})
			s.Loop(v.Updates, func(*graph.Buffer) {
				s.Block(func(b *graph.Block) {
					descent.Minimise(loss(b, "sample", v.Batch, models.Dropout{Step: descent.Updates(b)}))
				})
			})
		},
		Measure: func(b *graph.Block) []Metric {
			return []Metric{{"loss", loss(b, "measure", measuredRows, models.Dropout{})}, {"epsilon", game.epsilon(b)}}
		},
		Iterations: game.iterations(), Stride: v.Envs * game.stretch, Weights: network.Params(), Learnt: descent.Buffers(),
	})}
}
