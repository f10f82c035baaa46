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
// With REAL_GPU set, or with a library already active, the tests run as they are.
func Main(m *testing.M, cards ...Card) {
	if _, active := Active(); active || os.Getenv("REAL_GPU") != "" {
		os.Exit(m.Run())
	}
	if err := Run(os.Args, cards...); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// Run runs a command on a fresh library with the given cards.
func Run(command []string, cards ...Card) error {
	dir, err := os.MkdirTemp("", "standin")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // A leftover temporary folder fails no test.
	library, err := Build(dir)
	if err != nil {
		return err
	}
	child := exec.Command(command[0], command[1:]...)
	child.Env = append(os.Environ(), library.Env(cards...)...)
	child.Stdout, child.Stderr = os.Stdout, os.Stderr
	return child.Run()
}
