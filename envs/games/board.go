package games

import (
	"slices"
	"sync"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

// A board's number has a digit in base 3 for each square, the first square lowest:
// its mark plus 1. A move then adds or takes a power of 3.
const (
	Boards     = 19683
	emptyBoard = Boards / 2
)

var powers = []float32{1, 3, 9, 27, 81, 243, 729, 2187, 6561}

var allLines = [][3]int{{0, 1, 2}, {3, 4, 5}, {6, 7, 8}, {0, 3, 6}, {1, 4, 7}, {2, 5, 8}, {0, 4, 8}, {2, 4, 6}}

// flaws has the line that each overlooks. That of no flaw is no line.
var flaws = map[string][3]int{
	"": {}, "top": {0, 1, 2}, "bottom": {6, 7, 8}, "left": {0, 3, 6}, "right": {2, 5, 8}, "diagonal": {0, 4, 8},
}

func weights(b *graph.Block) graph.Expr { return b.Const(powers, Squares) }

// BoardNumber counts from 0 to [Boards] − 1, for each row of nine marks.
func BoardNumber(marks graph.Expr) graph.Expr {
	return marks.Mul(weights(marks.Block())).Sum(-1).Add(emptyBoard)
}

// marks undoes [BoardNumber].
func marks(board graph.Expr) graph.Expr { return digits(board, 3).Sub(1) }

// digits has a row for each whole number, the lowest digit first.
func digits(number graph.Expr, base float32) graph.Expr {
	places, place := make([]float32, Squares), float32(1)
	for i := range places {
		places[i], place = 1/place, place*base
	}
	// The halves keep rounding away from the whole numbers.
	shifted := number.Add(0.5).Unsqueeze().Mul(number.Block().Const(places, Squares)).Floor()
	return shifted.Sub(shifted.Add(0.5).Div(float64(base)).Floor().Mul(float64(base)))
}

// turned is a board as the other side sees it.
func turned(board graph.Expr) graph.Expr { return board.Neg().Add(Boards - 1) }

func full(board graph.Expr) graph.Expr { return marks(board).Abs().Sum(-1).Eq(Squares) }

// ThreeInALine is 1 for each row of nine marks in which the 1s have won.
func ThreeInALine(marks graph.Expr) graph.Expr {
	members := make([]float32, Squares*len(allLines))
	for i, line := range allLines {
		for _, square := range line {
			members[square*len(allLines)+i] = 1
		}
	}
	return marks.MatMul(marks.Block().Const(members, Squares, len(allLines))).MaxLast().Eq(3)
}

// PerfectMoves has a row for each board, with a 1 for every move that is best against perfect play.
func PerfectMoves(seen envs.Observation) graph.Expr {
	return bestMoves(BoardNumber(graph.Stack(seen[:Squares]...)), "")
}

func bestMoves(board graph.Expr, flaw string) graph.Expr {
	return digits(board.Block().Const(solutions()[flaw], Boards).At(board.Int()), 2)
}

// solutions has, for each flaw, the best moves on every board as the bits of a number.
var solutions = sync.OnceValue(func() map[string][]float32 {
	all := map[string][]float32{}
	for flaw, overlooked := range flaws {
		all[flaw] = solve(overlooked)
	}
	return all
})

// solve is minimax for the side with the 1s, which believes that the other cannot win in one line.
func solve(overlooked [3]int) []float32 {
	feared := slices.DeleteFunc(slices.Clone(allLines), func(line [3]int) bool { return line == overlooked })
	mark := func(board, square int) int { return board/int(powers[square])%3 - 1 }
	holds := func(board, side int, among [][3]int) bool {
		return slices.ContainsFunc(among, func(line [3]int) bool {
			return mark(board, line[0])+mark(board, line[1])+mark(board, line[2]) == 3*side
		})
	}
	moves, known := make([]float32, Boards), map[[2]int]int{}
	// worth is the result for the side that is to move.
	var worth func(board, side int) int
	worth = func(board, side int) int {
		if side == 1 && holds(board, -1, feared) || side == -1 && holds(board, 1, allLines) {
			return -1
		}
		if result, ok := known[[2]int{board, side}]; ok {
			return result
		}
		best, chosen := 0, 0
		for square, power := range powers {
			if mark(board, square) != 0 {
				continue
			}
			if result := -worth(board+side*int(power), -side); chosen == 0 || result > best {
				best, chosen = result, 1<<square
			} else if result == best {
				chosen |= 1 << square
			}
		}
		known[[2]int{board, side}] = best
		if side == 1 {
			moves[board] = float32(chosen)
		}
		return best
	}
	worth(emptyBoard, 1)
	worth(emptyBoard, -1)
	return moves
}
