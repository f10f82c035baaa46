// Digests prints a digest of what the processor's fastest kernels compute in each conformance
// case. Processors that print the same lines give the same bits.
package main

import (
	"fmt"
	"log"
	"math"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/graph/ir"
	"github.com/shoal-rl/shoal/internal/testing/conformance"
)

func main() {
	executor := cpu.New(1)
	log.SetFlags(0)
	log.Print(executor.Name())
	for _, c := range conformance.Cases(150) {
		k := c.Build()
		buffers, err := k.Run(executor, []int{3}, 1)
		if err != nil {
			log.Fatalf("%s: %v", c.Name, err)
		}
		for i, b := range k.Buffers() {
			if b.Type == ir.Float {
				sameNaNs(buffers[i])
			}
			fmt.Printf("%s: %s: %.16s\n", c.Name, b.Name, ir.Digest(buffers[i]))
		}
	}
}

// sameNaNs gives every NaN the same bits, since x86 and Arm make theirs with opposite signs.
func sameNaNs(words []uint32) {
	for i, word := range words {
		if math.IsNaN(float64(math.Float32frombits(word))) {
			words[i] = ir.Word(math.NaN())
		}
	}
}
