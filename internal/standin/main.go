package standin

import (
	"fmt"
	"os"
	"os/exec"
	"testing"
)

// Main is a TestMain that runs a package's tests on the given cards. The loader
// reads its path when a process starts, so they run in a child process.
//
// With REAL_GPU set, or with a rig already active, the tests run as they are.
func Main(m *testing.M, cards ...Card) {
	if _, active := Active(); active || os.Getenv("REAL_GPU") != "" {
		os.Exit(m.Run())
	}
	if err := runChild(cards); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func runChild(cards []Card) error {
	dir, err := os.MkdirTemp("", "standin")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // A leftover temporary folder fails no test.
	rig, err := Build(dir)
	if err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	child := exec.Command(self, os.Args[1:]...)
	child.Env = append(os.Environ(), rig.Env(cards...)...)
	child.Stdout, child.Stderr = os.Stdout, os.Stderr
	return child.Run()
}
