//go:build long

package reversion

import (
	"slices"
	"testing"
)

func TestFewWalksOfAnyKindOrLengthSeemToRevert(t *testing.T) {
	for _, bars := range []int{100, 1000, 5000} {
		checkSize(t, 500, bars, slices.Collect(slices.Chunk(walks, 1))...)
	}
}
