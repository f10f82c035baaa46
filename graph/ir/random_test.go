package ir

import (
	"fmt"
	"math"
	"testing"
)

func TestThreefryMatchesItsPublishedVectors(t *testing.T) {
	for _, c := range [][5]uint32{ // key, counter, first word
		{0, 0, 0, 0, 0x6b200159},
		{0xffffffff, 0xffffffff, 0xffffffff, 0xffffffff, 0x1cb996fc},
		{0x13198a2e, 0x03707344, 0x243f6a88, 0x85a308d3, 0xc4923a9c},
	} {
		if got := Threefry.Eval(c[0], c[1], c[2], c[3]); got != c[4] {
			t.Errorf("threefry(%x) = %x", c[:4], got)
		}
	}
}

func TestPermuteIsABijection(t *testing.T) {
	for _, n := range []uint32{1, 2, 3, 16, 17, 100, 1023, 1024, 1025, 8192} {
		for key := range uint32(5) {
			seen := make([]bool, n)
			for i := range n {
				j := permute(i, key, n)
				if seen[j] {
					t.Fatalf("n = %d, key %d: %d is hit twice", n, key, j)
				}
				seen[j] = true
			}
		}
	}
}

// Over keys, any two indices must land on any two places equally often.
func TestPermuteShufflesPairsEvenly(t *testing.T) {
	for _, n := range []uint32{3, 5, 16, 40} {
		t.Run(fmt.Sprint(n), func(t *testing.T) {
			const each = 60
			cells := n * (n - 1)
			counts := map[[2]uint32]float64{}
			for i := range cells * each {
				key := threefry(1, 2, 3, i)
				counts[[2]uint32{permute(0, key, n), permute(1, key, n)}]++
			}
			chi2 := float64(int(cells)-len(counts)) * each
			for _, count := range counts {
				chi2 += (count - each) * (count - each) / each
			}
			if freedom := float64(cells - 1); chi2 > freedom+5*math.Sqrt(2*freedom) {
				t.Errorf("χ² = %.0f with %.0f degrees of freedom", chi2, freedom)
			}
		})
	}
}
