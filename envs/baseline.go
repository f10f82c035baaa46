package envs

import (
	"errors"
	"fmt"
	"slices"

	"github.com/shoal-rl/shoal/graph"
)

// A Baseline is a policy that learns nothing. A config lists it as an agent, with its Name as the kind.
type Baseline struct {
	Name, Summary string
	// Keys, unless nil, points to a struct whose tagged fields are the baseline's keys.
	// The config fills it in before any function below is called.
	Keys any
	// Check, unless nil, refuses what the baseline cannot do. Its error starts with a key and a colon.
	Check func() error
	// Always adds it to every study of the environment that does not list it, if it passes its Check
	// there. The environment's own Check then runs as the config is read, so it should be quick.
	Always bool
	// Unranked keeps other agents from being compared with it, unless the config asks for that.
	Unranked bool
	// Seats, unless nil, are the only seats of a [Game] that it can take, counting from 1.
	// In a game, a baseline is shown what its seat sees, and returns that seat's action.
	Seats []int

	// Act returns the action in each episode. With a Memory, that follows the features in obs.
	Act    func(obs Observation) graph.Expr
	Memory *Filter
	// Sample takes the place of Act in a baseline that acts at random. The draw is fresh at each step.
	Sample func(obs Observation, draw graph.Draw) graph.Expr
}

// A Benchmarked environment has baselines of its own.
type Benchmarked interface {
	// Baselines may be called before Check, and often. Each call returns fresh Keys,
	// and leaves any real work to the baselines' functions.
	Baselines() []Baseline
}

// Baselines lists an environment's own baselines, and then the standard ones whose names are still free.
func Baselines(env Env) []Baseline {
	all := OwnBaselines(env)
	for _, standard := range append(marketBaselines(env), random(env)) {
		if !slices.ContainsFunc(all, func(own Baseline) bool { return own.Name == standard.Name }) {
			all = append(all, standard)
		}
	}
	return all
}

// OwnBaselines is empty unless the environment is [Benchmarked].
func OwnBaselines(env Env) []Baseline {
	if env, ok := env.(Benchmarked); ok {
		return env.Baselines()
	}
	return nil
}

func checkBaselines(path string, env Env) error {
	var names []string
	for _, b := range OwnBaselines(env) {
		if b.Name == "" || slices.Contains(names, b.Name) || (b.Act == nil) == (b.Sample == nil) {
			return fmt.Errorf("%s: the baseline %q of %T needs a Name of its own, and either Act or Sample", path, b.Name, env)
		}
		names = append(names, b.Name)
	}
	return nil
}

// Rivals lists the kinds of agent that a study compares all others with, if it has them.
func Rivals(env Env) (kinds []string) {
	for _, baseline := range OwnBaselines(env) {
		if !baseline.Unranked {
			kinds = append(kinds, baseline.Name)
		}
	}
	standard := []string{"random"}
	if env.Spec().Market {
		standard = []string{"rule", "tabular"}
	}
	for _, kind := range standard {
		if !slices.Contains(kinds, kind) {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

func random(env Env) Baseline {
	return Baseline{
		Name:    "random",
		Summary: "Takes any legal action with equal probability.",
		Check: func() error {
			if env.Spec().Market {
				return errors.New("kind: random is a baseline for games, and a market's agents are already compared with never trading")
			}
			return nil
		},
		Sample: func(obs Observation, draw graph.Draw) graph.Expr { return env.Spec().randomAction(obs, draw) },
	}
}

// Among picks one of the 1s in each row of 0s and 1s, by a number from [0, 1).
func Among(allowed, u graph.Expr) graph.Expr {
	count := allowed.Sum(-1)
	skipped := u.Mul(count).Min(count.Sub(1))
	running := u.Block().Float(0)
	passed := u.Block().Zeros(count.Shape()...)
	for i := range allowed.Dim(-1) - 1 {
		running = running.Add(allowed.Column(i))
		passed = passed.Add(running.Le(skipped))
	}
	return passed.Int()
}
