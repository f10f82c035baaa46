package history

import "github.com/shoal-rl/shoal/envs"

// Stopping holds the keys that keep an agent from learning its training bars by heart.
type Stopping struct {
	EarlyStopping bool `key:"early_stopping" default:"true" help:"Hold out the last validation_share of each training part, and keep each seed's policy from the stop at which it did best there."`
	Stops         int  `key:"stops" default:"20" range:"[2, 1000]" help:"How often in training each seed is scored for early stopping, closer together at first."`
	Patience      int  `key:"patience" default:"10" range:"[1, 1000]" unit:"stops" help:"After so many stops in a row with no new best, no later policy is kept."`
}

// A Training is what an agent learns from in one training part.
type Training struct {
	Env envs.Env
	// Trained and HeldOut are the two stretches of the part, if training stops early.
	Trained, HeldOut *Market
}

// Training makes the environment to train on from a market's own bars, and no later ones. Nothing
// is held out of a simulator, which has no bars to learn by heart, or of a part too short to split.
func (p *Prices) Training(m *Market) Training {
	least := shortest(p.Delay)
	whole := m.Over(m.Part, least)
	whole.episode = p.Episode
	if p.TrainOn == Fitted {
		return Training{Env: whole.simulator()}
	}
	if !p.EarlyStopping {
		return Training{Env: whole}
	}
	later := p.Validated(m.Part)
	trained, heldOut := whole.Over(Fold{m.Part.Start, later.Start}, least), whole.Over(later, least)
	if trained.Instruments == nil || heldOut.Instruments == nil {
		return Training{Env: whole}
	}
	return Training{trained, trained, heldOut}
}
