package graph_test

import (
	"fmt"
	"log"

	"github.com/shoal-rl/shoal/graph"
)

// Each seed fits a line through the origin to its own noisy samples of y = 3x.
func Example() {
	m := graph.NewModule()
	slope := m.Float("slope", 1, 1)
	fit := m.Program("fit", func(s *graph.Steps) {
		s.Loop(100, func(step *graph.Buffer) {
			s.Block(func(b *graph.Block) {
				x := b.Random("x", b.Get(step)).Normal(32, 1)
				y := x.Mul(3).Add(b.Random("noise", b.Get(step)).Normal(32, 1).Mul(0.1))
				w := b.Get(slope)
				loss := x.MatMul(w).Sub(y).Square().Mean()
				b.Set(slope, w.Sub(b.Grad(loss, w)[0].Mul(0.1)))
			})
		})
	})

	machine, err := graph.Reference(1).Load(m)
	if err != nil {
		log.Fatal(err)
	}
	session, err := machine.Start(0, []int{7})
	if err != nil {
		log.Fatal(err)
	}
	if err := session.Run(fit, 1); err != nil {
		log.Fatal(err)
	}
	words, err := session.Read(slope)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f\n", graph.Floats(words))
	// Output: [3.0]
}
