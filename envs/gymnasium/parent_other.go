//go:build !linux

package gymnasium

import "os/exec"

// dieWithParent leaves it to the server, which watches its pipe and its parent.
func dieWithParent(*exec.Cmd) {}
