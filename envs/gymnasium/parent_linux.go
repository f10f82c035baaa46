package gymnasium

import (
	"os/exec"
	"syscall"
)

// dieWithParent has the kernel end even a Python that is stuck in C code.
func dieWithParent(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
