// Simulator is shoal with one more environment, written in plain Go: a seller has
// one asset and a few offers, and must accept or refuse each before seeing the next.
package main

import (
	"math/rand/v2"
	"os"

	"github.com/shoal-rl/shoal/cli"
	"github.com/shoal-rl/shoal/envs"
)

// Sale is the settings. All seeds share it, so an episode's state is in a seller.
type Sale struct {
	Offers int `key:"offers" default:"10" range:"[1, 1000]" help:"Offers before the asset is worthless; each is uniform from 0 to 1."`

	envs.Plain `omit:"free_close"` // which is for markets
}

// accept is an action. The other, 0, refuses.
const accept = 1

// Spec describes what a seller sees, and hands over the function that makes one.
func (s *Sale) Spec() envs.Spec {
	half := float64(s.Offers) / 2
	return s.Simulate(envs.Spec{
		Features: []envs.Feature{{Name: "offer", Centre: 0.5, Scale: 0.3}, {Name: "left", Centre: half, Scale: half}},
		Actions:  2, Terminates: true, Limit: s.Offers,
	}, func() envs.Simulator { return &seller{offers: s.Offers} })
}

type seller struct {
	offers, left int
	offer        float32
}

func (s *seller) Reset(random *rand.Rand, _ envs.Use) ([]float32, error) {
	s.left = s.offers
	return s.next(random), nil
}

func (s *seller) Step(action int, random *rand.Rand) (envs.Outcome, error) {
	outcome := envs.Outcome{Terminated: action == accept || s.left == 0}
	if action == accept {
		outcome.Reward = float64(s.offer)
	}
	outcome.Seen = s.next(random)
	return outcome, nil
}

func (s *seller) next(random *rand.Rand) []float32 {
	s.offer, s.left = random.Float32(), s.left-1
	return []float32{s.offer, float32(s.left)}
}

func main() {
	envs.Kinds.Register("sale", "When to accept an offer for an asset.", &Sale{})
	os.Exit(cli.Main())
}
