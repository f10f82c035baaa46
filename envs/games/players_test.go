package games

import (
	"testing"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/internal/testing/agenttest"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
)

func ticTacToe(opponent string, alone bool) *TicTacToe {
	return testutil.With(func(g *TicTacToe) { g.Opponent, g.SelfPlay = opponent, alone })
}

func TestPlayersWinAsOftenAsTheGameTreeSays(t *testing.T) {
	// Of games between random players, the first wins 737 in 1,260 and the second 363.
	game := ticTacToe("random", false)
	game.Side = "first"
	got := agenttest.Of(t, "random", game).Measure(t, game, 9*40000)
	testutil.Near(t, "the wins, losses and return", []float32{float32(got["win_rate"]), float32(got["loss_rate"]), float32(got["episode_return"])}, 0.012, 737.0/1260, 363.0/1260, 374.0/1260)

	for opponent, wins := range map[string]bool{"perfect": false, "flawed": true, "random": true} {
		game := ticTacToe(opponent, false)
		if got := agenttest.Of(t, "minimax", game).Measure(t, game, 9*2000); got["loss_rate"] != 0 || got["win_rate"] > 0 != wins {
			t.Errorf("against %s, minimax gets %+v", opponent, got)
		}
	}
}

func TestValueLearnersBeatTheRandomPlayer(t *testing.T) {
	game := ticTacToe("random", true)
	for name, a := range map[string]algos.Algorithm{
		"table":   testutil.With(func(v *algos.ValueTable) { v.Steps = 50000 }),
		"network": testutil.With(func(v *algos.ValueNetwork) { v.Steps, v.Hidden, v.Rate = 40000, []int{48}, 0.02 }),
	} {
		if got := agenttest.Train(t, a, game).Measure(t, game, 9*1000); got["episode_return"] < 0.7 {
			t.Errorf("the %s gets %+v", name, got)
		}
	}
}
