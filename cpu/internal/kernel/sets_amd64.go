package kernel

import "golang.org/x/sys/cpu"

func vectorSets() []*Set {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return nil
	}
	sets := []*Set{withAVX2(plain())}
	if cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL {
		return append([]*Set{withAVX512(withAVX2(plain()))}, sets...)
	}
	return sets
}
