package algos

import (
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/control"
	"github.com/shoal-rl/shoal/envs/games"
	"github.com/shoal-rl/shoal/envs/spread"
	"github.com/shoal-rl/shoal/internal/testing/testutil"
)

func TestPairingsThatMakeNoSense(t *testing.T) {
	game := &envs.CueProbe{}
	for _, c := range []struct {
		a    Algorithm
		env  envs.Env
		want string
	}{
		{&Baseline{Kind: "rule"}, game, "kind: rule trades a market"},
		{&Baseline{Kind: "rule"}, &control.CartPole{}, "kind: rule trades a market that is short, flat or long, such as ou or prices; allowed here: lean, random, or a learner"},
		{&Baseline{Kind: "lean"}, &games.TicTacToe{}, "kind: this environment has no baseline lean; allowed here: minimax, random, or"},
		{&Baseline{Kind: "random"}, limited(0), "kind: random is a baseline for games"},
		{&ValueTable{}, game, "kind: value-table plays board games that declare their afterstates; allowed here: random, or"},
		{testutil.With(func(d *DQN) { d.Window = 2 }), ticTacToe("perfect", true), "window: in self-play"},
		{&ValueNetwork{}, game, "kind: value-network plays board games"},
		{&Baseline{"optimal", testutil.With(func(*envs.Utility) {})}, sine(func(s *spread.Sine) { s.Impact = 0.1 }), "kind: optimal solves the sine market only with no costs"},
		{testutil.With(func(d *DQN) { d.RiskAversion = 1 }), limited(0), "risk_aversion: the reward pnl does not use it"},
		{testutil.With(func(*Tabular) {}), sine(func(*spread.Sine) {}), "bands: 7 bands on 33 features make a table of over 1048576 rows; allowed: fewer bands, an env.window of 0 or 1, or a"},
		{testutil.With(func(a *Tabular) { a.Lambda = 0.5 }), ticTacToe("perfect", false), "kind: 9 discrete features make a table of over 16384 rows; allowed: lambda 0, or a network"},
		{testutil.With(func(a *Tabular) { a.NStep, a.Lambda = 2, 0.5 }), game, "n_step: traces"},
		{testutil.With(func(p *Reinforce) { p.Envs, p.Horizon = 1, 1 }), game, "horizon: one return"},
		{testutil.With(func(p *TRPO) { p.Minibatches = 3 }), game, "minibatches: 3"},
		{testutil.With(func(d *DQN) { d.Steps, d.Replay = 5e7, 5e7 }), sine(func(*spread.Sine) {}), "replay: "},
	} {
		if err := c.a.Check(c.env); err == nil || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("%T on %T gave %v; want %s", c.a, c.env, err, c.want)
		}
	}
}
