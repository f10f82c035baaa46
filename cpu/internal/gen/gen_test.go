package main

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func read(t *testing.T, path ...string) []byte {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestTheKernelsAreCurrent(t *testing.T) {
	dir := t.TempDir()
	if err := generate(dir); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"vector_amd64.s", "vector_amd64.go", "vector_arm64.s", "vector_arm64.go"} {
		if !bytes.Equal(read(t, "../kernel", name), read(t, dir, name)) {
			t.Errorf("%s is out of date: run go generate ./cpu/...", name)
		}
	}
}

// functions splits a listing by the functions' names.
func functions(t *testing.T, file string) map[string]string {
	bodies := map[string]string{}
	for _, function := range strings.Split(string(read(t, "../kernel", file)), "\nTEXT ")[1:] {
		name, body, _ := strings.Cut(function, "(SB)")
		bodies[strings.Trim(name, "·<>")] = body
	}
	return bodies
}

// Only a processor without AVX-512 would notice one of its registers.
func TestAVX2KernelsNeedNoAVX512(t *testing.T) {
	found := 0
	for name, body := range functions(t, "vector_amd64.s") {
		if !strings.HasSuffix(name, "AVX2") {
			continue
		}
		found++
		if extended := regexp.MustCompile(`\b([XY](1[6-9]|[23]\d)|Z\d+|K\d)\b`).FindString(body); extended != "" {
			t.Errorf("%s uses %s", name, extended)
		}
	}
	if found < 2*len(maps) {
		t.Errorf("found only %d kernels", found)
	}
}

// An emulator cannot time NEON, so this counts instructions. With -v it prints the figures of docs/performance.md.
func TestNEONInnerLoopsAreMostlyMultiplyAdds(t *testing.T) {
	bodies := functions(t, "vector_arm64.s")
	innerLoop := regexp.MustCompile(`(?m)^\w+:\n((?:\t.*\n)*?\tB(?:NE|GT) .*\n)`)
	for _, kernel := range []struct {
		name  string
		least float64
	}{{"product16NEON", 2.0 / 3}, {"product64NEON", 0.55}, {"rowProduct64NEON", 0.55}, {"lanewiseNEON", 0.4}, {"dotsNEON", 0.4}} {
		multiplyAdds, all := 0, 1
		for _, loop := range innerLoop.FindAllStringSubmatch(bodies[kernel.name], -1) {
			if n := strings.Count(loop[1], "// fmla"); n > multiplyAdds {
				multiplyAdds, all = n, strings.Count(loop[1], "\n")
			}
		}
		share := float64(multiplyAdds) / float64(all)
		t.Logf("%s: %d of %d instructions, %.0f%%", kernel.name, multiplyAdds, all, 100*share)
		if share < kernel.least {
			t.Errorf("%s: want at least %.0f%%", kernel.name, 100*kernel.least)
		}
	}
}
