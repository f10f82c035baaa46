package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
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
	generate := exec.Command("go", "run", ".", "-out", filepath.Join(dir, "vector_amd64.s"), "-table", filepath.Join(dir, "vector_amd64.go"))
	if output, err := generate.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	for _, name := range []string{"vector_amd64.s", "vector_amd64.go"} {
		_, want, _ := bytes.Cut(read(t, dir, name), []byte("\n")) // the first line has the command
		if _, got, _ := bytes.Cut(read(t, "../kernel", name), []byte("\n")); !bytes.Equal(got, want) {
			t.Errorf("%s is out of date: run go generate ./cpu/...", name)
		}
	}
}

// The register allocator would hand out Y16 and up to a kernel that ran short,
// and only a processor without AVX-512 would notice.
func TestAVX2KernelsNeedNoAVX512(t *testing.T) {
	kernels := regexp.MustCompile(`(?s)TEXT ·\w+AVX2\(SB\).*?RET`).FindAll(read(t, "../kernel/vector_amd64.s"), -1)
	if len(kernels) < len(maps) {
		t.Fatalf("found only %d kernels", len(kernels))
	}
	for _, kernel := range kernels {
		name, _, _ := bytes.Cut(kernel, []byte("("))
		if extended := regexp.MustCompile(`\b([XY](1[6-9]|[23]\d)|Z\d+|K\d)\b`).Find(kernel); extended != nil {
			t.Errorf("%s uses %s", name, extended)
		}
	}
}
