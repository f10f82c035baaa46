package envs

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/shoal-rl/shoal/graph"
)

// A Game is an environment with several players, who act at once. It is written as if one agent
// played every seat: its Features are all that any seat sees, and its Choices or Controls are the
// seats' actions side by side. Its Reward is the first seat's.
type Game interface {
	Env
	// Seats says which part of the game belongs to each player.
	Seats() []Seat
}

// A Seat is one player's place in a [Game].
type Seat struct {
	// Sees names the Features that the seat is shown. Seats that are alike should list them
	// alike, such as their own price and then the rival's, since baselines go by that order.
	Sees []string
	// Acts is how many numbers of the action are the seat's, after those of the seats before it. 0 stands for 1.
	Acts int
	// Reward names the entry of Step's Info that the seat is paid.
	Reward string
	// MeanRewards becomes the field of that name in the [Spec] that the seat's agent is given.
	MeanRewards []float64
}

func (s Seat) width() int { return max(1, s.Acts) }

// MaxSeats is the most players that a game may have.
const MaxSeats = 64

// A Benchmark is what a metric of a game would be if the players competed, and if they acted as one.
type Benchmark struct {
	Metric              string
	Competitive, Cartel float64
}

// checkGame passes any environment that is no game.
func checkGame(env Env) error {
	game, ok := env.(Game)
	if !ok {
		return nil
	}
	spec, seats := game.Spec(), game.Seats()
	width := 0
	for _, seat := range seats {
		width += seat.width()
	}
	switch {
	case len(seats) < 2 || len(seats) > MaxSeats:
		return fmt.Errorf("it has %d Seats; allowed: 2 to %d", len(seats), MaxSeats)
	case spec.Actions > 0 || width != spec.ActionWidth():
		return fmt.Errorf("its Seats choose %d numbers in all; allowed: Choices or Controls, with one for each of those", width)
	case spec.Market || spec.Contest || spec.Alternates:
		return errors.New("it sets Market, Contest or Alternates, which are for one player; leave them out")
	case hasRepeats(featureNames(spec.Features)):
		return errors.New("two Features have one name; give each its own")
	}
	for i, seat := range seats {
		if err := seat.check(spec); err != nil {
			return fmt.Errorf("seat %d %w", i+1, err)
		}
	}
	for i, player := range Players(game) {
		if own := player.Spec(); own.MeanRewards != nil && len(own.MeanRewards) != own.Actions {
			return fmt.Errorf("seat %d has %d MeanRewards; allowed: none, or one for each action of its one choice", i+1, len(own.MeanRewards))
		}
	}
	return nil
}

func (s Seat) check(spec Spec) error {
	features := featureNames(spec.Features)
	unknown := func(name string) bool { return !slices.Contains(features, name) }
	if len(s.Sees) == 0 || hasRepeats(s.Sees) || slices.ContainsFunc(s.Sees, unknown) {
		return fmt.Errorf("its Sees are %q; allowed: one or more of the Features %q, each once", s.Sees, features)
	}
	if s.Reward == "" {
		return errors.New("has no Reward; allowed: the name of an entry of Step's Info")
	}
	return nil
}

func featureNames(features []Feature) (names []string) {
	for _, f := range features {
		names = append(names, f.Name)
	}
	return names
}

func (s Spec) checkBenchmarks() error {
	for i, b := range s.Benchmarks {
		at := slices.IndexFunc(s.Metrics, func(m Metric) bool { return m.Name == b.Metric })
		gap := b.Cartel - b.Competitive
		switch {
		case at < 0:
			return fmt.Errorf("a benchmark's Metric is %q; allowed: the Name of one of the Metrics", b.Metric)
		case math.IsNaN(gap) || math.IsInf(gap, 0) || i == 0 && gap == 0:
			return fmt.Errorf("the benchmark of %s is from %g to %g; allowed: finite values, which in the first benchmark differ",
				b.Metric, b.Competitive, b.Cartel)
		case i == 0 && !s.Metrics[at].HasCurve():
			return fmt.Errorf("the first benchmark is of %s, which learning curves leave out; make it a Score, or set OnCurves", b.Metric)
		}
	}
	return nil
}

// sameSeats reports whether the players of one environment can take their seats in another. A
// game's test may go on from where training ended, so it needs the same state too.
func sameSeats(env, trained Env) bool {
	game, isGame := env.(Game)
	own, wasGame := trained.(Game)
	if !isGame || !wasGame {
		return isGame == wasGame
	}
	alike := func(a, b Seat) bool { return slices.Equal(a.Sees, b.Sees) && a.width() == b.width() }
	spec, ownSpec := game.Spec(), own.Spec()
	return slices.EqualFunc(game.Seats(), own.Seats(), alike) && slices.Equal(spec.State, ownSpec.State) &&
		maps.Equal(spec.Widths, ownSpec.Widths)
}

// StartingFrom returns an environment that starts in the state that some buffers hold for one episode.
// It returns env itself if there are no buffers, or if its episodes end.
func StartingFrom(env Env, state []*graph.Buffer) Env {
	if state == nil || env.Spec().Ends() {
		return env
	}
	return resumed{env, state}
}

type resumed struct {
	Env
	state []*graph.Buffer
}

func (r resumed) Reset(b *graph.Block, _ Noise, _ Use) State { return read(b, r.state) }
