package driver

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestCompileTargetsTheCardOrTheNewestBeforeIt(t *testing.T) {
	c := &Compiler{Archs: []int{75, 80, 90}, compile: func(_ string, options []string, ptx bool) ([]byte, string, error) {
		if ptx {
			return []byte("PTX " + options[0]), "", nil
		}
		return []byte("cubin " + options[0]), "", nil
	}}
	for arch, want := range map[int]string{
		70:  "",
		80:  "cubin --gpu-architecture=sm_80",
		86:  "PTX --gpu-architecture=compute_80",
		120: "PTX --gpu-architecture=compute_90",
	} {
		if got, _, err := c.Compile("", arch, nil); string(got) != want || (err != nil) != (want == "") {
			t.Errorf("sm_%d: got %q, %v; want %q", arch, got, err, want)
		}
	}
}

func TestACompilerMayBeOlderThanTheDriverButNotAMajorVersionNewer(t *testing.T) {
	for _, c := range []struct {
		compiler, driver Version
		suits            bool
	}{
		{Version{12, 9}, Version{13, 0}, true},
		{Version{12, 9}, Version{12, 2}, true},
		{Version{13, 0}, Version{12, 9}, false},
		{Version{13, 0}, Version{}, true},
	} {
		if _, err := (&Compiler{Version: c.compiler}).serves(Driver{Version: c.driver}); (err == nil) != c.suits {
			t.Errorf("NVRTC %v on driver %v: %v", c.compiler, c.driver, err)
		}
	}
}

func TestSearchCoversToolkitsAndPip(t *testing.T) {
	for _, c := range [][2]string{
		{"CUDA_HOME", "lib64/libnvrtc.so.13"},
		{"CONDA_PREFIX", "lib/libnvrtc.so.12"},
		{"VIRTUAL_ENV", "lib/python3.12/site-packages/nvidia/cuda_nvrtc/lib/libnvrtc.so.12"},
		{"VIRTUAL_ENV", "lib/python3.12/site-packages/nvidia/cu13/lib/libnvrtc.so.13"},
	} {
		prefix := t.TempDir()
		t.Setenv(c[0], prefix)
		library := filepath.Join(prefix, c[1])
		if err := os.MkdirAll(library, 0o700); err != nil {
			t.Fatal(err)
		}
		if !slices.Contains(compilerPaths(), library) {
			t.Errorf("$%s/%s is not tried", c[0], c[1])
		}
	}
}
