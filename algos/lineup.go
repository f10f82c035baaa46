package algos

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/internal/settings"
)

// A Lineup is the agents in all the seats of an [envs.Game], as one agent. Each is planned for its own
// seat as for any environment, and those that learn are trained together, in the same episodes.
type Lineup struct {
	// Agent takes the first seat. Its keys and its kind stand for the lineup's.
	Agent Algorithm `keys:"inline"`
	// Rivals take the other seats in order. If there is one it takes them all, and if there is none the Agent does.
	// Each seat has its own copy, which learns on its own.
	Rivals []Rival
}

// A Rival is an agent under a name.
type Rival struct {
	Name      string
	Algorithm Algorithm
}

// Lead returns the agent in the first seat of a lineup, and any other agent as it is.
func Lead(a Algorithm) Algorithm { return InSeat(a, 0) }

// RivalsOf returns those that a lineup lists. Other agents have none.
func RivalsOf(a Algorithm) []Rival {
	if lineup, ok := a.(*Lineup); ok {
		return lineup.Rivals
	}
	return nil
}

// InSeat returns the agent in one seat of a lineup, counting from 0, and any other agent as it is.
func InSeat(a Algorithm, seat int) Algorithm {
	if lineup, ok := a.(*Lineup); ok {
		return lineup.inSeat(seat).Algorithm
	}
	return a
}

// IsBaseline reports whether an agent, or the first seat of a lineup, follows one of the environment's baselines.
func IsBaseline(a Algorithm) bool {
	_, ok := Lead(a).(*Baseline)
	return ok
}

// RivalsLearn reports whether an agent is a lineup with a learner in any seat but the first.
func RivalsLearn(a Algorithm) bool {
	lineup, ok := a.(*Lineup)
	return ok && slices.ContainsFunc(lineup.others(), func(r Rival) bool { return !IsBaseline(r.Algorithm) })
}

// others is never empty. A rival with no name is the Agent.
func (l *Lineup) others() []Rival {
	if len(l.Rivals) == 0 {
		return []Rival{{Algorithm: l.Agent}}
	}
	return l.Rivals
}

// inSeat counts from 0.
func (l *Lineup) inSeat(seat int) Rival {
	if seat == 0 {
		return Rival{Algorithm: l.Agent}
	}
	others := l.others()
	return others[min(seat, len(others))-1]
}

// own starts an error's key with the rival's place in the lineup.
func (r Rival) own(err error) error {
	if r.Name == "" {
		return err
	}
	return fmt.Errorf("rivals.%s.%w", r.Name, err)
}

// Check implements [Algorithm].
func (l *Lineup) Check(env envs.Env) error {
	game, ok := env.(envs.Game)
	if !ok {
		return errors.New("rivals: this environment has one player; leave them out")
	}
	players := envs.Players(game)
	if len(l.Rivals) > 1 && len(l.Rivals) != len(players)-1 {
		return fmt.Errorf("rivals: there are %d, and the game has %d seats, of which the agent takes the first; "+
			"allowed: a rival for each other seat, one for all of them, or none", len(l.Rivals), len(players))
	}
	for seat, player := range players {
		agent := l.inSeat(seat)
		if err := cmp.Or(agent.Algorithm.Check(player), UtilityOf(agent.Algorithm).CheckStandIn(player.Spec())); err != nil {
			return agent.own(err)
		}
	}
	_, err := l.plan(game)
	return err
}

// Plan implements [Algorithm].
func (l *Lineup) Plan(env envs.Env) Plan {
	plan, _ := l.plan(env.(envs.Game)) // Check has reported any error
	return plan
}

// sharedKeys are those that a learner takes from a learner of another kind in the first seat.
var sharedKeys = []string{"steps", "envs", "gamma"}

// Inherits reports whether a rival's key has the Agent's value, unless a config gives it another.
// A rival of the Agent's kind inherits all keys.
func (l *Lineup) Inherits(rival Algorithm, key string) bool {
	_, has := settings.Values(l.Agent)[key]
	bothLearn := !IsBaseline(l.Agent) && !IsBaseline(rival)
	return has && (KindOf(rival) == KindOf(l.Agent) || bothLearn && slices.Contains(sharedKeys, key))
}

// AgreeOnEpisodes changes the defaults of learners that would step different numbers of episodes side by side.
// All take the smallest number, and a rollout grows longer to keep its size. A learner with no key envs steps one.
func (l *Lineup) AgreeOnEpisodes() error {
	var learners []Algorithm
	fewest := 0 // until a learner asks for a number
	for _, agent := range append([]Rival{{Algorithm: l.Agent}}, l.Rivals...) {
		if IsBaseline(agent.Algorithm) {
			continue
		}
		learners = append(learners, agent.Algorithm)
		if episodes := wholeKey(agent.Algorithm, "envs", 1); episodes > 0 {
			fewest = min(cmp.Or(fewest, episodes), episodes)
		}
	}
	var err error
	for _, learner := range learners {
		rollout := wholeKey(learner, "envs", 1) * wholeKey(learner, "horizon", 0)
		for _, key := range settings.Keys(learner) {
			if key.Name == "envs" {
				err = errors.Join(err, key.Set(strconv.Itoa(fewest)))
			} else if key.Name == "horizon" && rollout > 0 {
				err = errors.Join(err, key.Set(strconv.Itoa(rollout/fewest)))
			}
		}
	}
	return err
}

// wholeKey returns the value of an agent's key that is a whole number, or the fallback if it has none.
func wholeKey(a Algorithm, name string, fallback int) int {
	value, err := strconv.Atoi(settings.Values(a)[name])
	if err != nil {
		return fallback
	}
	return value
}
