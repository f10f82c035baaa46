//go:build tutorial

package manual

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// The page's sh blocks run in one shell. A text block is an excerpt of what the block before it prints, on either stream.
func TestTheTutorialPrintsWhatItShows(t *testing.T) {
	blocks := Blocks(t, filepath.Join(root, "docs/tutorial.md"))
	var script strings.Builder
	for i, block := range blocks {
		if block.Language == "sh" {
			fmt.Fprintf(&script, "{\n%s} >\"$OUTPUTS/%d\" 2>&1\n", block.Text, i)
		}
	}

	outputs := t.TempDir()
	shell := exec.CommandContext(t.Context(), "bash", "-e", "-o", "pipefail", "-c", script.String())
	shell.Dir = root
	shell.Env = append(newUser(t), "OUTPUTS="+outputs)
	if complaint, err := shell.CombinedOutput(); err != nil {
		t.Errorf("the shell ended with %v\n%s", err, complaint)
	}

	var output string
	excerpts := 0
	for i, block := range blocks {
		if block.Language == "sh" {
			output = read(t, filepath.Join(outputs, strconv.Itoa(i)))
			t.Logf("\n%s\n%s", block.Text, output)
			continue
		}
		excerpts++
		if err := Shows(output, block.Text); err != nil {
			t.Error(err)
		}
	}
	if excerpts == 0 {
		t.Error("the page shows no output")
	}
}

// newUser returns an environment with an empty home folder, in which Go keeps this user's settings and caches.
func newUser(t *testing.T) []string {
	env := os.Environ()
	for _, name := range []string{"GOCACHE", "GOMODCACHE"} {
		value, err := exec.CommandContext(t.Context(), "go", "env", name).Output()
		if err != nil {
			t.Fatal(err)
		}
		env = append(env, name+"="+strings.TrimSpace(string(value)))
	}
	settings, err := os.UserConfigDir()
	if err != nil {
		t.Fatal(err)
	}
	home := t.TempDir()
	return append(env, "XDG_CONFIG_HOME="+settings, "HOME="+home, "GOPATH="+home+"/go", "GOBIN="+home+"/go/bin")
}
