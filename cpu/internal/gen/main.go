// Gen writes the assembly kernels, and the Go files that declare them. Run it
// with go generate in ../kernel.
//
// Each kernel is described once, for all instruction sets. Its addresses, counts and
// loops are written as x86 instructions, and its vector work as the operations of an [isa].
// The library avo gives out the registers. For arm64, each of the few x86 instructions
// is then translated.
package main

import (
	"flag"
	"fmt"
	"go/format"
	"log"
	"os"
	"path/filepath"
	"strings"
)

var architectures = map[string][]isa{"amd64": {avx2, avx512}, "arm64": {neon}}

func main() {
	dir := flag.String("dir", ".", "the folder to write to")
	flag.Parse()
	if err := generate(*dir); err != nil {
		log.Fatal(err)
	}
}

func generate(dir string) error {
	for architecture, sets := range architectures {
		out := &listing{}
		for _, s := range sets {
			s.out = out
			s.describeSet()
		}
		source, err := format.Source(out.goFile())
		if err != nil {
			return err
		}
		for suffix, text := range map[string][]byte{".go": source, ".s": out.assemblyFile()} {
			if err := os.WriteFile(filepath.Join(dir, "vector_"+architecture+suffix), text, 0o644); err != nil {
				return err
			}
		}
	}
	return nil
}

// describeSet writes an instruction set's kernels, and the function that puts them in a kernel.Set.
func (s isa) describeSet() {
	var products []string
	for _, shape := range s.products {
		products = append(products, fmt.Sprintf("{%d, %d, %s}", shape.width, shape.mostOutputs, s.productKernel(shape)))
	}
	fields := [][2]string{
		{"Name", fmt.Sprintf("%q", strings.ToLower(s.name))},
		{"steps", s.steps()},
		{"Products", "[]Product{" + strings.Join(products, ", ") + "}"},
		{"Lanewise", s.lanewiseKernel()},
		{"Dots", s.dotsKernel()},
		{"Splat", s.splatKernel()},
		{"Pick", s.pickKernel()},
		{"Burn", s.burnKernel()},
	}
	if s.name != neon.name { // which has no such instruction
		fields = append(fields, [2]string{"Gather", s.gatherKernel()})
	}
	if s.name != avx512.name { // which gains little here, and uses those of AVX2
		fields = append(fields, [2]string{"Transpose", s.transposeKernel()}, [2]string{"Entries", s.entriesKernel()})
	}

	fmt.Fprintf(&s.out.sets, "\nfunc with%s(s *Set) *Set {\n", s.name)
	for _, field := range fields {
		fmt.Fprintf(&s.out.sets, "s.%s = %s\n", field[0], field[1])
	}
	fmt.Fprint(&s.out.sets, "return s\n}\n")
}
