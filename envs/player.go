package envs

import (
	"fmt"
	"slices"

	"github.com/shoal-rl/shoal/graph"
)

// A Player is one seat of a game as an environment for one agent, who needs to know nothing of the
// others. It computes nothing. Its Step yields the action to a [Port], and reads there what came of it.
type Player struct {
	// Ports has one for each [Vector] of the player.
	Ports []*Port

	game     Game
	seat     Seat
	number   int   // from 1
	features []int // their places in the game's observation
	spec     Spec
}

// Players returns the seats of a game that has passed [Validate].
func Players(game Game) (players []*Player) {
	whole := game.Spec()
	first := 0 // of the seat's numbers in the game's action
	for i, seat := range game.Seats() {
		p := &Player{game: game, seat: seat, number: i + 1}
		p.spec = Spec{
			State: seat.Sees, Widths: map[string]int{}, MeanRewards: seat.MeanRewards,
			RewardScale: whole.RewardScale, StandIn: whole.StandIn, Terminates: whole.Terminates, Limit: whole.Limit,
			player: p,
		}
		for _, name := range seat.Sees {
			at := slices.Index(featureNames(whole.Features), name)
			p.features = append(p.features, at)
			p.spec.Features = append(p.spec.Features, whole.Features[at])
			p.spec.Widths[name] = whole.Features[at].Width
		}
		switch {
		case whole.Controls != nil:
			p.spec.Controls = whole.Controls[first:][:seat.width()]
		case seat.width() > 1:
			p.spec.Choices = whole.Choices[first:][:seat.width()]
		default:
			p.spec.Actions = whole.Choices[first]
		}
		first += seat.width()
		players = append(players, p)
	}
	return players
}

// Name is seat-1, seat-2 and so on.
func (p *Player) Name() string { return fmt.Sprint("seat-", p.number) }

// DrawPrefix keeps the random numbers of the seat's agent apart from the other seats'. The first seat
// has none, so that its agent draws what it would with no other player.
func (p *Player) DrawPrefix() string {
	if p.number == 1 {
		return ""
	}
	return p.Name() + "/"
}

// View returns what the seat sees of the game's observation.
func (p *Player) View(whole Observation) (seen Observation) {
	for _, at := range p.features {
		seen = append(seen, whole[at])
	}
	return seen
}

// Baselines implements [Benchmarked]. They are the game's, and refuse a seat that is not among their own.
func (p *Player) Baselines() []Baseline {
	all := OwnBaselines(p.game)
	for i, b := range all {
		if b.Seats != nil && !slices.Contains(b.Seats, p.number) {
			all[i].Check = func() error {
				return fmt.Errorf("kind: %s plays only the seats %v, and not seat %d", b.Name, b.Seats, p.number)
			}
		}
	}
	return all
}

// Spec implements [Env].
func (p *Player) Spec() Spec { return p.spec }

// Observe implements [Env]. A player's state is what it was last shown.
func (p *Player) Observe(s State) Observation { return Observation(s) }

// Reset implements [Env].
func (p *Player) Reset(b *graph.Block, n Noise, _ Use) State {
	return read(b, n.(noise).vector.port.current)
}

// Step implements [Env].
func (p *Player) Step(_ State, action graph.Expr, n Noise) Transition {
	b, port := action.Block(), n.(noise).vector.port
	b.Yield(port.action, p.spec.ActionRows(action))
	t := Transition{Next: read(b, port.next), Reward: b.Get(port.reward)}
	if p.spec.Terminates {
		t.Terminated = b.Get(port.terminated)
	}
	if p.spec.Limit > 0 {
		t.Truncated = b.Get(port.truncated)
	}
	return t
}

// A Port is the buffers through which a learner and its game pass each other their steps.
// The methods are for the game's side.
type Port struct {
	// Module, Episodes and Use are those of the learner's vector.
	Module   *graph.Module
	Episodes int
	Use      Use

	player                        *Player
	action                        *graph.Buffer
	reward, terminated, truncated *graph.Buffer
	// next is what the action led to, and current what the following action is chosen on.
	// They differ where an episode has ended, and are the same buffers if none can.
	next, current []*graph.Buffer
}

func (p *Player) newPort(m *graph.Module, v *Vector) *Port {
	m.PrefixDraws(p.DrawPrefix())
	declare := func(name string, width int) *graph.Buffer {
		return m.Float(v.name+".port."+name, shapeOf(v.size, width)...)
	}
	observation := func(name string) (buffers []*graph.Buffer) {
		for _, f := range p.spec.Features {
			buffers = append(buffers, declare(name+"."+f.Name, f.Width))
		}
		return buffers
	}
	port := &Port{
		Module: m, Episodes: v.size, Use: v.use, player: p,
		action: declare("action", p.spec.ActionWidth()), reward: declare("reward", 0), next: observation("next"),
	}
	port.current = port.next
	if p.spec.Ends() {
		port.terminated = declare("terminated", 0)
		port.truncated = declare("truncated", 0)
		port.current = observation("current")
	}
	p.Ports = append(p.Ports, port)
	return port
}

// Action is the one that the learner has yielded.
func (p *Port) Action(b *graph.Block) graph.Expr { return p.player.spec.ActionOf(b.Get(p.action)) }

// Show hands the learner its part of the observation that the game's next step starts from.
// That is needed after a reset, and after each step if episodes can end.
func (p *Port) Show(whole Observation) { write(p.current, p.player.View(whole)) }

// Tell hands the learner its part of the game's step.
func (p *Port) Tell(step Step) {
	b := step.Reward.Block()
	b.Set(p.reward, p.player.Reward(step))
	write(p.next, p.player.View(step.Next))
	if p.player.spec.Ends() {
		b.Set(p.terminated, step.Terminated)
		b.Set(p.truncated, step.Truncated)
	}
}

// Reward is the seat's in a step of the game.
func (p *Player) Reward(step Step) graph.Expr {
	reward, ok := step.info[p.seat.Reward]
	if !ok || len(reward.Shape()) > 1 {
		step.Reward.Block().Failf("the Reward of seat %d is %q; allowed: an entry of Step's Info that has one number for each episode",
			p.number, p.seat.Reward)
	}
	return reward
}

func read(b *graph.Block, buffers []*graph.Buffer) State {
	values := make(State, len(buffers))
	for i, buffer := range buffers {
		values[i] = b.Get(buffer)
	}
	return values
}

func write(buffers []*graph.Buffer, values []graph.Expr) {
	for i, value := range values {
		value.Block().Set(buffers[i], value)
	}
}
