//go:build !gpu

package cuda

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/graph"
)

func TestCPUBuildSaysHowToGetTheGPUBuild(t *testing.T) {
	defer func(files []string) { driverFiles = files }(driverFiles)
	present := t.TempDir()
	for file, want := range map[string]string{
		present:                          "this machine has an NVIDIA driver, but this build has no GPU support; run `make gpu`",
		filepath.Join(present, "absent"): "this build has no GPU support and no NVIDIA driver was found",
	} {
		driverFiles = []string{file}
		_, err := OpenAt(graph.Float32)
		if err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Fatalf("got %v, want %s", err, want)
		}
		if d := Diagnose(); Built || len(d.Problems) != 1 || d.Problems[0].Error() != err.Error() {
			t.Errorf("Open said %v, and Diagnose %+v", err, d)
		}
	}
}
