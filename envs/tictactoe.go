package envs

import (
	"errors"
	"fmt"

	"github.com/shoal-rl/shoal/graph"
)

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

// Check implements [Checker].
func (t *TicTacToe) Check() error {
	if (t.FirstFlaw != "same") != (t.ChangeAt > 0) {
		return errors.New("change_at: a flaw that changes needs both first_flaw and change_at; give both, or neither")
	}
	return nil
}

// Spec implements [Env].
func (t *TicTacToe) Spec() Spec {
	spec := Spec{
		State:   []string{boardEntry: "board", phaseEntry: "phase"},
		Actions: Squares, Terminates: true, Limit: Squares, Contest: true, Alternates: t.SelfPlay,
		Legal: func(seen Observation) graph.Expr { return graph.Stack(seen[:Squares]...).Eq(0) },
	}
	for i := range Squares {
		spec.Features = append(spec.Features, Feature{Name: fmt.Sprint("square-", i+1), Lowest: -1, Levels: 3})
	}
	return spec
}

// Reset gives an empty board, or one with the opponent's first move on it.
func (t *TicTacToe) Reset(b *graph.Block, noise Noise, use Use) State {
	board, phase := b.Float(emptyBoard), b.Float(againstOpponent)
	switch {
	case use == Testing:
	case t.SelfPlay:
		return State{board, b.Float(againstItself)}
	case t.changes():
		phase = noise.Steps().Lt(t.ChangeAt).Select(againstFirstFlaw, phase)
	}
	if t.Side == "first" {
		return State{board, phase}
	}
	u := noise.Uniform("opening")
	opened := t.reply(board.Broadcast(u.Shape()...), phase, u)
	if t.Side == "either" {
		opened = noise.Uniform("side").Lt(0.5).Select(board, opened)
	}
	return State{opened, phase}
}

func (t *TicTacToe) changes() bool { return t.Opponent == "flawed" && t.ChangeAt > 0 }

// Step implements [Env]. A move to a taken square, which no masked agent makes, loses.
func (t *TicTacToe) Step(s State, action graph.Expr, noise Noise) Transition {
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
		next, ended, lost = alone.Select(turned(board), next), alone.Select(over, ended), alone.Select(0, lost)
	}
	return Transition{Next: State{next, phase}, Reward: won.Sub(lost).Sub(forfeit), Terminated: ended}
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
		moves = phase.Broadcast(u.Shape()...).Eq(againstFirstFlaw).Unsqueeze().Select(bestMoves(turned(board), t.FirstFlaw), moves)
	}
	return board.Sub(weights(board.Block()).At(Among(moves, u)))
}

// Observe implements [Env].
func (*TicTacToe) Observe(s State) Observation {
	seen, squares := make(Observation, Squares), marks(s[boardEntry])
	for i := range seen {
		seen[i] = squares.Column(i)
	}
	return seen
}

// Among picks one of the 1s in each row of 0s and 1s, by a number from [0, 1).
func Among(allowed, u graph.Expr) graph.Expr {
	count := allowed.Sum(-1)
	skipped := u.Mul(count).Min(count.Sub(1))
	running, passed := u.Block().Float(0), u.Block().Zeros(count.Shape()...)
	for i := range allowed.Dim(-1) - 1 {
		running = running.Add(allowed.Column(i))
		passed = passed.Add(running.Le(skipped))
	}
	return passed.Int()
}
