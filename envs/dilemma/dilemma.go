// Package dilemma is the repeated prisoner's dilemma, with the classic fixed strategies.
package dilemma

import (
	"fmt"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

func init() {
	envs.Kinds.Register("dilemma", "The repeated prisoner's dilemma: two players cooperate or defect, and see both last moves.", &Game{})
}

// A Game starts as if both players had just cooperated. The default payoffs are those of Axelrod's tournaments.
type Game struct {
	Temptation float64 `key:"temptation" default:"5" range:"[-1e6, 1e6]" help:"Payoff for defecting on a player who cooperates."`
	Reward     float64 `key:"reward" default:"3" range:"[-1e6, 1e6]" help:"Payoff of each player if both cooperate."`
	Punishment float64 `key:"punishment" default:"1" range:"[-1e6, 1e6]" help:"Payoff of each player if both defect."`
	Sucker     float64 `key:"sucker" default:"0" range:"[-1e6, 1e6]" help:"Payoff for cooperating with a player who defects."`
	Episode    int     `key:"episode" default:"0" range:"[0, 1e8]" unit:"steps" help:"Rounds after which play starts afresh, which no player sees coming; 0 means never."`

	envs.FullyObserved
}

// The actions.
const (
	Cooperate = iota
	Defect
)

// What a player sees: the last moves.
const (
	own = iota
	rival
)

// Check implements [envs.Checker].
func (g *Game) Check() error {
	switch {
	case !(g.Temptation > g.Reward && g.Reward > g.Punishment && g.Punishment > g.Sucker):
		return fmt.Errorf("temptation: the payoffs %g, %g, %g and %g make no dilemma; allowed: temptation > reward > punishment > sucker",
			g.Temptation, g.Reward, g.Punishment, g.Sucker)
	case g.Temptation+g.Sucker > 2*g.Reward:
		return fmt.Errorf("temptation: with %g, taking turns to defect earns more than cooperating; allowed: up to 2·reward − sucker (%g)",
			g.Temptation, 2*g.Reward-g.Sucker)
	}
	return nil
}

// Seats implements [envs.Game].
func (g *Game) Seats() []envs.Seat {
	means := []float64{Cooperate: (g.Reward + g.Sucker) / 2, Defect: (g.Temptation + g.Punishment) / 2}
	return []envs.Seat{
		{Sees: []string{"last-1", "last-2"}, Reward: "payoff-1", MeanRewards: means},
		{Sees: []string{"last-2", "last-1"}, Reward: "payoff-2", MeanRewards: means},
	}
}

// Spec implements [envs.Env].
func (g *Game) Spec() envs.Spec {
	return envs.Spec{
		State:       []string{"last-1", "last-2"},
		Features:    []envs.Feature{{Name: "last-1", Levels: 2, Unordered: true}, {Name: "last-2", Levels: 2, Unordered: true}},
		Choices:     []int{2, 2},
		Limit:       g.Episode,
		RewardScale: g.Temptation - g.Sucker,
		Metrics: []envs.Metric{
			{Name: "profit_gain", Label: "profit gain", Role: envs.Score, Of: "gain", Decimals: 3},
			{Name: "own_profit", Label: "first player's payoff", Role: envs.Score, Decimals: 3},
			{Name: "rival_profit", Label: "rival's payoff", Of: "payoff-2", Decimals: 3},
			{Name: "cooperation", Label: "first player's cooperation", Of: "cooperated-1", Decimals: 3, OnCurves: true},
			{Name: "rival_cooperation", Label: "rival's cooperation", Of: "cooperated-2", Decimals: 3},
		},
		Benchmarks: []envs.Benchmark{{Metric: "profit_gain", Competitive: 0, Cartel: 1}},
		Pictures: []envs.Picture{envs.ForcedMove{
			Title: "A forced defection",
			Caption: "At step 0 the first player is made to defect. Then both play as they like. " +
				"1 is cooperation, and 0 defection. A rival that punishes defects in turn.",
			Move:   func(chosen graph.Expr) graph.Expr { return chosen.Block().Int(Defect).Broadcast(chosen.Dim(0), 1) },
			Series: []envs.Series{{Of: "cooperated-1", Label: "first player cooperates"}, {Of: "cooperated-2", Label: "rival cooperates"}},
		}.Picture()},
	}
}

// Reset implements [envs.Env].
func (g *Game) Reset(b *graph.Block, _ envs.Noise, _ envs.Use) envs.State {
	return envs.State{b.Float(Cooperate), b.Float(Cooperate)}
}

// Step implements [envs.Env].
func (g *Game) Step(_ envs.State, action graph.Expr, _ envs.Noise) envs.Transition {
	b := action.Block()
	first, second := action.Column(0).Float(), action.Column(1).Float()
	reward, punishment := b.Input("reward", g.Reward), b.Input("punishment", g.Punishment)
	payoff := func(defects, rivalDefects graph.Expr) graph.Expr {
		ifDefects := rivalDefects.Select(punishment, b.Input("temptation", g.Temptation))
		ifCooperates := rivalDefects.Select(b.Input("sucker", g.Sucker), reward)
		return defects.Select(ifDefects, ifCooperates)
	}
	mean := payoff(first, second).Add(payoff(second, first)).Div(2)
	return envs.Transition{Next: envs.State{first, second}, Reward: payoff(first, second), Info: envs.Info{
		"payoff-1":     payoff(first, second),
		"payoff-2":     payoff(second, first),
		"cooperated-1": first.Not(),
		"cooperated-2": second.Not(),
		"gain":         mean.Sub(punishment).Div(reward.Sub(punishment)),
	}}
}

// Baselines implements [envs.Benchmarked].
func (g *Game) Baselines() []envs.Baseline {
	strategy := func(name, summary string, defects func(obs envs.Observation) graph.Expr) envs.Baseline {
		act := func(obs envs.Observation) graph.Expr { return defects(obs).Int() }
		return envs.Baseline{Name: name, Summary: summary, Unranked: true, Act: act}
	}
	return []envs.Baseline{
		strategy("always-cooperate", "Never defects.",
			func(obs envs.Observation) graph.Expr { return obs[own].Block().Float(Cooperate) }),
		strategy("always-defect", "Never cooperates.",
			func(obs envs.Observation) graph.Expr { return obs[own].Block().Float(Defect) }),
		strategy("tit-for-tat", "Cooperates at first, and then repeats the rival's last move.",
			func(obs envs.Observation) graph.Expr { return obs[rival] }),
		strategy("grim", "Cooperates until either player has defected, and then defects for the rest of the episode.",
			func(obs envs.Observation) graph.Expr { return obs[own].Max(obs[rival]) }),
		strategy("pavlov", "Win-stay, lose-shift: cooperates if both last moves were the same.",
			func(obs envs.Observation) graph.Expr { return obs[own].Ne(obs[rival]) }),
	}
}
