package envs_test

import (
	"fmt"
	"log"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/spread"
	"github.com/shoal-rl/shoal/graph"
)

// A thousand traders fade a spread that reverts fully every day. Each expects to
// earn E|x| = 0.8 a day.
func ExampleVector() {
	m := graph.NewModule()
	market := envs.NewVector(m, "market", spread.NewOU(0, 0), 1000, envs.Training)
	earned := m.Float("earned")
	trade := m.Program("trade", func(s *graph.Steps) {
		s.Block(market.Reset)
		s.Loop(20, func(*graph.Buffer) {
			s.Block(func(b *graph.Block) {
				action := market.Observe(b)[envs.Spread].Lt(0).Select(envs.Long, envs.Short).Int()
				b.Set(earned, b.Get(earned).Add(market.Step(b, action).Reward.Mean()))
			})
		})
	})

	machine, err := graph.Reference(1).Load(m)
	if err != nil {
		log.Fatal(err)
	}
	session, err := machine.Start(0, []int{0})
	if err != nil {
		log.Fatal(err)
	}
	if err := session.Run(trade, 1); err != nil {
		log.Fatal(err)
	}
	words, err := session.Read(earned)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f a day\n", graph.Floats(words)[0]/20)
	// Output: 0.8 a day
}
