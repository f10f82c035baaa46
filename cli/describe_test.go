package cli

import (
	"bytes"
	"os/exec"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/internal/testing/testutil"
)

func TestGraphvizDrawsEveryAgentOfTheDepthStudy(t *testing.T) {
	if _, err := exec.LookPath("dot"); err != nil {
		testutil.Missing(t, "%v", err)
	}
	var source, complaints bytes.Buffer
	root := newRoot()
	root.SetOut(&source)
	// Graphviz takes seconds to lay out longer windows.
	root.SetArgs([]string{"describe", "../configs/depth.yaml", "--dot", "--set", "agents.gru.window=3", "--set", "agents.lstm.window=3"})
	if err := root.Execute(); err != nil {
		t.Fatal(err)
	}
	graphs := strings.Count(source.String(), "digraph")
	dot := exec.CommandContext(t.Context(), "dot", "-Tplain")
	dot.Stdin, dot.Stderr = &source, &complaints
	drawn, err := dot.Output()
	if err != nil || complaints.Len() > 0 {
		t.Fatal(err, complaints.String())
	}
	if got := strings.Count(string(drawn), "\nstop"); got != graphs || !strings.Contains(string(drawn), "policy.0.query.weight") {
		t.Errorf("Graphviz drew %d graphs of %d, or left a layer out", got, graphs)
	}
}
