package ir

import (
	"math"
	"math/bits"
)

// The constants of Threefry-2x32 with 20 rounds (Salmon et al., "Parallel random
// numbers: as easy as 1, 2, 3", 2011). It needs only additions, rotations and
// exclusive ors, so every executor's vector unit gives the same bits.
const (
	ThreefryRounds = 20
	ThreefryParity = 0x1BD11BDA
)

// ThreefryRotations is the rotation of each round, repeating.
var ThreefryRotations = [8]int{13, 15, 26, 6, 17, 29, 16, 24}

// threefry returns the first word of the cipher's block.
func threefry(key0, key1, x0, x1 uint32) uint32 {
	keys := [3]uint32{key0, key1, key0 ^ key1 ^ ThreefryParity}
	x0, x1 = x0+key0, x1+key1
	for round := range ThreefryRounds {
		x0 += x1
		x1 = bits.RotateLeft32(x1, ThreefryRotations[round%8]) ^ x0
		if round%4 == 3 {
			n := round/4 + 1
			x0 += keys[n%3]
			x1 += keys[(n+1)%3] + uint32(n)
		}
	}
	return x0
}

// normal inverts the normal distribution at the centre of one of 2²³ equal
// cells, so the draws are symmetric and reach 5.3 deviations.
func normal(word uint32) float64 {
	return math.Sqrt2 * math.Erfinv((float64(word>>9)+0.5)/(1<<22)-1)
}

// The constants of the shuffle's Feistel network.
const (
	PermuteRounds = 8
	// PermuteStep is added to the key after each round.
	PermuteStep = 0x9E3779B9
	// PermuteMix1 and PermuteMix2 are the multipliers of the round function.
	PermuteMix1, PermuteMix2 = 0x85EBCA6B, 0xC2B2AE35
	// PermuteMinBits keeps the halves wide enough to mix well for tiny n.
	PermuteMinBits = 4
)

// permute runs a Feistel network over the smallest power of two that holds n,
// again and again until the result is below n. An index outside [0, n) is
// returned as it is, since that walk might never end.
func permute(i, key, n uint32) uint32 {
	if int32(n) <= 0 || i >= n {
		return i
	}
	width := max(bits.Len32(n-1), PermuteMinBits)
	low := width / 2
	for {
		k := key
		for range PermuteRounds {
			right := i & (1<<low - 1)
			h := (right ^ k) * PermuteMix1
			h = (h ^ h>>15) * PermuteMix2
			// Adding, unlike exclusive or, also gives odd permutations.
			i = right<<(width-low) | (i>>low+h>>16)&(1<<(width-low)-1)
			k += PermuteStep
		}
		if i < n {
			return i
		}
	}
}
