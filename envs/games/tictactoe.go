package games

import (
	"errors"
	"fmt"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

func init() {
	envs.Kinds.Register("tictactoe", "Noughts and crosses, against a random, perfect or flawed opponent or by self-play.", &TicTacToe{})
}

// TicTacToe is noughts and crosses. The agent sees the nine squares, row by row: 1
// for its own mark, −1 for the other's and 0 for none. Its action is a square. One
// step is its move and the reply, or in self-play one move.
type TicTacToe struct {
	Opponent string `key:"opponent" default:"perfect" oneof:"random perfect flawed" help:"Who replies. Perfect and flawed pick at random among the moves that they hold to be best."`
	SelfPlay bool   `key:"self_play" default:"false" help:"Train by playing both sides. The opponent is then met only in tests and learning curves."`
	Side     string `key:"side" default:"either" oneof:"first second either" help:"When the agent moves against the opponent; either tosses a coin for each game."`

	Flaw      string `key:"flaw" default:"top" oneof:"top bottom left right diagonal" help:"The line in which a flawed opponent does not fear three of the agent's marks: a side, or the diagonal from the top left. Otherwise it is perfect."`
	FirstFlaw string `key:"first_flaw" default:"same" oneof:"same top bottom left right diagonal" help:"Its flaw at the start of training. Tests and learning curves never meet this one."`
	ChangeAt  int    `key:"change_at" default:"0" range:"[0, 2e9]" unit:"steps" help:"Training steps after which first_flaw gives way to flaw."`
}

// Squares is the size of the board.
const Squares = 9

// The entries of the state. The board is one number, as in [BoardNumber].
const (
	boardEntry = iota
	phaseEntry
)

// An episode's phase says who replies.
const (
	againstOpponent = iota
	againstFirstFlaw
	againstItself
)

// Check implements [envs.Checker].
func (t *TicTacToe) Check() error {
	if (t.FirstFlaw != "same") != (t.ChangeAt > 0) {
		return errors.New("change_at: a flaw that changes needs both first_flaw and change_at; give both, or neither")
	}
	return nil
}

// Spec implements [envs.Env].
func (t *TicTacToe) Spec() envs.Spec {
	spec := envs.Spec{
		State:   []string{boardEntry: "board", phaseEntry: "phase"},
		Actions: Squares, Terminates: true, Limit: Squares, Contest: true, Alternates: t.SelfPlay,
		Legal: func(seen envs.Observation) graph.Expr { return graph.Stack(seen[:Squares]...).Eq(0) },
		Afterstates: &envs.Afterstates{
			After: func(boards, moves graph.Expr) graph.Expr { return boards.Add(moves) },
			Won:   ThreeInALine, Number: BoardNumber, Count: Boards,
		},
	}
	for i := range Squares {
		spec.Features = append(spec.Features, envs.Feature{Name: fmt.Sprint("square-", i+1), Lowest: -1, Levels: 3})
	}
	return spec
}

// Reset gives an empty board, or one with the opponent's first move on it.
func (t *TicTacToe) Reset(b *graph.Block, noise envs.Noise, use envs.Use) envs.State {
	board, phase := b.Float(emptyBoard), b.Float(againstOpponent)
	switch {
	case use == envs.Testing:
	case t.SelfPlay:
		return envs.State{board, b.Float(againstItself)}
	case t.changes():
		phase = noise.Steps().Lt(t.ChangeAt).Select(againstFirstFlaw, phase)
	}
	if t.Side == "first" {
		return envs.State{board, phase}
	}
	u := noise.Uniform("opening")
	opened := t.reply(board.Broadcast(u.Shape()...), phase, u)
	if t.Side == "either" {
		opened = noise.Uniform("side").Lt(0.5).Select(board, opened)
	}
	return envs.State{opened, phase}
}

func (t *TicTacToe) changes() bool { return t.Opponent == "flawed" && t.ChangeAt > 0 }

// Step implements [envs.Env]. A move to a taken square, which no masked agent makes, loses.
func (t *TicTacToe) Step(s envs.State, action graph.Expr, noise envs.Noise) envs.Transition {
	b, phase := action.Block(), s[phaseEntry]
	forfeit := marks(s[boardEntry]).Pick(action).Ne(0)
	board := forfeit.Select(s[boardEntry], s[boardEntry].Add(weights(b).At(action)))
	won := ThreeInALine(marks(board))
	over := forfeit.Max(won).Max(full(board))

	replied := over.Select(board, t.reply(board, phase, noise.Uniform("reply")))
	lost := ThreeInALine(marks(replied).Neg())
	next, ended := replied, over.Max(lost).Max(full(replied))
	if t.SelfPlay {
		alone := phase.Eq(againstItself)
		next = alone.Select(turned(board), next)
		ended = alone.Select(over, ended)
		lost = alone.Select(0, lost)
	}
	return envs.Transition{Next: envs.State{next, phase}, Reward: won.Sub(lost).Sub(forfeit), Terminated: ended}
}

// reply is the board after the opponent's move, which a uniform number chooses.
func (t *TicTacToe) reply(board, phase, u graph.Expr) graph.Expr {
	var moves graph.Expr
	switch t.Opponent {
	case "random":
		moves = marks(board).Eq(0)
	case "perfect":
		moves = bestMoves(turned(board), "")
	default:
		moves = bestMoves(turned(board), t.Flaw)
	}
	if t.changes() {
		early := phase.Broadcast(u.Shape()...).Eq(againstFirstFlaw)
		moves = early.Unsqueeze().Select(bestMoves(turned(board), t.FirstFlaw), moves)
	}
	return board.Sub(weights(board.Block()).At(envs.Among(moves, u)))
}

// Observe implements [envs.Env].
func (*TicTacToe) Observe(s envs.State) envs.Observation {
	seen, squares := make(envs.Observation, Squares), marks(s[boardEntry])
	for i := range seen {
		seen[i] = squares.Column(i)
	}
	return seen
}

// Baselines implements [envs.Benchmarked].
func (*TicTacToe) Baselines() []envs.Baseline {
	return []envs.Baseline{{
		Name:    "minimax",
		Summary: "Plays perfectly, and picks at random among equal moves.",
		Sample:  func(obs envs.Observation, draw graph.Draw) graph.Expr { return draw.Categorical(PerfectMoves(obs)) },
	}}
}
