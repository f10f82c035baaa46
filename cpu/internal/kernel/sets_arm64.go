package kernel

// Every arm64 processor has NEON.
func vectorSets() []*Set { return []*Set{withNEON(plain())} }
