package kernel

import "unsafe"

// Aligned returns zeroed words that start on a cache line, padded to whole vectors.
// A kernel may read or write one more vector beyond them.
func Aligned(n int) []uint32 {
	n = (n + Lanes - 1) / Lanes * Lanes
	words := make([]uint32, n+2*Lanes)
	skip := int(-uintptr(unsafe.Pointer(&words[0])) / 4 % Lanes)
	return words[skip : skip+n]
}

// At is the operand for some words.
func At(words []uint32) Operand { return Operand{Ptr: unsafe.Pointer(&words[0]), Wrap: -1} }
