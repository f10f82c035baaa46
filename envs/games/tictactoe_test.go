package games

import (
	"math"
	"slices"
	"testing"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/agenttest"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
)

// A board is as the side to move sees it. Its methods are a second, plain account of the rules.
type board [9]float32

func (b board) lost() bool {
	for i := range 3 {
		if b[3*i]+b[3*i+1]+b[3*i+2] == -3 || b[i]+b[i+3]+b[i+6] == -3 {
			return true
		}
	}
	return b[0]+b[4]+b[8] == -3 || b[2]+b[4]+b[6] == -3
}

func (b board) over() bool { return b.lost() || !slices.Contains(b[:], 0) }

func (b board) after(square int) board {
	b[square] = 1
	for i := range b {
		b[i] = 0 - b[i]
	}
	return b
}

// worths has the result of perfect play from every board that a game can reach.
func worths() map[board]float32 {
	known := map[board]float32{}
	var worth func(b board) float32
	worth = func(b board) float32 {
		if _, ok := known[b]; !ok {
			best := float32(-1)
			if b.over() && !b.lost() {
				best = 0
			}
			for square := range b {
				if !b.over() && b[square] == 0 {
					best = max(best, -worth(b.after(square)))
				}
			}
			known[b] = best
		}
		return known[b]
	}
	worth(board{})
	return known
}

func compute(t *testing.T, boards []board, build func(marks graph.Expr) graph.Expr) [][]float32 {
	var marks []float32
	for _, b := range boards {
		marks = append(marks, b[:]...)
	}
	m := graph.NewModule()
	p := testutil.Output(m, "out", func(b *graph.Block) graph.Expr { return build(b.Get(m.Float("marks", len(boards), 9))) })
	out := testutil.Start(t, cpu.New(1), m, 0).Set("marks", marks...).Run(p, 1).Get("out")
	return slices.Collect(slices.Chunk(out, len(out)/len(boards)))
}

// everyMove has each legal move of the game, with the board that it is made on.
func everyMove(t *testing.T, worth map[board]float32) (boards []board, squares []float32) {
	for b := range worth {
		for square := range b {
			if !b.over() && b[square] == 0 {
				boards, squares = append(boards, b), append(squares, float32(square))
			}
		}
	}
	if len(worth) != 5478 || len(boards) != 16167 {
		t.Fatalf("the game has %d positions and %d moves", len(worth), len(boards))
	}
	return boards, squares
}

// move returns the next board, the reward and the ending of one step from each board.
func move(t *testing.T, game *TicTacToe, boards []board, squares []float32, u float64) [][]float32 {
	return compute(t, boards, func(marks graph.Expr) graph.Expr {
		b := marks.Block()
		noise := agenttest.Scripted{Value: b.Float(u).Broadcast(len(boards))}
		state := game.Reset(b, noise, envs.Training)
		state[0] = BoardNumber(marks)
		step := game.Step(state, b.Const(squares, len(squares)).Int(), noise)
		return graph.Stack(append(game.Observe(step.Next), step.Reward, step.Terminated)...)
	})
}

func bit(is bool) float32 { return map[bool]float32{true: 1}[is] }

func TestSelfPlayFollowsTheRulesOnEveryMove(t *testing.T) {
	boards, squares := everyMove(t, worths())
	for i, got := range move(t, testutil.With(func(g *TicTacToe) { g.SelfPlay = true }), boards, squares, 0) {
		next := boards[i].after(int(squares[i]))
		if want := slices.Concat(next[:], []float32{bit(next.lost()), bit(next.over())}); !slices.Equal(got, want) {
			t.Fatalf("square %v of %v gives %v; want %v", squares[i], boards[i], got, want)
		}
	}
}

func TestPerfectMovesAreAllThatKeepTheBestResult(t *testing.T) {
	worth := worths()
	boards, squares := everyMove(t, worth)
	for i, got := range compute(t, boards, func(marks graph.Expr) graph.Expr {
		return PerfectMoves(new(TicTacToe).Observe(envs.State{BoardNumber(marks)}))
	}) {
		if b, square := boards[i], int(squares[i]); got[square] != bit(-worth[b.after(square)] == worth[b]) {
			t.Fatalf("on %v the perfect moves are %v", b, got)
		}
	}
}

func TestEveryOpponentRepliesLegallyAndOnlyThePerfectOneNeverErrs(t *testing.T) {
	worth := worths()
	boards, squares := everyMove(t, worth)
	for _, opponent := range []string{"random", "perfect", "flawed"} {
		errs := false
		for _, u := range []float64{0, 0.5, float64(math.Nextafter32(1, 0))} {
			for i, got := range move(t, testutil.With(func(g *TicTacToe) { g.Opponent = opponent }), boards, squares, u) {
				theirs, next := boards[i].after(int(squares[i])), board(got)
				legal := theirs.over() && got[9] == bit(theirs.lost()) && got[10] == 1
				for square := range theirs {
					if !theirs.over() && theirs[square] == 0 && theirs.after(square) == next {
						legal, errs = got[9] == -bit(next.lost()) && got[10] == bit(next.over()), errs || -worth[next] != worth[theirs]
					}
				}
				if !legal {
					t.Fatalf("against %s, square %v of %v gives %v", opponent, squares[i], boards[i], got)
				}
			}
		}
		if errs == (opponent == "perfect") {
			t.Errorf("%s errs: %v", opponent, errs)
		}
	}
}

func TestAMoveToATakenSquareLoses(t *testing.T) {
	for _, alone := range []bool{false, true} {
		got := move(t, testutil.With(func(g *TicTacToe) { g.SelfPlay = alone }), []board{{1, -1}, {1, -1}}, []float32{0, 1}, 0)
		testutil.Near(t, "the rewards and endings", append(got[0][9:], got[1][9:]...), 0, -1, 1, -1, 1)
	}
}

func TestAFlawChangesInTrainingAlone(t *testing.T) {
	// The agent makes two in the top row. Only the opponent that overlooks it may fail to block.
	const games = 100
	game := testutil.With(func(g *TicTacToe) {
		g.Opponent, g.Side, g.FirstFlaw, g.Flaw, g.ChangeAt = "flawed", "first", "top", "right", 2*games
	})
	for use, want := range map[envs.Use][]bool{envs.Training: {false, false, true, true}, envs.Testing: {true, true, true, true}} {
		m := graph.NewModule()
		v := envs.NewVector(m, "v", game, games, use)
		reset := m.Program("reset", func(s *graph.Steps) {
			s.Block(v.Reset)
			s.Block(func(b *graph.Block) {
				b.Set(m.Buffer("v.state.board"), BoardNumber(b.Const([]float32{1, 0, 0, 0, -1, 0, 0, 0, 0}, 1, 9)).Broadcast(games))
			})
		})
		blocks := testutil.Output(m, "blocks", func(b *graph.Block) graph.Expr { return v.Step(b, b.Int(1).Broadcast(games)).Next[2].Neg().Sum() })
		r := testutil.Start(t, cpu.New(1), m, 0)
		for step, always := range want {
			if got := r.Run(reset, 1).Run(blocks, 1).Get("blocks")[0]; (got == games) != always {
				t.Errorf("with use %v it blocks %v times at step %d", use, got, step)
			}
		}
	}
}

func TestTheAgentMovesFromItsSide(t *testing.T) {
	for side, want := range map[string]float64{"first": 0, "second": 1, "either": 0.5} {
		m := graph.NewModule()
		v := envs.NewVector(m, "v", testutil.With(func(g *TicTacToe) { g.Side, g.SelfPlay = side, true }), 20000, envs.Testing)
		reset := m.Program("reset", func(s *graph.Steps) { s.Block(v.Reset) })
		taken := testutil.Output(m, "taken", func(b *graph.Block) graph.Expr { return graph.Stack(v.Observe(b)...).Neg().Mean(0) })
		// Every opening draws, so a perfect opponent takes each as often.
		got := testutil.Start(t, cpu.New(1), m, 0).Run(reset, 1).Run(taken, 1).Get("taken")
		testutil.Near(t, "how often each square is taken, going "+side, got, 0.01, slices.Repeat([]float64{want / 9}, 9)...)
	}
}
