package envs_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/shoal-rl/shoal/envs"
)

func ExampleBandEdges() {
	fmt.Printf("%.2f\n%.2f\n", envs.BandEdges(7), envs.BandEdges(4))
	// Output:
	// [-2.00 -1.00 -0.40 0.40 1.00 2.00]
	// [-1.25 0.00 1.25]
}

func TestEdgesRiseAndAreSymmetric(t *testing.T) {
	for n := 1; n <= 255; n++ {
		edges := envs.BandEdges(n)
		for i, edge := range edges {
			if edge != -edges[n-2-i] || i > 0 && edge <= edges[i-1] {
				t.Fatalf("%d bands have the edges %v", n, edges)
			}
		}
	}
	if got := envs.BandEdges(7); !slices.Equal(got, []float64{-2, -1, -0.4, 0.4, 1, 2}) {
		t.Errorf("seven bands have the edges %v", got)
	}
}
